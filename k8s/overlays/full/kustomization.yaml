# Production with renderers, alerts, autoscaling, an archive and an Ingress. It also needs prometheus-operator and KEDA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../production]
components:
  - ../../components/monitoring
  - ../../components/keda
  - ../../components/archive
  - ../../components/ingress
replicas:
  - {name: renderer, count: 2}
