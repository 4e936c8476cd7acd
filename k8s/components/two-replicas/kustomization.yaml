apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
replicas:
  - {name: scheduler, count: 2}
  - {name: url-filter, count: 2}
  - {name: fetcher, count: 2}
  - {name: raw-extractor, count: 2}
  - {name: product-extractor, count: 2}
  - {name: writer, count: 2}
  - {name: matcher, count: 2}
  - {name: notifier, count: 2}
  - {name: monitor, count: 2}
  - {name: api, count: 2}
