//! Decisions that show as a state in Cluster Autoscaler's status ConfigMap.

use nodewise_model::{Kind, Timestamp, owner};
use nodewise_proto::v1::Decision;

use super::{
    events::on_group,
    setup::ClusterAutoscaler,
    status::{self, Scope, State},
};

pub(super) fn decisions(autoscaler: ClusterAutoscaler) -> Vec<Decision> {
    let Some(config_map) = status::find(autoscaler.cluster) else { return Vec::new() };
    let Ok(status) = status::read(config_map) else { return Vec::new() };
    let subject = owner::subject(Kind::ConfigMap, &config_map.metadata);
    let new = |kind: &str, group: &str, since: Option<Timestamp>, message: String| {
        let time = since.or(status.time()).unwrap_or(autoscaler.now);
        // Stored decisions have ids made from this spelling, and a change would record each of them again.
        let since = since.map_or("None".into(), |since| format!("Some({})", since.as_second()));
        crate::decisions::new("status", kind, subject.clone(), time, &format!("{group} {since}"), message)
    };
    let mut decisions = Vec::new();
    if status.autoscaler_status == "Initializing" {
        decisions.push(new(
            "Initializing",
            "",
            status.time(),
            "The autoscaler started, and has not finished a loop".into(),
        ));
    }
    // What the groups say is not repeated for the cluster.
    let whole =
        notable(&status.cluster_wide).filter(|(kind, ..)| *kind == "ClusterUnhealthy" || status.node_groups.is_empty());
    decisions.extend(whole.map(|(kind, state, message)| new(kind, "", state.since(), message)));
    for group in &status.node_groups {
        let found = notable(group).map(|(kind, state, message)| new(kind, &group.name, state.since(), message));
        decisions.extend(found.map(|found| on_group(autoscaler.groups, &group.name, found)));
    }
    decisions
}

/// The states of the cluster or of a group that are not the resting one.
fn notable(scope: &Scope) -> impl Iterator<Item = (&'static str, &State, String)> {
    let error = scope.scale_up.backoff_info.error();
    let error = if error.is_empty() { error } else { format!(": {error}") };
    let unhealthy = match scope.name.as_str() {
        "" => ("ClusterUnhealthy", "Too many nodes are unready, so nothing is scaled"),
        _ => ("NodeGroupUnhealthy", "Too many of the group's nodes are unready or missing, so it is not scaled up"),
    };
    let states = [
        (&scope.health, "Unhealthy", unhealthy.0, unhealthy.1.into()),
        (
            &scope.scale_up,
            "InProgress",
            "ScaleUpInProgress",
            "New nodes were asked for, and have not all joined".into(),
        ),
        (&scope.scale_up, "Backoff", "ScaleUpBackoff", format!("Scale-up is paused after a failure{error}")),
        (&scope.scale_down, "CandidatesPresent", "CandidatesPresent", "Some nodes are unneeded".into()),
    ];
    states
        .into_iter()
        .filter(|(state, wanted, ..)| state.status == *wanted)
        .map(|(state, _, kind, message)| (kind, state, message))
}
