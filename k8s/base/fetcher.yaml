apiVersion: apps/v1
kind: Deployment
metadata:
  name: fetcher
  labels: {app: fetcher, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: fetcher}
  template:
    metadata:
      labels: {app: fetcher, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, fetcher, --port=8080]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fetcher
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: fetcher}
