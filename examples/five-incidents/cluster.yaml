apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T14:04:49Z"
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
    resourceVersion: "317"
    uid: 8e2ada02-c360-48a6-9f16-3eada91f8bc4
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
    - lastHeartbeatTime: "2026-12-25T14:04:49Z"
      lastTransitionTime: "2026-12-25T14:04:49Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T14:04:49Z"
      lastTransitionTime: "2026-12-25T14:04:49Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T14:04:49Z"
      lastTransitionTime: "2026-12-25T14:04:49Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T14:04:49Z"
      lastTransitionTime: "2026-12-25T14:04:49Z"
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
      bootID: 28297d1b-b3df-4be7-873a-d0fa84b811ff
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 585d70545f1fc73376b0726e0afba24d
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 585d70545f1fc73376b0726e0afba24d
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T14:04:52Z"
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
    resourceVersion: "318"
    uid: d4fd1d7e-6657-4c7b-a1d6-f2aac25df808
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
    - lastHeartbeatTime: "2026-12-25T14:04:53Z"
      lastTransitionTime: "2026-12-25T14:04:52Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T14:04:53Z"
      lastTransitionTime: "2026-12-25T14:04:52Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T14:04:53Z"
      lastTransitionTime: "2026-12-25T14:04:52Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T14:04:53Z"
      lastTransitionTime: "2026-12-25T14:04:53Z"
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
      bootID: 9ed3e306-9c34-4382-afc8-e2d34ae7f6e8
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: e9145b547120100d7197ee36d332c680
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: e9145b547120100d7197ee36d332c680
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T14:04:56Z"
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
    resourceVersion: "320"
    uid: 33ac64f6-4f17-4152-8d91-394f0381f6b3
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
    - lastHeartbeatTime: "2026-12-25T14:04:57Z"
      lastTransitionTime: "2026-12-25T14:04:56Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T14:04:57Z"
      lastTransitionTime: "2026-12-25T14:04:56Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T14:04:57Z"
      lastTransitionTime: "2026-12-25T14:04:56Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T14:04:57Z"
      lastTransitionTime: "2026-12-25T14:04:57Z"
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
      bootID: 47ac8018-1a10-44b7-9bde-3f23d4d59a64
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 672c271404957cd08c6fa64224b25c0a
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 672c271404957cd08c6fa64224b25c0a
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T14:05:00Z"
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
    resourceVersion: "321"
    uid: b86599b4-3ad0-4aec-b90b-567415285976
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
    - lastHeartbeatTime: "2026-12-25T14:05:00Z"
      lastTransitionTime: "2026-12-25T14:05:00Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T14:05:00Z"
      lastTransitionTime: "2026-12-25T14:05:00Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T14:05:00Z"
      lastTransitionTime: "2026-12-25T14:05:00Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T14:05:00Z"
      lastTransitionTime: "2026-12-25T14:05:00Z"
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
      bootID: 9c773dbf-347e-4057-bf67-ff4bfe014e0b
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: ea959d7a2169062a481d242680c2543c
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: ea959d7a2169062a481d242680c2543c
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T14:04:38Z"
    labels:
      kubernetes.io/metadata.name: default
    name: default
    resourceVersion: "24"
    uid: 49da6955-c342-4ad9-b04c-9b39b802b5a1
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T14:04:38Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    name: kube-node-lease
    resourceVersion: "32"
    uid: b26e4614-5ebb-43bd-8a79-8deada60bb6f
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T14:04:38Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    name: kube-public
    resourceVersion: "9"
    uid: b10ae056-b024-4569-b349-3f94f2cc9953
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T14:04:38Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    name: kube-system
    resourceVersion: "3"
    uid: 514a2fb7-0aae-40cc-a356-2a0a48d0d8bf
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T14:05:02Z"
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
    resourceVersion: "322"
    uid: 20757083-0615-4d6b-b7b0-d2fc7e43082f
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
      kubernetes.io/config.seen: "2026-12-25T14:04:48.519310645Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T14:04:49Z"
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
      uid: 8e2ada02-c360-48a6-9f16-3eada91f8bc4
    resourceVersion: "251"
    uid: 6c3b6219-52ae-45b1-b823-dafa95a04217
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
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:49Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:49Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://6c64484c6a44f587414c5e4f9d4b4e8cd61ef1d7d34ec0d582572284f71297a9
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
      lastState: {}
      name: etcd
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T14:04:50Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T14:04:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubernetes.io/config.hash: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.mirror: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.seen: "2026-12-25T14:04:48.519313259Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T14:04:49Z"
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
      uid: 8e2ada02-c360-48a6-9f16-3eada91f8bc4
    resourceVersion: "249"
    uid: 3a772e62-810b-4c67-ba51-d5730849d0ab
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
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:49Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:50Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:04:49Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://602eb95092bca61fd60707a9d6008db299efbd6fab18a6f0b616d75756b26e10
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
      lastState: {}
      name: kube-apiserver
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T14:04:50Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T14:04:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:10Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-4q4z7
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
    resourceVersion: "528"
    uid: d24ab949-f97c-40d4-89dc-96632bc398b1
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
        name: kube-api-access-kbwxs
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
    - name: kube-api-access-kbwxs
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
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:10Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:10Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://5da8448d10b1b4be22526eca6e354547947c3ec8387568712bc509c7fce65061
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:11Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-kbwxs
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
    startTime: "2026-12-25T14:05:10Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:09Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-7f5gz
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
    resourceVersion: "508"
    uid: b6294a91-c2be-48cf-9a41-fe2b496ad99c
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
        name: kube-api-access-sz2sq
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
    - name: kube-api-access-sz2sq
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
      lastTransitionTime: "2026-12-25T14:05:10Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:09Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:10Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:10Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:09Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://48b183601864a376303a72e384164e3d52360ba0570ad25e36c665da36399ca0
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:10Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-sz2sq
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
    startTime: "2026-12-25T14:05:09Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:11Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-kgq72
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
    resourceVersion: "531"
    uid: dd6423ae-9e11-40d8-86ea-ced00e448a6f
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
        name: kube-api-access-whpl2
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
    - name: kube-api-access-whpl2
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
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:11Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:12Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:11Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://962d0b51a8b90d52b27ee05324abab236ccbd7b26292479cb3c4c6fe4ded8464
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:12Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-whpl2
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
    startTime: "2026-12-25T14:05:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-4fmkc
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: f24d9328-d7aa-489e-8baa-7be1788dca35
    resourceVersion: "456"
    uid: 649c10b4-bf04-4896-84a3-b34c7288bcf9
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
        name: kube-api-access-c54mg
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
    - name: kube-api-access-c54mg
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
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://3649fc594b9fa2099dcc166e4573bbad892f922b30c68f79c605da591521c6ad
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:07Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-c54mg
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
    startTime: "2026-12-25T14:05:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-9ssh9
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: f24d9328-d7aa-489e-8baa-7be1788dca35
    resourceVersion: "451"
    uid: fac04373-207a-48c9-8517-797f9ac3733e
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
        name: kube-api-access-l496m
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
    - name: kube-api-access-l496m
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
      lastTransitionTime: "2026-12-25T14:05:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:04Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://798006e1be734d0db1e1f57ddabecef5364227f7dcce08e4014790c74a3a95d0
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:06Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-l496m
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
    startTime: "2026-12-25T14:05:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-ct76c
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: f24d9328-d7aa-489e-8baa-7be1788dca35
    resourceVersion: "468"
    uid: 8aa89ee4-d579-48ae-b35e-ed16c314de8b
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
        name: kube-api-access-zvr6g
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
    - name: kube-api-access-zvr6g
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
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://c9c69602e81b0ed883afedc4b39b75cbd78b95c08ab8fda86a473edd9110bf70
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:07Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-zvr6g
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
    startTime: "2026-12-25T14:05:03Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-cv679
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: f24d9328-d7aa-489e-8baa-7be1788dca35
    resourceVersion: "424"
    uid: 007da9bf-cefe-48f8-8a0f-af3f339344e9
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
        name: kube-api-access-l87hk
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
    - name: kube-api-access-l87hk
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
      lastTransitionTime: "2026-12-25T14:05:05Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:05Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:05Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://1f41c41f1adba4305b9ff0383279ede33f8a16a538b872893119bb189c990dc3
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:05Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-l87hk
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
    startTime: "2026-12-25T14:05:03Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T14:05:03Z"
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
      uid: 5be1c82f-5669-418c-84e2-ec49fd590438
    resourceVersion: "359"
    uid: 50478775-c284-4ed7-a80e-e0b2659ae682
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
        name: kube-api-access-l7jbx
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
    - name: kube-api-access-l7jbx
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
      lastTransitionTime: "2026-12-25T14:05:03Z"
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: catalog-778c557697-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 778c557697
    name: catalog-778c557697-tclq5
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-778c557697
      uid: 75ff15aa-5603-495e-bdd7-4dd0d6363015
    resourceVersion: "458"
    uid: fbaf1917-f75b-401e-bbc6-83fd73ac8b12
  spec:
    containers:
    - image: lab.test/pause:1
      imagePullPolicy: IfNotPresent
      name: catalog
      resources:
        requests:
          cpu: 1200m
          memory: 512Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-fqf75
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
    - name: kube-api-access-fqf75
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
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:04Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 1200m
        memory: 512Mi
      containerID: containerd://ab227ae02b9e439a96e077150a746e416ef93620be2c812bf0aa99725671e299
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
      lastState: {}
      name: catalog
      ready: true
      resources:
        requests:
          cpu: 1200m
          memory: 512Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T14:05:07Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-fqf75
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
    startTime: "2026-12-25T14:05:04Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: proxy-config
    creationTimestamp: "2026-12-25T14:05:03Z"
    generateName: checkout-65f4d4c957-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 65f4d4c957
    name: checkout-65f4d4c957-xcz2d
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-65f4d4c957
      uid: 9830ac4c-abb1-4cee-bcb2-a1f289da892a
    resourceVersion: "463"
    uid: 52d05bfd-280a-4d4b-93cd-b95a98b2bf14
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
        name: kube-api-access-c8kln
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
        name: kube-api-access-c8kln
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
    - name: kube-api-access-c8kln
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
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:08Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T14:05:03Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 100m
        memory: 128Mi
      containerID: containerd://a139844554fe5ef2ca93da9bcd0e5759df7c6e7615f239d5a0e1933a6061f53a
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:07Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-c8kln
        readOnly: true
        recursiveReadOnly: Disabled
    - allocatedResources:
        cpu: 50m
        memory: 64Mi
      containerID: containerd://313cdb918473b653d5cadda080e3b9515621f9800445f0672aeb0de9328b47c4
      image: lab.test/pause:1
      imageID: sha256:38f8a1b07e718daffb468a6a39b871ab7faf255ba9e1b580cc8a432f8ea9cd65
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
          startedAt: "2026-12-25T14:05:08Z"
      volumeMounts:
      - mountPath: /etc/proxy
        name: proxy-config
      - mountPath: /var/log/proxy
        name: proxy-logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-c8kln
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
    startTime: "2026-12-25T14:05:03Z"
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T14:04:41Z"
    labels:
      component: apiserver
      provider: kubernetes
    name: kubernetes
    namespace: default
    resourceVersion: "198"
    uid: 3324111d-dbb9-415f-bed8-5e7841bbd0c4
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: archive-disk
    resourceVersion: "339"
    uid: 2f2a1969-87fe-4ddf-8b24-3e5563bd9f79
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
      resourceVersion: "331"
      uid: 4426af2b-e1c4-43d8-910b-bb961137eb97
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
    lastPhaseTransitionTime: "2026-12-25T14:05:03Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2026-12-25T14:05:03Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: archive
    name: data-archive-0
    namespace: shop
    resourceVersion: "355"
    uid: 4426af2b-e1c4-43d8-910b-bb961137eb97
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
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"catalog","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"catalog"}},"template":{"metadata":{"labels":{"app":"catalog"}},"spec":{"containers":[{"image":"lab.test/pause:1","name":"catalog","resources":{"requests":{"cpu":"1200m","memory":"512Mi"}}}],"nodeSelector":{"topology.kubernetes.io/zone":"europe-north1-a"}}}}}
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "461"
    uid: 506450f8-caf4-4146-9b6c-383629b3d697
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
              cpu: 1200m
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
    - lastTransitionTime: "2026-12-25T14:05:08Z"
      lastUpdateTime: "2026-12-25T14:05:08Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T14:05:03Z"
      lastUpdateTime: "2026-12-25T14:05:08Z"
      message: ReplicaSet "catalog-778c557697" has successfully progressed.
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "465"
    uid: 26a051c8-2a72-4417-b58c-8b73867e95b8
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
    - lastTransitionTime: "2026-12-25T14:05:08Z"
      lastUpdateTime: "2026-12-25T14:05:08Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T14:05:03Z"
      lastUpdateTime: "2026-12-25T14:05:08Z"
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 778c557697
    name: catalog-778c557697
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: catalog
      uid: 506450f8-caf4-4146-9b6c-383629b3d697
    resourceVersion: "460"
    uid: 75ff15aa-5603-495e-bdd7-4dd0d6363015
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: catalog
        pod-template-hash: 778c557697
    template:
      metadata:
        labels:
          app: catalog
          pod-template-hash: 778c557697
      spec:
        containers:
        - image: lab.test/pause:1
          imagePullPolicy: IfNotPresent
          name: catalog
          resources:
            requests:
              cpu: 1200m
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
    creationTimestamp: "2026-12-25T14:05:03Z"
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
      uid: 26a051c8-2a72-4417-b58c-8b73867e95b8
    resourceVersion: "464"
    uid: 9830ac4c-abb1-4cee-bcb2-a1f289da892a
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    name: archive
    namespace: shop
    resourceVersion: "346"
    uid: 5be1c82f-5669-418c-84e2-ec49fd590438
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 2
    name: log-shipper
    namespace: kube-system
    resourceVersion: "532"
    uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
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
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    name: network-agent
    namespace: kube-system
    resourceVersion: "469"
    uid: f24d9328-d7aa-489e-8baa-7be1788dca35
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
    creationTimestamp: "2026-12-25T14:05:08Z"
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
      uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
    resourceVersion: "471"
    uid: 54068909-e3f9-4de2-9f71-4bb1d18bf8e7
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
    creationTimestamp: "2026-12-25T14:05:03Z"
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
      uid: c660445b-cf8e-4e4d-9e5d-f09b8b2975e7
    resourceVersion: "350"
    uid: 583191cd-21dd-4ec9-9ff2-400c84e9ac59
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
    creationTimestamp: "2026-12-25T14:05:03Z"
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
      uid: f24d9328-d7aa-489e-8baa-7be1788dca35
    resourceVersion: "361"
    uid: 35a12462-d736-471f-9756-9f2327109620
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
    creationTimestamp: "2026-12-25T14:05:03Z"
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
      uid: 5be1c82f-5669-418c-84e2-ec49fd590438
    resourceVersion: "330"
    uid: e32f8473-ede1-4f07-bd98-72143d73edcd
  revision: 1
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"policy/v1","kind":"PodDisruptionBudget","metadata":{"annotations":{},"name":"catalog","namespace":"shop"},"spec":{"maxUnavailable":1,"selector":{"matchLabels":{"app":"catalog"}}}}
    creationTimestamp: "2026-12-25T14:05:03Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "459"
    uid: ae87b7cf-b6f8-4d46-91f2-196247d6bcd3
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app: catalog
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T14:05:08Z"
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
    creationTimestamp: "2026-12-25T14:04:39Z"
    generation: 1
    name: system-cluster-critical
    resourceVersion: "62"
    uid: ca0566a6-a68a-4f54-9313-dbeaec5da2c0
  preemptionPolicy: PreemptLowerPriority
  value: 2000000000
