# New, repriced, restocked and delisted offers, for your own systems.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.price-changes
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: Change
    evercrawl/producers: writer
    evercrawl/consumers: notifier, users
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 2592000000  # 30 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
