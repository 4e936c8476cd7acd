# The scheduler's state, a record a row, in the partition of the frontier that it belongs to.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.scheduler-changelog
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: row
    evercrawl/schemas: SeedRow, RunRow, HostRow, ShapeRow, UrlRow, InboxRow
    evercrawl/producers: scheduler
    evercrawl/consumers: scheduler
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    cleanup.policy: compact
    delete.retention.ms: 604800000  # 7 days; a scheduler's file that is older is rebuilt
    min.cleanable.dirty.ratio: "0.3"
    segment.bytes: 33554432  # small, since the active segment is never compacted
    segment.ms: 86400000
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
