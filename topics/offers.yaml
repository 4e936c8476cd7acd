# Each offer under its final id, again whenever it is reworded, moved, merged or delisted.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.offers
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: offer_id
    evercrawl/partition-by: site
    evercrawl/schemas: OfferUpdate
    evercrawl/producers: writer
    evercrawl/consumers: matcher, users
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    cleanup.policy: compact
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
