//! Choosing the record of the shutdown that is asked about.

use nodewise_host_rules::shutdown::verdict::judge;
use nodewise_proto::{
    Verdict,
    v1::{ShutdownRecord, ShutdownVerification},
};

use super::NodePast;
use crate::World;

/// Judges the shutdown that ended one boot of a node, or its last shutdown if `boot_id` is empty.
pub fn verify(world: &World, node: &str, boot_id: &str) -> ShutdownVerification {
    let unknown =
        |summary| ShutdownVerification { verdict: Verdict::Unknown.as_str().into(), summary, ..Default::default() };
    let asked =
        NodePast::of(world, node).shutdowns.into_iter().rfind(|one| boot_id.is_empty() || one.boot_id == boot_id);
    let verification = match (asked.and_then(|asked| asked.record.err()), record_of(world, node, boot_id)) {
        (Some(unrecorded), _) => unknown(unrecorded.to_string()),
        (None, Ok(record)) => judge(record).0,
        (None, Err(absence)) => unknown(absence.to_string()),
    };
    let last = world.past.shutdowns.named(node).and_then(|records| records.last());
    let last_boot = last.map(|last| if last.next_boot_id.is_empty() { &last.boot_id } else { &last.next_boot_id });
    let current_boot_id = current_boot(world, node).or(last_boot).cloned().unwrap_or_default();
    ShutdownVerification { node: node.into(), current_boot_id, ..verification }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoRecord {
    #[error("No shutdown of this node has been recorded. The agent records each one from the time it is installed.")]
    Never,
    #[error("There is no record of the end of that boot. The node may still be in it.")]
    OfThatBoot,
    #[error("The node has booted again, and its agent has not yet said how the boot before ended.")]
    NotYet,
}

/// The record that is asked for. Where it is missing, an older one is never returned in its place.
pub fn record_of<'a>(world: &'a World, node: &str, boot_id: &str) -> Result<&'a ShutdownRecord, NoRecord> {
    let mut records = world.past.shutdowns.named(node).into_iter().flatten().rev();
    if !boot_id.is_empty() {
        return records.find(|record| record.boot_id == boot_id).ok_or(NoRecord::OfThatBoot);
    }
    // Boot IDs decide before times do, because a node's clock can be set back.
    let current = current_boot(world, node);
    let of_boot = |field: fn(&ShutdownRecord) -> &String| records.clone().find(|record| Some(field(record)) == current);
    match of_boot(|record| &record.boot_id).or(of_boot(|record| &record.next_boot_id)) {
        Some(record) => Ok(record),
        None => match records.next().ok_or(NoRecord::Never)? {
            last if current.is_some() && !last.next_boot_id.is_empty() => Err(NoRecord::NotYet),
            last => Ok(last),
        },
    }
}

pub(super) fn current_boot<'a>(world: &'a World, node: &str) -> Option<&'a String> {
    let by_kubelet = world.cluster.nodes.named(node).map(|node| &node.status.node_info.boot_id);
    let by_agent = world.reports.named(node).map(|latest| &latest.report.boot_id);
    by_kubelet.into_iter().chain(by_agent).find(|boot_id| !boot_id.is_empty())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use crate::testing;

    #[test]
    fn a_record_does_not_stand_in_for_a_later_shutdown() {
        let record = ShutdownRecord { boot_id: "first".into(), next_boot_id: "second".into(), ..Default::default() };
        let verified = |current_boot: &str, asked: &str| {
            let status = json!({"nodeInfo": {"bootID": current_boot}});
            let mut world =
                testing::world_of(&[json!({"kind": "Node", "metadata": {"name": "node"}, "status": status})]);
            world.past.shutdowns.insert("", "node", Arc::new(vec![record.clone()]));
            verify(&world, "node", asked)
        };
        assert_eq!(verified("second", "").record.as_ref(), Some(&record));
        assert_eq!(verified("third", "first").record.as_ref(), Some(&record));
        assert_eq!((verified("third", "").record, &*verified("third", "").verdict), (None, "unknown"));
    }
}
