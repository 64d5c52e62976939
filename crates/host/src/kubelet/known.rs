//! The flags, fields and feature gates that kubelets have, as lists of names.
//!
//! They were taken from the `--help` and the refusals of kubelets 1.24, 1.25 and 1.29 to 1.34. A change that came in
//! 1.26 to 1.28 is therefore listed under 1.29.

/// The last minor version whose whole list of flags is known.
pub(super) const NEWEST_MINOR: u32 = 34;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Bool,
    Int32,
    Int64,
    Duration,
    /// A duration that may be `null`. The others refuse that, as they do an empty string.
    OptionalDuration,
    Text,
    TextList,
    TextMap,
    BoolMap,
}

/// The flags of the newest version. Those with a syntax of their own are `Text`.
const FLAGS: &[(Type, &str)] = &[
    (
        Type::Bool,
        "anonymous-auth authentication-token-webhook cgroups-per-qos contention-profiling cpu-cfs-quota \
         enable-controller-attach-detach enable-debugging-handlers enable-load-reader enable-server \
         exit-on-lock-contention experimental-allocatable-ignore-eviction fail-cgroupv1 fail-swap-on \
         kernel-memcg-notification local-storage-capacity-isolation log-cadvisor-usage log-json-split-stream \
         log-text-split-stream make-iptables-util-chains protect-kernel-defaults register-node rotate-certificates \
         rotate-server-certificates runonce seccomp-default serialize-image-pulls storage-driver-secure",
    ),
    (
        Type::Duration,
        "authentication-token-webhook-cache-ttl authorization-webhook-cache-authorized-ttl \
         authorization-webhook-cache-unauthorized-ttl cpu-cfs-quota-period cpu-manager-reconcile-period \
         eviction-pressure-transition-period file-check-frequency global-housekeeping-interval \
         housekeeping-interval http-check-frequency log-flush-frequency minimum-container-ttl-duration \
         minimum-image-ttl-duration node-status-update-frequency runtime-request-timeout \
         storage-driver-buffer-duration streaming-connection-idle-timeout sync-frequency volume-stats-agg-period",
    ),
    (
        Type::Int32,
        "container-log-max-files event-burst event-qps eviction-max-pod-grace-period healthz-port \
         image-gc-high-threshold image-gc-low-threshold kube-api-burst kube-api-qps max-pods \
         maximum-dead-containers maximum-dead-containers-per-container node-status-max-images oom-score-adj \
         pods-per-core port read-only-port registry-burst registry-qps v",
    ),
    (Type::Int64, "application-metrics-count-limit max-open-files pod-max-pids"),
    (
        Type::Text,
        "address allowed-unsafe-sysctls authorization-mode boot-id-file bootstrap-kubeconfig cert-dir cgroup-driver \
         cgroup-root client-ca-file cloud-provider cluster-dns cluster-domain config config-dir container-hints \
         container-log-max-size container-runtime-endpoint containerd containerd-namespace cpu-manager-policy \
         cpu-manager-policy-options enforce-node-allocatable event-storage-age-limit event-storage-event-limit \
         eviction-hard eviction-minimum-reclaim eviction-soft eviction-soft-grace-period experimental-mounter-path \
         feature-gates hairpin-mode healthz-bind-address help hostname-override image-credential-provider-bin-dir \
         image-credential-provider-config image-service-endpoint kube-api-content-type kube-reserved \
         kube-reserved-cgroup kubeconfig kubelet-cgroups lock-file log-json-info-buffer-size \
         log-text-info-buffer-size logging-format machine-id-file manifest-url manifest-url-header \
         memory-manager-policy node-ip node-labels pod-cidr pod-infra-container-image pod-manifest-path provider-id \
         qos-reserved register-with-taints reserved-cpus reserved-memory resolv-conf root-dir runtime-cgroups \
         storage-driver-db storage-driver-host storage-driver-password storage-driver-table storage-driver-user \
         system-cgroups system-reserved system-reserved-cgroup tls-cert-file tls-cipher-suites tls-min-version \
         tls-private-key-file topology-manager-policy topology-manager-policy-options topology-manager-scope \
         version vmodule volume-plugin-dir",
    ),
];

