# The Bloom filters. They only save work, so they have no disk and no replica, and the oldest may be evicted.
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: redis}
  ports: [{port: 6379}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          args: [sh, -c, 'exec docker-entrypoint.sh redis-server --save "" --maxmemory 768mb --maxmemory-policy volatile-lru --requirepass "$PASSWORD"']
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: evercrawl-credentials, key: EVERCRAWL_REDIS_PASSWORD, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          readinessProbe:
            tcpSocket: {port: 6379}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
