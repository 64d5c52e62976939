//! The objects of OpenShift and Cluster API.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Kind, Meta, redact::redact};

// Each path leads to fields that rules read. Spaces separate its steps, `|` separates names at one step, `*` is any
// name, and a list is passed through. The rest, such as a machine's user data, may hold secrets.
const CLUSTER_AUTOSCALER: &[&str] = &[
    "spec scaleDown enabled|delayAfterAdd|delayAfterDelete|delayAfterFailure|unneededTime|utilizationThreshold",
    "spec podPriorityThreshold|ignoreDaemonsetsUtilization|skipNodesWithLocalStorage",
    "spec balanceSimilarNodeGroups|balancingIgnoredLabels|startupTaints",
    "spec resourceLimits cores|memory|gpus min|max|type",
    "spec resourceLimits maxNodesTotal",
    "spec scaleUp newPodScaleUpDelay",
];
const MACHINE: &[&str] = &["status nodeRef name"];
const MACHINE_TEMPLATE: &[&str] = &["status capacity *", "status nodeInfo architecture|operatingSystem"];
const MACHINE_GROUP: &[&str] = &[
    "spec replicas|clusterName",
    "status replicas",
    "spec template spec infrastructureRef name",
    "spec template spec taints key|value|effect",
    "spec template spec failureDomain",
    "spec template spec metadata labels *",
    "spec template spec providerSpec value zone|location",
    "spec template spec providerSpec value placement availabilityZone",
];

/// A custom resource. Its fields vary by release, so rules read them by path. Only the paths in this file are kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Custom {
    pub metadata: Meta,
    pub spec: Value,
    pub status: Value,
}

impl Custom {
    pub(crate) fn prune(&mut self, kind: Kind) {
        let paths = match kind {
            Kind::ClusterAutoscaler => CLUSTER_AUTOSCALER,
            Kind::Machine => MACHINE,
            Kind::MachineTemplate => MACHINE_TEMPLATE,
            _ => MACHINE_GROUP,
        };
        keep(&mut self.spec, &below(paths, "spec"));
        keep(&mut self.status, &below(paths, "status"));
    }
}

/// The remainder of each path that goes through `field`. The remainder is empty for a path that ends there.
fn below<'a>(paths: &[&'a str], field: &str) -> Vec<&'a str> {
    let rest = |path: &&'a str| {
        let (names, rest) = path.split_once(' ').unwrap_or((path, ""));
        (!names.is_empty() && names.split('|').any(|name| name == "*" || name == field)).then_some(rest)
    };
    paths.iter().filter_map(rest).collect()
}

fn keep(value: &mut Value, paths: &[&str]) {
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            let paths = below(paths, name);
            keep(field, &paths);
            !paths.is_empty() && !field.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| keep(item, paths)),
        _ if !paths.contains(&"") => *value = Value::Null,
        Value::String(text) => redact(text),
        _ => {}
    }
}
