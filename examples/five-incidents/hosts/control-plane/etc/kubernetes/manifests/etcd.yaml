apiVersion: v1
kind: Pod
metadata:
  name: etcd
  namespace: kube-system
  labels:
    component: etcd
    tier: control-plane
spec:
  priorityClassName: system-node-critical
  hostNetwork: true
  containers:
    - name: etcd
      image: lab.test/pause:1
