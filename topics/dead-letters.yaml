# Records that a service could not handle, with their origin and the reason.
# It has room for the largest record of any other topic, and the wrapping.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.dead-letters
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: none
    evercrawl/schemas: DeadLetter, Replay
    evercrawl/producers: every service
    evercrawl/consumers: users
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 2592000000  # 30 days
    max.message.bytes: 11534336
    message.timestamp.type: LogAppendTime
