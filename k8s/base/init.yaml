apiVersion: batch/v1
kind: Job
metadata:
  name: init
  labels: {app: init, evercrawl/role: job}
spec:
  backoffLimit: 20
  # A Job cannot be changed, so it makes room for the next release's.
  ttlSecondsAfterFinished: 30
  template:
    metadata:
      labels: {app: init, evercrawl/role: job}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: evercrawl
          image: evercrawl
          args: [init, --wait=300]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
