# The scheduler's one inbox, so that one replica sees all of a site in order.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.frontier
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: SeedOrder, Report, Verdict, PageRole, ReadAgain, SiteUpgrade
    evercrawl/producers: scheduler, url-filter, product-extractor, writer
    evercrawl/consumers: scheduler
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 604800000  # 7 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
