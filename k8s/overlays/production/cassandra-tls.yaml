# A private authority, and the certificate that the nodes show to the services. Cassandra reloads it when it is renewed.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: evercrawl-self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cassandra-authority
spec:
  secretName: cassandra-authority
  issuerRef: {name: evercrawl-self-signed}
  isCA: true
  commonName: evercrawl Cassandra authority
  duration: 87600h
  privateKey: {rotationPolicy: Never}  # so that its old and new certificates vouch for the same nodes
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: cassandra-authority
spec:
  ca: {secretName: cassandra-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: cassandra-tls
spec:
  secretName: cassandra-tls
  issuerRef: {name: cassandra-authority}
  commonName: evercrawl-dc1-service
  dnsNames: [evercrawl-dc1-service]
  duration: 8760h
  privateKey: {encoding: PKCS8, rotationPolicy: Always}  # Java reads no other encoding
  additionalOutputFormats: [{type: CombinedPEM}]  # Cassandra wants the key and the certificate in one file
