//! Waits so long that a node which could go does not.

use nodewise_model::{Node, SignedDuration};
use serde_json::json;

use super::{flag_changes::set_flags, settings::Settings, setup::ClusterAutoscaler};
use crate::change::{Change, Edit, Effect};

/// A timer this long outlasts the quiet hours in which nodes would go.
pub const ENDLESS: SignedDuration = SignedDuration::from_hours(12);
const UNNEEDED_TIME: &str = "scale-down-unneeded-time";
const OPENSHIFT_UNNEEDED_TIME: &str = "machine.openshift.io/autoscaling-options-scaledownunneededtime";

/// Each timer that is set to [`ENDLESS`] or more, with its default.
pub fn endless(settings: &Settings) -> impl Iterator<Item = (&'static str, &'static str)> {
    let timers = [
        (UNNEEDED_TIME, settings.unneeded_time, "10m"),
        ("scale-down-delay-after-add", settings.delay_after_add, "10m"),
        ("scale-down-delay-after-delete", settings.delay_after_delete, "0s"),
    ];
    timers.into_iter().filter(|(_, wait, _)| *wait >= ENDLESS).map(|(flag, _, default)| (flag, default))
}

pub fn back_to_default(autoscaler: ClusterAutoscaler, flag: &str, default: &str) -> Change {
    set_flags(
        autoscaler,
        &[(flag, json!(default))],
        "Unless that is meant, go back to the default.",
        Effect::FreesAnyNode,
    )
}

/// The changes without which this node waits that long. Verdicts take all timers to have run out, so these are no blockers.
pub fn changes_for(autoscaler: ClusterAutoscaler, node: &Node) -> Vec<Change> {
    let group = autoscaler.groups.group_of(node.name()).filter(|group| group.scaler.is_cluster_autoscaler());
    let Some(group) = group else { return Vec::new() };
    let own = group.thresholds.unneeded_time;
    let flags = endless(autoscaler.settings).filter(|(flag, _)| own.is_none() || *flag != UNNEEDED_TIME);
    let mut changes: Vec<_> = flags.map(|(flag, default)| back_to_default(autoscaler, flag, default)).collect();
    if let Some(object) = group.object.clone().filter(|_| own >= Some(ENDLESS)) {
        let machine_set = autoscaler.cluster.machine_sets.get(&object.namespace, &object.name);
        let key = match machine_set.and_then(|set| set.metadata.annotation(OPENSHIFT_UNNEEDED_TIME)) {
            Some(_) => OPENSHIFT_UNNEEDED_TIME,
            None => "cluster.x-k8s.io/autoscaling-options-scaledownunneededtime",
        };
        let (edit, body) =
            (Edit::Annotation { key, value: Some("10m".into()) }, json!({"metadata": {"annotations": {key: "10m"}}}));
        let advice = "Unless that is meant, shorten the group's own wait.";
        changes.push(Change::merge(edit, object, advice, &body, Effect::FreesGroup(group.name.clone())));
    }
    changes
}
