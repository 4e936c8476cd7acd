apiVersion: skaffold/v4beta14
kind: Config
metadata:
  name: evercrawl
build:
  artifacts:
    - image: evercrawl
      docker: {target: plain}
manifests:
  kustomize:
    paths: [k8s/overlays/dev]
deploy:
  kubectl: {}
  # Services exit until the servers are up and `init` has run.
  statusCheckDeadlineSeconds: 900
  tolerateFailuresUntilDeadline: true
profiles:
  - name: production
    manifests: {kustomize: {paths: [k8s/overlays/production]}}
  - name: full
    build:
      artifacts:
        - image: evercrawl
          docker: {target: plain}
        - image: evercrawl-chromium
          docker: {target: chromium}
    manifests: {kustomize: {paths: [k8s/overlays/full]}}
  - name: own-servers
    manifests: {kustomize: {paths: [k8s/overlays/own-servers]}}
