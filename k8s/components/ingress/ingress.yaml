# Put your own host here. The token travels in a header, so keep TLS on.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: api
spec:
  tls:
    - {hosts: [evercrawl.example], secretName: evercrawl-api-tls}
  rules:
    - host: evercrawl.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: api, port: {name: http}}
