# A patch for each Deployment and Job that uses the store: the Secrets that cass-operator and cert-manager make.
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
            - name: EVERCRAWL_CASSANDRA_USER
              valueFrom: {secretKeyRef: {name: evercrawl-superuser, key: username}}
            - name: EVERCRAWL_CASSANDRA_PASSWORD
              valueFrom: {secretKeyRef: {name: evercrawl-superuser, key: password}}
          volumeMounts:
            - {name: cassandra-authority, mountPath: /etc/cassandra-authority, readOnly: true}
      volumes:
        - name: cassandra-authority
          secret:
            secretName: cassandra-tls
            items: [{key: ca.crt, path: ca.crt}]  # not the nodes' private key
