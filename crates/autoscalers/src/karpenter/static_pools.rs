//! NodePools with a fixed number of replicas.

use std::collections::BTreeMap;

use nodewise_model::{Cluster, Node, NodeClaim, NodePool, Pod, Timestamp};

use super::{
    nodes::{claim_of, disruption_cost, is_being_removed},
    setup::POOL_LABEL,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StaticPool {
    /// The nodes that Karpenter deletes to get down to the replicas, and whether each is sure to be among them. Of nodes
    /// that it ranks equally, it takes any.
    pub surplus: BTreeMap<String, bool>,
    /// Whether it may launch one more node, to replace one that has drifted.
    pub has_room_to_replace: bool,
}

impl StaticPool {
    /// Mirrors `getDeprovisioningCandidates`.
    pub fn of(
        cluster: &Cluster,
        pool: &NodePool,
        nodes: &[&Node],
        is_protected: impl Fn(&Pod) -> bool,
        now: Timestamp,
    ) -> Option<Self> {
        let replicas = usize::try_from(pool.spec.replicas?).unwrap_or(0);
        let is_own = |claim: &&NodeClaim| claim.metadata.label(POOL_LABEL) == Some(&pool.metadata.name);
        let claims: Vec<&NodeClaim> = cluster.node_claims.iter().filter(is_own).collect();
        let running = || claims.iter().filter(|claim| !is_being_removed(None, Some(claim)));
        let is_below_limit = pool.spec.limits.get("nodes").is_none_or(|limit| limit.units() > claims.len() as i64);
        let has_room_to_replace = running().count() <= replicas && is_below_limit;

        // Claims that have not been launched go first, and one that has no node yet is as good as empty.
        let launched = running().filter(|claim| claim.status.provider_id.is_some()).count();
        let count = if pool.metadata.deletion_timestamp.is_some() { 0 } else { launched.saturating_sub(replicas) };
        let rank = |node: &&Node| {
            let claim = claim_of(cluster, node).filter(|claim| !is_being_removed(Some(node), Some(claim)))?;
            let pods = || cluster.pods_on(node.name());
            let rank = match (pods().any(&is_protected), pods().all(Pod::is_owned_by_daemon_set)) {
                (false, true) => (0, 0.0),
                (is_protected, _) => (1 + u8::from(is_protected), disruption_cost(cluster, node, Some(claim), now)),
            };
            Some((rank, Some(node.name().to_owned())))
        };
        let starting = running().filter(|claim| claim.status.provider_id.is_some() && claim.status.node_name.is_none());
        let mut ranked: Vec<_> =
            nodes.iter().filter(|_| count > 0).filter_map(rank).chain(starting.map(|_| ((0, 0.0), None))).collect();
        ranked.sort_by(|(one, _), (other, _)| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)));
        let last_to_go = ranked.iter().take(count).next_back().map(|(rank, _)| *rank);
        let first_to_stay = ranked.get(count).map(|(rank, _)| *rank);
        let going = ranked.into_iter().filter(|(rank, _)| Some(*rank) <= last_to_go);
        let surplus = going.filter_map(|(rank, name)| Some((name?, Some(rank) != first_to_stay))).collect();
        Some(Self { surplus, has_room_to_replace })
    }
}
