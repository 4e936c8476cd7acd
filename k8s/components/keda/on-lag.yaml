# At most a replica a partition. A lag that does not move is an outage, which more replicas would not mend.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: kafka
spec:
  secretTargetRef:
    - {parameter: password, name: evercrawl-services, key: password}
    - {parameter: ca, name: evercrawl-cluster-ca-cert, key: ca.crt}
  env:
    - {parameter: username, name: EVERCRAWL_KAFKA_USER}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: raw-extractor
spec:
  scaleTargetRef: {name: raw-extractor}
  minReplicaCount: 2
  maxReplicaCount: 24
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServers: evercrawl-kafka-bootstrap.evercrawl.svc:9093
        consumerGroup: evercrawl.raw-extractor
        topic: evercrawl.responses
        lagThreshold: "1000"
        offsetResetPolicy: earliest
        excludePersistentLag: "true"
        tls: enable
        sasl: scram_sha512
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: product-extractor
spec:
  scaleTargetRef: {name: product-extractor}
  minReplicaCount: 2
  maxReplicaCount: 24
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServers: evercrawl-kafka-bootstrap.evercrawl.svc:9093
        consumerGroup: evercrawl.product-extractor
        topic: evercrawl.pages
        lagThreshold: "1000"
        offsetResetPolicy: earliest
        excludePersistentLag: "true"
        tls: enable
        sasl: scram_sha512
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: writer
spec:
  scaleTargetRef: {name: writer}
  minReplicaCount: 2
  maxReplicaCount: 24
  triggers:
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServers: evercrawl-kafka-bootstrap.evercrawl.svc:9093
        consumerGroup: evercrawl.writer
        topic: evercrawl.pages
        lagThreshold: "5000"
        offsetResetPolicy: earliest
        excludePersistentLag: "true"
        tls: enable
        sasl: scram_sha512
    - type: kafka
      authenticationRef: {name: kafka}
      metadata:
        bootstrapServers: evercrawl-kafka-bootstrap.evercrawl.svc:9093
        consumerGroup: evercrawl.writer
        topic: evercrawl.products
        lagThreshold: "5000"
        offsetResetPolicy: earliest
        excludePersistentLag: "true"
        tls: enable
        sasl: scram_sha512
