# The workers of one tool. For another, copy this file and replace the tool's name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-lookup
spec:
  # A worker with a bad file exits at once, which then halts the rollout.
  minReadySeconds: 10
  selector:
    matchLabels: {app: worker-lookup}
  template:
    metadata:
      labels: {app: worker-lookup}
    spec:
      # Longer than the tool's time-out, so that the calls in hand finish.
      terminationGracePeriodSeconds: 60
      containers:
        - name: worker
          image: callyard
          command: [worker, --config, /etc/callyard/tools.yaml, --tool, lookup, --concurrency, "8"]
          envFrom:
            - secretRef: {name: workers}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/callyard}
      volumes:
        - {name: config, configMap: {name: workers}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker-lookup
spec:
  scaleTargetRef: {name: worker-lookup}
  minReplicaCount: 0
  maxReplicaCount: 20
  pollingInterval: 5
  cooldownPeriod: 300
  advanced:
    # Running calls count too, or a pool would shrink as soon as it had taken its backlog. The target is --concurrency.
    scalingModifiers: {formula: queued + running, target: "8", metricType: AverageValue}
  triggers:
    - name: queued
      type: metrics-api
      authenticationRef: {name: orchestrator}
      metadata:
        url: http://orchestrator.callyard.svc:8080/v1/tools/lookup
        valueLocation: queued
        targetValue: "8"
        authMode: bearer
    - name: running
      type: metrics-api
      authenticationRef: {name: orchestrator}
      metadata:
        url: http://orchestrator.callyard.svc:8080/v1/tools/lookup
        valueLocation: running
        targetValue: "8"
        authMode: bearer
