apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:27:34Z"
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
    resourceVersion: "310"
    uid: 181e19d0-b34c-4d30-a7a0-05f6995db820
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
    - lastHeartbeatTime: "2026-12-25T13:27:34Z"
      lastTransitionTime: "2026-12-25T13:27:34Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:27:34Z"
      lastTransitionTime: "2026-12-25T13:27:34Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:27:34Z"
      lastTransitionTime: "2026-12-25T13:27:34Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:27:34Z"
      lastTransitionTime: "2026-12-25T13:27:34Z"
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
      bootID: 12a9c311-862c-45c6-a3f5-7841713c6abb
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 06a9b5e3fb79b65af1ed9ddbf5452f13
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 06a9b5e3fb79b65af1ed9ddbf5452f13
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:27:37Z"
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
    resourceVersion: "311"
    uid: 18aadc29-cedb-4376-a8f2-8af0e927993d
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
    - lastHeartbeatTime: "2026-12-25T13:27:37Z"
      lastTransitionTime: "2026-12-25T13:27:37Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:27:37Z"
      lastTransitionTime: "2026-12-25T13:27:37Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:27:37Z"
      lastTransitionTime: "2026-12-25T13:27:37Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:27:37Z"
      lastTransitionTime: "2026-12-25T13:27:37Z"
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
      bootID: 0d8960db-5836-471d-9239-88c2b13a9e94
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 4de7f61b48c807744a07f7fe1bf1218f
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 4de7f61b48c807744a07f7fe1bf1218f
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:27:40Z"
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
    resourceVersion: "314"
    uid: 0ac4f085-de5c-47a6-9aeb-0b55d9dcef98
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
    - lastHeartbeatTime: "2026-12-25T13:27:40Z"
      lastTransitionTime: "2026-12-25T13:27:40Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:27:40Z"
      lastTransitionTime: "2026-12-25T13:27:40Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:27:40Z"
      lastTransitionTime: "2026-12-25T13:27:40Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:27:40Z"
      lastTransitionTime: "2026-12-25T13:27:40Z"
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
      bootID: 2d77fb36-b39f-468b-a859-281adb6093eb
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 443e08afbac20a3e3a4a5c5cc863ac45
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 443e08afbac20a3e3a4a5c5cc863ac45
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T13:27:42Z"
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
    resourceVersion: "315"
    uid: 4da357bf-f5da-4b52-8218-04a6054f815e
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
    - lastHeartbeatTime: "2026-12-25T13:27:42Z"
      lastTransitionTime: "2026-12-25T13:27:42Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: "2026-12-25T13:27:42Z"
      lastTransitionTime: "2026-12-25T13:27:42Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: "2026-12-25T13:27:42Z"
      lastTransitionTime: "2026-12-25T13:27:42Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: "2026-12-25T13:27:42Z"
      lastTransitionTime: "2026-12-25T13:27:42Z"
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
      bootID: 64ea20af-3690-44d8-b6dd-a656b6f1159a
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 7.3.0-fc-v793
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: 58a609ea3d9521b9f57526871a45e582
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
      systemUUID: 58a609ea3d9521b9f57526871a45e582
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:27:25Z"
    labels:
      kubernetes.io/metadata.name: default
    name: default
    resourceVersion: "21"
    uid: f5430a86-6021-4f01-99d8-3ad689f70533
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:27:25Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    name: kube-node-lease
    resourceVersion: "28"
    uid: 48e8d5bd-a31f-48f2-b05f-3b2ad6613284
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:27:25Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    name: kube-public
    resourceVersion: "10"
    uid: 6121684a-fc01-468e-8c2c-6bbb8ce09de1
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:27:25Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    name: kube-system
    resourceVersion: "2"
    uid: 7c7ecd4d-efd6-4f35-8690-e22cc4413167
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-25T13:27:43Z"
    labels:
      kubernetes.io/metadata.name: shop
    name: shop
    resourceVersion: "317"
    uid: b1c19f63-e847-4fcd-9684-0331c3c50a96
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
      kubernetes.io/config.seen: "2026-12-25T13:27:33.809656451Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T13:27:34Z"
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
      uid: 181e19d0-b34c-4d30-a7a0-05f6995db820
    resourceVersion: "248"
    uid: 1dc66bb3-03da-4c32-9e55-01620902cf99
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
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:34Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:34Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://7187769fa691bcce30ea7c9fcfc78785fea6306568041b342ec260d5c4d866b3
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
      lastState: {}
      name: etcd
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:27:35Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T13:27:34Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubernetes.io/config.hash: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.mirror: d43588bd0d69cf0da28800d935935f58
      kubernetes.io/config.seen: "2026-12-25T13:27:33.809661148Z"
      kubernetes.io/config.source: file
    creationTimestamp: "2026-12-25T13:27:34Z"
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
      uid: 181e19d0-b34c-4d30-a7a0-05f6995db820
    resourceVersion: "246"
    uid: 40603982-60c5-446c-921d-f3ab620edb1f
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
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:34Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:36Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:34Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - containerID: containerd://8199ba4273f5f4d6d9aa1982d9ae1563d4bde30e209d70b95454b4c9a7d53fb8
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
      lastState: {}
      name: kube-apiserver
      ready: true
      resources: {}
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-25T13:27:35Z"
    hostIP: 10.77.0.11
    hostIPs:
    - ip: 10.77.0.11
    phase: Running
    podIP: 10.77.0.11
    podIPs:
    - ip: 10.77.0.11
    qosClass: BestEffort
    startTime: "2026-12-25T13:27:34Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-2t7kd
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
    resourceVersion: "513"
    uid: 95200d62-810f-49de-a0cf-27fc39b71d28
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
        name: kube-api-access-ps2lk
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
    - name: kube-api-access-ps2lk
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
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://4995c25ad580b321a7c9a02e0f4a350071e98f037d044cfb019c06c5b55996b0
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:50Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-ps2lk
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
    startTime: "2026-12-25T13:27:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:48Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-gd7sf
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
    resourceVersion: "498"
    uid: 0909b0d4-7cd4-4fc3-a475-1fea95ce62e0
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
        name: kube-api-access-lx6z9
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
    - name: kube-api-access-lx6z9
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
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:48Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:48Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://3916ba07ce141b3df39df0bad24b9480dcff76d71422a4d95614633cd84aaac9
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:49Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-lx6z9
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
    startTime: "2026-12-25T13:27:48Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    generateName: log-shipper-
    generation: 1
    labels:
      app: log-shipper
      controller-revision-hash: 54cb76d6f7
      pod-template-generation: "2"
    name: log-shipper-pd4b2
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: log-shipper
      uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
    resourceVersion: "511"
    uid: 9a2193d3-5ae9-4852-98de-66f606ee7b29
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
        name: kube-api-access-t7knk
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
    - name: kube-api-access-t7knk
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
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:51Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:49Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 450m
        memory: 128Mi
      containerID: containerd://7c21955b5bbae047afb5ac7f1ccda908ae8612239e90a701e8ddbc78f9a3848f
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:50Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-t7knk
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
    startTime: "2026-12-25T13:27:49Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-7dmct
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
    resourceVersion: "438"
    uid: f3d09b04-4fd6-4a30-9bb4-31e577775234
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
        name: kube-api-access-wx48f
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
    - name: kube-api-access-wx48f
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
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://1de1dc9f1328a86a301325f2c9bc2f76b831fd7e484d54f581de18fafb6413fb
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:46Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-wx48f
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
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-kfwn8
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
    resourceVersion: "427"
    uid: 9d2c207a-b563-4e5a-8e01-45b8a5776f2b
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
        name: kube-api-access-n8l8s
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
    - name: kube-api-access-n8l8s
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
      lastTransitionTime: "2026-12-25T13:27:46Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:46Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:46Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://4b22bd1ce987583b08dba9bab32692edeee861e93880447274a22bbfe853422a
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:46Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-n8l8s
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.14
    hostIPs:
    - ip: 10.77.0.14
    observedGeneration: 1
    phase: Running
    podIP: 10.244.14.2
    podIPs:
    - ip: 10.244.14.2
    qosClass: Burstable
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-kwnp9
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
    resourceVersion: "444"
    uid: 89bba525-72a3-48be-8f2b-c30d8dc8c6b0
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
        name: kube-api-access-dfqd4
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
    - name: kube-api-access-dfqd4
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
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://6f59ad38f451db2d9569918c5f55259530b6563989db8b329346765f8817e577
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:47Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-dfqd4
        readOnly: true
        recursiveReadOnly: Disabled
    hostIP: 10.77.0.13
    hostIPs:
    - ip: 10.77.0.13
    observedGeneration: 1
    phase: Running
    podIP: 10.244.13.3
    podIPs:
    - ip: 10.244.13.3
    qosClass: Burstable
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: network-agent-
    generation: 1
    labels:
      app: network-agent
      controller-revision-hash: 78b7b8fffb
      pod-template-generation: "1"
    name: network-agent-nqmq6
    namespace: kube-system
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: network-agent
      uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
    resourceVersion: "447"
    uid: e2dd1aad-bf75-453f-b726-da4b492210d2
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
        name: kube-api-access-tmp25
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
    - name: kube-api-access-tmp25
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
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:47Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 150m
        memory: 128Mi
      containerID: containerd://7492c93d30082637cd73903ffabe66b4597fe169071f93a736d754fcedfbe69b
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:46Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-tmp25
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
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: de17cdba-b9c9-4bf6-b332-b20aba6a8e45
    resourceVersion: "346"
    uid: 9e19ccb4-7d13-45b5-954c-c3323ca3ec20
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
        name: kube-api-access-6xc76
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
    - name: kube-api-access-6xc76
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
      lastTransitionTime: "2026-12-25T13:27:44Z"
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: catalog-6d6ff68fd7-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 6d6ff68fd7
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-6d6ff68fd7
      uid: 8c5cb963-58f2-4fb0-a3cc-a1e2bc33b135
    resourceVersion: "524"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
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
        name: kube-api-access-6qrjs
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
    - name: kube-api-access-6qrjs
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
      lastTransitionTime: "2026-12-25T13:28:00Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:28:00Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:28:00Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 700m
        memory: 512Mi
      containerID: containerd://6ac0a28dfdfde389951b2df792263b4def2215ffaa018fd69651d242a074e53e
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:59Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-6qrjs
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
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: proxy-config
    creationTimestamp: "2026-12-25T13:27:44Z"
    generateName: checkout-65f4d4c957-
    generation: 1
    labels:
      app: checkout
      pod-template-hash: 65f4d4c957
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-65f4d4c957
      uid: 88461bb7-58b0-4b06-99e8-0b901239e599
    resourceVersion: "471"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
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
        name: kube-api-access-kkcd7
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
        name: kube-api-access-kkcd7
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
    - name: kube-api-access-kkcd7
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
      lastTransitionTime: "2026-12-25T13:27:48Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:48Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:48Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T13:27:44Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 100m
        memory: 128Mi
      containerID: containerd://44aa368cdc88c1c6c24eca3949d9a2180b6ef06ca254264fc558d4e7fd74d034
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:46Z"
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-kkcd7
        readOnly: true
        recursiveReadOnly: Disabled
    - allocatedResources:
        cpu: 50m
        memory: 64Mi
      containerID: containerd://3a80e0cb882755e237f2efaf332a13e7dcebddcd0b5a9d9b6a7eb2e73ad06737
      image: lab.test/pause:1
      imageID: sha256:34fda2fd1dbe3ce5e547743d86539099ae3ebacdeeef6421fedade146233df44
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
          startedAt: "2026-12-25T13:27:47Z"
      volumeMounts:
      - mountPath: /etc/proxy
        name: proxy-config
      - mountPath: /var/log/proxy
        name: proxy-logs
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-kkcd7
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
    startTime: "2026-12-25T13:27:44Z"
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-25T13:27:27Z"
    labels:
      component: apiserver
      provider: kubernetes
    name: kubernetes
    namespace: default
    resourceVersion: "198"
    uid: 96099663-aa93-4da4-a2fd-9ddc221269c6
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
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:33Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226ab95a998
    namespace: default
    resourceVersion: "218"
    uid: 5b961897-5ddc-470d-af80-cd623383e899
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:33Z"
  message: cgroup v1 support is in maintenance mode, please migrate to cgroup v2
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226ac969508
    namespace: default
    resourceVersion: "219"
    uid: aeb74f5b-bedc-4303-9884-963bc6a84d25
  reason: CgroupV1
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:34Z"
  message: 'Node control-plane status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226afd428b8
    namespace: default
    resourceVersion: "228"
    uid: 15bfefa0-0e7d-4451-9937-ba82aa3ae1c8
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:34Z"
  message: 'Node control-plane status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226afd464b1
    namespace: default
    resourceVersion: "230"
    uid: 8375f422-ca12-4b4d-8e61-98d65049df3f
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:34Z"
  message: 'Node control-plane status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226afd4847f
    namespace: default
    resourceVersion: "231"
    uid: 16f84a24-6da9-4fca-8e62-1ea6dec41c59
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:33Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:33Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-25T13:27:33Z"
    name: control-plane.18f48226b530a046
    namespace: default
    resourceVersion: "226"
    uid: 7183bf5a-ed75-4b32-8a65-9ef4dff0818e
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:34Z"
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: "2026-12-25T13:27:34Z"
  message: 'Node control-plane status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-25T13:27:34Z"
    name: control-plane.18f48226c4c6b3a5
    namespace: default
    resourceVersion: "235"
    uid: 08e9beff-2d5e-4422-8c6e-452569e952c8
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- action: StartKubeProxy
  apiVersion: v1
  eventTime: "2026-12-25T13:27:34.419840Z"
  firstTimestamp: null
  involvedObject:
    kind: Node
    name: control-plane
    uid: control-plane
  kind: Event
  lastTimestamp: null
  metadata:
    creationTimestamp: "2026-12-25T13:27:34Z"
    name: control-plane.18f48226ceef823a
    namespace: default
    resourceVersion: "238"
    uid: 5d0cae20-4288-4378-ab6f-88bec2af602a
  reason: Starting
  reportingComponent: kube-proxy
  reportingInstance: kube-proxy-control-plane
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:38Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: control-plane
    uid: 181e19d0-b34c-4d30-a7a0-05f6995db820
  kind: Event
  lastTimestamp: "2026-12-25T13:27:38Z"
  message: 'Node control-plane event: Registered Node control-plane in Controller'
  metadata:
    creationTimestamp: "2026-12-25T13:27:38Z"
    name: control-plane.18f48227cd7937a1
    namespace: default
    resourceVersion: "268"
    uid: 414e9775-a3f4-435b-93aa-2a35dead6e1a
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f482276c281678
    namespace: default
    resourceVersion: "249"
    uid: 9e158e85-9ef6-49bc-abb8-b505308d06a7
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: cgroup v1 support is in maintenance mode, please migrate to cgroup v2
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f482276cdb8498
    namespace: default
    resourceVersion: "250"
    uid: 57bbabbd-19fe-4229-b785-3cc46e4caa4c
  reason: CgroupV1
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: 'Node general-a status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f4822772d38650
    namespace: default
    resourceVersion: "259"
    uid: d4d6c524-65a6-4e4b-89da-fd7fb250eb70
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: 'Node general-a status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f4822772d5320f
    namespace: default
    resourceVersion: "261"
    uid: 548c64c2-43d2-47d5-968d-75b8eb354031
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: 'Node general-a status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f4822772d62e31
    namespace: default
    resourceVersion: "262"
    uid: 0a981716-774e-4864-b7f4-80178000e39f
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f482277b15b5b0
    namespace: default
    resourceVersion: "257"
    uid: e279ada7-2349-47eb-8257-5aa11ecc27f3
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:37Z"
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:37Z"
  message: 'Node general-a status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a.18f482278aee4b0c
    namespace: default
    resourceVersion: "266"
    uid: 4e442df3-a030-4a5f-b76c-ae802c0cc4ef
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- action: StartKubeProxy
  apiVersion: v1
  eventTime: "2026-12-25T13:27:38.103463Z"
  firstTimestamp: null
  involvedObject:
    kind: Node
    name: general-a
    uid: general-a
  kind: Event
  lastTimestamp: null
  metadata:
    creationTimestamp: "2026-12-25T13:27:41Z"
    name: general-a.18f48227aa7f2431
    namespace: default
    resourceVersion: "289"
    uid: ebf019dc-006a-47fc-8aad-16195f3bbbdb
  reason: Starting
  reportingComponent: kube-proxy
  reportingInstance: kube-proxy-general-a
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:38Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: general-a
    uid: 18aadc29-cedb-4376-a8f2-8af0e927993d
  kind: Event
  lastTimestamp: "2026-12-25T13:27:38Z"
  message: 'Node general-a event: Registered Node general-a in Controller'
  metadata:
    creationTimestamp: "2026-12-25T13:27:38Z"
    name: general-a.18f48227cd7bf0ae
    namespace: default
    resourceVersion: "269"
    uid: 58c17541-c68c-46d9-8ef4-a59b0748aada
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f482281e3625ca
    namespace: default
    resourceVersion: "270"
    uid: 94cbbffa-57b7-45d3-bfea-19a699514216
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: cgroup v1 support is in maintenance mode, please migrate to cgroup v2
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f482281e994b65
    namespace: default
    resourceVersion: "271"
    uid: ca44f0ad-d2ed-4fc1-aa90-b9a92d73b573
  reason: CgroupV1
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: 'Node general-b status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f48228213378fc
    namespace: default
    resourceVersion: "280"
    uid: 39693c2a-54b6-4970-8593-86117322bb4d
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: 'Node general-b status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f482282134f01c
    namespace: default
    resourceVersion: "282"
    uid: f26f93cb-f31d-4347-9b13-6a680016567a
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: 'Node general-b status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f4822821361bbc
    namespace: default
    resourceVersion: "283"
    uid: e338d007-389c-453a-9bbf-f5b8849fb6d6
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f482282719677a
    namespace: default
    resourceVersion: "278"
    uid: c5f4642c-2adc-460e-ae66-0aa10a374078
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:40Z"
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:40Z"
  message: 'Node general-b status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f48228369593dd
    namespace: default
    resourceVersion: "285"
    uid: aea25e55-257c-4038-a890-25ebb540f6eb
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- action: StartKubeProxy
  apiVersion: v1
  eventTime: "2026-12-25T13:27:40.871302Z"
  firstTimestamp: null
  involvedObject:
    kind: Node
    name: general-b
    uid: general-b
  kind: Event
  lastTimestamp: null
  metadata:
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b.18f482284f7903e8
    namespace: default
    resourceVersion: "288"
    uid: 1224e5a3-1881-4784-b549-e177bb2ebd65
  reason: Starting
  reportingComponent: kube-proxy
  reportingInstance: kube-proxy-general-b
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:43Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: general-b
    uid: 0ac4f085-de5c-47a6-9aeb-0b55d9dcef98
  kind: Event
  lastTimestamp: "2026-12-25T13:27:43Z"
  message: 'Node general-b event: Registered Node general-b in Controller'
  metadata:
    creationTimestamp: "2026-12-25T13:27:43Z"
    name: general-b.18f48228f7944fc9
    namespace: default
    resourceVersion: "312"
    uid: 89155d59-7219-4b54-b6a5-e8543ecf1a85
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: Starting kubelet.
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228b5aa05a6
    namespace: default
    resourceVersion: "290"
    uid: c26a2fee-e81f-4e9a-b329-baef1cab2f4c
  reason: Starting
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: cgroup v1 support is in maintenance mode, please migrate to cgroup v2
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228b6b8a2ce
    namespace: default
    resourceVersion: "291"
    uid: 1b8ddba1-c8b6-4a39-aef2-369aa6ef424b
  reason: CgroupV1
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Warning
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: 'Node small-a status is now: NodeHasSufficientMemory'
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228b90bbffb
    namespace: default
    resourceVersion: "301"
    uid: c6efda6c-c61d-4b16-9134-11d868013749
  reason: NodeHasSufficientMemory
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: 'Node small-a status is now: NodeHasNoDiskPressure'
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228b90d322e
    namespace: default
    resourceVersion: "302"
    uid: e79bcec1-26f1-469e-8e95-bf52f5bb0bf4
  reason: NodeHasNoDiskPressure
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 3
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: 'Node small-a status is now: NodeHasSufficientPID'
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228b90dcd4b
    namespace: default
    resourceVersion: "303"
    uid: 35f9bece-6e1a-4bd6-b624-23ecaf7f4d9e
  reason: NodeHasSufficientPID
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:42Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:42Z"
  message: Updated Node Allocatable limit across pods
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228c018aa4b
    namespace: default
    resourceVersion: "298"
    uid: e8cf653a-a0ba-40f0-a3f4-7c4ba3497498
  reason: NodeAllocatableEnforced
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- action: StartKubeProxy
  apiVersion: v1
  eventTime: "2026-12-25T13:27:42.931368Z"
  firstTimestamp: null
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: null
  metadata:
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a.18f48228ca431f07
    namespace: default
    resourceVersion: "304"
    uid: 8970ee90-d883-48ad-bda6-223a8795ad9e
  reason: Starting
  reportingComponent: kube-proxy
  reportingInstance: kube-proxy-small-a
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:43Z"
  involvedObject:
    kind: Node
    name: small-a
    uid: small-a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:43Z"
  message: 'Node small-a status is now: NodeReady'
  metadata:
    creationTimestamp: "2026-12-25T13:27:43Z"
    name: small-a.18f48228ce5b8568
    namespace: default
    resourceVersion: "306"
    uid: 4fe6677b-453d-4f1d-a516-c4291df14111
  reason: NodeReady
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:43Z"
  involvedObject:
    apiVersion: v1
    kind: Node
    name: small-a
    uid: 4da357bf-f5da-4b52-8218-04a6054f815e
  kind: Event
  lastTimestamp: "2026-12-25T13:27:43Z"
  message: 'Node small-a event: Registered Node small-a in Controller'
  metadata:
    creationTimestamp: "2026-12-25T13:27:43Z"
    name: small-a.18f48228f795ea1f
    namespace: default
    resourceVersion: "313"
    uid: 427fdb72-c0d6-4f39-9c0f-81cfb3af5855
  reason: RegisteredNode
  reportingComponent: node-controller
  reportingInstance: ""
  source:
    component: node-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{etcd}
    kind: Pod
    name: etcd-control-plane
    namespace: kube-system
    uid: db8a9cd91fbe3f21bf536d912def248b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: etcd-control-plane.18f48226fda8b35f
    namespace: kube-system
    resourceVersion: "239"
    uid: 15ffe107-0da7-41aa-a76d-b5799a699088
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{etcd}
    kind: Pod
    name: etcd-control-plane
    namespace: kube-system
    uid: db8a9cd91fbe3f21bf536d912def248b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: 'Created container: etcd'
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: etcd-control-plane.18f4822702cf63d5
    namespace: kube-system
    resourceVersion: "241"
    uid: 39d483de-7e4a-40f4-af2b-62df97586df1
  reason: Created
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{etcd}
    kind: Pod
    name: etcd-control-plane
    namespace: kube-system
    uid: db8a9cd91fbe3f21bf536d912def248b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: Started container etcd
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: etcd-control-plane.18f482271396f9bf
    namespace: kube-system
    resourceVersion: "243"
    uid: a313cf42-e2bd-4f13-9545-a7d4e9562bce
  reason: Started
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{kube-apiserver}
    kind: Pod
    name: kube-apiserver-control-plane
    namespace: kube-system
    uid: d43588bd0d69cf0da28800d935935f58
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: kube-apiserver-control-plane.18f48226fefb8327
    namespace: kube-system
    resourceVersion: "240"
    uid: 7eb73c01-6451-46fb-b879-0cebb2bcfb1e
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{kube-apiserver}
    kind: Pod
    name: kube-apiserver-control-plane
    namespace: kube-system
    uid: d43588bd0d69cf0da28800d935935f58
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: 'Created container: kube-apiserver'
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: kube-apiserver-control-plane.18f4822704f428e7
    namespace: kube-system
    resourceVersion: "242"
    uid: 47093409-eb90-4ce6-a0a2-f63160efdade
  reason: Created
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:35Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{kube-apiserver}
    kind: Pod
    name: kube-apiserver-control-plane
    namespace: kube-system
    uid: d43588bd0d69cf0da28800d935935f58
  kind: Event
  lastTimestamp: "2026-12-25T13:27:35Z"
  message: Started container kube-apiserver
  metadata:
    creationTimestamp: "2026-12-25T13:27:35Z"
    name: kube-apiserver-control-plane.18f482271eb2d5cf
    namespace: kube-system
    resourceVersion: "244"
    uid: 08a05622-f118-4279-a297-e03dac91dd2a
  reason: Started
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:49.817021Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-2t7kd
    namespace: kube-system
    resourceVersion: "492"
    uid: 95200d62-810f-49de-a0cf-27fc39b71d28
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-2t7kd to general-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper-2t7kd.18f4822a64c6d343
    namespace: kube-system
    resourceVersion: "496"
    uid: b8fc8c74-2943-4fdd-ae09-787130a9e4d0
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-2t7kd
    namespace: kube-system
    resourceVersion: "495"
    uid: 95200d62-810f-49de-a0cf-27fc39b71d28
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-2t7kd.18f4822a94cef57f
    namespace: kube-system
    resourceVersion: "507"
    uid: 73e3390b-0731-4d8b-9c66-440716691985
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-2t7kd
    namespace: kube-system
    resourceVersion: "495"
    uid: 95200d62-810f-49de-a0cf-27fc39b71d28
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-2t7kd.18f4822a98437806
    namespace: kube-system
    resourceVersion: "508"
    uid: 46ba27e9-3889-4bd6-9e3c-fc74db83e705
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-2t7kd
    namespace: kube-system
    resourceVersion: "495"
    uid: 95200d62-810f-49de-a0cf-27fc39b71d28
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-2t7kd.18f4822aa80c6ea2
    namespace: kube-system
    resourceVersion: "510"
    uid: edeb3061-cd79-4a1d-b900-f5649ce80725
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:48.225195Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-gd7sf
    namespace: kube-system
    resourceVersion: "464"
    uid: 0909b0d4-7cd4-4fc3-a475-1fea95ce62e0
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-gd7sf to small-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:48Z"
    name: log-shipper-gd7sf.18f4822a05ccb624
    namespace: kube-system
    resourceVersion: "468"
    uid: 5ce9c8d4-7b15-4c8f-9ce8-99404b557714
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:48Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-gd7sf
    namespace: kube-system
    resourceVersion: "467"
    uid: 0909b0d4-7cd4-4fc3-a475-1fea95ce62e0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:48Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:48Z"
    name: log-shipper-gd7sf.18f4822a2d3693ce
    namespace: kube-system
    resourceVersion: "476"
    uid: 869942dc-c098-4606-b458-0341e9194a4c
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:48Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-gd7sf
    namespace: kube-system
    resourceVersion: "467"
    uid: 0909b0d4-7cd4-4fc3-a475-1fea95ce62e0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:48Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:48Z"
    name: log-shipper-gd7sf.18f4822a2e72d929
    namespace: kube-system
    resourceVersion: "477"
    uid: 4d13dfaf-c79b-4c86-a7fe-4974321541d2
  reason: Created
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:49Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-gd7sf
    namespace: kube-system
    resourceVersion: "467"
    uid: 0909b0d4-7cd4-4fc3-a475-1fea95ce62e0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:49Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper-gd7sf.18f4822a38e11b0b
    namespace: kube-system
    resourceVersion: "478"
    uid: 59d6274a-9ef9-4183-bcb8-576559fe1eb6
  reason: Started
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.652690Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-jkc76
    namespace: kube-system
    resourceVersion: "350"
    uid: 4a058991-2a98-45cc-818c-a17a4f751ec0
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-jkc76 to small-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper-jkc76.18f4822930dc8e76
    namespace: kube-system
    resourceVersion: "358"
    uid: d52f7b52-e70c-4cbb-b983-b6b4f0adad5a
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-jkc76
    namespace: kube-system
    resourceVersion: "352"
    uid: 4a058991-2a98-45cc-818c-a17a4f751ec0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-jkc76.18f482298c60690b
    namespace: kube-system
    resourceVersion: "413"
    uid: f2d6b898-76e2-416f-abca-fa6df55fc6b5
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-jkc76
    namespace: kube-system
    resourceVersion: "352"
    uid: 4a058991-2a98-45cc-818c-a17a4f751ec0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-jkc76.18f4822993f6cf30
    namespace: kube-system
    resourceVersion: "418"
    uid: 3fc8a9f7-235a-4dde-b687-3d163598a3c3
  reason: Created
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-jkc76
    namespace: kube-system
    resourceVersion: "352"
    uid: 4a058991-2a98-45cc-818c-a17a4f751ec0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-jkc76.18f48229a8173d09
    namespace: kube-system
    resourceVersion: "422"
    uid: 6197336f-24d4-4486-8d3b-1ddcf176ae8e
  reason: Started
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-jkc76
    namespace: kube-system
    resourceVersion: "352"
    uid: 4a058991-2a98-45cc-818c-a17a4f751ec0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: Stopping container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: log-shipper-jkc76.18f48229ed167f39
    namespace: kube-system
    resourceVersion: "461"
    uid: 697f6393-306a-4fe0-abe7-dbdc52775db3
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.738274Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-m92bm
    namespace: kube-system
    resourceVersion: "357"
    uid: 7cbc68c4-0336-4638-96c7-54701c7f489a
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-m92bm to general-b
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper-m92bm.18f4822935f6844c
    namespace: kube-system
    resourceVersion: "373"
    uid: 7d1879c0-7b63-44b6-acd6-84b5420e7610
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-m92bm
    namespace: kube-system
    resourceVersion: "364"
    uid: 7cbc68c4-0336-4638-96c7-54701c7f489a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-m92bm.18f48229ac21a9e0
    namespace: kube-system
    resourceVersion: "425"
    uid: f987fbee-a6b7-4f35-ab42-cf42895dbf6f
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-m92bm
    namespace: kube-system
    resourceVersion: "364"
    uid: 7cbc68c4-0336-4638-96c7-54701c7f489a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-m92bm.18f48229b71d20ff
    namespace: kube-system
    resourceVersion: "433"
    uid: c1059825-a34c-45c3-9959-86924f1ee08d
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-m92bm
    namespace: kube-system
    resourceVersion: "364"
    uid: 7cbc68c4-0336-4638-96c7-54701c7f489a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: log-shipper-m92bm.18f48229c95ec20b
    namespace: kube-system
    resourceVersion: "437"
    uid: 8247a8ba-60ce-412d-9e50-671b7228d1f6
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:49Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-m92bm
    namespace: kube-system
    resourceVersion: "364"
    uid: 7cbc68c4-0336-4638-96c7-54701c7f489a
  kind: Event
  lastTimestamp: "2026-12-25T13:27:49Z"
  message: Stopping container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper-m92bm.18f4822a46d92249
    namespace: kube-system
    resourceVersion: "479"
    uid: 2fdf5a71-9a1e-4ed8-9cc5-fb5b31f72808
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:49.752360Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-pd4b2
    namespace: kube-system
    resourceVersion: "484"
    uid: 9a2193d3-5ae9-4852-98de-66f606ee7b29
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-pd4b2 to general-b
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper-pd4b2.18f4822a60d35a79
    namespace: kube-system
    resourceVersion: "489"
    uid: c85d5775-bba1-4bf7-8c4d-5d00afaa3803
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-pd4b2
    namespace: kube-system
    resourceVersion: "487"
    uid: 9a2193d3-5ae9-4852-98de-66f606ee7b29
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-pd4b2.18f4822a911f3cde
    namespace: kube-system
    resourceVersion: "505"
    uid: 1a7dc29a-848b-4cee-8804-433782e9fd27
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-pd4b2
    namespace: kube-system
    resourceVersion: "487"
    uid: 9a2193d3-5ae9-4852-98de-66f606ee7b29
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-pd4b2.18f4822a93f28185
    namespace: kube-system
    resourceVersion: "506"
    uid: efc87d45-4d13-420b-a7cb-06aaa9245db9
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:50Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-pd4b2
    namespace: kube-system
    resourceVersion: "487"
    uid: 9a2193d3-5ae9-4852-98de-66f606ee7b29
  kind: Event
  lastTimestamp: "2026-12-25T13:27:50Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:50Z"
    name: log-shipper-pd4b2.18f4822aa2e5b4d2
    namespace: kube-system
    resourceVersion: "509"
    uid: 8f8e7099-f185-4826-a59d-fbeadab738f9
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.807860Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: log-shipper-s8hrn
    namespace: kube-system
    resourceVersion: "362"
    uid: 1a63cc4c-59e2-465a-bc85-e69484518a83
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/log-shipper-s8hrn to general-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper-s8hrn.18f482293a1c357c
    namespace: kube-system
    resourceVersion: "388"
    uid: c5d4b801-aae3-42aa-97f0-e85bf140471d
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-s8hrn
    namespace: kube-system
    resourceVersion: "372"
    uid: 1a63cc4c-59e2-465a-bc85-e69484518a83
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-s8hrn.18f482298537d714
    namespace: kube-system
    resourceVersion: "412"
    uid: 64772a56-ed96-4c83-ba0d-e846e8d77924
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-s8hrn
    namespace: kube-system
    resourceVersion: "372"
    uid: 1a63cc4c-59e2-465a-bc85-e69484518a83
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: log-shipper'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-s8hrn.18f482298f12e017
    namespace: kube-system
    resourceVersion: "414"
    uid: 57d11999-4a4b-4d18-aa21-310c9fb54843
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-s8hrn
    namespace: kube-system
    resourceVersion: "372"
    uid: 1a63cc4c-59e2-465a-bc85-e69484518a83
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: log-shipper-s8hrn.18f48229b500dd3e
    namespace: kube-system
    resourceVersion: "432"
    uid: 215b8e22-64e4-4fd9-a4da-6ffe7744adbb
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:49Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{log-shipper}
    kind: Pod
    name: log-shipper-s8hrn
    namespace: kube-system
    resourceVersion: "372"
    uid: 1a63cc4c-59e2-465a-bc85-e69484518a83
  kind: Event
  lastTimestamp: "2026-12-25T13:27:49Z"
  message: Stopping container log-shipper
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper-s8hrn.18f4822a4b904ebd
    namespace: kube-system
    resourceVersion: "481"
    uid: 213af083-5854-4c9a-97cf-27fd3fa692b4
  reason: Killing
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "333"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: log-shipper-jkc76'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper.18f4822930aad4d5
    namespace: kube-system
    resourceVersion: "356"
    uid: 8a9e5888-6bed-4a5d-bfa6-d8892ab16a95
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "333"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: log-shipper-m92bm'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper.18f482293413a2f5
    namespace: kube-system
    resourceVersion: "369"
    uid: 282912eb-9747-40eb-89d3-b6eb59ff97ec
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "333"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: log-shipper-s8hrn'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: log-shipper.18f48229358ec7b9
    namespace: kube-system
    resourceVersion: "390"
    uid: 67e687fe-7c79-48bc-832e-0f0d45ed3324
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "452"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: 'Deleted pod: log-shipper-s8hrn'
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: log-shipper.18f48229e323d823
    namespace: kube-system
    resourceVersion: "456"
    uid: 556eaa54-cb35-488c-b0ba-c9dd2690676c
  reason: SuccessfulDelete
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "452"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: 'Deleted pod: log-shipper-m92bm'
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: log-shipper.18f48229e4a2fa8f
    namespace: kube-system
    resourceVersion: "458"
    uid: 8d432fb9-73a2-40b3-88c8-3141950b5040
  reason: SuccessfulDelete
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "452"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: 'Deleted pod: log-shipper-jkc76'
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: log-shipper.18f48229e514c066
    namespace: kube-system
    resourceVersion: "460"
    uid: 87dbd369-f3f6-4c22-91c6-42e6b77eff84
  reason: SuccessfulDelete
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:48Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "459"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:48Z"
  message: 'Created pod: log-shipper-gd7sf'
  metadata:
    creationTimestamp: "2026-12-25T13:27:48Z"
    name: log-shipper.18f4822a03f6069b
    namespace: kube-system
    resourceVersion: "466"
    uid: a171b7e0-5d8b-449b-9879-32895f4ad096
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "469"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:49Z"
  message: 'Created pod: log-shipper-pd4b2'
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper.18f4822a5ffd4435
    namespace: kube-system
    resourceVersion: "485"
    uid: 688e003e-b125-4fd1-be39-28f06ac61959
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:49Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: log-shipper
    namespace: kube-system
    resourceVersion: "488"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:49Z"
  message: 'Created pod: log-shipper-2t7kd'
  metadata:
    creationTimestamp: "2026-12-25T13:27:49Z"
    name: log-shipper.18f4822a64208f75
    namespace: kube-system
    resourceVersion: "493"
    uid: 0c520e0b-f661-448d-b60f-b1175adf0f35
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.837694Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: network-agent-7dmct
    namespace: kube-system
    resourceVersion: "366"
    uid: f3d09b04-4fd6-4a30-9bb4-31e577775234
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/network-agent-7dmct to control-plane
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent-7dmct.18f482293be36f8b
    namespace: kube-system
    resourceVersion: "395"
    uid: d1ce7902-6420-4c3b-a54b-1d2cacf5565c
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:45Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-7dmct
    namespace: kube-system
    resourceVersion: "383"
    uid: f3d09b04-4fd6-4a30-9bb4-31e577775234
  kind: Event
  lastTimestamp: "2026-12-25T13:27:45Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:45Z"
    name: network-agent-7dmct.18f4822974b15f65
    namespace: kube-system
    resourceVersion: "409"
    uid: 849e7448-73a3-4228-8a65-a9ef56c027e2
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:45Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-7dmct
    namespace: kube-system
    resourceVersion: "383"
    uid: f3d09b04-4fd6-4a30-9bb4-31e577775234
  kind: Event
  lastTimestamp: "2026-12-25T13:27:45Z"
  message: 'Created container: network-agent'
  metadata:
    creationTimestamp: "2026-12-25T13:27:45Z"
    name: network-agent-7dmct.18f4822978ea8fc4
    namespace: kube-system
    resourceVersion: "410"
    uid: ef5c46c5-b099-4991-80c8-da710165c037
  reason: Created
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-7dmct
    namespace: kube-system
    resourceVersion: "383"
    uid: f3d09b04-4fd6-4a30-9bb4-31e577775234
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container network-agent
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-7dmct.18f482298fbe1437
    namespace: kube-system
    resourceVersion: "415"
    uid: 88f8e62f-3586-4f40-9b14-a45fc304207e
  reason: Started
  reportingComponent: kubelet
  reportingInstance: control-plane
  source:
    component: kubelet
    host: control-plane
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.762934Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: network-agent-kfwn8
    namespace: kube-system
    resourceVersion: "360"
    uid: 9d2c207a-b563-4e5a-8e01-45b8a5776f2b
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/network-agent-kfwn8 to small-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent-kfwn8.18f48229376ecd64
    namespace: kube-system
    resourceVersion: "381"
    uid: 624a23f2-234e-4269-b897-ce1d534d31be
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:45Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kfwn8
    namespace: kube-system
    resourceVersion: "365"
    uid: 9d2c207a-b563-4e5a-8e01-45b8a5776f2b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:45Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:45Z"
    name: network-agent-kfwn8.18f482296cc7a57e
    namespace: kube-system
    resourceVersion: "408"
    uid: e66920ad-a7bc-427a-8557-bfbb00391ea1
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:45Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kfwn8
    namespace: kube-system
    resourceVersion: "365"
    uid: 9d2c207a-b563-4e5a-8e01-45b8a5776f2b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:45Z"
  message: 'Created container: network-agent'
  metadata:
    creationTimestamp: "2026-12-25T13:27:45Z"
    name: network-agent-kfwn8.18f4822979306f19
    namespace: kube-system
    resourceVersion: "411"
    uid: f6c367c6-5365-418f-9bde-87b4ed818aa6
  reason: Created
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kfwn8
    namespace: kube-system
    resourceVersion: "365"
    uid: 9d2c207a-b563-4e5a-8e01-45b8a5776f2b
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container network-agent
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-kfwn8.18f482299bce623a
    namespace: kube-system
    resourceVersion: "420"
    uid: e6730b63-8050-48f1-9468-e16c7b6f2612
  reason: Started
  reportingComponent: kubelet
  reportingInstance: small-a
  source:
    component: kubelet
    host: small-a
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.923451Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: network-agent-kwnp9
    namespace: kube-system
    resourceVersion: "380"
    uid: 89bba525-72a3-48be-8f2b-c30d8dc8c6b0
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/network-agent-kwnp9 to general-b
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent-kwnp9.18f4822940fff080
    namespace: kube-system
    resourceVersion: "402"
    uid: 2f7f3bcb-ae92-49a3-a710-1def54e6bda8
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kwnp9
    namespace: kube-system
    resourceVersion: "393"
    uid: 89bba525-72a3-48be-8f2b-c30d8dc8c6b0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-kwnp9.18f48229ab274777
    namespace: kube-system
    resourceVersion: "424"
    uid: d6e789dd-24c0-40f2-9f23-318d2ed86674
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kwnp9
    namespace: kube-system
    resourceVersion: "393"
    uid: 89bba525-72a3-48be-8f2b-c30d8dc8c6b0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: network-agent'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-kwnp9.18f48229b1ba81a6
    namespace: kube-system
    resourceVersion: "428"
    uid: 782eddc3-5019-4f6b-9d94-3fddf5eb1486
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-kwnp9
    namespace: kube-system
    resourceVersion: "393"
    uid: 89bba525-72a3-48be-8f2b-c30d8dc8c6b0
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: Started container network-agent
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: network-agent-kwnp9.18f48229cad74f9a
    namespace: kube-system
    resourceVersion: "440"
    uid: ad466b5f-1780-40e9-8c43-0db440d7270a
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.838196Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: network-agent-nqmq6
    namespace: kube-system
    resourceVersion: "368"
    uid: e2dd1aad-bf75-453f-b726-da4b492210d2
  kind: Event
  lastTimestamp: null
  message: Successfully assigned kube-system/network-agent-nqmq6 to general-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent-nqmq6.18f482293beb0844
    namespace: kube-system
    resourceVersion: "392"
    uid: 9f5e78f9-4dbf-4eb3-85b4-14a0c6d858d1
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-nqmq6
    namespace: kube-system
    resourceVersion: "384"
    uid: e2dd1aad-bf75-453f-b726-da4b492210d2
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-nqmq6.18f4822991f3306f
    namespace: kube-system
    resourceVersion: "416"
    uid: 6ad255fa-3abf-4ce6-8132-7fae5997caab
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-nqmq6
    namespace: kube-system
    resourceVersion: "384"
    uid: e2dd1aad-bf75-453f-b726-da4b492210d2
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: network-agent'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-nqmq6.18f4822998faa271
    namespace: kube-system
    resourceVersion: "419"
    uid: 85db9014-ab2b-42db-b85f-e404e049011b
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{network-agent}
    kind: Pod
    name: network-agent-nqmq6
    namespace: kube-system
    resourceVersion: "384"
    uid: e2dd1aad-bf75-453f-b726-da4b492210d2
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container network-agent
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: network-agent-nqmq6.18f48229b0d8c619
    namespace: kube-system
    resourceVersion: "426"
    uid: 2c0eece4-28e8-46f7-b2b1-407c6830b056
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: network-agent
    namespace: kube-system
    resourceVersion: "344"
    uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: network-agent-kfwn8'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent.18f48229345c4984
    namespace: kube-system
    resourceVersion: "379"
    uid: 52475afc-d5b3-4044-8d68-3855dfe7e9e6
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: network-agent
    namespace: kube-system
    resourceVersion: "344"
    uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: network-agent-7dmct'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent.18f4822935ea2b2d
    namespace: kube-system
    resourceVersion: "396"
    uid: 8ddb9a38-de2d-4fe9-931c-c2789651eac6
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: network-agent
    namespace: kube-system
    resourceVersion: "344"
    uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: network-agent-nqmq6'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: network-agent.18f4822937df0b9d
    namespace: kube-system
    resourceVersion: "403"
    uid: dff84f90-dcf6-462d-ac74-cce163f7a9fa
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: DaemonSet
    name: network-agent
    namespace: kube-system
    resourceVersion: "344"
    uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: network-agent-kwnp9'
  metadata:
    creationTimestamp: "2026-12-25T13:27:45Z"
    name: network-agent.18f482293b9ce03f
    namespace: kube-system
    resourceVersion: "404"
    uid: 0989447b-a76c-4541-9c3b-cdc38770593e
  reason: SuccessfulCreate
  reportingComponent: daemonset-controller
  reportingInstance: ""
  source:
    component: daemonset-controller
  type: Normal
