apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:30:49Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: control-plane
      kubernetes.io/os: linux
      node-role.kubernetes.io/control-plane: ""
      topology.kubernetes.io/region: europe-north1
      topology.kubernetes.io/zone: europe-north1-a
    name: control-plane
    resourceVersion: "321"
    uid: bc962bd8-818c-488a-8205-7cd912ebc6db
  spec:
    taints:
    - effect: NoSchedule
      key: node-role.kubernetes.io/control-plane
  status:
    addresses:
    - address: 10.77.0.11
      type: InternalIP
    - address: control-plane
      type: Hostname
    allocatable:
      cpu: "2"
      ephemeral-storage: 264109684Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 4Gi
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T13:30:49Z"
      lastTransitionTime: "2026-12-25T13:30:49Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:30:49Z"
      lastTransitionTime: "2026-12-25T13:30:49Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:30:49Z"
      lastTransitionTime: "2026-12-25T13:30:49Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:30:49Z"
      lastTransitionTime: "2026-12-25T13:30:49Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - lab.test/pause:1
      sizeBytes: 2130723
    - names:
      - lab.test/busybox:1
      sizeBytes: 2130636
    nodeInfo:
      architecture: amd64
      bootID: 3916bb7b-2ed8-40f1-b6aa-4d5fe46a8f3e
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: a8b25c687701150ba3b3a9d9a64661b2
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: a8b25c687701150ba3b3a9d9a64661b2
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:30:52Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kops.k8s.io/instancegroup: general-a
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: general-a
      kubernetes.io/os: linux
      topology.kubernetes.io/region: europe-north1
      topology.kubernetes.io/zone: europe-north1-a
    name: general-a
    resourceVersion: "323"
    uid: fe0bf61f-a07d-411e-9dc2-b2e044df2ae7
  spec: {}
  status:
    addresses:
    - address: 10.77.0.12
      type: InternalIP
    - address: general-a
      type: Hostname
    allocatable:
      cpu: "2"
      ephemeral-storage: 264109684Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 4Gi
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T13:30:52Z"
      lastTransitionTime: "2026-12-25T13:30:52Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:30:52Z"
      lastTransitionTime: "2026-12-25T13:30:52Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:30:52Z"
      lastTransitionTime: "2026-12-25T13:30:52Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:30:52Z"
      lastTransitionTime: "2026-12-25T13:30:52Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - lab.test/pause:1
      sizeBytes: 2130723
    - names:
      - lab.test/busybox:1
      sizeBytes: 2130636
    nodeInfo:
      architecture: amd64
      bootID: 2c122f35-d850-4ae0-a866-f6df26ed712b
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 1de6c681dc705ecdbbdc03340ddbf264
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 1de6c681dc705ecdbbdc03340ddbf264
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:30:55Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kops.k8s.io/instancegroup: general-b
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: general-b
      kubernetes.io/os: linux
      topology.kubernetes.io/region: europe-north1
      topology.kubernetes.io/zone: europe-north1-b
    name: general-b
    resourceVersion: "325"
    uid: e0dd32ef-e684-45b8-afea-94f0d298e187
  spec: {}
  status:
    addresses:
    - address: 10.77.0.13
      type: InternalIP
    - address: general-b
      type: Hostname
    allocatable:
      cpu: "2"
      ephemeral-storage: 264109684Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 4Gi
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T13:30:55Z"
      lastTransitionTime: "2026-12-25T13:30:55Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:30:55Z"
      lastTransitionTime: "2026-12-25T13:30:55Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:30:55Z"
      lastTransitionTime: "2026-12-25T13:30:55Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:30:55Z"
      lastTransitionTime: "2026-12-25T13:30:55Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - lab.test/pause:1
      sizeBytes: 2130723
    - names:
      - lab.test/busybox:1
      sizeBytes: 2130636
    nodeInfo:
      architecture: amd64
      bootID: be57fd06-91f4-4606-b379-023ff099d959
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 5832aaea6dc6d8b24b8c2672eca61874
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 5832aaea6dc6d8b24b8c2672eca61874
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:30:57Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kops.k8s.io/instancegroup: small-a
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: small-a
      kubernetes.io/os: linux
      topology.kubernetes.io/region: europe-north1
      topology.kubernetes.io/zone: europe-north1-a
    name: small-a
    resourceVersion: "326"
    uid: dfea3534-1277-41fb-8395-f297c6a4c79c
  spec: {}
  status:
    addresses:
    - address: 10.77.0.14
      type: InternalIP
    - address: small-a
      type: Hostname
    allocatable:
      cpu: "1"
      ephemeral-storage: 264109684Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 2Gi
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 264212084Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
    conditions:
    - lastHeartbeatTime: "2026-12-25T13:30:58Z"
      lastTransitionTime: "2026-12-25T13:30:57Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:30:58Z"
      lastTransitionTime: "2026-12-25T13:30:57Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:30:58Z"
      lastTransitionTime: "2026-12-25T13:30:57Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:30:58Z"
      lastTransitionTime: "2026-12-25T13:30:58Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    images:
    - names:
      - lab.test/pause:1
      sizeBytes: 2130723
    - names:
      - lab.test/busybox:1
      sizeBytes: 2130636
    nodeInfo:
      architecture: amd64
      bootID: 9cf03cf9-6a35-402e-86d7-fbd018e5c789
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 8e3dcfc6eca75271bd0561cc23f3d3bf
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 8e3dcfc6eca75271bd0561cc23f3d3bf
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:30:42Z"
    labels:
      kubernetes.io/metadata.name: default
    name: default
    resourceVersion: "28"
    uid: 43355703-5e39-4a0d-aae9-fa4a741ba7f1
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:30:42Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    name: kube-node-lease
    resourceVersion: "37"
    uid: 7eb3de60-561b-47d9-b546-f4f6d1be0666
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:30:42Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    name: kube-public
    resourceVersion: "21"
    uid: 77c7c8c6-3ba5-4a8f-b4cb-4ae70da0dae6
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:30:42Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    name: kube-system
    resourceVersion: "3"
    uid: ab5f2770-813e-4b41-ae96-af0098202b52
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:30:59Z"
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
    resourceVersion: "327"
    uid: 83e727af-3661-4619-96e7-2785f5351580
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubernetes.io/config.hash: db8a9cd91fbe3f21bf536d912def248b
      kubernetes.io/config.mirror: db8a9cd91fbe3f21bf536d912def248b
      kubernetes.io/config.seen: "2026-12-25T13:30:48.822340709Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T13:30:49Z"
    generation: 1
    labels:
      component: etcd
      tier: control-plane
    name: etcd-control-plane
    namespace: kube-system
    ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Node
      name: control-plane
      uid: bc962bd8-818c-488a-8205-7cd912ebc6db
    resourceVersion: "260"
    uid: 6d0395fb-144a-4f16-bcac-37c58b2a1f87
  spec:
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: etcd
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostNetwork: true
    nodeName: control-plane
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:49Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:49Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://b8e3b5f6dffe07a4fa744d51a420e15301a8781fd67f2e887746b643039305ea
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: etcd
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:30:50Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T13:30:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubernetes.io/config.hash: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.mirror: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.seen: "2026-12-25T13:30:48.822345817Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T13:30:49Z"
    generation: 1
    labels:
      component: kube-apiserver
      tier: control-plane
    name: kube-apiserver-control-plane
    namespace: kube-system
    ownerReferences:
    - apiVersion: v1
      controller: true
      kind: Node
      name: control-plane
      uid: bc962bd8-818c-488a-8205-7cd912ebc6db
    resourceVersion: "259"
    uid: 6b36bac6-691a-4e70-8f2e-11af144ca25a
  spec:
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: kube-apiserver
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostNetwork: true
    nodeName: control-plane
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      operator: Exists
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:49Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:51Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:49Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://2587bf600fb514fb9ef77eb4f0769954fd605ed8ab0fb68a56e033b3b15a27b6
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: kube-apiserver
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:30:50Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T13:30:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:04Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-bkszd
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
    resourceVersion: "533"
    uid: 285cad1c-a40c-4a4c-bb06-918cfe1f9cec
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-b
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: log-shipper
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-8k8rj
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-8k8rj
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:06Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:06Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:06Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://8f3e28561c020fafc0574ed5a19ba843859f72610015a154899b9196aac8f5c5
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: log-shipper
      ready: true
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:05Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-8k8rj
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.13
    hostIPs:
    - ip: 10.77.0.13
    observedGeneration: 1
    phase: Running
    podIP: 10.244.13.5
    podIPs:
    - ip: 10.244.13.5
    qosClass: Burstable
    startTime: "2026-12-25T13:31:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:04Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-h6bnk
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
    resourceVersion: "527"
    uid: f02491c9-ecc7-4f7e-b21b-64710a3ddd70
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-a
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: log-shipper
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-57hmt
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-57hmt
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://9f06210320f8a03f58e62b8fc82bbe44cca6089a9b0a346c07a2f2058779b24b
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: log-shipper
      ready: true
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:05Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-57hmt
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.12
    hostIPs:
    - ip: 10.77.0.12
    observedGeneration: 1
    phase: Running
    podIP: 10.244.12.5
    podIPs:
    - ip: 10.244.12.5
    qosClass: Burstable
    startTime: "2026-12-25T13:31:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:04Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-q2s4s
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
    resourceVersion: "531"
    uid: 886b9b4b-d87f-4bba-b168-da1d2fca18d7
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - small-a
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: log-shipper
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-gwwsp
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: small-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-gwwsp
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:05Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://d783b4771f477b92cbad591a876ce03201265955f19b6287f93d441dc69683b3
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: log-shipper
      ready: true
      resources:
        requests:
          cpu: 450m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:04Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-gwwsp
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.14
    hostIPs:
    - ip: 10.77.0.14
    observedGeneration: 1
    phase: Running
    podIP: 10.244.14.4
    podIPs:
    - ip: 10.244.14.4
    qosClass: Burstable
    startTime: "2026-12-25T13:31:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:00Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-74twf
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 18efb955-459e-4166-a933-83a5b98057c9
    resourceVersion: "470"
    uid: b12a6a8f-b1f3-4337-a5bb-605acf23f3d2
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-a
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: network-agent
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-tzt6s
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-a
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-tzt6s
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://2f75b1c2ee994efa21de2591ca96f08c7a9797384c9b1fb3fe7ffbef96f6d5b7
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: network-agent
      ready: true
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-tzt6s
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.12
    hostIPs:
    - ip: 10.77.0.12
    observedGeneration: 1
    phase: Running
    podIP: 10.244.12.3
    podIPs:
    - ip: 10.244.12.3
    qosClass: Burstable
    startTime: "2026-12-25T13:31:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:00Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-fqshd
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 18efb955-459e-4166-a933-83a5b98057c9
    resourceVersion: "453"
    uid: 5413c814-0ff4-4321-8d6b-643107e1bac2
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - small-a
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: network-agent
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-dcsfw
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: small-a
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-dcsfw
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://b14464bdbe033fb4907f97359f7e94a969409261779f0978289d311dd8abb5e9
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: network-agent
      ready: true
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-dcsfw
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.14
    hostIPs:
    - ip: 10.77.0.14
    observedGeneration: 1
    phase: Running
    podIP: 10.244.14.3
    podIPs:
    - ip: 10.244.14.3
    qosClass: Burstable
    startTime: "2026-12-25T13:31:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:00Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-svw2h
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 18efb955-459e-4166-a933-83a5b98057c9
    resourceVersion: "427"
    uid: f77f0c7f-715a-475c-9534-79af8c2b91b8
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - control-plane
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: network-agent
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-22h2f
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: control-plane
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-22h2f
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:01Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://b0811d9c0cf821791d2342d7c180f1191f7151798068bf3e9761091c66c01608
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: network-agent
      ready: true
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-22h2f
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    observedGeneration: 1
    phase: Running
    podIP: 10.244.11.2
    podIPs:
    - ip: 10.244.11.2
    qosClass: Burstable
    startTime: "2026-12-25T13:31:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:00Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-t2fp4
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 18efb955-459e-4166-a933-83a5b98057c9
    resourceVersion: "462"
    uid: a20afa4c-5e89-4e1a-b5e8-edd2cc905d43
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - general-b
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: network-agent
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xzh9g
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-b
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-xzh9g
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://3a26387e390da7158a0d94be228beb778e7fe48662404eb890a30e6bb7029ab6
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: network-agent
      ready: true
      resources:
        requests:
          cpu: 150m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xzh9g
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.13
    hostIPs:
    - ip: 10.77.0.13
    observedGeneration: 1
    phase: Running
    podIP: 10.244.13.4
    podIPs:
    - ip: 10.244.13.4
    qosClass: Burstable
    startTime: "2026-12-25T13:31:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:30:59Z"
    generateName: archive-
    generation: 1
    labels:
      app: archive
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: archive-6bcd8d78bd
      statefulset.kubernetes.io/pod-name: archive-0
    name: archive-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: archive
      uid: 5d633971-d7fc-45c8-aa36-f5b4a1f2429d
    resourceVersion: "347"
    uid: 0827f5d9-ec96-4579-95d2-ac7bb2294b18
  spec:
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: archive
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-llxvm
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: archive-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data-archive-0
    - name: kube-api-access-llxvm
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:59Z"
      message: '0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s)
        didn''t match PersistentVolume''s node affinity. no new claims to deallocate,
        preemption: 0/4 nodes are available: 4 Preemption is not helpful for scheduling.'
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:31:00Z"
    generateName: catalog-6d6ff68fd7-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 6d6ff68fd7
    name: catalog-6d6ff68fd7-vddf7
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-6d6ff68fd7
      uid: 6decacd2-eae0-4250-b1ff-b03fa835d06c
    resourceVersion: "465"
    uid: 68ddc4b7-3a17-4b60-b1fa-fd33722b3e16
  spec:
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: catalog
      resources:
        requests:
          cpu: 700m
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-cl2fn
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-a
    nodeSelector:
      topology.kubernetes.io/zone: europe-north1-a
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-cl2fn
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:00Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 700m
        memory: 512Mi
      containerID: containerd://8cdd88580cd454e156b3038b03578025b81d4f997c2c13c1317525228bb046a8
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: catalog
      ready: true
      resources:
        requests:
          cpu: 700m
          memory: 512Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-cl2fn
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.12
    hostIPs:
    - ip: 10.77.0.12
    observedGeneration: 1
    phase: Running
    podIP: 10.244.12.4
    podIPs:
    - ip: 10.244.12.4
    qosClass: Burstable
    startTime: "2026-12-25T13:31:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: proxy-config
    creationTimestamp: "2026-12-25T13:30:59Z"
    generateName: checkout-65f4d4c957-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 65f4d4c957
    name: checkout-65f4d4c957-xxcgq
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-65f4d4c957
      uid: 6eb7e0ce-f20e-47a2-b859-75ab4b394154
    resourceVersion: "460"
    uid: 0dd9deaa-a71f-4910-b35a-3347d6472023
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchExpressions:
            - key: topology.kubernetes.io/zone
              operator: In
              values:
              - europe-north1-b
          weight: 100
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: checkout
      resources:
        requests:
          cpu: 100m
          memory: 128Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-bhb97
        readOnly: true
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: proxy
      resources:
        requests:
          cpu: 50m
          memory: 64Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /etc/proxy
        name: proxy-config
      - mountPath: /var/log/proxy
        name: proxy-logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-bhb97
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: general-b
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - emptyDir: {}
      name: proxy-config
    - emptyDir: {}
      name: proxy-logs
    - name: kube-api-access-bhb97
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:59Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:31:02Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:30:59Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 100m
        memory: 128Mi
      containerID: containerd://fc1531a31828435d1f4bd1bcc9d3a60348af645966b234dc6a46e31080af7136
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: checkout
      ready: true
      resources:
        requests:
          cpu: 100m
          memory: 128Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-bhb97
        readOnly: true
        recursiveReadOnly: Disabled
    - allocatedResources:
        cpu: 50m
        memory: 64Mi
      containerID: containerd://aee6df6ef73afe5eb06412eda83ebd4148453002dfa468e8311b8845647f6509
      image: lab.test/pause:1
      imageID: sha256:803d0f99b98b36e549869f91bea06817192bbefaf810084392abede99e53337b
      lastState: {}
      name: proxy
      ready: true
      resources:
        requests:
          cpu: 50m
          memory: 64Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:31:01Z"
      volumeMounts:
      - mountPath: /etc/proxy
        name: proxy-config
      - mountPath: /var/log/proxy
        name: proxy-logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-bhb97
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.13
    hostIPs:
    - ip: 10.77.0.13
    observedGeneration: 1
    phase: Running
    podIP: 10.244.13.2
    podIPs:
    - ip: 10.244.13.2
    qosClass: Burstable
    startTime: "2026-12-25T13:30:59Z"
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T13:30:44Z"
    labels:
      component: apiserver
      provider: kubernetes
    name: kubernetes
    namespace: default
    resourceVersion: "198"
    uid: 9b83a40e-dc3c-4f30-90c6-0e5916dae528
  spec:
    clusterIP: 10.96.0.1
    clusterIPs:
    - 10.96.0.1
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: https
      port: 443
      protocol: TCP
      targetPort: 6443
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"PersistentVolume","metadata":{"annotations":{},"name":"archive-disk"},"spec":{"accessModes":["ReadWriteOnce"],"capacity":{"storage":"20Gi"},"claimRef":{"name":"data-archive-0","namespace":"shop"},"gcePersistentDisk":{"fsType":"ext4","pdName":"archive-disk"},"nodeAffinity":{"required":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"topology.kubernetes.io/zone","operator":"In","values":["europe-north1-a"]}]}]}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: archive-disk
    resourceVersion: "340"
    uid: 9b9b816e-ef67-490d-a807-5035032dd38b
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 20Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-archive-0
      namespace: shop
      resourceVersion: "335"
      uid: 02154507-f1d7-412c-be40-82d302793c4e
    gcePersistentDisk:
      fsType: ext4
      pdName: archive-disk
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: topology.kubernetes.io/zone
            operator: In
            values:
            - europe-north1-a
    persistentVolumeReclaimPolicy: Retain
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-25T13:30:59Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2026-12-25T13:30:59Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: archive
    name: data-archive-0
    namespace: shop
    resourceVersion: "349"
    uid: 02154507-f1d7-412c-be40-82d302793c4e
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 20Gi
    storageClassName: ""
    volumeMode: Filesystem
    volumeName: archive-disk
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 20Gi
    phase: Bound
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"catalog","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"catalog"}},"template":{"metadata":{"labels":{"app":"catalog"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"catalog","resources":{"requests":{"cpu":"700m","memory":"512Mi"}}}],"nodeSelector":{"topology.kubernetes.io/zone":"europe-north1-a"}}}}}
    creationTimestamp: "2026-12-25T13:31:00Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "469"
    uid: 3d4ecf25-4b23-41a2-b0b0-2c4171da49fc
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: catalog
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: catalog
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: catalog
          resources:
            requests:
              cpu: 700m
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeSelector:
          topology.kubernetes.io/zone: europe-north1-a
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T13:31:02Z"
      lastUpdateTime: "2026-12-25T13:31:02Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T13:31:00Z"
      lastUpdateTime: "2026-12-25T13:31:02Z"
      message: ReplicaSet "catalog-6d6ff68fd7" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"checkout","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"checkout"}},"template":{"metadata":{"annotations":{"cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes":"proxy-config"},"labels":{"app":"checkout"}},"spec":{"affinity":{"nodeAffinity":{"preferredDuringSchedulingIgnoredDuringExecution":[{"preference":{"matchExpressions":[{"key":"topology.kubernetes.io/zone","operator":"In","values":["europe-north1-b"]}]},"weight":100}]}},"containers":[{"image":"lab.test/pause:1","name":"checkout","resources":{"requests":{"cpu":"100m","memory":"128Mi"}}},{"image":"lab.test/pause:1","name":"proxy","resources":{"requests":{"cpu":"50m","memory":"64Mi"}},"volumeMounts":[{"mountPath":"/etc/proxy","name":"proxy-config"},{"mountPath":"/var/log/proxy","name":"proxy-logs"}]}],"volumes":[{"emptyDir":{},"name":"proxy-config"},{"emptyDir":{},"name":"proxy-logs"}]}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "463"
    uid: 2b75df27-343e-4f5d-8a70-a90c23a028bb
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: checkout
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: proxy-config
        labels:
          app: checkout
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - europe-north1-b
              weight: 100
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: checkout
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: proxy
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /etc/proxy
            name: proxy-config
          - mountPath: /var/log/proxy
            name: proxy-logs
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - emptyDir: {}
          name: proxy-config
        - emptyDir: {}
          name: proxy-logs
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T13:31:02Z"
      lastUpdateTime: "2026-12-25T13:31:02Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T13:30:59Z"
      lastUpdateTime: "2026-12-25T13:31:02Z"
      message: ReplicaSet "checkout-65f4d4c957" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T13:31:00Z"
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 6d6ff68fd7
    name: catalog-6d6ff68fd7
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: catalog
      uid: 3d4ecf25-4b23-41a2-b0b0-2c4171da49fc
    resourceVersion: "466"
    uid: 6decacd2-eae0-4250-b1ff-b03fa835d06c
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: catalog
        pod-template-hash: 6d6ff68fd7
    template:
      metadata:
        labels:
          app: catalog
          pod-template-hash: 6d6ff68fd7
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: catalog
          resources:
            requests:
              cpu: 700m
              memory: 512Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        nodeSelector:
          topology.kubernetes.io/zone: europe-north1-a
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-25T13:30:59Z"
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 65f4d4c957
    name: checkout-65f4d4c957
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: checkout
      uid: 2b75df27-343e-4f5d-8a70-a90c23a028bb
    resourceVersion: "461"
    uid: 6eb7e0ce-f20e-47a2-b859-75ab4b394154
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: checkout
        pod-template-hash: 65f4d4c957
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: proxy-config
        labels:
          app: checkout
          pod-template-hash: 65f4d4c957
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - europe-north1-b
              weight: 100
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: checkout
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: proxy
          resources:
            requests:
              cpu: 50m
              memory: 64Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /etc/proxy
            name: proxy-config
          - mountPath: /var/log/proxy
            name: proxy-logs
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - emptyDir: {}
          name: proxy-config
        - emptyDir: {}
          name: proxy-logs
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"archive","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"archive"}},"template":{"metadata":{"labels":{"app":"archive"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"archive","volumeMounts":[{"mountPath":"/data","name":"data"}]}]}},"volumeClaimTemplates":[{"metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"20Gi"}},"storageClassName":""}}]}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    generation: 1
    name: archive
    namespace: shop
    resourceVersion: "343"
    uid: 5d633971-d7fc-45c8-aa36-f5b4a1f2429d
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: OrderedReady
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: archive
    serviceName: ""
    template:
      metadata:
        labels:
          app: archive
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: archive
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /data
            name: data
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
    volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 20Gi
        storageClassName: ""
        volumeMode: Filesystem
      status:
        phase: Pending
  status:
    availableReplicas: 0
    collisionCount: 0
    currentReplicas: 1
    currentRevision: archive-6bcd8d78bd
    observedGeneration: 1
    replicas: 1
    updateRevision: archive-6bcd8d78bd
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"annotations":{},"name":"log-shipper","namespace":"kube-system"},"spec":{"selector":{"matchLabels":{"app":"log-shipper"}},"template":{"metadata":{"labels":{"app":"log-shipper"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"log-shipper","resources":{"requests":{"cpu":"100m","memory":"128Mi"}}}]}},"updateStrategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    generation: 2
    name: log-shipper
    namespace: kube-system
    resourceVersion: "534"
    uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
  spec:
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: log-shipper
    template:
      metadata:
        labels:
          app: log-shipper
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: log-shipper
          resources:
            requests:
              cpu: 450m
              memory: 128Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 100%
      type: RollingUpdate
  status:
    currentNumberScheduled: 3
    desiredNumberScheduled: 3
    numberAvailable: 3
    numberMisscheduled: 0
    numberReady: 3
    observedGeneration: 2
    updatedNumberScheduled: 3
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"annotations":{},"name":"network-agent","namespace":"kube-system"},"spec":{"selector":{"matchLabels":{"app":"network-agent"}},"template":{"metadata":{"labels":{"app":"network-agent"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"network-agent","resources":{"requests":{"cpu":"150m","memory":"128Mi"}}}],"priorityClassName":"system-node-critical","tolerations":[{"operator":"Exists"}]}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    generation: 1
    name: network-agent
    namespace: kube-system
    resourceVersion: "471"
    uid: 18efb955-459e-4166-a933-83a5b98057c9
  spec:
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: network-agent
    template:
      metadata:
        labels:
          app: network-agent
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: network-agent
          resources:
            requests:
              cpu: 150m
              memory: 128Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        priorityClassName: system-node-critical
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        tolerations:
        - operator: Exists
    updateStrategy:
      rollingUpdate:
        maxSurge: 0
        maxUnavailable: 1
      type: RollingUpdate
  status:
    currentNumberScheduled: 4
    desiredNumberScheduled: 4
    numberAvailable: 4
    numberMisscheduled: 0
    numberReady: 4
    observedGeneration: 1
    updatedNumberScheduled: 4
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: log-shipper
        spec:
          containers:
          - image: lab.test/pause:1
            imagePullPolicy: IfNotPresent
            name: log-shipper
            resources:
              requests:
                cpu: 450m
                memory: 128Mi
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"annotations":{},"name":"log-shipper","namespace":"kube-system"},"spec":{"selector":{"matchLabels":{"app":"log-shipper"}},"template":{"metadata":{"labels":{"app":"log-shipper"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"log-shipper","resources":{"requests":{"cpu":"100m","memory":"128Mi"}}}]}},"updateStrategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}
    creationTimestamp: "2026-12-25T13:31:02Z"
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
    name: log-shipper-54cb76d6f7
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
    resourceVersion: "475"
    uid: 2fd3e4bd-5fc3-49ef-8897-dc2b2affc280
  revision: 2
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: log-shipper
        spec:
          containers:
          - image: lab.test/pause:1
            imagePullPolicy: IfNotPresent
            name: log-shipper
            resources:
              requests:
                cpu: 100m
                memory: 128Mi
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"annotations":{},"name":"log-shipper","namespace":"kube-system"},"spec":{"selector":{"matchLabels":{"app":"log-shipper"}},"template":{"metadata":{"labels":{"app":"log-shipper"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"log-shipper","resources":{"requests":{"cpu":"100m","memory":"128Mi"}}}]}},"updateStrategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    labels:
      app: log-shipper
      controller-revision-hash: 7c895c46d5
    name: log-shipper-7c895c46d5
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: d7f4c41e-e67c-4833-a458-f8090f359e9c
    resourceVersion: "354"
    uid: c5db485d-09dc-4e58-a3b9-9f67206c8701
  revision: 1
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: network-agent
        spec:
          containers:
          - image: lab.test/pause:1
            imagePullPolicy: IfNotPresent
            name: network-agent
            resources:
              requests:
                cpu: 150m
                memory: 128Mi
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          priorityClassName: system-node-critical
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          tolerations:
          - operator: Exists
  kind: ControllerRevision
  metadata:
    annotations:
      deprecated.daemonset.template.generation: "1"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"annotations":{},"name":"network-agent","namespace":"kube-system"},"spec":{"selector":{"matchLabels":{"app":"network-agent"}},"template":{"metadata":{"labels":{"app":"network-agent"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"network-agent","resources":{"requests":{"cpu":"150m","memory":"128Mi"}}}],"priorityClassName":"system-node-critical","tolerations":[{"operator":"Exists"}]}}}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
    name: network-agent-78b7b8fffb
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 18efb955-459e-4166-a933-83a5b98057c9
    resourceVersion: "370"
    uid: df1af8bb-b713-4304-bd07-4362ad58ac6b
  revision: 1
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: archive
        spec:
          containers:
          - image: lab.test/pause:1
            imagePullPolicy: IfNotPresent
            name: archive
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /data
              name: data
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"archive","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"archive"}},"template":{"metadata":{"labels":{"app":"archive"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"archive","volumeMounts":[{"mountPath":"/data","name":"data"}]}]}},"volumeClaimTemplates":[{"metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"20Gi"}},"storageClassName":""}}]}}
    creationTimestamp: "2026-12-25T13:30:59Z"
    labels:
      app: archive
      controller.kubernetes.io/hash: 6bcd8d78bd
    name: archive-6bcd8d78bd
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: archive
      uid: 5d633971-d7fc-45c8-aa36-f5b4a1f2429d
    resourceVersion: "334"
    uid: a9b48efb-da4d-41b7-a525-e23a42195a56
  revision: 1
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"policy/v1","kind":"PodDisruptionBudget","metadata":{"annotations":{},"name":"catalog","namespace":"shop"},"spec":{"maxUnavailable":1,"selector":{"matchLabels":{"app":"catalog"}}}}
    creationTimestamp: "2026-12-25T13:31:00Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "468"
    uid: d18f122a-7ead-4004-94be-de94555c0663
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app: catalog
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T13:31:02Z"
      message: ""
      observedGeneration: 1
      reason: SufficientPods
      status: "True"
      type: DisruptionAllowed
    currentHealthy: 1
    desiredHealthy: 0
    disruptionsAllowed: 1
    expectedPods: 1
    observedGeneration: 1
