apiVersion: apps/v1
kind: Deployment
metadata:
  name: url-filter
  labels: {app: url-filter, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: url-filter}
  template:
    metadata:
      labels: {app: url-filter, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, url-filter, --port=8080]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: url-filter
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: url-filter}
