# Never applied. It takes every patch that the other pods get, and the component `archive` makes a CronJob of it.
apiVersion: batch/v1
kind: Job
metadata:
  name: archive
  labels: {app: archive, evercrawl/role: job}
  annotations: {config.kubernetes.io/local-config: "true"}
spec:
  template:
    metadata:
      labels: {app: archive, evercrawl/role: job}
    spec:
      restartPolicy: Never
      containers:
        - name: evercrawl
          image: evercrawl
          args: [archive]
          resources:
            requests: {cpu: 500m, memory: 384Mi}
            limits: {memory: 1Gi}
