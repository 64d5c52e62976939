//! The store on real files, driven one step at a time.

mod backup;
mod boots;
mod decisions;
mod evictions;
mod faults;
mod findings;
mod gaps;
mod queries;
mod retention;

use std::{path::PathBuf, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use nodewise_engine::{Engine, History, Provenance, View};
use nodewise_model::{Coverage, Interner, Kind, Object};
use nodewise_proto::{time::to_proto, v1::*};
use nodewise_rules::{Check, NodeReport, Past, World, registry};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::{Options, Store, error::Error, writer::Writer};
use crate::metrics::Metrics;

const START: Timestamp = Timestamp::constant(1_780_272_000, 0);

fn hours(count: i64) -> Timestamp {
    START + SignedDuration::from_hours(count)
}

fn options(folder: &TempDir) -> Options {
    let store = folder.path().join("history.db");
    Options {
        store,
        retention_age: SignedDuration::from_hours(24),
        retention_size: 1 << 20,
        backup_secrets: None,
        backup_interval: SignedDuration::from_mins(1),
    }
}

/// One run of an aggregator's history.
struct Run {
    writer: Writer,
    store: Store,
    engine: Engine,
    runtime: Runtime,
}

impl Run {
    fn open(folder: &TempDir) -> Result<Self, Error> {
        Self::open_at(folder, START)
    }

    fn open_at(folder: &TempDir, now: Timestamp) -> Result<Self, Error> {
        let engine = Engine::new(World::default());
        let mut writer = Writer::new(&options(folder), &engine, &Metrics::default());
        writer.open(now)?;
        let store = writer.store(tokio::sync::mpsc::channel(1).0, tokio::sync::mpsc::channel(1).0);
        Ok(Self {
            writer,
            store,
            engine,
            runtime: tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(),
        })
    }

    fn see(&mut self, world: &World, now: Timestamp) {
        self.writer.record(&view(world), now).unwrap();
    }

    fn save(&mut self, record: ShutdownRecord, now: Timestamp) {
        self.writer.save_shutdowns(&[record], &World::default().cluster, now).unwrap();
    }

    /// Every page of a request.
    fn list(&self, mut request: ListHistoryRequest) -> Vec<HistoryEntry> {
        let mut entries = Vec::new();
        loop {
            let page = self.wait(self.store.list(request.clone())).unwrap();
            entries.extend(page.entries);
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                return entries;
            }
        }
    }

    /// Every entry but the gaps, which each reopening leaves.
    fn lines(&self) -> Vec<String> {
        let entries = self.list(ListHistoryRequest::default());
        entries
            .iter()
            .filter(|entry| entry.gap.is_none())
            .map(|entry| format!("{}: {}", entry.kind, entry.message))
            .collect()
    }

    fn past(&self) -> Past {
        self.engine.edit(|world| world.past.clone())
    }

    fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }
}

fn view(world: &World) -> Arc<View> {
    Engine::fixed(world.fork(), Provenance::default()).view()
}

/// A fully known cluster of these nodes, none of which has reported.
fn world(nodes: &[&str]) -> World {
    let node = |name: &&str| {
        let labels = json!({"topology.kubernetes.io/zone": format!("zone-{name}")});
        json!({"kind": "Node", "metadata": {"name": name, "labels": labels}})
    };
    World::new(nodewise_testing::cluster_of(&Vec::from_iter(nodes.iter().map(node))), START)
}

fn put(world: &mut World, kind: Kind, object: Value) {
    world.cluster.put(Object::from_json(kind, object.to_string().as_bytes()).unwrap(), &mut Interner::default());
}

fn host_rule() -> &'static str {
    registry::rules().find(|rule| matches!(rule.check, Check::Host)).unwrap().id
}

/// Has a node's agent report these causes, each with its severity.
fn report(world: &mut World, node: &str, causes: &[(&str, &str)]) {
    let detection = |(cause, severity): &(&str, &str)| Detection {
        rule: host_rule().into(),
        cause: (*cause).into(),
        severity: (*severity).into(),
        subject: Some(Subject::new("Pod", "shop", *cause)),
        nodes: vec![node.into()],
        message: format!("Found {cause}."),
        evidence: vec![format!("{} causes", causes.len())],
        ..Detection::default()
    };
    let report = Report {
        node: node.into(),
        detections: causes.iter().map(detection).collect(),
        checked_rules: vec![host_rule().into()],
        ..Report::default()
    };
    world.reports.insert("", node, Arc::new(NodeReport::new(report, START)));
}

/// Reports so many causes at once, named after `prefix`.
fn report_many(world: &mut World, node: &str, prefix: &str, count: usize) {
    let causes: Vec<String> = (0..count).map(|index| format!("{prefix}-{index}")).collect();
    report(world, node, &causes.iter().map(|cause| (cause.as_str(), "warning")).collect::<Vec<_>>());
}

fn request_cpu(world: &mut World, cpu: &str) {
    let template = json!({"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": cpu}}}]}});
    put(
        world,
        Kind::DaemonSet,
        json!({"metadata": {"namespace": "logs", "name": "agent"}, "spec": {"template": template}}),
    );
}

fn remove_node_event(world: &mut World, node: &str, time: Timestamp) {
    let event = json!({
        "metadata": {"namespace": "default", "name": node, "uid": node},
        "involvedObject": {"kind": "Node", "name": node},
        "source": {"component": "cluster-autoscaler"},
        "reason": "ScaleDown",
        "message": "marked the node as toBeDeleted/unschedulable",
        "lastTimestamp": time,
    });
    put(world, Kind::Event, event);
}

fn shutdown(node: &str, boot_id: &str, revision: u64, start: Timestamp) -> ShutdownRecord {
    let (node, boot_id) = (node.into(), boot_id.into());
    ShutdownRecord { node, boot_id, revision, start_time: Some(to_proto(start)), ..ShutdownRecord::default() }
}

fn files(folder: &TempDir) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), std::fs::read(path).unwrap())).collect();
    files.sort();
    files
}
