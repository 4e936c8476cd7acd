# Each replica keeps its disk, so a restart reads only the end of the changelog.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: scheduler
  labels: {app: scheduler, evercrawl/role: service}
spec:
  serviceName: scheduler  # there is none, since replicas talk only through Kafka
  podManagementPolicy: Parallel  # or a replica that cannot start would hold up the others, and a rollback
  selector:
    matchLabels: {app: scheduler}
  template:
    metadata:
      labels: {app: scheduler, evercrawl/role: service}
    spec:
      securityContext:
        fsGroupChangePolicy: OnRootMismatch  # or each mount would open the files to the group
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, scheduler, --port=8080]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scheduler
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: scheduler}
