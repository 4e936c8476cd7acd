# No single point of failure. It needs three nodes, Strimzi and cass-operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base, ../../../topics, kafka.yaml, cassandra.yaml]
components: [../../components/redis, ../../components/two-replicas]
configMapGenerator:
  - name: evercrawl
    behavior: merge
    literals:
      - EVERCRAWL_KAFKA=evercrawl-kafka-bootstrap:9093
      - EVERCRAWL_KAFKA_CA=/etc/strimzi/ca.crt
      - EVERCRAWL_KAFKA_USER=evercrawl-services
      - EVERCRAWL_CASSANDRA=evercrawl-dc1-service
patches:
  - path: operator-secrets.yaml
    target: {labelSelector: evercrawl/role}
  - target: {kind: Job, name: init}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --replication=3}
