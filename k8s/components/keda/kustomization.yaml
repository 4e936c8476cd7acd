# For the production overlay in the namespace `evercrawl`. KEDA then overrules `kubectl scale` for these four.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [on-lag.yaml, on-lateness.yaml]
patches:
  - target: {kind: Deployment, name: fetcher|raw-extractor|product-extractor|writer}
    patch: |
      - {op: remove, path: /spec/replicas}
