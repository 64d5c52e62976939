apiVersion: v1
items:
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T13:30:59.837760Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "336"
    uid: 0827f5d9-ec96-4579-95d2-ac7bb2294b18
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    creationTimestamp: "2026-12-25T13:30:59Z"
    name: archive-0.18f48256a2cc634e
    namespace: shop
    resourceVersion: "341"
    uid: 808c9128-6006-4fb7-bb07-915c8f9c74e2
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Warning
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T13:30:59.876624Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "345"
    uid: 0827f5d9-ec96-4579-95d2-ac7bb2294b18
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s)
    didn''t match PersistentVolume''s node affinity. no new claims to deallocate,
    preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
  metadata:
    creationTimestamp: "2026-12-25T13:30:59Z"
    name: archive-0.18f48256a51d4d6b
    namespace: shop
    resourceVersion: "348"
    uid: 301bb76d-4aff-4e5e-a3fd-8417c91ce57c
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Warning
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T13:30:59.891813Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "347"
    uid: 0827f5d9-ec96-4579-95d2-ac7bb2294b18
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s)
    didn''t match PersistentVolume''s node affinity. no new claims to deallocate,
    preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
  metadata:
    creationTimestamp: "2026-12-25T13:30:59Z"
    name: archive-0.18f48256a60509ab
    namespace: shop
    resourceVersion: "351"
    uid: a342838d-7634-49f1-981d-a0c271304537
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Warning
kind: List
metadata:
  resourceVersion: ""
