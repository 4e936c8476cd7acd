# A patch for the services that never use the store. An empty value hides that of the shared ConfigMap or Secret.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: evercrawl
          env:
            - {name: EVERCRAWL_CASSANDRA, value: ""}
            - {name: EVERCRAWL_CASSANDRA_CA, value: ""}
            - {name: EVERCRAWL_CASSANDRA_USER, value: ""}
            - {name: EVERCRAWL_CASSANDRA_PASSWORD, value: ""}
