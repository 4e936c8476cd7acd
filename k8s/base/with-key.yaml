# A patch for the services that handle the secrets of seeds or rules. Their pods wait until `init` has made the key.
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
            - {name: EVERCRAWL_KEY_FILE, value: /key/secrets.key}
          volumeMounts:
            - {name: key, mountPath: /key, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: evercrawl-key, defaultMode: 0440}
