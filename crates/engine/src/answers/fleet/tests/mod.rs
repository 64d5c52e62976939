//! A fleet that is rolled step by step, with its boots followed as the aggregator follows them.

mod rolls;
mod tables;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{Interner, Kind, Object};
use nodewise_proto::{time::to_proto, v1::*};
use nodewise_rules::{Agents, Past, World, shutdown::boots};
use nodewise_testing::NOW;
use serde_json::{Value, json};

use crate::{Provenance, View};

fn minutes(count: i64) -> Timestamp {
    NOW + SignedDuration::from_mins(count)
}

struct Fleet(World);

impl Fleet {
    /// History begins an hour before [`NOW`]. Each node is in its boot `1`, and in a pool and a zone of its own name.
    fn of(nodes: &[&str]) -> Self {
        let mut fleet = Self(World::new(nodewise_testing::cluster_of(&[]), minutes(-60)));
        (fleet.0.agents, fleet.0.past.since) = (Agents::Expected { since: minutes(-60) }, Some(minutes(-60)));
        nodes.iter().for_each(|node| fleet.boot(node, "1"));
        fleet.at(0);
        fleet
    }

    fn put(&mut self, name: &str, boot_id: &str, patch: Value) {
        let mut node = json!({
            "metadata": {"name": name, "uid": name, "labels": {"pool": name, "topology.kubernetes.io/zone": name}},
            "status": {"nodeInfo": {"bootID": boot_id}, "conditions": [{"type": "Ready", "status": "True"}]},
        });
        for (pointer, value) in patch.as_object().into_iter().flatten() {
            *node.pointer_mut(pointer).unwrap() = value.clone();
        }
        self.0
            .cluster
            .put(Object::from_json(Kind::Node, node.to_string().as_bytes()).unwrap(), &mut Interner::default());
    }

    fn boot(&mut self, name: &str, boot_id: &str) {
        self.put(name, boot_id, json!({}));
    }

    fn lose(&mut self, name: &str, boot_id: &str) {
        let lost = json!([{"type": "Ready", "status": "Unknown", "lastTransitionTime": self.0.now}]);
        self.put(name, boot_id, json!({"/status/conditions": lost}));
    }

    fn delete(&mut self, name: &str) {
        self.0.cluster.remove(Kind::Node, "", name);
    }

    /// A shutdown that begins now and goes well. The node does not come back if `next_boot_id` is empty.
    fn graceful(&self, node: &str, boot_id: &str, next_boot_id: &str) -> ShutdownRecord {
        let now = Some(to_proto(self.0.now));
        let finished = now.filter(|_| !next_boot_id.is_empty());
        ShutdownRecord {
            node: node.into(),
            boot_id: boot_id.into(),
            next_boot_id: next_boot_id.into(),
            start_time: now,
            watched_until: now,
            plan: Some(ShutdownPlan { configured: Some(true), armed: Some(true), ..Default::default() }),
            kubelet: Some(KubeletShutdownState {
                path: "/state".into(),
                start_time: finished,
                end_time: finished,
                ..Default::default()
            }),
            ..Default::default()
        }
    }

    /// Its record has only the time at which the agent noted the boot, a day ago.
    fn cut_power(&mut self, node: &str, boot_id: &str, next_boot_id: &str) {
        let kubelet = Some(KubeletShutdownState { path: "/state".into(), ..Default::default() });
        let noted = Some(to_proto(minutes(-24 * 60)));
        self.receive(ShutdownRecord {
            start_time: noted,
            watched_until: None,
            kubelet,
            ..self.graceful(node, boot_id, next_boot_id)
        });
        self.boot(node, next_boot_id);
    }

    fn reboot(&mut self, node: &str, boot_id: &str, next_boot_id: &str) {
        self.receive(self.graceful(node, boot_id, next_boot_id));
        self.boot(node, next_boot_id);
    }

    fn receive(&mut self, record: ShutdownRecord) {
        let node = record.node.clone();
        let mut records = self.0.past.shutdowns.named(&node).cloned().unwrap_or_default();
        records.push(record);
        records.drain(..records.len().saturating_sub(Past::MAX_SHUTDOWNS_PER_NODE));
        self.0.past.shutdowns.insert("", &node, Arc::new(records));
    }

    /// Stores what has happened, and then moves the clock.
    fn at(&mut self, minute: i64) -> &mut Self {
        let world = self.0.clone();
        let present = world.cluster.nodes.iter().map(|node| node.name());
        for name in present.chain(world.past.boots.iter().map(|known| &*known.node)) {
            if let Some(advanced) = boots::advance(world.past.boots.named(name), &world, name, world.now) {
                self.0.past.boots.insert("", name, Arc::new(advanced));
            }
        }
        self.0.now = minutes(minute);
        self
    }

    fn view(&self) -> View {
        View::unassessed(self.0.fork(), Provenance::default())
    }

    fn ask(&self, filter: ShutdownFilter) -> ShutdownStatus {
        super::status(&self.view(), GetShutdownStatusRequest { filter: Some(filter), ..Default::default() }).unwrap()
    }

    /// The roll's verdict, and the causes of its gaps.
    fn roll(&self, minute: i64) -> String {
        let roll = self.ask(since(minute)).roll.unwrap();
        Vec::from_iter([roll.verdict].into_iter().chain(roll.gaps.into_iter().map(|gap| gap.cause))).join(" ")
    }

    fn verify(&self, node: &str) -> String {
        let request = VerifyShutdownRequest { node: node.into(), ..Default::default() };
        crate::answers::shutdown::verify(&self.view(), request).unwrap().verdict
    }
}

fn since(minute: i64) -> ShutdownFilter {
    ShutdownFilter { since: Some(to_proto(minutes(minute))), ..Default::default() }
}

fn lines(status: &ShutdownStatus) -> Vec<String> {
    let line =
        |node: &NodeShutdownStatus| format!("{} {} {} {}", node.name, node.state, node.verdict, node.causes.join(","));
    status.nodes.iter().map(|node| line(node).split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
