# It needs the larger image, so it has no replicas until an overlay gives it some.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: renderer
  labels: {app: renderer, evercrawl/role: service}
spec:
  replicas: 0
  selector:
    matchLabels: {app: renderer}
  template:
    metadata:
      labels: {app: renderer, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl-chromium
          args: [run, renderer, --port=8080]
          env:
            # Chromium's sandbox needs rights that this pod gives up, so the pod is the sandbox.
            - {name: EVERCRAWL_BROWSER_SANDBOX, value: "off"}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 3Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: renderer
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: renderer}
