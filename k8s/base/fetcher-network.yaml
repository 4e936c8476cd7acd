# Shops choose where a fetcher goes. Inside the cluster it reaches only DNS, Kafka and the live settings.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fetchers
spec:
  podSelector:
    matchExpressions:
      - {key: app, operator: In, values: [fetcher, renderer]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{podSelector: {matchLabels: {app: kafka}}}]
      ports: [{port: 9092}, {port: 9093}]
    - to: [{podSelector: {matchLabels: {app: config-redis}}}]
      ports: [{port: 6379}]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
