//! Works out what a dump has left out, from its lists and from the objects that refer to something it lacks.

use std::collections::BTreeSet;

use nodewise_model::{Cluster, Coverage, Kind, Node, Omissions, Pod};
use nodewise_placement::attachments::may_attach;

use super::lists::Lists;

/// These hold nothing that nodewise reads on most clusters, so a dump with nothing from them lacks nothing.
const USUALLY_EMPTY: [&str; 4] = ["", "default", "kube-node-lease", "kube-public"];
const KUBE_SYSTEM: &str = "kube-system";

/// What was noticed while a dump was read, and is not kept with its objects.
#[derive(Default)]
pub(super) struct Clues {
    pub lists: Lists,
    /// The kinds that came from outside a snapshot, whose header speaks for its own.
    pub collected: BTreeSet<Kind>,
    /// The kinds that a file shows to be from only some namespaces. A list of them all in another file makes up for it.
    pub incomplete: BTreeSet<Kind>,
    /// The kind, namespace and name of each object that could not be read.
    pub lost: Vec<(Kind, String, String)>,
    /// Whether a node has pulled an image. A cluster that runs pods has some in kube-system.
    has_working_kubelet: bool,
    nodes_with_volumes_in_use: Vec<String>,
    /// An Insights archive holds only the pods of a few namespaces, and those that are unhealthy.
    is_insights_archive: bool,
}

impl Clues {
    pub fn add_node(&mut self, node: &Node) {
        self.has_working_kubelet |= node.status.has_images;
        self.is_insights_archive |= node.metadata.location.as_ref().is_some_and(|at| at.file.contains("config/node/"));
        // A node that is being deleted has lost its pods, and may wait long for their volumes to detach.
        if !node.status.volumes_in_use.is_empty() && node.metadata.deletion_timestamp.is_none() {
            self.nodes_with_volumes_in_use.push(node.name().into());
        }
    }

    /// Records the absent namespaces, and what each kind lacks.
    ///
    /// `of_snapshot` are the namespaces that a snapshot's source lacked. It has no lists, so only its header can tell.
    pub fn settle_coverage(&self, cluster: &mut Cluster, of_snapshot: Option<Vec<String>>) {
        let held: BTreeSet<&str> = Kind::ALL.iter().flat_map(|kind| cluster.namespaces_with(*kind)).collect();
        let known = known_namespaces(cluster);
        let namespace_count = known.union(&held).filter(|name| !name.is_empty()).count();
        let mut absent: BTreeSet<String> = match of_snapshot {
            Some(absent) => absent.into_iter().collect(),
            None => known.iter().filter(|name| !USUALLY_EMPTY.contains(name)).map(ToString::to_string).collect(),
        };
        absent.retain(|name| !held.contains(name.as_str()) && !self.lists.has_namespace(name));

        // A bound volume's claim exists. If its namespace has nothing, the lists were filtered, whatever they look like.
        let is_filtered = claim_namespaces(cluster).any(|namespace| absent.contains(namespace));
        let namespace_count = cluster.knows(Kind::Namespace).then_some(namespace_count);
        let covers_all = |kind| !is_filtered && self.lists.cover_all(kind, namespace_count);
        if covers_all(Kind::Pod) {
            absent.clear();
        }

        let lacks_unnamed_namespaces = !covers_all(Kind::Pod) && self.lacks_unnamed_namespaces(cluster);
        let mut settled = Vec::new();
        for &kind in Kind::ALL {
            let mut omissions = match cluster.coverage(kind) {
                Coverage::Whole | Coverage::Partial(_) if covers_all(kind) => Omissions::default(),
                Coverage::Partial(of_snapshot) => Omissions::clone(of_snapshot),
                Coverage::Whole if self.collected.contains(&kind) && kind.is_namespaced() => Omissions {
                    namespaces: self.namespaces_without(kind, cluster, &absent),
                    unnamed_namespaces: lacks_unnamed_namespaces || self.incomplete.contains(&kind),
                    ..Omissions::default()
                },
                Coverage::Whole if self.collected.contains(&kind) => self.referred_to(kind, cluster),
                _ => continue,
            };
            for (_, namespace, name) in self.lost.iter().filter(|(own, ..)| *own == kind) {
                // Another file may have brought a copy that can be read.
                if cluster.object(kind, namespace, name).is_none() {
                    omissions.add_object(namespace, name);
                }
            }
            settled.push((kind, Coverage::without(omissions)));
        }
        settled.into_iter().for_each(|(kind, coverage)| cluster.set_coverage(kind, coverage));
        cluster.set_absent_namespaces(absent);
    }

    fn lacks_unnamed_namespaces(&self, cluster: &Cluster) -> bool {
        // Where the pods of a volume's namespace were collected, none of them is missing: the volume has outlived its pod.
        let with_pods: BTreeSet<&str> = cluster.pods.namespaces().collect();
        let attachments = cluster.attachments.iter().map(|attachment| &attachment.spec).filter(|attachment| {
            let volume = cluster.volumes.named(&attachment.source.persistent_volume_name);
            let claim = volume.and_then(|volume| volume.spec.claim_ref.as_ref());
            claim.is_some_and(|claim| with_pods.contains(claim.namespace.as_str()))
        });
        let explained: BTreeSet<&String> = attachments.map(|attachment| &attachment.node_name).collect();
        let has_unexplained_volumes =
            |node: &String| !explained.contains(node) && !cluster.pods_on(node).any(may_attach);
        self.is_insights_archive
            || self.lists.are_of_chosen_namespaces()
            || (cluster.knows(Kind::Pod) && self.nodes_with_volumes_in_use.iter().any(has_unexplained_volumes))
    }

