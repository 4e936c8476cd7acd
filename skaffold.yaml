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
# By default skaffold labels pods with a new id at each run, which restarts them all. Strimzi hands its labels down.
resourceSelector:
  allow:
    - {groupKind: Deployment.apps, image: [.*], podSpec: [.*], labels: [.metadata.labels]}
    - {groupKind: StatefulSet.apps, image: [.*], podSpec: [.*], labels: [.metadata.labels]}
  deny:
    - {groupKind: Kafka.kafka.strimzi.io, labels: [.*]}
deploy:
  kubectl:
    flags: &flags
      delete: ["--selector=!evercrawl/kept"]
    hooks:
      before:
        - &remove-init-job
          host: {command: [sh, k8s/hooks/remove-init-job]}
  # Services exit until the servers are up and `init` has run. A scheduler with an empty disk then reads its changelog.
  statusCheckDeadlineSeconds: 1800
  tolerateFailuresUntilDeadline: true
profiles:
  - name: production
    manifests: {kustomize: {paths: [k8s/overlays/production]}}
    deploy:
      kubectl:
        flags: *flags
        hooks:
          before:
            - host: {command: [sh, k8s/hooks/check-storage-class, k8s/overlays/production]}
            - host: {command: [sh, k8s/hooks/check-scheduler-storage, k8s/overlays/production]}
            - *remove-init-job
  - name: full
    build:
      artifacts:
        - image: evercrawl
          docker: {target: plain}
        - image: evercrawl-chromium
          docker: {target: chromium}
    manifests: {kustomize: {paths: [k8s/overlays/full]}}
    deploy:
      kubectl:
        flags: *flags
        hooks:
          before:
            - host: {command: [sh, k8s/hooks/check-storage-class, k8s/overlays/full]}
            - host: {command: [sh, k8s/hooks/check-scheduler-storage, k8s/overlays/full]}
            - *remove-init-job
          after:
            - host: {command: [sh, k8s/hooks/check-monitoring]}
  - name: own-servers
    manifests: {kustomize: {paths: [k8s/overlays/own-servers]}}
    deploy:
      kubectl:
        flags: *flags
        hooks:
          before:
            - host: {command: [sh, k8s/hooks/check-scheduler-storage, k8s/overlays/own-servers]}
            - *remove-init-job
