# A patch for the services that fetch: the secrets that a seed can name, if you have made any.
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
            - {name: EVERCRAWL_SECRETS_FILE, value: /etc/fetcher-secrets/secrets.yaml}
          volumeMounts:
            - {name: fetcher-secrets, mountPath: /etc/fetcher-secrets, readOnly: true}
      volumes:
        - name: fetcher-secrets
          secret: {secretName: evercrawl-fetcher-secrets, optional: true, defaultMode: 0440}
