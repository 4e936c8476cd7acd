# A patch for each service. Neither probe looks at a dependency.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
  labels: {evercrawl/format: "2"}  # an upgrade finds the old version by this
spec:
  template:
    metadata:
      labels: {evercrawl/format: "2"}
    spec:
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          nodeTaintsPolicy: Honor
          labelSelector: {matchLabels: {evercrawl/role: service}}
          matchLabelKeys: [app, pod-template-hash, evercrawl/format]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {evercrawl/role: service}}
          matchLabelKeys: [app, pod-template-hash, evercrawl/format]
      containers:
        - name: evercrawl
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
