apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - dead-letters.yaml
  - frontier.yaml
  - links.yaml
  - offers.yaml
  - pages.yaml
  - price-changes.yaml
  - products.yaml
  - render-requests.yaml
  - requests.yaml
  - responses.yaml
  - scheduler-changelog.yaml
  - schemas.yaml
  - seeds.yaml
  - status.yaml
