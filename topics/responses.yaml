# Whatever became of a request. Keyed by URL, so that one big shop spreads over the extractors.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.responses
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: url
    evercrawl/schemas: Response
    evercrawl/producers: fetcher, renderer
    evercrawl/consumers: raw-extractor
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 86400000  # 1 day
    segment.ms: 3600000  # an hour, since only closed segments expire
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
