//! Every time that a node is known to have gone down: from its records, and from the boots that ended without one.

use std::sync::Arc;

use jiff::Timestamp;
use nodewise_host_rules::shutdown::verdict::judge;
use nodewise_model::{Kind, Labels};
use nodewise_proto::{
    Verdict,
    time::{from_proto, to_proto},
    v1::{NodeBoot, ShutdownJournal, ShutdownRecord, ShutdownSummary},
};

use super::{boots, records::current_boot};
use crate::{Past, World};

/// The checks that the witness settles before the node is off.
const CHECKS_BEFORE_POWER_OFF: [&str; 3] = ["order", "deadlines", "unmounts"];

pub struct NodePast<'a> {
    pub name: &'a str,
    pub is_down: bool,
    pub is_gone: bool,
    /// `None` if they were lost with the Node, or a dump has only the node's files.
    pub labels: Option<Arc<Labels>>,
    /// Oldest first.
    pub shutdowns: Vec<Shutdown<'a>>,
}

pub struct Shutdown<'a> {
    pub node: &'a str,
    pub boot_id: String,
    pub record: Result<&'a ShutdownRecord, Unrecorded>,
    /// The latest time at which it can have begun. It is compared with `--since`, so that neither a node's slow clock
    /// nor a power cut long after the node was last seen takes a shutdown out of a roll.
    pub no_later_than: Timestamp,
    is_node_deleted: bool,
}

/// Why a shutdown has no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unrecorded {
    #[error("The node has fallen silent and has not come back, and its agent recorded no shutdown.")]
    NotBack,
    #[error("The Node was deleted, and no record of its shutdown arrived.")]
    Deleted,
    #[error("The node has booted again, and no agent has said how the boot before ended.")]
    Rebooted,
    #[error("Only the records of a node's last {} shutdowns are kept.", Past::MAX_SHUTDOWNS_PER_NODE)]
    NotKept,
}

impl Unrecorded {
    /// These are part of the API.
    fn cause(self) -> &'static str {
        match self {
            Self::NotBack => "not-back",
            Self::Deleted => "deleted-unrecorded",
            Self::Rebooted => "rebooted-unrecorded",
            Self::NotKept => "record-not-kept",
        }
    }
}

impl<'a> NodePast<'a> {
    pub fn of(world: &'a World, name: &'a str) -> Self {
        let (node, known) = (world.cluster.nodes.named(name), world.past.boots.named(name));
        // The store lags the cluster by a moment, and a gate that is asked in that moment must not pass.
        let advanced = boots::advance(known, world, name, world.now);
        let seen = advanced.as_ref().or(known).map_or(&[][..], |known| &known.boots);
        let is_gone = node.is_none()
            && world.reports.named(name).is_none_or(|_| known.is_some())
            && (world.cluster.knows(Kind::Node) || known.is_some_and(boots::is_deleted));
        let kept_labels = known.map(|known| &known.labels).filter(|labels| !labels.is_empty());
        Self {
            name,
            is_down: node.is_some_and(|node| boots::down_since(world, node, world.now).is_some()),
            is_gone,
            labels: node.map(|node| Arc::clone(&node.metadata.labels)).or_else(|| Some(Arc::new(kept_labels?.into()))),
            shutdowns: shutdowns(world, name, seen, is_gone),
        }
    }
}

fn shutdowns<'a>(world: &'a World, node: &'a str, seen: &[NodeBoot], is_gone: bool) -> Vec<Shutdown<'a>> {
    let records = world.past.shutdowns.named(node).map_or(&[][..], Vec::as_slice);
    let position = |boot_id: &str| seen.iter().position(|boot| boot.boot_id == boot_id);
    let mut all: Vec<Shutdown> = Vec::new();
    for record in records.iter().filter(|record| !record.cancelled) {
        let boot = position(&record.boot_id).filter(|_| !is_soft_reboot(record)).map(|index| &seen[index]);
        let began = from_proto(record.start_time).filter(|_| is_announced(record));
        let end_seen = boot.and_then(|boot| from_proto(boot.end_seen));
        all.push(Shutdown {
            node,
            boot_id: record.boot_id.clone(),
            record: Ok(record),
            no_later_than: began.max(end_seen).unwrap_or_else(|| next_sign_of_life(world, record, records)),
            is_node_deleted: boot.map_or(is_gone, |boot| boot.node_deleted),
        });
    }
    let oldest_recorded = records.first().filter(|_| records.len() >= Past::MAX_SHUTDOWNS_PER_NODE);
    let kept_from = oldest_recorded.and_then(|record| position(&record.boot_id)).unwrap_or(0);
    for (index, boot) in seen.iter().enumerate() {
        let Some(end_seen) = from_proto(boot.end_seen) else { continue };
        let why = match boot.node_deleted {
            _ if index < kept_from => Unrecorded::NotKept,
            true => Unrecorded::Deleted,
            false if index + 1 == seen.len() => Unrecorded::NotBack,
            false => Unrecorded::Rebooted,
        };
        add_unrecorded(&mut all, node, &boot.boot_id, why, end_seen);
    }
    // A record names the boot after it, so it also shows a missed shutdown from before the boots were followed.
    for record in records.iter().filter(|record| position(&record.next_boot_id).is_none()) {
        if has_ended(world, node, record, is_gone) {
            let why = if is_gone && seen.is_empty() { Unrecorded::Deleted } else { Unrecorded::Rebooted };
            let later = records.iter().filter(|other| from_proto(other.start_time) > from_proto(record.start_time));
            let began = later.filter(|other| is_announced(other)).filter_map(|other| from_proto(other.start_time));
            let time = began.chain(followed_since(world, node)).min().unwrap_or(world.now);
            let before = all.iter().find(|shutdown| shutdown.boot_id == record.boot_id);
            let time = before.map_or(time, |before| time.max(before.no_later_than));
            add_unrecorded(&mut all, node, &record.next_boot_id, why, time);
        }
    }
    // Boot IDs decide which one is the last, because a node's clock can be set back.
    let current = seen.last().map(|boot| &boot.boot_id).or(current_boot(world, node));
    let previous = seen.iter().nth_back(1).map(|boot| &boot.boot_id);
    all.sort_by_key(|shutdown| {
        let (boot_id, next) = (Some(&shutdown.boot_id), shutdown.record.ok().map(|record| &record.next_boot_id));
        let is_completed = next.is_some_and(|next| !next.is_empty());
        (
            boot_id == current,
            is_completed && next == current && next != boot_id,
            !is_completed && boot_id == previous,
            shutdown.no_later_than,
        )
    });
    all
}

