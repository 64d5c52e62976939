# Run with `promtool test rules tests/monitoring/alerts_test.yaml`. Series have one sample a minute.
rule_files:
  - ../../manifests/chart/monitoring/alerts.yaml
evaluation_interval: 1m
tests:
  - name: a critical finding fires after five minutes, outlasts a change of pod, and ends ten minutes after its series
    interval: 1m
    input_series:
      - series: 'nodewise_findings{rule="volume-not-mounted", severity="critical", pod="old"}'
        values: 1x3 stale
      - series: 'nodewise_findings{rule="volume-not-mounted", severity="critical", pod="new"}'
        values: _x4 1x5 stale
      - series: 'nodewise_findings{rule="mount-leak", severity="warning"}'
        values: 1x20
      - series: 'nodewise_findings_silenced{rule="shutdown-failed", severity="critical"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 4m, alertname: NodewiseCriticalFinding, exp_alerts: []}
      - eval_time: 6m
        alertname: NodewiseCriticalFinding
        exp_alerts:
          - exp_labels: {severity: critical, rule: volume-not-mounted}
            exp_annotations:
              summary: Data or availability is at risk (volume-not-mounted).
              description: Run `nodewise findings --rule volume-not-mounted` for the evidence and the fix.
      - {eval_time: 21m, alertname: NodewiseCriticalFinding, exp_alerts: []}
  - name: a warning fires after an hour, but not for information or silent agents
    interval: 1m
    input_series:
      - series: 'nodewise_findings{rule="mount-leak", severity="warning"}'
        values: 2x70
      - series: 'nodewise_findings{rule="agent-silent", severity="warning"}'
        values: 1x70
      - series: 'nodewise_findings{rule="shutdown-not-configured", severity="info"}'
        values: 1x70
    alert_rule_test:
      - {eval_time: 59m, alertname: NodewiseWarningFinding, exp_alerts: []}
      - eval_time: 61m
        alertname: NodewiseWarningFinding
        exp_alerts:
          - exp_labels: {severity: warning, rule: mount-leak}
            exp_annotations:
              summary: A warning has been open for an hour (mount-leak).
              description: Run `nodewise findings --rule mount-leak` for the evidence and the fix.
  - name: an aggregator that is gone fires, and one that restarts does not
    interval: 1m
    input_series:
      - series: 'nodewise_build_info'
        values: 1 stale _x3 1x9 stale
    alert_rule_test:
      - {eval_time: 14m, alertname: NodewiseAbsent, exp_alerts: []}
      - eval_time: 26m
        alertname: NodewiseAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The aggregator is not being scraped, so no finding can alert.
              description: Run `kubectl get pods -A -l app.kubernetes.io/name=nodewise-aggregator`, then check Prometheus's targets.
  - name: an evaluation time that stops advancing fires
    interval: 1m
    input_series:
      - series: 'nodewise_evaluation_timestamp_seconds'
        values: 0+60x15 900x15
    alert_rule_test:
      - {eval_time: 15m, alertname: NodewiseEvaluationStalled, exp_alerts: []}
      - eval_time: 27m
        alertname: NodewiseEvaluationStalled
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The aggregator has stopped judging the cluster, so its findings are old.
              description: Read the aggregator's log and compare its clock with Prometheus's, then restart it.
  - name: silent agents fire after a quarter of an hour
    interval: 1m
    input_series:
      - series: 'nodewise_affected_nodes{rule="agent-silent"}'
        values: 3x20
      - series: 'nodewise_affected_nodes{rule="mount-leak"}'
        values: 9x20
    alert_rule_test:
      - {eval_time: 14m, alertname: NodewiseAgentsSilent, exp_alerts: []}
      - eval_time: 16m
        alertname: NodewiseAgentsSilent
        exp_alerts:
          - exp_labels: {severity: warning, rule: agent-silent}
            exp_annotations:
              summary: Ready nodes have no reporting agent (3).
              description: Run `nodewise findings --rule agent-silent` for the nodes.
  - name: failing watches are one alert
    interval: 1m
    input_series:
      - series: 'nodewise_kind_unavailable{kind="Pod"}'
        values: 1x20
      - series: 'nodewise_kind_unavailable{kind="Node"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 14m, alertname: NodewiseWatchFailing, exp_alerts: []}
      - eval_time: 16m
        alertname: NodewiseWatchFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The aggregator cannot watch some kinds (2), so their rules are not checked.
              description: Run `nodewise findings`, which names each kind and why.
  - name: steady refusals fire, and one burst does not
    interval: 1m
    input_series:
      - series: 'nodewise_refusals_total{reason="wrong_node"}'
        values: 0+2x20
      - series: 'nodewise_refusals_total{reason="overloaded"}'
        values: 0 500x20
    alert_rule_test:
      - {eval_time: 5m, alertname: NodewiseRefusing, exp_alerts: []}
      - eval_time: 18m
        alertname: NodewiseRefusing
        exp_alerts:
          - exp_labels: {severity: warning, reason: wrong_node}
            exp_annotations:
              summary: The aggregator keeps refusing a client (wrong_node).
              description: Read the aggregator's log for who was refused.
  - name: failing writes fire until the disk has room again
    interval: 1m
    input_series:
      - series: 'nodewise_history_write_failures_total'
        values: 0+60x10 600x20
    alert_rule_test:
      - {eval_time: 4m, alertname: NodewiseHistoryNotRecorded, exp_alerts: []}
      - eval_time: 8m
        alertname: NodewiseHistoryNotRecorded
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The aggregator cannot write to its store, or cannot use the backup in its Secrets.
              description: Run `nodewise history --tail 1` for the cause, such as a full volume or a missing Secret.
      - {eval_time: 25m, alertname: NodewiseHistoryNotRecorded, exp_alerts: []}
  - name: a corrupt store fires for an hour
    interval: 1m
    input_series:
      - series: 'nodewise_history_corrupted_timestamp_seconds'
        values: 0x9 600x70
    alert_rule_test:
      - {eval_time: 5m, alertname: NodewiseHistoryCorrupted, exp_alerts: []}
      - eval_time: 11m
        alertname: NodewiseHistoryCorrupted
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A corrupt store was set aside, and a new one has only what the backup held.
              description: Run `nodewise history --kind store-replaced` for where it is kept, and check the volume.
      - {eval_time: 71m, alertname: NodewiseHistoryCorrupted, exp_alerts: []}
  - name: failed publications fire, and written ones do not
    interval: 1m
    input_series:
      - series: 'nodewise_publications_total{kind="event", outcome="failed"}'
        values: 0+5x20
      - series: 'nodewise_publications_total{kind="node_condition", outcome="written"}'
        values: 0+5x20
    alert_rule_test:
      - {eval_time: 5m, alertname: NodewisePublishingFails, exp_alerts: []}
      - eval_time: 18m
        alertname: NodewisePublishingFails
        exp_alerts:
          - exp_labels: {severity: warning, kind: event, outcome: failed}
            exp_annotations:
              summary: The aggregator cannot publish (event).
              description: Read the aggregator's log, and check its ClusterRole.
  - name: every alert that fires keeps firing, as the same alert, while the aggregator moves to another node
    interval: 1m
    input_series:
      - series: 'nodewise_findings{rule="volume-not-mounted", severity="critical", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 1x69 stale
      - series: 'nodewise_findings{rule="volume-not-mounted", severity="critical", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 1x30
      - series: 'nodewise_findings{rule="mount-leak", severity="warning", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 1x69 stale
      - series: 'nodewise_findings{rule="mount-leak", severity="warning", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 1x30
      - series: 'nodewise_affected_nodes{rule="agent-silent", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 1x69 stale
      - series: 'nodewise_affected_nodes{rule="agent-silent", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 1x30
      - series: 'nodewise_kind_unavailable{kind="Pod", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 1x69 stale
      - series: 'nodewise_kind_unavailable{kind="Pod", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 1x30
      - series: 'nodewise_refusals_total{reason="wrong_node", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 0+5x69 stale
      - series: 'nodewise_refusals_total{reason="wrong_node", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 0+5x30
      - series: 'nodewise_history_write_failures_total{instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 0+5x69 stale
      - series: 'nodewise_history_write_failures_total{instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 0+5x30
      - series: 'nodewise_publications_total{kind="event", outcome="failed", instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 0+5x69 stale
      - series: 'nodewise_publications_total{kind="event", outcome="failed", instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 0+5x30
      - series: 'nodewise_history_corrupted_timestamp_seconds{instance="10.0.0.1:9090", node="a", pod="old"}'
        values: 0x59 3600x9 stale
      - series: 'nodewise_history_corrupted_timestamp_seconds{instance="10.0.0.2:9090", node="b", pod="new"}'
        values: _x76 0x30
    promql_expr_test:
      # Eight alerts have fired at each of the last 30 evaluations, and no other has appeared.
      - expr: count_values("evaluations", count_over_time(ALERTS{alertname!="NodewiseAbsent", alertstate="firing"}[29m30s]))
        eval_time: 95m
        exp_samples:
          - {labels: '{evaluations="30"}', value: 8}
