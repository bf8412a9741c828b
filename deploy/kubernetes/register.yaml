# A tool that no worker has registered gets no calls, so nothing would ever wake its pool.
apiVersion: batch/v1
kind: Job
metadata:
  name: register-tools
spec:
  # A job cannot be changed, so it makes way for that of the next apply.
  ttlSecondsAfterFinished: 0
  backoffLimit: 20
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: worker
          image: callyard
          command: [worker, --config, /etc/callyard/tools.yaml, --register]
          envFrom:
            - secretRef: {name: workers}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/callyard}
      volumes:
        - {name: config, configMap: {name: workers}}
