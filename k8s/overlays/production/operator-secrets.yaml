# A patch for each Deployment and Job: the Secrets that the operators make.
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
            - name: EVERCRAWL_KAFKA_PASSWORD
              valueFrom: {secretKeyRef: {name: evercrawl-services, key: password}}
            - name: EVERCRAWL_CASSANDRA_USER
              valueFrom: {secretKeyRef: {name: evercrawl-superuser, key: username}}
            - name: EVERCRAWL_CASSANDRA_PASSWORD
              valueFrom: {secretKeyRef: {name: evercrawl-superuser, key: password}}
          volumeMounts:
            - {name: kafka-authority, mountPath: /etc/strimzi, readOnly: true}
            - {name: cassandra-authority, mountPath: /etc/cassandra-authority, readOnly: true}
      volumes:
        - name: kafka-authority
          secret: {secretName: evercrawl-cluster-ca-cert}
        - name: cassandra-authority
          secret:
            secretName: cassandra-tls
            items: [{key: ca.crt, path: ca.crt}]  # not the nodes' private key
