# What real kubelets do with some flags, fields of the main file, a whole main file or a whole drop-in.
# `refuses` is the setting that nodewise must name, or "" for the file. Without it, the kubelet starts.
# `since` is the first minor version that refuses it, of 1.25 and 1.29 to 1.34.
# `tests/cluster/run on_kubelets` holds the lab's kubelet to this file.

# Shutdown settings.
- {fields: "shutdownGracePeriod: 30s\nshutdownGracePeriodCriticalPods: 30s"}
- {fields: "shutdownGracePeriod: 30", refuses: shutdownGracePeriod}
- {fields: "shutdownGracePeriod:", refuses: shutdownGracePeriod}
- {fields: "shutdownGracePeriod: 500us", refuses: shutdownGracePeriod}
- {fields: "shutdownGracePeriod: -5s", refuses: shutdownGracePeriod}
- {fields: "shutdownGracePeriodCriticalPods: 10s", refuses: shutdownGracePeriodCriticalPods}
- {fields: "shutdownGracePeriod: 30s\nshutdownGracePeriodByPodPriority: [{priority: 0}]", refuses: shutdownGracePeriod}
- fields: "shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 30s}]"
  refuses: shutdownGracePeriodByPodPriority[0].shutdownGracePeriodSeconds
- {fields: "shutdownGracePeriodByPodPriority: {priority: 0}", refuses: shutdownGracePeriodByPodPriority}
- fields: "shutdownGracePeriod: 30s"
  flags: --feature-gates=GracefulNodeShutdown=false,GracefulNodeShutdownBasedOnPodPriority=false
  refuses: --feature-gates
- {flags: --shutdown-grace-period=30s, refuses: --shutdown-grace-period}
- {flags: --shutdownGracePeriod=30s, refuses: --shutdownGracePeriod}

# What is passed over, or is not what it seems.
- fields: |
    ShutdownGracePeriod: 30
    shutdownGracePeriods: 30
    shutdownGracePeriod: 1
    shutdownGracePeriod: "0"
    shutdownGracePeriodByPodPriority: [null, {priority: 1, shutdownGracePeriodSeconds: -1}]
    cpuCFSQuotaPeriod:
    maxPods: 100.0
    failSwapOn: no
    port: 0
    hairpinMode: ""
    maxParallelImagePulls: 3
    imageGCHighThresholdPercent: 10
    evictionSoft: {memory.available: 0%}
    ---
    a: [
  flags: --image_gc_high_threshold=90 --pods-per-core=0x100 --node-labels=a.node.kubernetes.io/b=c,example.com/d=e
- {file: "\ufeffapiVersion: kubelet.config.k8s.io/v1beta1\r\nKind: KubeletConfiguration\r\n"}

# Whole files.
- {file: "", refuses: ""}
- {file: "kind: KubeletConfiguration", refuses: ""}
- {file: "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}", refuses: ""}
- {fields: "authorization:\n\tmode: Webhook", refuses: ""}
- {dropIn: "maxPods: 3", refuses: ""}
- {dropIn: "kind: KubeletConfiguration", refuses: "", since: 32}
- {dropIn: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nmaxPods: many", refuses: maxPods}
- {dropIn: "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nshutdownGracePeriod:"}

# Types.
- {fields: 'failSwapOn: "false"', refuses: failSwapOn}
- {fields: "maxPods: 3000000000", refuses: maxPods}
- {fields: "clusterDNS: 10.96.0.10", refuses: clusterDNS}
- {fields: "kubeReserved: {cpu: 1}", refuses: kubeReserved.cpu}
- {fields: "authentication: {webhook: true}", refuses: authentication.webhook}
- {fields: "failCgroupV1: never", refuses: failCgroupV1, since: 31}
- {flags: --rotate-certificates false, refuses: --rotate-certificates}
- {flags: --rotate-certificates=no, refuses: --rotate-certificates}
- {flags: --sync-frequency=30, refuses: --sync-frequency}
- {flags: --max-pods=many, refuses: --max-pods}

# Names.
- {flags: --max-pod=10, refuses: --max-pod}
- {flags: --network-plugin=cni, refuses: --network-plugin}
- {flags: --container-runtime=remote, refuses: --container-runtime, since: 29}
- {flags: --register-schedulable=true, refuses: --register-schedulable, since: 34}
- {fields: "featureGates: {CPUManager: true}", refuses: featureGates, since: 33}
- {flags: --node-labels=node-role.kubernetes.io/worker=, refuses: --node-labels}

# Values.
- {fields: "imageGCHighThresholdPercent: 80", refuses: imageGCHighThresholdPercent}
- {flags: --image-gc-low-threshold=85, refuses: --image-gc-low-threshold}
- {fields: "containerLogMaxFiles: 1", refuses: containerLogMaxFiles}
- {fields: "containerLogMaxSize: 10MB", refuses: containerLogMaxSize}
- {fields: "maxParallelImagePulls: 3\nserializeImagePulls: true", refuses: maxParallelImagePulls, since: 29}
- {fields: "authorization: {mode: webhook}", refuses: authorization.mode}
- {fields: "cpuManagerPolicy: Static", refuses: cpuManagerPolicy}
- {fields: "topologyManagerPolicy: numa", refuses: topologyManagerPolicy}
- {fields: "enforceNodeAllocatable: [pods, system-reserved]", refuses: enforceNodeAllocatable}
- {fields: "evictionHard: {memory.free: 1Gi}", refuses: evictionHard}
- {fields: "evictionHard: {memory.available: 100MB}", refuses: evictionHard}
- {fields: "evictionHard: {memory.available: 0Mi}", refuses: evictionHard}
- {flags: --eviction-soft=memory.available<1Gi, refuses: --eviction-soft}
- {fields: "systemReserved: {memory: 1GB}", refuses: systemReserved}
- {fields: "kubeReserved: {disk: 1Gi}", refuses: kubeReserved}
