# The schedulers' heartbeats. One partition, so that all of them see the same order, and agree on who owns what.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.scheduler-roster
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: none
    evercrawl/schemas: Heartbeat
    evercrawl/producers: scheduler
    evercrawl/consumers: scheduler
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 3600000  # an hour
    segment.ms: 3600000
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
