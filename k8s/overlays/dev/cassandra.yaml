apiVersion: v1
kind: Service
metadata:
  name: cassandra
spec:
  selector: {app: cassandra}
  ports: [{port: 9042}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cassandra
spec:
  serviceName: cassandra
  selector:
    matchLabels: {app: cassandra}
  template:
    metadata:
      labels: {app: cassandra}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cassandra
          image: cassandra:5.0
          env:
            - {name: MAX_HEAP_SIZE, value: 1G}
            - {name: HEAP_NEWSIZE, value: 256M}
            - name: JVM_EXTRA_OPTS  # or a kill would lose the last writes that it acknowledged
              value: >-
                -Dcassandra.config.allow_system_properties=true
                -Dcassandra.settings.commitlog_sync=batch
                -Dcassandra.settings.commitlog_sync_period=0ms
          resources:
            requests: {cpu: 200m, memory: 1536Mi}
            limits: {memory: 2560Mi}
          readinessProbe:
            tcpSocket: {port: 9042}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/cassandra}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