- action: Scheduling
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.562075Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: archive-0
    namespace: shop
    resourceVersion: "332"
    uid: 9e19ccb4-7d13-45b5-954c-c3323ca3ec20
  kind: Event
  lastTimestamp: null
  message: '0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
    not found'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: archive-0.18f482292b75eb0b
    namespace: shop
    resourceVersion: "345"
    uid: 8c7b7622-ba81-485e-b23a-f9bbdf7cbc68
  reason: FailedScheduling
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  series:
    count: 2
    lastObservedTime: "2026-12-25T13:27:44.596036Z"
  source: {}
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: archive
    namespace: shop
    resourceVersion: "322"
    uid: de17cdba-b9c9-4bf6-b332-b20aba6a8e45
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: create Claim data-archive-0 Pod archive-0 in StatefulSet archive success
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: archive.18f482292a014da5
    namespace: shop
    resourceVersion: "328"
    uid: 2408ec5b-f525-497a-8ea5-346f5e407796
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: archive
    namespace: shop
    resourceVersion: "322"
    uid: de17cdba-b9c9-4bf6-b332-b20aba6a8e45
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: create Pod archive-0 in StatefulSet archive successful
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: archive.18f482292bbba0c9
    namespace: shop
    resourceVersion: "340"
    uid: 6d3ed1fe-fdd0-423d-ad45-bea67d8f8072
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.834305Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    resourceVersion: "367"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
  kind: Event
  lastTimestamp: null
  message: Successfully assigned shop/catalog-6d6ff68fd7-l6qp9 to general-a
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: catalog-6d6ff68fd7-l6qp9.18f482293bb02217
    namespace: shop
    resourceVersion: "394"
    uid: 7ba2cd4b-81e4-4c2d-a3ac-4b4e06122310
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    resourceVersion: "382"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'unable to ensure pod container exists: failed to create container for
    [kubepods burstable pod4d312787-471a-4baa-ae79-1995b97322be] : mkdir /sys/fs/cgroup/devices/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod4d312787_471a_4baa_ae79_1995b97322be.slice:
    no such file or directory'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: catalog-6d6ff68fd7-l6qp9.18f48229406ae379
    namespace: shop
    resourceVersion: "398"
    uid: 54eb547e-3146-4ea4-820c-34d554502743
  reason: FailedCreatePodContainer
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Warning
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:59Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{catalog}
    kind: Pod
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    resourceVersion: "382"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
  kind: Event
  lastTimestamp: "2026-12-25T13:27:59Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:59Z"
    name: catalog-6d6ff68fd7-l6qp9.18f4822ca4aab64d
    namespace: shop
    resourceVersion: "520"
    uid: d7ad6fc3-a65e-4b10-8fab-248f8a068682
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:59Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{catalog}
    kind: Pod
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    resourceVersion: "382"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
  kind: Event
  lastTimestamp: "2026-12-25T13:27:59Z"
  message: 'Created container: catalog'
  metadata:
    creationTimestamp: "2026-12-25T13:27:59Z"
    name: catalog-6d6ff68fd7-l6qp9.18f4822ca8954330
    namespace: shop
    resourceVersion: "521"
    uid: 95402fe6-5412-45aa-ab70-f01dc16226b8
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:59Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{catalog}
    kind: Pod
    name: catalog-6d6ff68fd7-l6qp9
    namespace: shop
    resourceVersion: "382"
    uid: 4d312787-471a-4baa-ae79-1995b97322be
  kind: Event
  lastTimestamp: "2026-12-25T13:27:59Z"
  message: Started container catalog
  metadata:
    creationTimestamp: "2026-12-25T13:27:59Z"
    name: catalog-6d6ff68fd7-l6qp9.18f4822cb1527aa9
    namespace: shop
    resourceVersion: "522"
    uid: 5f706c5c-0070-4aba-80b0-6fe5c2ee7d80
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-a
  source:
    component: kubelet
    host: general-a
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: catalog-6d6ff68fd7
    namespace: shop
    resourceVersion: "363"
    uid: 8c5cb963-58f2-4fb0-a3cc-a1e2bc33b135
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: catalog-6d6ff68fd7-l6qp9'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: catalog-6d6ff68fd7.18f4822937a9d7da
    namespace: shop
    resourceVersion: "377"
    uid: b24db5a4-69ac-4b7e-8b7e-344800dd4e7d
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: catalog
    namespace: shop
    resourceVersion: "354"
    uid: c5a4ac4c-4031-4020-b6b1-0d692d74d2a8
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: Scaled up replica set catalog-6d6ff68fd7 from 0 to 1
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: catalog.18f48229355733cb
    namespace: shop
    resourceVersion: "378"
    uid: 455f6ea0-cd1c-4f16-af86-5c777ba860b0
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T13:27:44.653425Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "336"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: null
  message: Successfully assigned shop/checkout-65f4d4c957-gzj7l to general-b
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: checkout-65f4d4c957-gzj7l.18f4822930e7b518
    namespace: shop
    resourceVersion: "355"
    uid: ef5e2b8d-1b1e-482d-8dbe-877d5cfb25a4
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{checkout}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: checkout-65f4d4c957-gzj7l.18f48229a4164e18
    namespace: shop
    resourceVersion: "421"
    uid: fdf112b9-8fc0-4500-a549-bbe508b92fe2
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{checkout}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: 'Created container: checkout'
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: checkout-65f4d4c957-gzj7l.18f48229a8460a13
    namespace: shop
    resourceVersion: "423"
    uid: 7e54bd40-a255-4484-b68f-32691541b7c3
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{checkout}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Started container checkout
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: checkout-65f4d4c957-gzj7l.18f48229b9a1f3ad
    namespace: shop
    resourceVersion: "434"
    uid: 303a1d4d-4c1e-4179-8162-db6929e1da10
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:46Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{proxy}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:46Z"
  message: Container image "lab.test/pause:1" already present on machine
  metadata:
    creationTimestamp: "2026-12-25T13:27:46Z"
    name: checkout-65f4d4c957-gzj7l.18f48229b9d16a7f
    namespace: shop
    resourceVersion: "435"
    uid: 3ce3014a-f72c-4009-9436-3860b7fbeb80
  reason: Pulled
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{proxy}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: 'Created container: proxy'
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: checkout-65f4d4c957-gzj7l.18f48229c1b881c9
    namespace: shop
    resourceVersion: "436"
    uid: 4bcc828e-d302-4544-965e-40a9629e7283
  reason: Created
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:47Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{proxy}
    kind: Pod
    name: checkout-65f4d4c957-gzj7l
    namespace: shop
    resourceVersion: "351"
    uid: c84d8fb8-725a-467e-b883-293032f14a6c
  kind: Event
  lastTimestamp: "2026-12-25T13:27:47Z"
  message: Started container proxy
  metadata:
    creationTimestamp: "2026-12-25T13:27:47Z"
    name: checkout-65f4d4c957-gzj7l.18f48229d2b50da6
    namespace: shop
    resourceVersion: "446"
    uid: b0b4a23b-c4dc-4c7d-abe0-0c2c21e677fc
  reason: Started
  reportingComponent: kubelet
  reportingInstance: general-b
  source:
    component: kubelet
    host: general-b
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: checkout-65f4d4c957
    namespace: shop
    resourceVersion: "331"
    uid: 88461bb7-58b0-4b06-99e8-0b901239e599
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: 'Created pod: checkout-65f4d4c957-gzj7l'
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: checkout-65f4d4c957.18f482292d8d8b04
    namespace: shop
    resourceVersion: "348"
    uid: 9100a62f-1413-4a0a-82f1-d1bdaf2ab97b
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T13:27:44Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: checkout
    namespace: shop
    resourceVersion: "326"
    uid: 87c9c821-633b-4181-8ed9-e34d25bc8fd4
  kind: Event
  lastTimestamp: "2026-12-25T13:27:44Z"
  message: Scaled up replica set checkout-65f4d4c957 from 0 to 1
  metadata:
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: checkout.18f482292bbf5a1e
    namespace: shop
    resourceVersion: "341"
    uid: 505395d5-87e1-49e7-8949-4b5e2a315a5b
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"PersistentVolume","metadata":{"annotations":{},"name":"archive-disk"},"spec":{"accessModes":["ReadWriteOnce"],"capacity":{"storage":"20Gi"},"claimRef":{"name":"data-archive-0","namespace":"shop"},"gcePersistentDisk":{"fsType":"ext4","pdName":"archive-disk"},"nodeAffinity":{"required":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"topology.kubernetes.io/zone","operator":"In","values":["europe-north1-a"]}]}]}}}}
    creationTimestamp: "2026-12-25T13:27:44Z"
    finalizers:
    - kubernetes.io/pv-protection
    name: archive-disk
    resourceVersion: "329"
    uid: bb051974-1641-4271-b8c7-1be369b9b085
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
      resourceVersion: "325"
      uid: f8bddd1a-5b9d-4c08-ae26-f302c729f1be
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
    lastPhaseTransitionTime: "2026-12-25T13:27:44Z"
    phase: Bound
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
    creationTimestamp: "2026-12-25T13:27:44Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: archive
    name: data-archive-0
    namespace: shop
    resourceVersion: "335"
    uid: f8bddd1a-5b9d-4c08-ae26-f302c729f1be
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "527"
    uid: c5a4ac4c-4031-4020-b6b1-0d692d74d2a8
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
    - lastTransitionTime: "2026-12-25T13:28:00Z"
      lastUpdateTime: "2026-12-25T13:28:00Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T13:27:44Z"
      lastUpdateTime: "2026-12-25T13:28:00Z"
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "473"
    uid: 87c9c821-633b-4181-8ed9-e34d25bc8fd4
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
    - lastTransitionTime: "2026-12-25T13:27:48Z"
      lastUpdateTime: "2026-12-25T13:27:48Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T13:27:44Z"
      lastUpdateTime: "2026-12-25T13:27:48Z"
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
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: c5a4ac4c-4031-4020-b6b1-0d692d74d2a8
    resourceVersion: "525"
    uid: 8c5cb963-58f2-4fb0-a3cc-a1e2bc33b135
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
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: 87c9c821-633b-4181-8ed9-e34d25bc8fd4
    resourceVersion: "472"
    uid: 88461bb7-58b0-4b06-99e8-0b901239e599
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 1
    name: archive
    namespace: shop
    resourceVersion: "343"
    uid: de17cdba-b9c9-4bf6-b332-b20aba6a8e45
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 2
    name: log-shipper
    namespace: kube-system
    resourceVersion: "514"
    uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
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
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 1
    name: network-agent
    namespace: kube-system
    resourceVersion: "448"
    uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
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
    creationTimestamp: "2026-12-25T13:27:47Z"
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
      uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
    resourceVersion: "453"
    uid: 4248fa66-e603-4241-91de-a3fa83ec434a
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
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: 19cfe1ce-a854-48d2-bc20-ffa0f873eac4
    resourceVersion: "339"
    uid: 3f470de1-5ea1-4be4-bfe1-243506a432c8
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
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: 65014c20-c991-4d4d-9e04-4909a7d74e49
    resourceVersion: "349"
    uid: 9740e84a-4d3e-47c1-957d-53b6035c7844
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
    creationTimestamp: "2026-12-25T13:27:44Z"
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
      uid: de17cdba-b9c9-4bf6-b332-b20aba6a8e45
    resourceVersion: "324"
    uid: 0c1d4ae0-1b2d-4978-8d9d-8f777255be30
  revision: 1
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"policy/v1","kind":"PodDisruptionBudget","metadata":{"annotations":{},"name":"catalog","namespace":"shop"},"spec":{"maxUnavailable":1,"selector":{"matchLabels":{"app":"catalog"}}}}
    creationTimestamp: "2026-12-25T13:27:44Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "526"
    uid: b616689d-e147-4ae0-8da4-3cddbccc68db
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        app: catalog
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T13:28:00Z"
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
    creationTimestamp: "2026-12-25T13:27:26Z"
    generation: 1
    name: system-cluster-critical
    resourceVersion: "65"
    uid: db9b238e-b4f4-4bbc-856e-3a3109db7a00
  preemptionPolicy: PreemptLowerPriority
  value: 2000000000
