apiVersion: apps/v1
kind: Deployment
metadata:
  name: matcher
  labels: {app: matcher, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: matcher}
  template:
    metadata:
      labels: {app: matcher, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, matcher, --port=8080]
          resources:
            requests: {cpu: 100m, memory: 256Mi}  # each replica indexes the whole catalogue
            limits: {memory: 2Gi}  # enough for 100,000 products
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: matcher
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: matcher}