- apiVersion: scheduling.k8s.io/v1
  description: Used for system critical pods that must not be moved from their current
    node.
  kind: PriorityClass
  metadata:
    creationTimestamp: "2026-12-25T14:04:39Z"
    generation: 1
    name: system-node-critical
    resourceVersion: "59"
    uid: 4bf27a9e-9e30-4c2f-871e-a8ab47ff98a1
  preemptionPolicy: PreemptLowerPriority
  value: 2000001000
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"storage.k8s.io/v1","kind":"StorageClass","metadata":{"annotations":{},"name":"pinned-hdd"},"parameters":{"type":"pd-standard","zone":"europe-north1-c"},"provisioner":"kubernetes.io/gce-pd","volumeBindingMode":"Immediate"}
    creationTimestamp: "2026-12-25T14:05:03Z"
    name: pinned-hdd
    resourceVersion: "329"
    uid: 43d8d6fa-c31a-4b41-9425-0caad26becd2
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
    creationTimestamp: "2026-12-25T14:04:49Z"
    name: control-plane
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: control-plane
      uid: 8e2ada02-c360-48a6-9f16-3eada91f8bc4
    resourceVersion: "232"
    uid: 95e959f1-582a-48d7-b0ab-bda3a23d1d57
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T14:04:52Z"
    name: general-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-a
      uid: d4fd1d7e-6657-4c7b-a1d6-f2aac25df808
    resourceVersion: "267"
    uid: 4a670c3e-7f6b-48d7-9b09-d634e17b2d55
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T14:04:56Z"
    name: general-b
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-b
      uid: 33ac64f6-4f17-4152-8d91-394f0381f6b3
    resourceVersion: "289"
    uid: 5e8d0386-eeed-43d6-a2ed-261ca7d9e0ee
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T14:05:00Z"
    name: small-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: small-a
      uid: b86599b4-3ad0-4aec-b90b-567415285976
    resourceVersion: "311"
    uid: e16e9cc4-20e0-4140-978b-9d32599a133e
  spec:
    drivers: null
kind: List
metadata:
  resourceVersion: ""
