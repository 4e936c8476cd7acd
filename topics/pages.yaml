# HTML pages. To add an extractor, read this in a consumer group of your own, as docs/python.md shows.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.pages
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: url
    evercrawl/schemas: Page
    evercrawl/producers: raw-extractor
    evercrawl/consumers: product-extractor, writer
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 172800000  # 2 days
    segment.ms: 3600000  # an hour, since only closed segments expire
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
