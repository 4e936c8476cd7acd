# The writer's inbox for a site's offers: pages, then the end of their run, and corrections.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.products
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: PageOffers, SameOffers, Absence, RunUrls, RunStatus, Reextraction, Confirmation, RunDrop, Merge, Split, OwnShop, UndercutCheck, SiteUpgrade, Observation
    evercrawl/producers: product-extractor, scheduler, writer, api, users
    evercrawl/consumers: writer, monitor
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 604800000  # 7 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
