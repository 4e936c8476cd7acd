apiVersion: apps/v1
kind: Deployment
metadata:
  name: product-extractor
  labels: {app: product-extractor, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: product-extractor}
  template:
    metadata:
      labels: {app: product-extractor, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, product-extractor, --port=8080]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: product-extractor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: product-extractor}
