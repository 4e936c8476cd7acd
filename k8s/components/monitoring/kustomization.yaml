# For prometheus-operator, and a Grafana whose sidecar loads labelled dashboards.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [pod-monitor.yaml, alerts.yaml]
configMapGenerator:
  - name: evercrawl-dashboard
    files: [dashboard.json]
    options: {labels: {grafana_dashboard: "1"}, disableNameSuffixHash: true}
patches:
  - target: {kind: PodMonitor|PrometheusRule, name: evercrawl}
    patch: |
      kind: Any
      metadata:
        name: any
        labels:
          release: kube-prometheus-stack  # SET THIS to the name of your Helm release of that chart, which selects by it
