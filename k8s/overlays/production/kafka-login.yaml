# A patch for each Deployment and Job: the Secrets that Strimzi makes.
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
          volumeMounts:
            - {name: kafka-authority, mountPath: /etc/strimzi, readOnly: true}
      volumes:
        - name: kafka-authority
          secret: {secretName: evercrawl-cluster-ca-cert}
