apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: orchestrator}
  template:
    metadata:
      labels: {app: orchestrator}
    spec:
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: orchestrator}
      containers:
        - name: orchestrator
          image: callyard
          command: [orchestrator, serve, --config, /etc/callyard/callyard.yaml, --listen, ":8080"]
          envFrom:
            - secretRef: {name: orchestrator}
          ports:
            - {name: http, containerPort: 8080}
          # It answers once its migrations have run.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Keep serving until the Service has stopped sending requests here.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: config, mountPath: /etc/callyard}
      volumes:
        - {name: config, configMap: {name: orchestrator}}
---
apiVersion: v1
kind: Service
metadata:
  name: orchestrator
spec:
  selector: {app: orchestrator}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orchestrator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: orchestrator}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: orchestrator
spec:
  secretTargetRef:
    - {parameter: token, name: orchestrator, key: KEDA_KEY}
