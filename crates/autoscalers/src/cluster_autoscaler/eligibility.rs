//! Cluster Autoscaler's tests of a node itself, before it looks at draining it (`eligibility.Checker`).

use nodewise_findings::Gap;
use nodewise_model::{
    Condition, Node, SignedDuration, Version, annotations::SCALE_DOWN_DISABLED, requests, units::percent,
};
use serde_json::json;

use super::{
    flag_changes::set_flags,
    gpus,
    settings::Settings,
    setup::ClusterAutoscaler,
    taints::{DELETION_TAINT, tainted_at},
    utilization::Utilization,
};
use crate::{
    change::{Change, Effect},
    node_blocker::{NodeBlocker, Reason},
};

/// After this long, a deletion is taken to have been abandoned.
const DELETION_TIME: SignedDuration = SignedDuration::from_mins(5);
const UNREADY_TAINTS: &[&str] =
    &["node.kubernetes.io/not-ready", "node.kubernetes.io/disk-pressure", "node.kubernetes.io/network-unavailable"];

/// What rules a node out, whatever runs on it.
pub fn exclusions(autoscaler: ClusterAutoscaler, node: &Node) -> Vec<NodeBlocker> {
    [
        halted(autoscaler),
        switched_off(autoscaler),
        at_minimum(autoscaler, node),
        rolling_out(autoscaler, node),
        being_deleted(autoscaler, node),
        disabled(node),
    ]
    .into_iter()
    .chain([unready(autoscaler, node)])
    .flatten()
    .collect()
}

/// What is missing for a node that could belong to any of several Cluster Autoscalers.
pub fn unknown_owner(autoscaler: ClusterAutoscaler) -> Gap {
    Gap::SeveralAutoscalers {
        chosen: autoscaler.install.subject().to_string(),
        others: autoscaler.others.iter().map(ToString::to_string).collect(),
    }
}

pub fn halted(autoscaler: ClusterAutoscaler) -> Option<NodeBlocker> {
    autoscaler.is_halted.then(|| {
        NodeBlocker::new(Reason::ClusterUnhealthy, "Too many nodes are unready, so the autoscaler has stopped scaling.")
            .advise(None, "Repair or delete the unready nodes, or raise --max-total-unready-percentage.")
    })
}

pub fn switched_off(autoscaler: ClusterAutoscaler) -> Option<NodeBlocker> {
    let settings = autoscaler.settings;
    (!settings.enabled).then(|| {
        NodeBlocker::new(
            Reason::ScaleDownDisabled,
            format!("Scale-down is off: {}.", settings.cite("scale-down-enabled")),
        )
        .fixed_by(set_flags(
            autoscaler,
            &[("scale-down-enabled", json!(true))],
            "Turn scale-down on.",
            Effect::FreesIdleNodes,
        ))
    })
}

fn at_minimum(autoscaler: ClusterAutoscaler, node: &Node) -> Option<NodeBlocker> {
    let group = autoscaler.groups.group_of(node.name())?;
    let size = group.size_at_minimum()?;
    let message = format!("Its group {} has a size of {} and a minimum of {}.", group.name, size.target, size.min);
    let advice = format!("Lower the minimum {}.", group.where_size_is_set());
    Some(NodeBlocker::new(Reason::NodeGroupMinSizeReached, message).advise(group.object.clone(), advice))
}

fn rolling_out(autoscaler: ClusterAutoscaler, node: &Node) -> Option<NodeBlocker> {
    let group = autoscaler.groups.group_of(node.name()).filter(|group| group.is_rolling_out)?;
    let message = format!("Its group {} is in a rollout: an older MachineSet still has replicas.", group.name);
    let advice =
        "Wait for the rollout to end. If it does not, see why the older MachineSet's machines are not deleted.";
    Some(NodeBlocker::new(Reason::NodeGroupRollingOut, message).advise(group.object.clone(), advice))
}

pub fn being_deleted(autoscaler: ClusterAutoscaler, node: &Node) -> Option<NodeBlocker> {
    let since =
        tainted_at(node, DELETION_TAINT).filter(|since| autoscaler.now.duration_since(*since) < DELETION_TIME)?;
    Some(NodeBlocker::new(Reason::CurrentlyBeingDeleted, format!("The autoscaler began to delete it at {since}.")))
}

