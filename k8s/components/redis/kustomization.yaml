apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [redis.yaml, config-redis.yaml]
configMapGenerator:
  - name: evercrawl
    behavior: merge
    literals:
      - EVERCRAWL_REDIS=redis://redis:6379
      - EVERCRAWL_CONFIG_REDIS=redis://config-redis:6379