- apiVersion: scheduling.k8s.io/v1
  description: Used for system critical pods that must run in the cluster, but can
    be moved to another node if necessary.
  kind: PriorityClass
  metadata:
    creationTimestamp: "2026-12-25T13:30:43Z"
    generation: 1
    name: system-cluster-critical
    resourceVersion: "65"
    uid: 2e54a01a-6d1d-4247-9940-900629aeb496
  preemptionPolicy: PreemptLowerPriority
  value: 2000000000
- apiVersion: scheduling.k8s.io/v1
  description: Used for system critical pods that must not be moved from their current
    node.
  kind: PriorityClass
  metadata:
    creationTimestamp: "2026-12-25T13:30:43Z"
    generation: 1
    name: system-node-critical
    resourceVersion: "64"
    uid: a2b48973-1bc2-47a4-83f5-dc50eb4398d4
  preemptionPolicy: PreemptLowerPriority
  value: 2000001000
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"storage.k8s.io/v1","kind":"StorageClass","metadata":{"annotations":{},"name":"pinned-hdd"},"parameters":{"type":"pd-standard","zone":"europe-north1-c"},"provisioner":"kubernetes.io/gce-pd","volumeBindingMode":"Immediate"}
    creationTimestamp: "2026-12-25T13:30:59Z"
    name: pinned-hdd
    resourceVersion: "333"
    uid: dec73f6d-3c8f-4db9-a872-0f17a4195808
  parameters:
    type: pd-standard
    zone: europe-north1-c
  provisioner: kubernetes.io/gce-pd
  reclaimPolicy: Delete
  volumeBindingMode: Immediate
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:30:49Z"
    name: control-plane
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: control-plane
      uid: bc962bd8-818c-488a-8205-7cd912ebc6db
    resourceVersion: "246"
    uid: c4cf3332-9ed7-4b44-a66a-6be9508879d0
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:30:52Z"
    name: general-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-a
      uid: fe0bf61f-a07d-411e-9dc2-b2e044df2ae7
    resourceVersion: "276"
    uid: 7a07697b-9f79-499b-8110-bcf5f17ebd69
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:30:55Z"
    name: general-b
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-b
      uid: e0dd32ef-e684-45b8-afea-94f0d298e187
    resourceVersion: "297"
    uid: a2939a03-adca-4874-b623-4a2849f51799
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:30:58Z"
    name: small-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: small-a
      uid: dfea3534-1277-41fb-8395-f297c6a4c79c
    resourceVersion: "316"
    uid: 1dce4c68-d1b2-45e1-a23c-82737bc91e38
  spec:
    drivers: null
kind: List
metadata:
  resourceVersion: ""
