apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Event
  metadata: {name: cluster-autoscaler-status.1, namespace: kube-system, creationTimestamp: "2026-12-29T11:41:08Z"}
  involvedObject: {apiVersion: v1, kind: ConfigMap, namespace: "kube-system", name: cluster-autoscaler-status, uid: ""}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: ScaledUpGroup
  message: >-
    Scale-up: group general-b size set to 1 instead of 0 (max: 5)
  count: 1
  firstTimestamp: "2026-12-29T11:41:08Z"
  lastTimestamp: "2026-12-29T11:41:08Z"
- apiVersion: v1
  kind: Event
  metadata: {name: report-7hx2k.2, namespace: shop, creationTimestamp: "2026-12-29T11:42:08Z"}
  involvedObject: {apiVersion: v1, kind: Pod, namespace: "shop", name: report-7hx2k, uid: ""}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: TriggeredScaleUp
  message: >-
    pod triggered scale-up: [{small-a 0->2 (max: 5)}]
  count: 1
  firstTimestamp: "2026-12-29T11:42:08Z"
  lastTimestamp: "2026-12-29T11:42:08Z"
- apiVersion: v1
  kind: Event
  metadata: {name: cluster-autoscaler-status.3, namespace: kube-system, creationTimestamp: "2026-12-29T11:42:08Z"}
  involvedObject: {apiVersion: v1, kind: ConfigMap, namespace: "kube-system", name: cluster-autoscaler-status, uid: ""}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: ScaledUpGroup
  message: >-
    Scale-up: group small-a size set to 2 instead of 0 (max: 5)
  count: 1
  firstTimestamp: "2026-12-29T11:42:08Z"
  lastTimestamp: "2026-12-29T11:42:08Z"
- apiVersion: v1
  kind: Event
  metadata: {name: small-a-2.4, namespace: default, creationTimestamp: "2026-12-29T11:43:39Z"}
  involvedObject: {apiVersion: v1, kind: Node, namespace: "", name: small-a-2, uid: ""}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: ScaleDown
  message: >-
    marked the node as toBeDeleted/unschedulable
  count: 1
  firstTimestamp: "2026-12-29T11:43:39Z"
  lastTimestamp: "2026-12-29T11:43:39Z"
- apiVersion: v1
  kind: Event
  metadata: {name: cluster-autoscaler-status.5, namespace: kube-system, creationTimestamp: "2026-12-29T11:43:40Z"}
  involvedObject: {apiVersion: v1, kind: ConfigMap, namespace: "kube-system", name: cluster-autoscaler-status, uid: ""}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: ScaleDownEmpty
  message: >-
    Scale-down: empty node small-a-2 removed
  count: 1
  firstTimestamp: "2026-12-29T11:43:40Z"
  lastTimestamp: "2026-12-29T11:43:40Z"
- apiVersion: v1
  kind: Event
  metadata: {name: archive-0.6, namespace: shop, creationTimestamp: "2026-12-29T11:43:41Z"}
  involvedObject: {apiVersion: v1, kind: Pod, namespace: "shop", name: archive-0, uid: "0ef14a6d-7c9c-43dc-a3fd-1d009bd319fb"}
  source: {component: cluster-autoscaler}
  type: Normal
  reason: NotTriggerScaleUp
  message: >-
    pod didn't trigger scale-up: 3 node(s) didn't match PersistentVolume's node affinity
  count: 1
  firstTimestamp: "2026-12-29T11:43:41Z"
  lastTimestamp: "2026-12-29T11:43:41Z"
