# Offers, and after all of a run's offers, its end.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.products
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: Observation, Absence, RunStatus
    evercrawl/producers: product-extractor, scheduler
    evercrawl/consumers: writer, monitor
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 604800000  # 7 days
    max.message.bytes: 10485760