/// The boot goes on after it, so its record does not stand for the boot's end.
fn is_soft_reboot(record: &ShutdownRecord) -> bool {
    !record.boot_id.is_empty() && record.next_boot_id == record.boot_id
}

fn add_unrecorded<'a>(all: &mut Vec<Shutdown<'a>>, node: &'a str, boot_id: &str, why: Unrecorded, time: Timestamp) {
    if all.iter().all(|shutdown| shutdown.boot_id != boot_id || shutdown.record.is_ok_and(is_soft_reboot)) {
        let is_node_deleted = why == Unrecorded::Deleted;
        all.push(Shutdown { node, boot_id: boot_id.into(), record: Err(why), no_later_than: time, is_node_deleted });
    }
}

/// Whether the boot after this record's is over too. The kubelet and the agent can each be the first to name a new boot.
fn has_ended(world: &World, node: &str, record: &ShutdownRecord, is_gone: bool) -> bool {
    let by_kubelet = world.cluster.nodes.named(node).map(|node| &node.status.node_info.boot_id);
    let by_agent = world.reports.named(node).map(|latest| &latest.report.boot_id);
    let current: Vec<&String> = by_kubelet.into_iter().chain(by_agent).filter(|boot_id| !boot_id.is_empty()).collect();
    !record.next_boot_id.is_empty()
        && (is_gone || !current.is_empty())
        && current.iter().all(|boot_id| ![&record.boot_id, &record.next_boot_id].contains(boot_id))
}

/// Whether `start_time` is when the shutdown began. Otherwise it is when the node was last seen, perhaps long before.
fn is_announced(record: &ShutdownRecord) -> bool {
    let is_logged = |journal: &ShutdownJournal| journal.kubelet_start_time.or(journal.host_stop_time).is_some();
    record.journal.as_ref().is_some_and(is_logged)
        || record.watched_until.is_some()
        || record.kubelet.as_ref().is_some_and(|kubelet| kubelet.start_time.is_some())
}

/// The earliest time that is known to lie after a shutdown which nobody saw.
fn next_sign_of_life(world: &World, record: &ShutdownRecord, records: &[ShutdownRecord]) -> Timestamp {
    let last_seen = from_proto(record.start_time);
    let report = world.reports.named(&record.node).filter(|latest| latest.report.boot_id != record.boot_id);
    let booted = report.and_then(|latest| latest.report.observation.as_ref()?.system.as_ref()?.boot_time);
    let logged = record.journal.as_ref().and_then(|journal| journal.next_boot_time);
    let later = records.iter().map(|other| other.start_time).chain([booted, logged]).filter_map(from_proto);
    later.chain(followed_since(world, &record.node)).filter(|time| Some(*time) > last_seen).min().unwrap_or(world.now)
}

fn followed_since(world: &World, node: &str) -> Option<Timestamp> {
    from_proto(world.past.boots.named(node)?.first_seen)
}

impl Shutdown<'_> {
    /// When it began, if that was recorded.
    pub fn start_time(&self) -> Option<Timestamp> {
        from_proto(self.record.ok().filter(|record| is_announced(record))?.start_time)
    }

    pub fn judge(&self) -> ShutdownSummary {
        let unjudged = ShutdownSummary {
            node: self.node.into(),
            boot_id: self.boot_id.clone(),
            time: Some(to_proto(self.start_time().unwrap_or(self.no_later_than))),
            time_is_estimated: self.start_time().is_none(),
            verdict: Verdict::Unknown.as_str().into(),
            ..ShutdownSummary::default()
        };
        let verification = match self.record {
            Ok(record) => judge(record).0,
            Err(why) => {
                return ShutdownSummary { causes: vec![why.cause().into()], summary: why.to_string(), ..unjudged };
            }
        };
        let verdict = Verdict::of(&verification.verdict);
        let deciding = verification.checks.into_iter().filter(|check| Verdict::of(&check.verdict) == verdict);
        let causes: Vec<String> = deciding.filter(|_| verdict != Verdict::Passed).map(|check| check.name).collect();
        ShutdownSummary {
            replaced_cleanly: self.is_node_deleted
                && !verification.complete
                && verdict == Verdict::Unknown
                && causes.iter().all(|name| !CHECKS_BEFORE_POWER_OFF.contains(&name.as_str())),
            verdict: verification.verdict,
            summary: verification.summary,
            causes,
            ..unjudged
        }
    }
}
