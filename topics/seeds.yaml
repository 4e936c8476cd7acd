# Seeds and commands from any producer, as Avro or JSON.
# One partition, so that its offsets order them whatever their keys and clocks.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.seeds
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: none
    evercrawl/schemas: Seed, SeedCommand, RestoredSeed
    evercrawl/producers: users, api, init
    evercrawl/consumers: scheduler
spec:
  partitions: 1
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 2592000000  # 30 days
    message.timestamp.type: LogAppendTime  # a record's age must not depend on its producer's clock
    max.message.bytes: 10485760
