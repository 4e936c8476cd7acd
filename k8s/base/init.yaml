apiVersion: batch/v1
kind: Job
metadata:
  name: init
  labels: {app: init, evercrawl/role: job}
spec:
  backoffLimit: 20
  # A Job cannot be changed, so it makes room for the next release's. hooks/remove-init-job does so for one that failed.
  ttlSecondsAfterFinished: 30
  template:
    metadata:
      labels: {app: init, evercrawl/role: job}
    spec:
      restartPolicy: OnFailure
      serviceAccountName: evercrawl-init
      containers:
        - name: evercrawl
          image: evercrawl
          args: [init, --wait=300, --key-secret=evercrawl-key]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: evercrawl-init
---
# It can make the key's Secret, and can neither read nor replace any. No manifest names that Secret, so none deletes it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evercrawl-init
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evercrawl-init
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: evercrawl-init}
subjects:
  - {kind: ServiceAccount, name: evercrawl-init}