fn disabled(node: &Node) -> Option<NodeBlocker> {
    (node.metadata.annotation(SCALE_DOWN_DISABLED) == Some("true")).then(|| {
        NodeBlocker::new(Reason::ScaleDownDisabledAnnotation, format!("It is annotated {SCALE_DOWN_DISABLED}=true."))
            .fixed_by(Change::unprotect_node(node, SCALE_DOWN_DISABLED))
    })
}

fn unready(autoscaler: ClusterAutoscaler, node: &Node) -> Option<NodeBlocker> {
    const FLAG: &str = "scale-down-unready-enabled";
    let settings = autoscaler.settings;
    (!settings.unready_enabled && is_unready(node, settings)).then(|| {
        NodeBlocker::new(Reason::ScaleDownUnreadyDisabled, format!("It is unready, and {}.", settings.cite(FLAG)))
            .fixed_by(set_flags(
                autoscaler,
                &[(FLAG, json!(true))],
                "Let unready nodes be removed.",
                Effect::FreesIdleNodes,
            ))
    })
}

/// The autoscaler's own idea of unready (`GetReadinessState`), which is stricter than the `Ready` condition.
pub fn is_unready(node: &Node, settings: &Settings) -> bool {
    let is_startup_taint = |key: &str| {
        key.starts_with("ignore-taint.cluster-autoscaler.kubernetes.io/")
            || (key.starts_with("startup-taint.cluster-autoscaler.kubernetes.io/") && settings.version.minor >= 29)
            || settings.is_startup_taint(key)
    };
    let awaits_gpu = gpus::resource(node, settings)
        .filter(|_| !gpus::are_devices(node, settings))
        .is_some_and(|gpu| requests::amount(&node.status.allocatable, gpu).millis() == 0);
    !node.is_ready()
        || ["DiskPressure", "NetworkUnavailable"].iter().any(|bad| node.condition(bad).is_some_and(Condition::is_true))
        || node.spec.taints.iter().any(|taint| UNREADY_TAINTS.contains(&&*taint.key) || is_startup_taint(&taint.key))
        || awaits_gpu
}

pub fn busy(autoscaler: ClusterAutoscaler, utilization: &Utilization) -> Option<NodeBlocker> {
    if utilization.lacks_allocatable() && autoscaler.settings.version >= Version::v1(32, 0) {
        let message = match utilization.is_of_devices() {
            true => format!("Some ResourceSlices of its device pool {} are missing.", utilization.fullest().resource),
            false => "It reports no allocatable CPU or memory.".into(),
        };
        return Some(NodeBlocker::new(Reason::UnexpectedError, message));
    }
    let load = Some(utilization.fullest()).filter(|_| utilization.is_too_high())?;
    let (ratio, threshold) = (percent(utilization.ratio().min(1.0)), percent(utilization.threshold));
    let (verb, pool) = if utilization.is_of_devices() { ("claim", "device pool ") } else { ("request", "") };
    let mut message = format!("Pods {verb} {ratio} of its {pool}{}, and the threshold is {threshold}.", load.resource);
    let Some((flags, relieved)) = utilization.flags_to_get_under_threshold() else {
        return Some(NodeBlocker::new(Reason::NotUnderutilized, message));
    };
    let (share, relieved) = (percent(load.overhead_share()), percent(relieved));
    message += &format!(" DaemonSet and mirror pods request {share}; with --{} it is {relieved}.", flags.join(" --"));
    Some(NodeBlocker::new(Reason::NotUnderutilized, message).fixed_by(ignore_overhead(autoscaler, flags)))
}

pub fn ignore_overhead(autoscaler: ClusterAutoscaler, flags: &[&str]) -> Change {
    let flags: Vec<_> = flags.iter().map(|flag| (*flag, json!(true))).collect();
    set_flags(
        autoscaler,
        &flags,
        "These pods go with their node, so leave them out of its utilization.",
        Effect::FreesIdleNodes,
    )
}
