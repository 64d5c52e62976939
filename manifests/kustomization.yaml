# No image is published. Build one with scripts/build-image, push it, and put its name in newName.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - nodewise.yaml
images:
  - name: localhost/nodewise
    newName: localhost/nodewise
