# A standing lag on `requests` is healthy, so fetchers scale on how late they start the requests that are due.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fetcher
spec:
  scaleTargetRef: {name: fetcher}
  minReplicaCount: 2
  maxReplicaCount: 24
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:  # lateness is not proportional to load, so it moves in small steps
        scaleUp: {policies: [{type: Pods, value: 2, periodSeconds: 120}]}
        scaleDown: {stabilizationWindowSeconds: 900, policies: [{type: Pods, value: 1, periodSeconds: 300}]}
  triggers:
    - type: prometheus
      metricType: Value
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        threshold: "0.25"
        ignoreNullValues: "false"  # or fetchers that are not scraped would pass for fetchers that are on time
        query: >-
          sum(rate(evercrawl_fetch_lateness_seconds_sum{namespace="evercrawl", app="fetcher"}[2m]))
          / clamp_min(sum(rate(evercrawl_fetch_lateness_seconds_count{namespace="evercrawl", app="fetcher"}[2m])), 1)
