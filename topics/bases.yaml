# The pages that the bodies in `responses` and `pages` are compressed against. Readers look one up by its offset.
# Keep it for longer than those two topics together.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.bases
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: none
    evercrawl/schemas: Base
    evercrawl/producers: fetcher, renderer
    evercrawl/consumers: raw-extractor, product-extractor, writer
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 345600000  # 4 days
    segment.ms: 3600000  # an hour, since only closed segments expire
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
