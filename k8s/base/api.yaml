apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {app: api, evercrawl/role: service}
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api, evercrawl/role: service}
    spec:
      containers:
        - name: evercrawl
          image: evercrawl
          args: [run, api, --port=8080, --host=0.0.0.0]  # it needs EVERCRAWL_API_TOKEN
          lifecycle:
            preStop: {sleep: {seconds: 5}}  # until the Service has stopped sending requests
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1536Mi}  # half of it for its one parser process, which tries rules and reextracts
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: api}
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app: api}
  ports:
    - {name: http, port: 80, targetPort: http}
