# A rendered chart with four mistakes, for `nodewise check` against five-incidents.
---
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: registry.example/web:1
      volumes:
        - name: cache
          emptyDir: {}
---
# Source: shop/templates/budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: catalog, namespace: shop}
spec:
  selector: {matchLabels: {app: catalog}}
  maxUnavailable: 0
---
# Source: shop/templates/class.yaml
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: pd.csi.storage.gke.io
allowedTopologies:
  - matchLabelExpressions:
      - {key: topology.gke.io/zone, values: [europe-north1-c]}
---
# Source: shop/templates/logs.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: log-shipper, namespace: kube-system}
spec:
  selector: {matchLabels: {app: log-shipper}}
  template:
    metadata: {labels: {app: log-shipper}}
    spec:
      containers:
        - name: log-shipper
          image: lab.test/pause:1
          resources: {requests: {cpu: 750m, memory: 128Mi}}
