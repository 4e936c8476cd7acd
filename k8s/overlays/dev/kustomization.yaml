# One of everything, with no operator and no password.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base, kafka.yaml, cassandra.yaml]
components: [../../components/redis]
configMapGenerator:
  - name: evercrawl
    behavior: merge
    literals: ["EVERCRAWL_KAFKA=kafka:9092", EVERCRAWL_CASSANDRA=cassandra, EVERCRAWL_API_TOKEN=local]
patches:
  - target: {kind: Job, name: init}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --partitions=6}
  - target: {labelSelector: evercrawl/role=service}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 50m}
  - target: {kind: StatefulSet, name: scheduler}
    patch: |
      - {op: replace, path: /spec/volumeClaimTemplates/0/spec/resources/requests/storage, value: 2Gi}
