# See docs/deployment.md, also for the two secrets that these need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: callyard

resources:
  - orchestrator.yaml
  - register.yaml
  - pool-lookup.yaml
  - pool-refund.yaml

images:
  - {name: callyard, newName: registry.example.com/callyard, newTag: dev}

# A change to a file changes its map's name, and so rolls the pods that read it.
configMapGenerator:
  - {name: orchestrator, files: [callyard.yaml]}
  - {name: workers, files: [tools.yaml]}

patches:
  - path: restricted.yaml
    target: {kind: Deployment|Job}
