apiVersion: apps/v1
kind: Deployment
metadata:
  name: writer
  labels: {app: writer, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: writer}
  template:
    metadata:
      labels: {app: writer, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, writer, --port=8080]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 768Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: writer
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: writer}
