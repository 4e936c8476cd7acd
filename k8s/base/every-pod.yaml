# A patch for each service and Job.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # a Service named evercrawl-… would set EVERCRAWL_* variables
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: evercrawl
          envFrom:
            - configMapRef: {name: evercrawl}
            - secretRef: {name: evercrawl-credentials, optional: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
            - {name: authorities, mountPath: /etc/evercrawl, readOnly: true}
      volumes:
        - {name: state, emptyDir: {}}  # a cache: Kafka has the truth
        - {name: tmp, emptyDir: {}}
        - name: authorities
          secret: {secretName: evercrawl-authorities, optional: true}
