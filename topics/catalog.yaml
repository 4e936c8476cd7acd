# Edits of the user's own products, from any producer, as Avro or JSON. One partition, so that they have one order.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.catalog
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: none
    evercrawl/schemas: CatalogEdit, ExchangeRates
    evercrawl/producers: users, api, writer
    evercrawl/consumers: writer
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 2592000000  # 30 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
