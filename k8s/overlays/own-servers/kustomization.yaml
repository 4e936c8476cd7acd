# Edit the addresses. Passwords go in the Secret evercrawl-credentials, and CA files in evercrawl-authorities.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/two-replicas]
configMapGenerator:
  - name: evercrawl
    behavior: merge
    literals:
      - EVERCRAWL_KAFKA=kafka-1.example:9093,kafka-2.example:9093,kafka-3.example:9093
      - EVERCRAWL_KAFKA_CA=/etc/evercrawl/kafka.crt
      - EVERCRAWL_CASSANDRA=cassandra-1.example,cassandra-2.example,cassandra-3.example
      - EVERCRAWL_CASSANDRA_CA=/etc/evercrawl/cassandra.crt
      - EVERCRAWL_REDIS=rediss://redis.example:6379
      - EVERCRAWL_CONFIG_REDIS=rediss://config-redis.example:6379
      - EVERCRAWL_REDIS_CA=/etc/evercrawl/redis.crt
patches:
  # Where the fetchers find Kafka and the live settings.
  - target: {kind: NetworkPolicy, name: fetchers}
    patch: |
      - op: add
        path: /spec/egress/-
        value: {to: [{ipBlock: {cidr: 10.20.30.0/24}}], ports: [{port: 9093}, {port: 6379}]}
  # Where the notifiers find those, and Cassandra.
  - target: {kind: NetworkPolicy, name: notifier}
    patch: |
      - op: add
        path: /spec/egress/-
        value: {to: [{ipBlock: {cidr: 10.20.30.0/24}}], ports: [{port: 9093}, {port: 6379}, {port: 9042}]}