- apiVersion: scheduling.k8s.io/v1
  description: Used for system critical pods that must not be moved from their current
    node.
  kind: PriorityClass
  metadata:
    creationTimestamp: "2026-12-25T13:27:26Z"
    generation: 1
    name: system-node-critical
    resourceVersion: "64"
    uid: 2a7e9248-d8d3-437c-a244-1fbe905e916a
  preemptionPolicy: PreemptLowerPriority
  value: 2000001000
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"storage.k8s.io/v1","kind":"StorageClass","metadata":{"annotations":{},"name":"pinned-hdd"},"parameters":{"type":"pd-standard","zone":"europe-north1-c"},"provisioner":"kubernetes.io/gce-pd","volumeBindingMode":"Immediate"}
    creationTimestamp: "2026-12-25T13:27:44Z"
    name: pinned-hdd
    resourceVersion: "323"
    uid: 65432bcd-830d-4052-b52a-35fb715535b2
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
    creationTimestamp: "2026-12-25T13:27:34Z"
    name: control-plane
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: control-plane
      uid: 181e19d0-b34c-4d30-a7a0-05f6995db820
    resourceVersion: "234"
    uid: ea6dd886-a277-44c7-8134-27d7f888e703
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:27:37Z"
    name: general-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-a
      uid: 18aadc29-cedb-4376-a8f2-8af0e927993d
    resourceVersion: "263"
    uid: c61d8caa-e70f-4d75-8a31-bed88f9f546e
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:27:40Z"
    name: general-b
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: general-b
      uid: 0ac4f085-de5c-47a6-9aeb-0b55d9dcef98
    resourceVersion: "284"
    uid: 4a489f40-7d0c-4498-8aec-61a544aebf31
  spec:
    drivers: null
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata:
    annotations:
      storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/aws-ebs,kubernetes.io/azure-disk,kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume
    creationTimestamp: "2026-12-25T13:27:42Z"
    name: small-a
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: small-a
      uid: 4da357bf-f5da-4b52-8218-04a6054f815e
    resourceVersion: "305"
    uid: 8f2190af-b2ca-4e00-bf31-2cc1c9379411
  spec:
    drivers: null
kind: List
metadata:
  resourceVersion: ""