const LOG_FILE_FLAGS: &str = "add-dir-header alsologtostderr log-backtrace-at log-dir log-file log-file-max-size \
    logtostderr one-output skip-headers skip-log-headers stderrthreshold";

/// By the first minor version that refuses them, or 0 if all that are supported do. 1.35 is from its release notes.
const REMOVED_FLAGS: &[(u32, &str)] = &[
    (
        0,
        "allow-privileged cadvisor-port cni-bin-dir cni-cache-dir cni-conf-dir docker docker-endpoint docker-root \
         dynamic-config-dir experimental-kernel-memcg-notification image-pull-progress-deadline network-plugin \
         network-plugin-mtu non-masquerade-cidr seccomp-profile-root",
    ),
    (29, LOG_FILE_FLAGS),
    (29, "container-runtime master-service-namespace"),
    (30, "azure-container-registry-config"),
    (31, "iptables-drop-bit iptables-masquerade-bit keep-terminated-pod-volumes"),
    (34, "cloud-config register-schedulable"),
    (35, "pod-infra-container-image"),
];

/// By the first minor version that refuses them.
const REMOVED_GATES: &[(u32, &str)] = &[
    (
        29,
        "CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationGCE CSIMigrationvSphere CronJobTimeZone \
         DaemonSetUpdateSurge DelegateFSGroupToCSIDriver DevicePlugins DisableAcceleratorUsageMetrics \
         DownwardAPIHugePages EndpointSliceTerminatingCondition EphemeralContainers GRPCContainerProbe \
         IdentifyPodOS JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers KubeletCredentialProviders \
         LegacyServiceAccountTokenNoAutoGeneration LocalStorageCapacityIsolation MixedProtocolLBService \
         MultiCIDRRangeAllocator NetworkPolicyEndPort NetworkPolicyStatus OpenAPIV3 PodHasNetworkCondition \
         PodSecurity ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault \
         ServiceIPStaticSubrange ServiceInternalTrafficPolicy StatefulSetMinReadySeconds TopologyManager \
         UserNamespacesStatelessPodsSupport WindowsHostProcessContainers",
    ),
    (
        30,
        "CSIMigrationAzureFile ExpandedDNSConfig ExperimentalHostUserNamespaceDefaulting IPTablesOwnershipCleanup \
         KubeletPodResources KubeletPodResourcesGetAllocatable ProxyTerminatingEndpoints SecurityContextDeny",
    ),
    (
        31,
        "APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret CustomResourceValidationExpressions \
         InTreePluginAWSUnregister InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister \
         InTreePluginGCEUnregister InTreePluginOpenStackUnregister InTreePluginRBDUnregister \
         InTreePluginvSphereUnregister JobReadyPods ReadWriteOncePod",
    ),
    (
        32,
        "CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 LegacyServiceAccountTokenCleanUp \
         MinDomainsInPodTopologySpread NewVolumeManagerReconstruction NodeOutOfServiceVolumeDetach PodHostIPs \
         ServerSideFieldValidation StableLoadBalancerNodeSet ValidatingAdmissionPolicy \
         ZeroLimitedNominalConcurrencyShares",
    ),
    (
        33,
        "APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor AppArmorFields \
         CPUManager DisableCloudProviders DisableKubeletCloudCredentialProviders JobPodFailurePolicy \
         KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime \
         RemainingItemCount VolumeCapacityPriority",
    ),
    (34, "DevicePluginCDIDevices ElasticIndexedJob PodDisruptionConditions StatefulSetStartOrdinal"),
];

