apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: evercrawl
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
    config:
      auto.create.topics.enable: false
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
      transaction.state.log.replication.factor: 3
      transaction.state.log.min.isr: 2
      # With Kafka's defaults, a frozen broker holds up the schedulers' transactions for over 30 s.
      broker.session.timeout.ms: 4000
      broker.heartbeat.interval.ms: 500
      request.timeout.ms: 5000
  entityOperator:
    topicOperator: {}
    userOperator: {}
    template:
      topicOperatorContainer: &restricted
        securityContext:
          runAsNonRoot: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
      userOperatorContainer: *restricted
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: evercrawl}
spec:
  replicas: 3
  roles: [broker, controller]
  storage: {type: persistent-claim, size: 500Gi, deleteClaim: false}
  jvmOptions: {-Xms: 2g, -Xmx: 2g}
  resources:
    requests: {cpu: "1", memory: 4Gi}
    limits: {memory: 4Gi}
  template:
    kafkaContainer:  # one for the pod would replace Strimzi's own, whose fsGroup opens the volumes
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
    pod:
      metadata:
        labels: {app: kafka}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: kafka}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: evercrawl-services
  labels: {strimzi.io/cluster: evercrawl}
spec:
  authentication: {type: scram-sha-512}
