apiVersion: v1
kind: Node
metadata: {name: metal-1, labels: {kubernetes.io/hostname: metal-1}, creationTimestamp: "2026-12-01T00:00:00Z"}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-12-20T12:00:00Z"}]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata:
  name: csi-5f1c
  creationTimestamp: "2026-12-01T00:00:00Z"
  deletionTimestamp: "2026-12-20T09:00:00Z"
  finalizers: [external-attacher/disks-csi-example]
spec: {attacher: disks.csi.example, nodeName: metal-2, source: {persistentVolumeName: pvc-1}}
status:
  attached: true
  detachError: {message: "rpc error: code = NotFound desc = no such machine", time: "2026-12-20T11:58:00Z"}
