apiVersion: batch/v1
kind: CronJob
metadata:
  name: archive
spec:
  schedule: "17 */6 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      template: {}
