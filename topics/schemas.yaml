# Each schema under its fingerprint, and the partition count.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.schemas
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: fingerprint
    evercrawl/schemas: PublishedSchema, Installation
    evercrawl/producers: init
    evercrawl/consumers: every service
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    cleanup.policy: compact
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
