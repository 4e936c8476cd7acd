# The live settings. While it is away, services keep the last values.
apiVersion: v1
kind: Service
metadata:
  name: config-redis
spec:
  selector: {app: config-redis}
  ports: [{port: 6379}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: config-redis
spec:
  serviceName: config-redis
  selector:
    matchLabels: {app: config-redis}
  template:
    metadata:
      labels: {app: config-redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: config-redis
          image: redis:8
          args: [sh, -c, 'exec docker-entrypoint.sh redis-server --appendonly yes --requirepass "$PASSWORD"']
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: evercrawl-credentials, key: EVERCRAWL_CONFIG_REDIS_PASSWORD, optional: true}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          readinessProbe:
            tcpSocket: {port: 6379}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