/// Fields of a KubeletConfiguration, each with the first minor version that has it, or 0. An older one ignores it.
const FIELDS: &[(Type, u32, &str)] = &[
    (
        Type::Bool,
        0,
        "authentication.anonymous.enabled authentication.webhook.enabled cgroupsPerQOS cpuCFSQuota \
         enableContentionProfiling enableControllerAttachDetach enableDebugFlagsHandler enableDebuggingHandlers \
         enableProfilingHandler enableServer enableSystemLogHandler failSwapOn kernelMemcgNotification \
         localStorageCapacityIsolation makeIPTablesUtilChains protectKernelDefaults registerNode rotateCertificates \
         runOnce seccompDefault serializeImagePulls serverTLSBootstrap",
    ),
    (Type::Bool, 29, "enableSystemLogQuery"),
    (Type::Bool, 31, "failCgroupV1"),
    (Type::Bool, 32, "singleProcessOOMKill"),
    (Type::Bool, 33, "mergeDefaultEvictionSettings"),
    (
        Type::Int32,
        0,
        "containerLogMaxFiles eventBurst eventRecordQPS evictionMaxPodGracePeriod healthzPort \
         imageGCHighThresholdPercent imageGCLowThresholdPercent kubeAPIBurst kubeAPIQPS maxPods \
         nodeLeaseDurationSeconds nodeStatusMaxImages oomScoreAdj podsPerCore port readOnlyPort registryBurst \
         registryPullQPS shutdownGracePeriodByPodPriority[].priority",
    ),
    (Type::Int32, 29, "maxParallelImagePulls"),
    (Type::Int32, 30, "containerLogMaxWorkers"),
    (
        Type::Int64,
        0,
        "logging.verbosity maxOpenFiles podPidsLimit shutdownGracePeriodByPodPriority[].shutdownGracePeriodSeconds",
    ),
    (
        Type::Duration,
        0,
        "authentication.webhook.cacheTTL authorization.webhook.cacheAuthorizedTTL \
         authorization.webhook.cacheUnauthorizedTTL cpuManagerReconcilePeriod evictionPressureTransitionPeriod \
         fileCheckFrequency httpCheckFrequency imageMinimumGCAge nodeStatusReportFrequency \
         nodeStatusUpdateFrequency runtimeRequestTimeout shutdownGracePeriod shutdownGracePeriodCriticalPods \
         streamingConnectionIdleTimeout syncFrequency volumeStatsAggPeriod",
    ),
    (Type::Duration, 29, "imageMaximumGCAge"),
    (Type::OptionalDuration, 0, "cpuCFSQuotaPeriod"),
    (Type::OptionalDuration, 30, "containerLogMonitorInterval"),
    (Type::OptionalDuration, 32, "crashLoopBackOff.maxContainerRestartPeriod"),
    (
        Type::Text,
        0,
        "address authentication.x509.clientCAFile authorization.mode cgroupDriver cgroupRoot clusterDomain \
         configMapAndSecretChangeDetectionStrategy containerLogMaxSize contentType cpuManagerPolicy hairpinMode \
         healthzBindAddress kubeReservedCgroup kubeletCgroups logging.format memoryManagerPolicy \
         memorySwap.swapBehavior podCIDR providerID reservedSystemCPUs resolvConf staticPodPath staticPodURL \
         systemCgroups systemReservedCgroup tlsCertFile tlsMinVersion tlsPrivateKeyFile topologyManagerPolicy \
         topologyManagerScope volumePluginDir",
    ),
    (Type::Text, 29, "containerRuntimeEndpoint imageServiceEndpoint"),
    (Type::Text, 30, "podLogsDir"),
    (Type::TextList, 0, "allowedUnsafeSysctls clusterDNS enforceNodeAllocatable tlsCipherSuites"),
    (
        Type::TextMap,
        0,
        "cpuManagerPolicyOptions evictionHard evictionMinimumReclaim evictionSoft evictionSoftGracePeriod \
         kubeReserved qosReserved systemReserved",
    ),
    (Type::TextMap, 29, "topologyManagerPolicyOptions"),
    (Type::BoolMap, 0, "featureGates"),
];

/// Each field's path, its type and the first minor version that has it.
pub(super) fn fields() -> impl Iterator<Item = (&'static str, Type, u32)> {
    FIELDS.iter().flat_map(|(kind, since, paths)| paths.split(' ').map(|path| (path, *kind, *since)))
}

pub(super) fn flag_type(name: &str) -> Option<Type> {
    look_up(FLAGS, name)
}

pub(super) fn flag_removed_in(name: &str) -> Option<u32> {
    look_up(REMOVED_FLAGS, name)
}

pub(super) fn gate_removed_in(name: &str) -> Option<u32> {
    look_up(REMOVED_GATES, name)
}

pub(super) fn is_log_file_flag(name: &str) -> bool {
    is_in(LOG_FILE_FLAGS, name)
}

fn look_up<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, names)| is_in(names, name)).map(|(value, _)| *value)
}

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
