# Rules choose where a notifier goes, on any port. Inside the cluster it reaches only DNS and the servers that it needs.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: notifier
spec:
  podSelector:
    matchLabels: {app: notifier}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{podSelector: {matchLabels: {app: kafka}}}]
      ports: [{port: 9092}, {port: 9093}]
    - to: [{podSelector: {matchLabels: {app: config-redis}}}]
      ports: [{port: 6379}]
    - to:
        - podSelector: {matchLabels: {app: cassandra}}
        - podSelector: {matchLabels: {cassandra.datastax.com/cluster: evercrawl}}  # cass-operator's label
      ports: [{port: 9042}]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 127.0.0.0/8, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
