apiVersion: v1
kind: Node
metadata: {name: metal-1, labels: {kubernetes.io/hostname: metal-1}, creationTimestamp: "2026-12-01T00:00:00Z"}
spec: {unschedulable: true}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-12-20T12:00:00Z"}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: metal-1-ssd}
spec:
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/ssd}
  claimRef: {namespace: shop, name: data-queue-0}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [metal-1]}]
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-queue-0, namespace: shop, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
spec: {volumeName: metal-1-ssd}
status: {phase: Bound}
---
apiVersion: v1
kind: Pod
metadata: {name: queue-0, namespace: shop, creationTimestamp: "2026-12-20T11:30:00Z"}
spec:
  containers: [{name: main, image: registry.example/queue:1}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data-queue-0}}]
status: {phase: Pending}
