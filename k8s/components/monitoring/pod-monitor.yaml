apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: evercrawl
spec:
  selector:
    matchLabels: {evercrawl/role: service}
  podTargetLabels: [app]
  podMetricsEndpoints:
    - {port: http, interval: 15s}
