apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata:
  name: dc1
spec:
  clusterName: evercrawl
  serverType: cassandra
  serverVersion: 5.0.9
  size: 3
  allowMultipleNodesPerWorker: false
  managementApiAuth: {insecure: {}}
  resources:
    requests: {cpu: "1", memory: 6Gi}
    limits: {memory: 6Gi}
  storageConfig:
    cassandraDataVolumeClaimSpec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Ti}}
  configSecret: cassandra-config
---
# Logins are stored three times too, or they would depend on one node.
# With the default commitlog_sync, nodes that die together lose the last writes that they acknowledged.
apiVersion: v1
kind: Secret
metadata:
  name: cassandra-config
stringData:
  config: |
    {
      "cassandra-yaml": {"authenticator": "PasswordAuthenticator"},
      "jvm-server-options": {
        "initial_heap_size": "3G",
        "max_heap_size": "3G",
        "additional-jvm-opts": [
          "-Dcassandra.config.allow_system_properties=true",
          "-Dcassandra.settings.commitlog_sync=batch",
          "-Dcassandra.settings.commitlog_sync_period=0ms",
          "-Dcassandra.system_distributed_replication_dc_names=dc1",
          "-Dcassandra.system_distributed_replication_per_dc=3"
        ]
      }
    }
