# For an overlay on top of another, as `full` is. Put your bucket below, and its AWS_* keys in evercrawl-credentials.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [cron-job.yaml]
patches:
  - target: {kind: Job, name: archive}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "s3://your-bucket/evercrawl"}
replacements:
  - source: {kind: Job, name: archive, fieldPath: spec.template}
    targets:
      - select: {kind: CronJob, name: archive}
        fieldPaths: [spec.jobTemplate.spec.template]
