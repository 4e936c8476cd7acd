# Which product of the catalogue each offer is, by the matcher and by people.
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: evercrawl.matches
  labels:
    strimzi.io/cluster: evercrawl
  annotations:
    evercrawl/key: site
    evercrawl/schemas: OfferMatch, MatchReview, SiteMatched
    evercrawl/producers: matcher, api, users
    evercrawl/consumers: writer
spec:
  partitions: 24
  replicas: 3
  config:
    min.insync.replicas: 2
    retention.ms: 2592000000  # 30 days
    max.message.bytes: 10485760
    message.timestamp.type: LogAppendTime
