//! The requests with which a DaemonSet keeps no more nodes than it does now.

use nodewise_autoscalers::cluster_autoscaler::{pods, utilization::Utilization};
use nodewise_findings::fix;
use nodewise_model::{Container, Kind, PodSpec, Quantity, ResourceRequirements, owner, requests, units};
use nodewise_rules::World;
use serde_json::{Map, Value, json};

use super::Edit;
use crate::{difference::Change, manifest::Manifest};

const MEBIBYTE: i64 = 1 << 20;
const OTHERWISE: &str = "If it needs more, have the autoscaler ignore DaemonSets' utilization, or use larger nodes, and \
    silence this with the annotation nodewise/silence.";

/// Goes back to the requests that the DaemonSet has now. A new one is cut down to fit under the threshold on `nodes`.
pub(super) fn lower_requests(manifest: &Manifest, nodes: &[String], change: &Change) -> Option<Edit> {
    let new = &manifest.object.workload().filter(|_| manifest.kind() == Kind::DaemonSet)?.template().spec;
    let (cluster, subject) = (&change.world.cluster, &manifest.subject);
    let of_pods =
        || cluster.pods.in_namespace(&subject.namespace).find(|pod| owner::workload_of(cluster, pod) == *subject);
    let stored = cluster.daemon_sets.get(&subject.namespace, &subject.name).map(|old| &old.template().spec);
    let old = stored.or_else(|| Some(&of_pods()?.spec));
    let has_grown = |old: &&_| {
        ["cpu", "memory"].iter().any(|name| requests::of_template(new, name) > requests::of_template(old, name))
    };
    let (advice, spec) = match old.map(|old| &**old).filter(has_grown) {
        Some(old) => {
            let earlier = |container: Option<&Container>, resource: &str, _| match container {
                Some(new) => old
                    .all_containers()
                    .find(|old| old.name == new.name)
                    .map_or(Quantity::ZERO, |old| request(&old.resources, resource)),
                None => requests::of_template(old, resource),
            };
            (format!("Keep the requests that it has now. {OTHERWISE}"), lowered(new, earlier))
        }
        None if nodes.is_empty() => {
            ("Check that it needs these requests, since every node gives them.".into(), json!({}))
        }
        None => {
            let [cpu, memory] =
                ["cpu", "memory"].map(|name| share_that_fits(&change.after.scheduled, new, name, nodes));
            let scaled = |_: Option<&Container>, resource: &str, asked: Quantity| match resource {
                "cpu" if cpu < 1.0 => Quantity::from_millis((asked.millis() as f64 * cpu) as i64),
                "memory" if memory < 1.0 => {
                    Quantity::from_units((asked.units() as f64 * memory) as i64 / MEBIBYTE * MEBIBYTE)
                }
                _ => asked,
            };
            (
                format!("These are the largest requests that leave those nodes under the threshold. {OTHERWISE}"),
                lowered(new, scaled),
            )
        }
    };
    Some(Edit { advice, fields: fix::in_template(&subject.kind, json!({"spec": spec})) })
}

/// A limit alone is also the request.
fn request(resources: &ResourceRequirements, resource: &str) -> Quantity {
    resources.requests.get(resource).or(resources.limits.get(resource)).copied().unwrap_or_default()
}

/// The fields of the spec whose requests are above what `most` allows. It is given no container for the pod's own.
fn lowered(spec: &PodSpec, most: impl Fn(Option<&Container>, &str, Quantity) -> Quantity) -> Value {
    let resources = |container: Option<&Container>, asked: &ResourceRequirements| {
        let lower = ["cpu", "memory"].into_iter().filter_map(|resource| {
            let asked = request(asked, resource);
            let amount = Some(most(container, resource, asked)).filter(|most| *most < asked)?;
            Some((resource.to_owned(), spelled(resource, amount).into()))
        });
        Some(lower.collect::<Map<_, _>>())
            .filter(|requests| !requests.is_empty())
            .map(|requests| json!({"requests": requests}))
    };
    let mut fields = Map::new();
    for (key, containers) in [("containers", &spec.containers), ("initContainers", &spec.init_containers)] {
        let changed =
            |one: &Container| Some(json!({"name": one.name, "resources": resources(Some(one), &one.resources)?}));
        let items: Vec<Value> = containers.iter().filter_map(changed).collect();
        fields.extend((!items.is_empty()).then(|| (key.into(), items.into())));
    }
    fields.extend(spec.resources.as_ref().and_then(|own| resources(None, own)).map(|own| ("resources".into(), own)));
    fields.into()
}

fn spelled(resource: &str, amount: Quantity) -> String {
    match amount.units() {
        _ if resource == "cpu" => units::cpu(amount.millis()),
        bytes if bytes > 0 && bytes % MEBIBYTE == 0 => format!("{}Mi", bytes / MEBIBYTE),
        bytes => bytes.to_string(),
    }
}

/// How much of its request of a resource the DaemonSet can keep on the fullest of these nodes, from 0 to 1.
fn share_that_fits(world: &World, spec: &PodSpec, resource: &str, nodes: &[String]) -> f64 {
    let (autoscaler, asked) = (world.cluster_autoscaler(), requests::of_template(spec, resource).millis() as f64);
    let shares = nodes.iter().filter_map(|name| world.cluster.nodes.named(name)).map(|node| {
        let requested = pods::seen_on(autoscaler, node.name())
            .map(|pod| pods::request(pod, resource, autoscaler.settings.version) as f64);
        let allocatable = requests::amount(&node.status.allocatable, resource).millis() as f64;
        // Most releases keep a node that is exactly at the threshold.
        let excess = requested.sum::<f64>() - Utilization::of(autoscaler, node).threshold * allocatable + 1.0;
        (1.0 - excess / asked.max(1.0)).max(0.0)
    });
    shares.fold(1.0, f64::min)
}
