# Notification rules to add, test and remove.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.notify-rules
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: name
    evercrawl/partition-by: name
    evercrawl/schemas: NotifyRule, NotifyRemoval, NotifyTest
    evercrawl/producers: users, api
    evercrawl/consumers: notifier
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 604800000  # 7 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
