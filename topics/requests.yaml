# A few seconds of work for each host. A standing lag is healthy here: judge it by age.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.requests
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: Request, Withdrawal
    evercrawl/producers: scheduler
    evercrawl/consumers: fetcher
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 86400000  # 1 day
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
