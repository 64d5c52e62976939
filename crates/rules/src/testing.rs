//! Small worlds for tests.

use std::collections::BTreeSet;

use nodewise_findings::{Outcome, fix, grouping};
use nodewise_proto::v1::Finding;
use nodewise_testing::NOW;
use serde_json::Value;

use crate::{Check, Rule, World};

/// A fully known cluster at [`NOW`], from a YAML list of objects. `apiVersion` may be left out.
pub fn world(yaml: &str) -> World {
    World::new(nodewise_testing::cluster(yaml), NOW)
}

pub fn world_of(objects: &[Value]) -> World {
    World::new(nodewise_testing::cluster_of(objects), NOW)
}

/// What one of the engine's rules finds.
pub fn findings(rule: &'static Rule, world: &World) -> Vec<Finding> {
    let run = |node: Option<&str>, check: &dyn Fn(&mut Outcome)| {
        let mut outcome = Outcome::new(rule, node);
        check(&mut outcome);
        outcome.detections
    };
    let cluster = &world.cluster;
    let detections: Vec<_> = match rule.check {
        Check::Host => panic!("{} is a host rule", rule.id),
        Check::Cluster(check) => run(None, &|outcome| check(world, outcome)),
        Check::Node(check) | Check::NodePods(check) => cluster
            .nodes
            .iter()
            .flat_map(|node| run(Some(node.name()), &|outcome| check(world, node, outcome)))
            .collect(),
        Check::Namespace(check) => {
            let namespaces: BTreeSet<_> = rule.inputs().flat_map(|kind| cluster.namespaces_with(kind)).collect();
            namespaces.into_iter().flat_map(|name| run(None, &|outcome| check(world, name, outcome))).collect()
        }
    };
    let mut findings = grouping::findings(&detections);
    findings.iter_mut().for_each(|finding| fix::add_notes(cluster, finding));
    findings
}
