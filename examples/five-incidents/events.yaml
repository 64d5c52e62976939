apiVersion: v1
items:
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T14:05:03.248814Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "333"
    uid: 50478775-c284-4ed7-a80e-e0b2659ae682
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    name: archive-0.18f484326796cc29
    namespace: shop
    resourceVersion: "352"
    uid: 9d0a9a54-d31b-46fa-b3c2-66dd1ec6a2d9
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  series:
    count: 2
    lastObservedTime: "2026-12-25T14:05:03.305223Z"
  source: {}
  type: Warning
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T14:05:03.354340Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "345"
    uid: 50478775-c284-4ed7-a80e-e0b2659ae682
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s)
    didn''t match PersistentVolume''s node affinity. no new claims to deallocate,
    preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    name: archive-0.18f484326de167c7
    namespace: shop
    resourceVersion: "360"
    uid: 27d9128e-13ef-4369-88c2-dc784faa3539
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Warning
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T14:05:03.516169Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "359"
    uid: 50478775-c284-4ed7-a80e-e0b2659ae682
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s)
    didn''t match PersistentVolume''s node affinity. no new claims to deallocate,
    preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    name: archive-0.18f4843277860565
    namespace: shop
    resourceVersion: "370"
    uid: 6dcc7604-47ab-40ad-a2aa-7b3bf63a5f86
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Warning
kind: List
metadata:
  resourceVersion: ""
