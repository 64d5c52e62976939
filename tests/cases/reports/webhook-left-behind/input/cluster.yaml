apiVersion: v1
kind: Node
metadata: {name: worker}
---
apiVersion: v1
kind: Pod
metadata: {name: broker-0, namespace: streams}
spec: {nodeName: worker}
---
apiVersion: v1
kind: Service
metadata: {name: drain-cleaner, namespace: streams}
spec:
  selector: {app: drain-cleaner}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: drain-cleaner}
webhooks:
  - name: drain-cleaner.example.com
    clientConfig:
      service: {name: drain-cleaner, namespace: streams}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods/eviction]}
