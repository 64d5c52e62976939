//! Cluster Autoscaler's flags that no rule reads, by what each can do to a scale-down verdict.

use crate::missing_evidence::Influence;

/// Real flags that change no verdict, from 1.27 to 1.36. They include those of klog and of leader election.
const HARMLESS: &str = "\
    add-dir-header address alsologtostderr async-node-groups aws-use-static-instance-list \
    blocking-system-pod-distruption-timeout bulk-mig-instances-listing-enabled capacity-buffer-controller-enabled \
    capacity-buffer-pod-dry-run-enabled check-capacity-batch-processing check-capacity-processor-instance \
    check-capacity-provisioning-request-batch-timebox check-capacity-provisioning-request-max-batch-size cloud-config \
    cluster-name cluster-snapshot-parallelism clusterapi-cloud-config-authoritative cordon-node-before-terminating \
    daemonset-eviction-for-empty-nodes daemonset-eviction-for-occupied-nodes debugging-snapshot-enabled \
    drain-priority-config dynamic-node-delete-delay-after-taint-enabled emit-per-nodegroup-metrics \
    enable-csi-node-aware-scheduling enable-inter-pod-affinity-hostname-fast-path enforce-node-group-min-size \
    estimator expander fastpath-binpacking-enabled force-delete-failed-nodes force-delete-unregistered-nodes \
    frequent-loops-enabled gce-concurrent-refreshes gce-expander-ephemeral-storage-support \
    gce-mig-instances-min-refresh-wait-time grpc-expander-cert grpc-expander-url initial-node-group-backoff-duration \
    kube-api-content-type kube-client-burst kube-client-qps kubeconfig kubernetes leader-elect \
    leader-elect-lease-duration leader-elect-renew-deadline leader-elect-resource-lock leader-elect-resource-name \
    leader-elect-resource-namespace leader-elect-retry-period log-backtrace-at log-dir log-file log-file-max-size \
    log-flush-frequency log-json-info-buffer-size log-json-split-stream log-text-info-buffer-size \
    log-text-split-stream logging-format logtostderr max-autoprovisioned-node-group-count max-binpacking-time \
    max-bulk-soft-taint-count max-bulk-soft-taint-time max-empty-bulk-delete max-failing-time \
    max-graceful-termination-sec max-inactivity max-node-group-backoff-duration max-node-provision-time \
    max-node-skip-eval-time-tracker-enabled max-node-startup-time max-nodegroup-binpacking-duration \
    max-nodes-per-scaleup max-pod-eviction-time max-startup-time max-total-unready-percentage namespace \
    node-autoprovisioning-enabled node-delete-delay-after-taint node-deletion-batcher-interval \
    node-deletion-candidate-ttl node-deletion-delay-timeout node-group-backoff-reset-timeout \
    node-info-cache-expire-time node-removal-latency-tracking-enabled ok-total-unready-count one-output parallel-drain \
    parallel-scale-up pending-pods-batching-timeout pod-injection-limit predicate-parallelism profiling \
    provisioning-request-initial-backoff-time provisioning-request-max-backoff-cache-size \
    provisioning-request-max-backoff-time record-duplicated-events regional salvo-scale-up salvo-scale-up-budget \
    scale-down-candidates-pool-min-count scale-down-candidates-pool-ratio scale-down-non-empty-candidates-count \
    scale-down-simulation-timeout scale-from-unschedulable scale-up-from-zero \
    scaleup-simulation-for-skipped-node-groups-enabled scan-interval scheduler-verbosity skip-headers skip-log-headers \
    status-config-map-name stderrthreshold unremovable-node-recheck-timeout user-agent v vmodule \
    write-status-configmap";

/// Real flags that can change a verdict in ways that nodewise does not mirror.
const UNMIRRORED: &[(&str, Influence)] = &[
    ("allowed-scheduler-names", Influence::Anything),
    ("capacity-buffer-pod-injection-enabled", Influence::KeepsMoreNodes),
    ("capacity-quotas-enabled", Influence::KeepsMoreNodes),
    ("enable-graceful-degradation", Influence::Anything),
    ("enable-proactive-scaleup", Influence::KeepsMoreNodes),
    ("enable-provisioning-requests", Influence::KeepsMoreNodes),
    ("feature-gates", Influence::Anything),
    ("scheduler-config-file", Influence::Placement),
];

pub(super) fn is_harmless(flag: &str) -> bool {
    HARMLESS.split(' ').any(|known| known == flag)
}

pub(super) fn influence_of(flag: &str) -> Option<Influence> {
    UNMIRRORED.iter().find_map(|(known, influence)| (*known == flag).then_some(*influence))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    HARMLESS.split(' ').chain(UNMIRRORED.iter().map(|(name, _)| *name))
}
