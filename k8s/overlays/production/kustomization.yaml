# No single point of failure. It needs three nodes, Strimzi, cass-operator and cert-manager.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base, ../../../topics, kafka.yaml, cassandra.yaml, cassandra-tls.yaml]
components: [../../components/redis, ../../components/two-replicas]
configMapGenerator:
  - name: evercrawl
    behavior: merge
    literals:
      - EVERCRAWL_KAFKA=evercrawl-kafka-bootstrap:9093
      - EVERCRAWL_KAFKA_CA=/etc/strimzi/ca.crt
      - EVERCRAWL_KAFKA_USER=evercrawl-services
      - EVERCRAWL_CASSANDRA=evercrawl-dc1-service
      - EVERCRAWL_CASSANDRA_CA=/etc/cassandra-authority/ca.crt
patches:
  # `skaffold delete` leaves these. Strimzi would delete each topic's records, and a new Kafka refuses the old volumes.
  - {path: kept.yaml, target: {group: kafka.strimzi.io|cassandra.datastax.com|cert-manager.io}}
  - {path: kept.yaml, target: {kind: Secret, name: cassandra-config}}
  - path: kafka-login.yaml
    target: {labelSelector: evercrawl/role}
  - path: cassandra-login.yaml
    target: {labelSelector: "evercrawl/role,app notin (scheduler,url-filter,fetcher,renderer,raw-extractor,product-extractor)"}
  - target: {kind: Job, name: init}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --replication=3}
