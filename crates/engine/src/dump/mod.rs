//! Makes an engine from files.

mod lists;
mod omissions;
#[cfg(test)]
mod property_tests;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    hash::BuildHasher,
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::quality::RandomState;
use jiff::Timestamp;
use nodewise_dump::{
    Item, Limit,
    limits::{MAX_KEPT_BYTES, MAX_NODES, MAX_PODS},
};
use nodewise_host::{HostRoot, journal};
use nodewise_model::{Coverage, Interner, Kind, Object, node_context, size::Counts};
use nodewise_rules::{NodeReport, World, WorldOptions};

use self::omissions::Clues;
use crate::{Engine, Provenance, provenance::Source, snapshot};

/// How many unreadable objects and files an answer names. The rest are counted.
const MAX_UNREADABLE_NAMED: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] nodewise_dump::Error),
    #[error("{}: {problem}", path.display())]
    Snapshot { path: PathBuf, problem: snapshot::Problem },
}

/// The contents of one or more dumps.
#[derive(Default)]
pub struct Dump {
    pub world: World,
    interner: Interner,
    /// The newest resource version seen of each object, keyed by a hash of its kind, name and UID to save memory.
    resource_versions: HashMap<u64, u64, RandomState>,
    hasher: RandomState,
    latest_time: Option<Timestamp>,
    snapshot: snapshot::Reader,
    clues: Clues,
    hosts: Vec<nodewise_dump::HostTree>,
    problems: Vec<String>,
    unnamed_problems: usize,
    /// About how much memory all that is kept takes, apart from the objects.
    other_bytes: usize,
    pod_count: usize,
    node_count: usize,
}

/// How much of the dumps may be kept.
struct Room {
    bytes: usize,
    pods: usize,
    nodes: usize,
}

const ROOM: Room = Room { bytes: MAX_KEPT_BYTES, pods: MAX_PODS, nodes: MAX_NODES };

impl Dump {
    /// Adds a file, a folder, or standard input for `-`. `progress` is told of each run of bytes read.
    pub fn read(&mut self, path: &Path, progress: &dyn Fn(u64)) -> Result<(), Error> {
        self.read_within(&ROOM, path, progress)
    }

    fn read_within(&mut self, room: &Room, path: &Path, progress: &dyn Fn(u64)) -> Result<(), Error> {
        self.world.cluster.expect_many();
        let mut taken = Ok(());
        nodewise_dump::read_until_full(path, progress, &mut |item| {
            if taken.is_ok() {
                self.other_bytes += bytes_apart_from_object(&item);
                taken = self.take(item);
            }
            if self.interner.total_bytes() + self.other_bytes > room.bytes {
                Err(Limit::Kept)
            } else if self.pod_count > room.pods || self.node_count > room.nodes {
                Err(Limit::PodsOrNodes)
            } else {
                Ok(())
            }
        })?;
        taken
            .and_then(|()| self.snapshot.check_whole())
            .map_err(|problem| Error::Snapshot { path: path.into(), problem })
    }

    /// Assumes that the cluster has no objects of a kind that the dump lacks. This does not apply to a kind that a
    /// snapshot's source was denied.
    pub fn assume_empty(&mut self, kind: Kind) {
        if *self.world.cluster.coverage(kind) == Coverage::Absent {
            self.world.cluster.set_coverage(kind, Coverage::Whole);
        }
    }

