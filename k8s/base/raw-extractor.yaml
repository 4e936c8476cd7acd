apiVersion: apps/v1
kind: Deployment
metadata:
  name: raw-extractor
  labels: {app: raw-extractor, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: raw-extractor}
  template:
    metadata:
      labels: {app: raw-extractor, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, raw-extractor, --port=8080]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: raw-extractor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: raw-extractor}
