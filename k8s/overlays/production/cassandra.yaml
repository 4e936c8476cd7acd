apiVersion: cassandra.datastax.com/v1beta1
kind: CassandraDatacenter
metadata:
  name: dc1
  annotations: {cassandra.datastax.com/delete-pvc: "false"}  # or deleting this would delete the price history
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
      storageClassName: standard  # SET THIS to one of `kubectl get storageclass`. It cannot be changed later
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Ti}}
  configSecret: cassandra-config
  readOnlyRootFilesystem: false  # with true, the operator may replace the container's whole securityContext
  podTemplateSpec:
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 999  # as by default, so the volumes keep their owner
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      initContainers:  # the operator completes the containers of these names, and keeps this order
        - name: server-config-init-base
          securityContext: &restricted
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        - {name: server-config-init, securityContext: *restricted}
      containers:
        - name: cassandra
          securityContext: *restricted
          volumeMounts:
            - {name: tls, mountPath: /etc/cassandra-tls, readOnly: true}
        - {name: server-system-logger, securityContext: *restricted}
      volumes:
        - name: tls
          secret: {secretName: cassandra-tls}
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
      "cassandra-yaml": {
        "authenticator": "PasswordAuthenticator",
        "client_encryption_options": {
          "enabled": true,
          "optional": false,
          "keystore": "/etc/cassandra-tls/tls-combined.pem",
          "ssl_context_factory": {"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"}
        }
      },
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