    /// Whether there is nothing at all to judge.
    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty() && Kind::ALL.iter().all(|kind| self.world.cluster.namespaces_with(*kind).is_empty())
    }

    /// Judges the dump as of `now`, or else as of the newest time in it. `options` add to a snapshot's own.
    pub fn into_engine(mut self, now: Option<Timestamp>, options: WorldOptions) -> Engine {
        self.world.now = now.or(self.snapshot.now).or(self.latest_time).unwrap_or_else(Timestamp::now);
        let merged = Arc::make_mut(&mut self.world.options);
        merged.autoscaler_flags.extend(options.autoscaler_flags);
        merged.silences.extend(options.silences);
        merged.baseline = options.baseline;
        if !options.instance_types.is_empty() {
            (merged.instance_types, merged.instance_types_problem) = (options.instance_types, None);
        }
        self.clues.settle_coverage(&mut self.world.cluster, self.snapshot.absent_namespaces);
        for host in &self.hosts {
            let report = inspect(&self.world, host);
            let kubelet = report.report.observation.as_ref().and_then(|observation| observation.kubelet.as_ref());
            match journal::last_shutdown(&HostRoot::new(&host.root), &host.node, kubelet) {
                // A snapshot's records are those of a witness, and say more.
                _ if self.world.past.shutdowns.named(&host.node).is_some() => {}
                Ok(record) => drop(self.world.past.shutdowns.insert("", &host.node, Arc::new(vec![record]))),
                Err(journal::Problem::NotKept | journal::Problem::NoEarlierBoot | journal::Problem::NoKubelet) => {}
                Err(problem) => self.problems.push(format!("hosts/{}: {problem}", host.node)),
            }
            self.world.reports.insert("", &host.node, Arc::new(report));
        }

        let unnamed = self.unnamed_problems + self.problems.len().saturating_sub(MAX_UNREADABLE_NAMED);
        self.problems.truncate(MAX_UNREADABLE_NAMED);
        self.problems.extend((unnamed > 0).then(|| format!("{unnamed} more objects or files could not be read")));
        let unreadable_in_dump = [self.snapshot.unreadable, self.problems].concat();
        Engine::fixed(self.world, Provenance { source: Source::Dump, unreadable_in_dump, ..Provenance::default() })
    }

    fn take(&mut self, item: Item) -> Result<(), snapshot::Problem> {
        match item {
            Item::Object(object) => self.merge(object),
            Item::Listed(list) => {
                self.note_collected(list.kind);
                self.clues.lists.add(list);
            }
            Item::Incomplete(kind) => drop(self.clues.incomplete.insert(kind)),
            Item::Host(host) => self.hosts.push(host),
            Item::Skipped(_) if self.problems.len() >= MAX_UNREADABLE_NAMED => self.unnamed_problems += 1,
            Item::Skipped(problem) => self.problems.push(problem),
            Item::Lost { kind, namespace, name } => self.clues.lost.push((kind, namespace, name)),
            Item::Snapshot(json) => self.snapshot.add(&json, &mut self.world)?,
        }
        Ok(())
    }

    /// A kind counts as whole until the dump has been read, and shows what it lacks.
    fn note_collected(&mut self, kind: Kind) {
        if !self.world.cluster.knows(kind) && !self.snapshot.is_inside_snapshot() {
            self.world.cluster.set_coverage(kind, Coverage::Whole);
            self.clues.collected.insert(kind);
        }
    }

    /// Of two copies with one UID, the higher resource version wins. Of two objects with one name, the newer one wins.
    fn merge(&mut self, object: Object) {
        let (kind, new) = (object.kind(), object.metadata());
        self.latest_time = self.latest_time.max(object.latest_time());
        self.note_collected(kind);
        if let Object::Node(node) = &object {
            self.clues.add_node(node);
        }
        let version = new.resource_version.map(u64::from).filter(|_| !new.uid.is_empty());
        let is_older_copy = version.is_some_and(|version: u64| {
            let newest = self.resource_versions.entry(self.hasher.hash_one((kind, &new.name, &new.uid))).or_default();
            *newest = version.max(*newest);
            version < *newest
        });
        let held = self.world.cluster.object(kind, &new.namespace, &new.name);
        self.pod_count += usize::from(held.is_none() && kind == Kind::Pod);
        self.node_count += usize::from(held.is_none() && kind == Kind::Node);
        let is_predecessor = held.is_some_and(|held| {
            new.creation_timestamp.is_some() && new.creation_timestamp < held.metadata().creation_timestamp
        });
        if !is_older_copy && !is_predecessor {
            self.world.cluster.put(object, &mut self.interner);
        }
    }
}

/// About how much memory an item adds. The interner counts objects, since only it knows what they share.
fn bytes_apart_from_object(item: &Item) -> usize {
    const VERSION_BYTES: usize = 40;
    const RECORD_BYTES: usize = 256;
    match item {
        Item::Object(_) => VERSION_BYTES,
        Item::Listed(list) => RECORD_BYTES + list.file.len(),
        Item::Lost { namespace, name, .. } => RECORD_BYTES + namespace.len() + name.len(),
        Item::Host(host) => RECORD_BYTES + host.root.as_os_str().len(),
        // A message takes about as much as its text, unless that is mostly empty entries.
        Item::Snapshot(json) => {
            let Counts { collections, values } = Counts::of(json);
            json.len().max(collections * RECORD_BYTES).max(values * size_of::<String>())
        }
        Item::Incomplete(_) | Item::Skipped(_) => 0,
    }
}

/// Observes and judges a copy of a node's files, as the agent would on the node.
fn inspect(world: &World, host: &nodewise_dump::HostTree) -> NodeReport {
    let context = world.node_context(&host.node);
    let observation =
        nodewise_host::observe(&HostRoot::new(&host.root), &host.node, &Default::default(), context.as_ref());
    let context = context.unwrap_or_else(|| node_context::without_pods(&world.cluster));
    let report = nodewise_host_rules::judge(&host.node, observation, Some(&context), world.now);
    NodeReport::new(report, world.now)
}
