# Reports, with every link of their page.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.links
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: Discovery
    evercrawl/producers: raw-extractor
    evercrawl/consumers: url-filter
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 86400000  # 1 day
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
