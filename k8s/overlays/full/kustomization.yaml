# Production with renderers, alerts and autoscaling. It also needs prometheus-operator and KEDA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../production]
components: [../../components/monitoring, ../../components/keda]
replicas:
  - {name: renderer, count: 2}
