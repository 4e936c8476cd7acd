# Seeds, rejections, the progress of runs, and the URLs that gave no page.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.status
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: SeedStatus, SeedReceipt, RunStatus, UrlOutcome
    evercrawl/producers: scheduler
    evercrawl/consumers: writer, monitor
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 604800000  # 7 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
