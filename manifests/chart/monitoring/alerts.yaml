# A Prometheus rule file. The chart also wraps it as a PrometheusRule.
# An alert outlasts a restart of the aggregator. It drops the labels that change with the pod, and `keep_firing_for`
# (Prometheus 2.42 or later) covers the time until the new pod has listed the cluster and heard from its agents.
groups:
  - name: nodewise-findings
    rules:
      - alert: NodewiseCriticalFinding
        expr: max without (instance, node, pod) (nodewise_findings{severity="critical"}) > 0
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: critical
        annotations:
          summary: Data or availability is at risk ({{ $labels.rule }}).
          description: Run `nodewise findings --rule {{ $labels.rule }}` for the evidence and the fix.
      - alert: NodewiseWarningFinding
        expr: max without (instance, node, pod) (nodewise_findings{severity="warning", rule!="agent-silent"}) > 0
        for: 1h
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: A warning has been open for an hour ({{ $labels.rule }}).
          description: Run `nodewise findings --rule {{ $labels.rule }}` for the evidence and the fix.
  - name: nodewise-health
    rules:
      - alert: NodewiseAbsent
        expr: absent(nodewise_build_info)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The aggregator is not being scraped, so no finding can alert.
          description: Run `kubectl get pods -A -l app.kubernetes.io/name=nodewise-aggregator`, then check Prometheus's targets.
      - alert: NodewiseEvaluationStalled
        expr: time() - nodewise_evaluation_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The aggregator has stopped judging the cluster, so its findings are old.
          description: Read the aggregator's log and compare its clock with Prometheus's, then restart it.
      - alert: NodewiseAgentsSilent
        expr: max without (instance, node, pod) (nodewise_affected_nodes{rule="agent-silent"}) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: Ready nodes have no reporting agent ({{ $value }}).
          description: Run `nodewise findings --rule agent-silent` for the nodes.
      - alert: NodewiseWatchFailing
        expr: max without (instance, node, pod) (count without (kind) (nodewise_kind_unavailable)) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: The aggregator cannot watch some kinds ({{ $value }}), so their rules are not checked.
          description: Run `nodewise findings`, which names each kind and why.
      - alert: NodewiseRefusing
        expr: max without (instance, node, pod) (increase(nodewise_refusals_total[5m])) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: The aggregator keeps refusing a client ({{ $labels.reason }}).
          description: Read the aggregator's log for who was refused.
      - alert: NodewiseHistoryNotRecorded
        expr: max without (instance, node, pod) (increase(nodewise_history_write_failures_total[3m])) > 0
        for: 5m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: The aggregator cannot write to its store, or cannot use the backup in its Secrets.
          description: Run `nodewise history --tail 1` for the cause, such as a full volume or a missing Secret.
      - alert: NodewiseHistoryCorrupted
        expr: time() - (max without (instance, node, pod) (max_over_time(nodewise_history_corrupted_timestamp_seconds[1h])) > 0) < 3600
        labels:
          severity: warning
        annotations:
          summary: A corrupt store was set aside, and a new one has only what the backup held.
          description: Run `nodewise history --kind store-replaced` for where it is kept, and check the volume.
      - alert: NodewisePublishingFails
        expr: max without (instance, node, pod) (increase(nodewise_publications_total{outcome="failed"}[5m])) > 0
        for: 15m
        keep_firing_for: 10m
        labels:
          severity: warning
        annotations:
          summary: The aggregator cannot publish ({{ $labels.kind }}).
          description: Read the aggregator's log, and check its ClusterRole.
