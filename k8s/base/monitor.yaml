apiVersion: apps/v1
kind: Deployment
metadata:
  name: monitor
  labels: {app: monitor, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: monitor}
  template:
    metadata:
      labels: {app: monitor, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, monitor, --port=8080]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 768Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: monitor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: monitor}
