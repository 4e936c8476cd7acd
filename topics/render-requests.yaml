# All requests of the hosts that need a browser for any page, so that such a host still has one fetcher.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.render-requests
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: Request, Withdrawal
    evercrawl/producers: scheduler
    evercrawl/consumers: renderer
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 86400000  # 1 day
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