    /// The namespaces in which a kind was not collected, where no list covers them all.
    fn namespaces_without(&self, kind: Kind, cluster: &Cluster, absent: &BTreeSet<String>) -> BTreeSet<String> {
        let mut expected = namespaces_that_must_have(kind, cluster);
        if self.lists.has_unplaced(kind) && kind != Kind::Pod {
            expected.clear();
        }
        if self.lists.are_one_per_namespace(kind) {
            let others = cluster.namespaces.iter().map(|namespace| namespace.metadata.name.as_str());
            expected.extend(cluster.pods.namespaces().chain(others.filter(|name| !USUALLY_EMPTY.contains(name))));
        }
        if kind == Kind::Pod && self.has_working_kubelet && !self.lists.has_unplaced(kind) {
            expected.insert(KUBE_SYSTEM);
        }
        let held: BTreeSet<&str> = cluster.namespaces_with(kind).into_iter().collect();
        expected.retain(|name| !held.contains(name) && !self.lists.has_own(kind, name));

        // An API server that stands alone has nothing in kube-system, and neither has a dump that was written by hand.
        let runs_system_pods = self.has_working_kubelet
            || (cluster.namespaces.named(KUBE_SYSTEM).is_some() && !cluster.replica_sets.is_empty());
        let absent = absent.iter().map(String::as_str).filter(|name| *name != KUBE_SYSTEM || runs_system_pods);
        expected.into_iter().chain(absent).map(String::from).collect()
    }

    /// The objects of a cluster-scoped kind that others refer to, and that the dump lacks.
    fn referred_to(&self, kind: Kind, cluster: &Cluster) -> Omissions {
        let owners = |node: &'_ Node| {
            let claims = node.metadata.owner_references.iter().filter(|owner| owner.kind == kind.name());
            claims.map(|owner| owner.name.clone()).collect::<Vec<_>>()
        };
        let names: BTreeSet<String> = match kind {
            Kind::Node => {
                let running = cluster.pods.iter().filter(|pod| !pod.is_finished() && !pod.is_terminating());
                let of_csi_nodes = cluster.csi_nodes.iter().map(|csi_node| csi_node.metadata.name.as_str());
                let names: BTreeSet<&str> = running.map(|pod| &*pod.node_name).chain(of_csi_nodes).collect();
                names.into_iter().map(String::from).collect()
            }
            // A node can outlive these two, so a typed list that lacks one is believed.
            _ if self.lists.has(kind) => BTreeSet::new(),
            Kind::NodePool => cluster
                .nodes
                .iter()
                .filter_map(|node| node.metadata.label("karpenter.sh/nodepool"))
                .map(String::from)
                .collect(),
            Kind::NodeClaim => cluster.nodes.iter().flat_map(owners).collect(),
            _ => BTreeSet::new(),
        };
        let mut omissions = Omissions::default();
        for name in names.iter().filter(|name| !name.is_empty() && cluster.object(kind, "", name).is_none()) {
            omissions.add_object("", name);
        }
        omissions
    }
}

/// The namespaces in which other objects show that there is one of this kind.
fn namespaces_that_must_have(kind: Kind, cluster: &Cluster) -> BTreeSet<&str> {
    match kind {
        Kind::Pod => {
            let tables = [&cluster.deployments, &cluster.replica_sets, &cluster.stateful_sets, &cluster.daemon_sets];
            let workloads = tables.into_iter().flat_map(|table| table.iter());
            let running = workloads.filter(|one| one.status.replicas > 0 || one.status.current_number_scheduled > 0);
            let budgets = cluster.budgets.iter().filter(|budget| budget.status.current_healthy > 0);
            let all = running.map(|workload| &workload.metadata).chain(budgets.map(|budget| &budget.metadata));
            all.map(|metadata| metadata.namespace.as_str()).collect()
        }
        Kind::PersistentVolumeClaim => claim_namespaces(cluster).collect(),
        // Kubernetes' controllers set `blockOwnerDeletion`, and the garbage collector deletes such a pod with its owner.
        _ if Kind::WORKLOADS.contains(&kind) => {
            let is_owned = |pod: &&Pod| {
                pod.metadata.controller().is_some_and(|owner| {
                    owner.block_owner_deletion && Kind::of(&owner.api_version, &owner.kind) == Some(kind)
                })
            };
            cluster.pods.iter().filter(is_owned).map(|pod| pod.metadata.namespace.as_str()).collect()
        }
        _ => BTreeSet::new(),
    }
}

/// The namespaces that cluster-scoped objects show to exist.
fn known_namespaces(cluster: &Cluster) -> BTreeSet<&str> {
    let declared = cluster.namespaces.iter().map(|namespace| namespace.metadata.name.as_str());
    let of_claims = claim_namespaces(cluster);
    declared.chain(of_claims).chain(cluster.knows(Kind::Node).then_some(KUBE_SYSTEM)).collect()
}

fn claim_namespaces(cluster: &Cluster) -> impl Iterator<Item = &str> {
    let bound = cluster.volumes.iter().filter(|volume| volume.status.phase == "Bound");
    bound.filter_map(|volume| volume.spec.claim_ref.as_ref()).map(|claim| &*claim.namespace)
}
