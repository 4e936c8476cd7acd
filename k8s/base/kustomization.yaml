# The services, with no servers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - init.yaml
  - archive.yaml
  - scheduler.yaml
  - url-filter.yaml
  - fetcher.yaml
  - raw-extractor.yaml
  - product-extractor.yaml
  - writer.yaml
  - matcher.yaml
  - notifier.yaml
  - monitor.yaml
  - api.yaml
  - renderer.yaml
  - fetcher-network.yaml
  - notifier-network.yaml
configMapGenerator:
  - name: evercrawl
    literals: [EVERCRAWL_STATE_DIR=/state]
patches:
  - path: every-pod.yaml
    target: {labelSelector: evercrawl/role}
  - path: every-service.yaml
    target: {labelSelector: evercrawl/role=service}
  - path: every-deployment.yaml
    target: {kind: Deployment}
  - path: without-cassandra.yaml
    target: {labelSelector: evercrawl/role, name: scheduler|url-filter|fetcher|renderer|raw-extractor|product-extractor}
  - path: with-key.yaml
    target: {labelSelector: evercrawl/role, name: scheduler|fetcher|renderer|notifier}
  - path: with-fetcher-secrets.yaml
    target: {kind: Deployment, name: fetcher|renderer}
  - patch: |  # its claim takes the place of the empty folder
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: scheduler}
      spec: {template: {spec: {volumes: [{name: state, $patch: delete}]}}}
  - target: {kind: Job, name: init}
    patch: |
      - {op: replace, path: /spec/template/spec/automountServiceAccountToken, value: true}
