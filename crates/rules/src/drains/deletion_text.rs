//! The words and the fix for each thing that a node's removal waits for.

use nodewise_findings::fix;
use nodewise_model::{Cluster, Kind, owner, units};
use nodewise_proto::v1::Subject;

use super::{
    Departure,
    deletion_stuck::Removal,
    deletion_waits::{PodWait, Wait},
};

pub(super) struct Explanation {
    pub cause: String,
    pub waits_for: &'static str,
    pub advice: &'static str,
    /// A command that shows more.
    pub inspect: String,
}

pub(super) fn explain(cluster: &Cluster, wait: &Wait, removal: &Removal) -> Explanation {
    let (pod, wait) = match wait {
        Wait::Pod(pod, wait) => (pod, wait),
        Wait::Attachment(attachment) => {
            return Explanation {
                cause: format!("attachment {}", attachment.spec.attacher),
                waits_for: "a volume to be detached",
                advice: "A volume is detached only once the kubelet has unmounted it. If the node still lists it under \
                    status.volumesInUse, read the logs of the kubelet and of the CSI driver's pod there; if not, those \
                    of the driver's controller. Forcing a detach while it is mounted can corrupt it.",
                inspect: fix::kubectl("describe", &owner::subject(Kind::VolumeAttachment, &attachment.metadata)),
            };
        }
    };
    let workload = owner::workload_of(cluster, pod);
    let describe_pod = fix::kubectl("describe", &owner::subject(Kind::Pod, &pod.metadata));
    let rehearse = format!("nodewise drain {}", fix::quote(&pod.node_name));
    let (cause, waits_for, advice, inspect) = match wait {
        PodWait::Admission(by) | PodWait::MaybeAdmission(by) => (
            format!("admission {}", by.name()),
            "an eviction that an admission webhook or policy has to allow",
            "Find out from its owner or its log why it holds the pod. This asks it without evicting anything:",
            format!(
                "kubectl drain {} --ignore-daemonsets --delete-emptydir-data --force --dry-run=server --timeout=10s",
                fix::quote(&pod.node_name)
            ),
        ),
        PodWait::Budgets(budgets) => (
            format!("budget {}", budgets[0].metadata.qualified_name()),
            "an eviction that a PodDisruptionBudget refuses",
            "Give the budget a pod to spare. This says why it has none:",
            rehearse,
        ),
        PodWait::DoNotDisrupt => (
            format!("do-not-disrupt {workload}"),
            "a pod with karpenter.sh/do-not-disrupt",
            "Let the pod finish, or remove its annotation once it can be interrupted.",
            describe_pod,
        ),
        PodWait::KubeletGone => (
            "kubelet".into(),
            "a kubelet that is not ready to confirm that its pods have stopped",
            "Bring the kubelet back. Or make sure that the machine is off, and then give the node the taint \
             node.kubernetes.io/out-of-service:NoExecute, which deletes its pods and detaches their volumes.",
            fix::kubectl("describe", &Subject::node(&pod.node_name)),
        ),
        PodWait::Finalizers => (
            format!("pod finalizers {}", pod.metadata.finalizers.join(" ")),
            "a pod's finalizer",
            "Repair the controller that owns the finalizer. Removing it by hand skips that controller's clean-up.",
            describe_pod,
        ),
        PodWait::NotStopped | PodWait::Stopping => (
            format!("not stopped {workload}"),
            "a pod that is past its grace period",
            "The kubelet cannot stop the pod's containers or unmount its volumes. Read its log, and the pod's Events:",
            describe_pod,
        ),
        PodWait::NotEvicted => (
            "not evicted".into(),
            "pods that nothing is seen to protect",
            "See whether the controller that removes the node is running, and read its log and the Events:",
            fix::kubectl("describe", &removal.subject),
        ),
    };
    Explanation { cause, waits_for, advice, inspect }
}

/// For a machine with no pod or volume left.
pub(super) fn explain_idle(removal: &Removal) -> Explanation {
    let (cause, waits_for) = match removal.departure {
        Departure::Deleted(_) => (format!("finalizers {}", removal.finalizers.join(" ")), "a finalizer"),
        _ => ("autoscaler".into(), "the autoscaler to delete it"),
    };
    let advice = "See whether the controller that removes the node is running, and whether the cloud refuses to delete \
        the machine. Removing a finalizer by hand can leave the machine running and paid for.";
    Explanation { cause, waits_for, advice, inspect: fix::kubectl("describe", &removal.subject) }
}

pub(crate) fn describe(wait: &Wait) -> String {
    let (pod, wait) = match wait {
        Wait::Pod(pod, wait) => (pod, wait),
        Wait::Attachment(attachment) => {
            let (name, spec) = (&attachment.metadata.name, &attachment.spec);
            let volume = &spec.source.persistent_volume_name;
            return format!("VolumeAttachment {name} keeps volume {volume} attached to {}", spec.node_name);
        }
    };
    let state = match wait {
        PodWait::Admission(by) => format!("is refused by {by}"),
        PodWait::MaybeAdmission(by) => format!("may be refused by {by}"),
        PodWait::Budgets(budgets) => {
            format!("is refused by the budget {}", units::list(budgets.iter().map(|budget| &budget.metadata.name), 3))
        }
        PodWait::DoNotDisrupt => "has karpenter.sh/do-not-disrupt".into(),
        PodWait::KubeletGone | PodWait::NotStopped => "is terminating, past its grace period".into(),
        PodWait::Finalizers => format!("is terminating, with the finalizers {}", pod.metadata.finalizers.join(", ")),
        PodWait::Stopping => "is terminating".into(),
        PodWait::NotEvicted => "has not been evicted".into(),
    };
    format!("pod {} {state}", pod.metadata.qualified_name())
}
