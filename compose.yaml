# A cluster for a laptop: `docker compose up`, and then http://127.0.0.1:8080/ with the token `local`.
name: evercrawl

x-evercrawl: &evercrawl
  image: evercrawl
  pull_policy: never
  environment: &environment
    EVERCRAWL_KEY_FILE: /key/secrets.key
    EVERCRAWL_KAFKA: kafka:9092
    EVERCRAWL_CASSANDRA: cassandra
    EVERCRAWL_REDIS: redis://redis:6379
    EVERCRAWL_CONFIG_REDIS: redis://config-redis:6379
    EVERCRAWL_API_TOKEN: ${EVERCRAWL_API_TOKEN:-local}

x-service: &service
  <<: *evercrawl
  restart: unless-stopped
  stop_grace_period: 30s  # a replica may take 20 s, and the default is 10
  depends_on:
    init: {condition: service_completed_successfully}

x-storeless-service: &storeless-service
  <<: *service
  environment: {<<: *environment, EVERCRAWL_CASSANDRA: ""}

services:
  kafka:
    image: apache/kafka:4.3.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9094
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9094,HOST://:19092
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092,HOST://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:19092:19092"]
    volumes: ["kafka:/var/lib/kafka/data"]
  cassandra:
    image: cassandra:5.0
    environment:
      MAX_HEAP_SIZE: 1G
      HEAP_NEWSIZE: 256M
      JVM_EXTRA_OPTS: >-  # or a kill would lose the last writes that it acknowledged
        -Dcassandra.config.allow_system_properties=true
        -Dcassandra.settings.commitlog_sync=batch
        -Dcassandra.settings.commitlog_sync_period=0ms
    volumes: ["cassandra:/var/lib/cassandra"]
  redis:
    image: redis:8
    command: [redis-server, --save, ""]
  config-redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes"]
    volumes: ["config-redis:/data"]

  init:
    <<: *evercrawl
    build: {context: ., target: plain}
    pull_policy: build
    command: [init, --partitions=6, --wait=300]
    depends_on: [kafka, cassandra, redis, config-redis]
    volumes: ["key:/key"]
  cli: {<<: *evercrawl, profiles: [cli], volumes: ["key:/key:ro"]}

  # With `--scale`, each scheduler locks a folder of its own in the one volume.
  scheduler: {<<: *storeless-service, command: [run, scheduler], volumes: ["key:/key:ro", "scheduler:/state"]}
  url-filter: {<<: *storeless-service, command: [run, url-filter]}
  fetcher: {<<: *storeless-service, command: [run, fetcher], volumes: ["key:/key:ro"]}
  raw-extractor: {<<: *storeless-service, command: [run, raw-extractor]}
  product-extractor: {<<: *storeless-service, command: [run, product-extractor]}
  writer: {<<: *service, command: [run, writer]}
  matcher: {<<: *service, command: [run, matcher]}
  notifier: {<<: *service, command: [run, notifier], volumes: ["key:/key:ro"]}
  monitor: {<<: *service, command: [run, monitor, --port=8080], ports: ["127.0.0.1:8081:8080"]}
  api: {<<: *service, command: [run, api], ports: ["127.0.0.1:8080:8080"]}

volumes: {kafka: {}, cassandra: {}, config-redis: {}, key: {}, scheduler: {}}
