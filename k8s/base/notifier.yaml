apiVersion: apps/v1
kind: Deployment
metadata:
  name: notifier
  labels: {app: notifier, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: notifier}
  template:
    metadata:
      labels: {app: notifier, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, notifier, --port=8080]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 768Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: notifier
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: notifier}
