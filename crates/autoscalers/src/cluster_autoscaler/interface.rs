//! Cluster Autoscaler's answers to what is asked of every autoscaler.

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Kind, Node, Pod, Version, annotations::SCALE_DOWN_DISABLED};
use nodewise_placement::{
    budgets::{Budgets, Health, check_eviction},
    missing_kinds::OF_DEVICES,
};
use nodewise_proto::v1::Decision;

use super::{
    drain_rules, eligibility, events, gpus, pods,
    scale_up::ScaleUp,
    setup::ClusterAutoscaler,
    status_decisions,
    taints::{CANDIDATE_TAINT, DELETION_TAINT, tainted_at},
    utilization::Utilization,
};
use crate::{
    assessment::{Assessment, Expected},
    autoscaler::{Autoscaler, RemovedNodes},
    decisions,
    groups::{NodeGroup, Scaler},
    missing_evidence::{Influence, MissingEvidence},
    node_templates::NodeTemplates,
    pod_blocker::PodBlocker,
    scale_up::ScaleUpSimulator,
};

impl<'a> Autoscaler<'a> for ClusterAutoscaler<'a> {
    fn name(&self) -> &'static str {
        "cluster-autoscaler"
    }

    fn assess(&self, node: &Node, expected: &Expected<'a>, budgets: &mut Budgets<'a>) -> Assessment<'a> {
        let mut assessment =
            Assessment { node_blockers: eligibility::exclusions(*self, node), ..Assessment::default() };
        let utilization = assessment.utilization.insert(Utilization::expecting(*self, node, expected));
        assessment.node_blockers.extend(eligibility::busy(*self, utilization));
        assessment.node_blockers.extend(self.limits.blocker(self.settings, node, &RemovedNodes::default()));
        for pod in pods::seen_on(*self, node.name()).chain(expected.pods.iter().copied()) {
            let mut status = drain_rules::drainability(*self, pod);
            let covering = if status.needs_place { budgets.covering(pod) } else { Vec::new() };
            let mut spent = covering.iter().copied().filter(|one| one.status.disruptions_allowed < 1).peekable();
            if status.budgets_apply && spent.peek().is_some() {
                status.blockers.extend(spent.map(PodBlocker::Budget));
            } else if check_eviction(Health::of(pod), covering.clone(), |budget| budgets.status(budget)).is_err() {
                assessment.refused.push(pod);
            }
            assessment.pod_blockers.extend(status.blockers.into_iter().map(|blocker| (pod, blocker)));
            assessment.movable.extend(status.needs_place.then_some(pod));
        }
        // These releases look at budgets only once every pod has passed the other rules.
        if self.settings.version < Version::v1(29, 0) {
            assessment.pod_blockers.sort_by_key(|(_, blocker)| matches!(blocker, PodBlocker::Budget(_)));
        }
        assessment
    }

    fn missing_evidence(&self, node: &Node, assessment: &Assessment) -> Vec<MissingEvidence> {
        let mut missing = Vec::from_iter(match self.groups.scaler_of(node.name()) {
            // The autoscaler marks only nodes that it may remove, so its taint settles the question.
            Scaler::Assumed if node.taint(CANDIDATE_TAINT).is_none() => {
                Some(MissingEvidence::GroupIsAutoscaled { autoscaler_found: self.install.is_found() })
            }
            Scaler::OneOfSeveral => Some(MissingEvidence::OwnAutoscaler(eligibility::unknown_owner(*self))),
            _ => None,
        });
        let flags = self.settings.unmirrored.iter().filter(|flag| match flag.influence {
            Influence::KeepsGpuNodes => gpus::resource(node, self.settings).is_some(),
            Influence::Placement => !assessment.movable.is_empty(),
            Influence::KeepsMoreNodes | Influence::Anything => true,
        });
        missing.extend(flags.cloned().map(MissingEvidence::Flag));
        missing.dedup();
        let controllers =
            pods::seen_on(*self, node.name()).filter_map(|pod| drain_rules::unknown_controller_kind(*self, pod));
        let stale_status = self.cluster.coverage(Kind::ConfigMap).is_stale().then_some(Kind::ConfigMap);
        let mut own_kinds: BTreeSet<Kind> =
            controllers.chain(stale_status).chain(self.lacking_for_devices(node)).collect();
        let group = self.groups.group_of(node.name()).filter(|_| self.settings.version >= Version::v1(35, 0));
        own_kinds.extend(group.and_then(|group| uncollected_definition(self.cluster, group)));
        let of_pods =
            MissingEvidence::of_objects(self.cluster, &assessment.movable).into_iter().filter(|gap| match gap {
                MissingEvidence::Devices => self.settings.may_use_devices_unseen(),
                MissingEvidence::Objects(kind) | MissingEvidence::CurrentObjects(kind) if OF_DEVICES.contains(kind) => {
                    self.settings.uses_devices && !own_kinds.contains(kind)
                }
                _ => true,
            });
        missing.extend(of_pods);
        missing.extend(own_kinds.into_iter().map(|kind| MissingEvidence::of_kind(self.cluster, kind)));
        missing.extend(self.may_be_uncollected().then_some(MissingEvidence::Autoscaler));
        missing
    }

    fn limits_allow_removal(&self, node: &Node, removed: &RemovedNodes) -> bool {
        let is_at_minimum = |group: &NodeGroup| {
            group.size.is_some_and(|size| size.target.saturating_sub(removed.count_in(group)) <= size.min)
        };
        !self.groups.group_of(node.name()).is_some_and(is_at_minimum)
            && self.limits.blocker(self.settings, node, removed).is_none()
    }

    fn keeps_node_for_host_paths(&self, pod: &Pod) -> bool {
        let is_local_storage = |blocker: &PodBlocker| matches!(blocker, PodBlocker::LocalStorage);
        !pods::is_expendable(*self, pod) && drain_rules::drainability(*self, pod).blockers.iter().any(is_local_storage)
    }

    /// Such a pod fits no other node, which stops the autoscaler if it tries to move the pod at all.
    fn keeps_node_for_local_volume(&self, pod: &Pod) -> bool {
        !pods::is_expendable(*self, pod) && drain_rules::drainability(*self, pod).needs_place
    }

    fn protecting_annotation(&self) -> &'static str {
        SCALE_DOWN_DISABLED
    }

    fn scale_up_simulator(&self, templates: &'a NodeTemplates) -> Box<dyn ScaleUpSimulator<'a> + 'a> {
        Box::new(ScaleUp::new(*self, templates))
    }

    fn decisions(&self) -> Vec<Decision> {
        let marks = [
            (CANDIDATE_TAINT, "MarkedUnneeded", "The node was found unneeded"),
            (DELETION_TAINT, "MarkedForDeletion", "Deletion of the node began"),
        ];
        let from_taints = self.cluster.nodes.iter().flat_map(|node| {
            marks.into_iter().filter_map(move |(key, kind, what)| {
                let decision = decisions::from_taint(node, key, kind, what, tainted_at(node, key), self.now)?;
                Some(decisions::on_node(self.cluster, self.groups, node.name(), decision))
            })
        });
        events::decisions(*self).into_iter().chain(from_taints).chain(status_decisions::decisions(*self)).collect()
    }
}

impl ClusterAutoscaler<'_> {
    /// The incomplete kinds that a node's utilization would rest on, where something shows that devices are in use.
    fn lacking_for_devices(self, node: &Node) -> impl Iterator<Item = Kind> {
        let cluster = self.cluster;
        let has_claims = pods::seen_on(self, node.name()).any(|pod| !pod.spec.resource_claims.is_empty());
        let may_have_slices = has_claims || !cluster.resource_claims.is_empty() || !cluster.device_classes.is_empty();
        let needed = [(Kind::ResourceSlice, may_have_slices), (Kind::ResourceClaim, has_claims)].into_iter();
        needed
            .filter(move |(kind, is_needed)| *is_needed && self.settings.uses_devices && !cluster.has_all(*kind))
            .map(|(kind, _)| kind)
    }
}

/// The kind of the Cluster API object that a group is named after, if that was not collected. From 1.35 on, its
/// rollout keeps the group's nodes.
fn uncollected_definition(cluster: &Cluster, group: &NodeGroup) -> Option<Kind> {
    let kind = Kind::of("", group.id.split_once('/')?.0).filter(|kind| kind.is_custom())?;
    (group.object.is_none() && !cluster.knows(kind)).then_some(kind)
}
