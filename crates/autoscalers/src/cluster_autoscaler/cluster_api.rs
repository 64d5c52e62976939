//! The groups of Cluster API and of OpenShift's Machine API, as Cluster Autoscaler's `clusterapi` provider reads them.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::{Cluster, Custom, Kind, Labels, Meta, SignedDuration, Taint, Version, ZONE_LABEL, owner};
use serde_json::Value;

use super::{listed::Listed, settings::Settings, value::FlagValue};
use crate::{
    groups::{Exclusion, Thresholds},
    node_description::NodeDescription,
};

const OPENSHIFT: &str = "machine.openshift.io/";
const CLUSTER_API: &str = "cluster.x-k8s.io/";

/// A group for each object that has a maximum size. `in_status` has the groups that the autoscaler reports, if any.
pub(super) fn groups(cluster: &Cluster, settings: &Settings, in_status: &[Listed]) -> Vec<Listed> {
    let scalable = [
        (Kind::MachineSet, &cluster.machine_sets),
        (Kind::MachineDeployment, &cluster.machine_deployments),
        (Kind::MachinePool, &cluster.machine_pools),
    ];
    let rolling_out = if settings.version >= Version::v1(35, 0) { rolling_out(cluster) } else { BTreeSet::new() };
    let objects = scalable.into_iter().flat_map(|(kind, table)| table.iter().map(move |object| (kind, object)));
    let group = |(kind, object): (Kind, &Custom)| {
        let Meta { namespace, name, .. } = &object.metadata;
        let mut group = read(cluster, settings, kind, object)?;
        group.is_rolling_out = kind == Kind::MachineDeployment && rolling_out.contains(&(&**namespace, &**name));
        // A machine template that was not collected may give the capacity. The status shows whether it does.
        let may_have_capacity = match in_status {
            [] => infrastructure(cluster, object).is_none(),
            listed => listed.iter().any(|listed| listed.id == group.id),
        };
        group.exclusion = if !is_discovered(object, &settings.discovery) {
            Some(Exclusion::NotDiscovered)
        } else if settings.version >= Version::v1(36, 0)
            && object.metadata.annotation("cluster.x-k8s.io/paused").is_some()
        {
            Some(Exclusion::Paused)
        } else {
            (group.target == Some(0) && group.description.is_none() && !may_have_capacity)
                .then_some(Exclusion::NoCapacity)
        };
        Some(group)
    };
    objects.filter_map(group).collect()
}

fn read(cluster: &Cluster, settings: &Settings, kind: Kind, object: &Custom) -> Option<Listed> {
    let Custom { metadata, spec, .. } = object;
    let size = |bound| annotation(metadata, &format!("cluster-api-autoscaler-node-group-{bound}-size"));
    let (min, max): (u32, u32) = (size("min").unwrap_or("0").parse().ok()?, size("max")?.parse().ok()?);
    if max < min.max(1) || metadata.controller().is_some_and(|owner| owner.kind == "MachineDeployment") {
        return None;
    }
    let option = |key| annotation(metadata, &format!("autoscaling-options-{key}"));
    let machine = &spec["template"]["spec"];
    let mut template_labels = text_map(&machine["metadata"]["labels"]);
    template_labels.extend(annotated_labels(metadata));
    Some(Listed {
        id: format!("{kind}/{}", metadata.qualified_name()),
        limits: Some((min, max)),
        target: spec["replicas"].as_u64().and_then(|replicas| replicas.try_into().ok()),
        zone: template_labels.get(ZONE_LABEL).cloned().or_else(|| machine_zone(machine)),
        template_labels,
        thresholds: Thresholds {
            utilization: option("scaledownutilizationthreshold").and_then(f64::parse),
            gpu: option("scaledowngpuutilizationthreshold").and_then(f64::parse),
            unneeded_time: option("scaledownunneededtime").and_then(<SignedDuration as FlagValue>::parse),
        },
        object: Some(owner::subject(kind, metadata)),
        description: describe(cluster, settings.version, object),
        ..Listed::default()
    })
}

/// Mirrors `TemplateNodeInfo`: the annotations beat the status of the provider's machine template.
fn describe(cluster: &Cluster, version: Version, object: &Custom) -> Option<NodeDescription> {
    let (metadata, machine) = (&object.metadata, &object.spec["template"]["spec"]);
    let mut node = NodeDescription::generic();
    if let Some(Custom { status, .. }) = infrastructure(cluster, object) {
        text_map(&status["capacity"]).iter().for_each(|(resource, amount)| node.set_capacity(resource, amount));
        node.capacity.remove("pods");
        for (key, field) in [("kubernetes.io/arch", "architecture"), ("kubernetes.io/os", "operatingSystem")] {
            node.labels.extend(status["nodeInfo"][field].as_str().map(|value| (key.into(), value.into())));
        }
    }
    let of_openshift = |name| metadata.annotation(&format!("{OPENSHIFT}{name}"));
    let memory = of_openshift("memoryMb").map(|mebibytes| format!("{mebibytes}Mi"));
    let gpus = capacity(metadata, "gpu-count");
    let amounts = [
        ("cpu", capacity(metadata, "cpu").or(of_openshift("vCPU"))),
        ("memory", capacity(metadata, "memory").or(memory.as_deref())),
        ("ephemeral-storage", capacity(metadata, "ephemeral-disk")),
        ("pods", capacity(metadata, "maxPods").or(of_openshift("maxPods"))),
        ("nvidia.com/gpu", of_openshift("GPU")),
    ];
    for (resource, amount) in amounts.into_iter().chain(capacity(metadata, "gpu-type").map(|name| (name, gpus))) {
        node.set_capacity(resource, amount.unwrap_or_default());
    }
    node.devices = capacity(metadata, "dra-driver").map(String::from).zip(gpus.and_then(|count| count.parse().ok()));

    // OpenShift's fork reads all of a machine's labels and taints. Upstream reads the labels that Cluster API passes on.
    let is_openshift = of_openshift("cluster-api-autoscaler-node-group-max-size").is_some();
    let labels = text_map(&machine["metadata"]["labels"]).into_iter();
    node.labels
        .extend(labels.filter(|(key, _)| is_openshift || (version >= Version::v1(34, 2) && is_managed_label(key))));
    node.labels.extend(annotated_labels(metadata));
    if is_openshift || version >= Version::v1(36, 0) {
        node.taints = serde_json::from_value::<Vec<Taint>>(machine["taints"].clone()).unwrap_or_default();
    }
    capacity(metadata, "taints").unwrap_or_default().split(',').for_each(|taint| node.set_taint(taint));
    node.if_complete()
}

fn infrastructure<'a>(cluster: &'a Cluster, object: &Custom) -> Option<&'a Custom> {
    let name = object.spec["template"]["spec"]["infrastructureRef"]["name"].as_str()?;
    cluster.machine_templates.get(&object.metadata.namespace, name)
}

/// The namespace and name of each MachineDeployment that has replicas in a MachineSet of an older revision.
fn rolling_out(cluster: &Cluster) -> BTreeSet<(&str, &str)> {
    let revision = |set: &Custom| {
        set.metadata
            .annotation("machinedeployment.clusters.x-k8s.io/revision")
            .and_then(|text| text.parse::<u64>().ok())
    };
    let mut by_deployment: BTreeMap<(&str, &str), Vec<&Custom>> = BTreeMap::new();
    for set in cluster.machine_sets.iter() {
        if let Some(deployment) = set.metadata.label("cluster.x-k8s.io/deployment-name") {
            by_deployment.entry((&set.metadata.namespace, deployment)).or_default().push(set);
        }
    }
    by_deployment.retain(|_, sets| {
        let newest = sets.iter().filter_map(|set| revision(set)).max().unwrap_or(0);
        let mut older = sets.iter().filter(|set| revision(set) != Some(newest));
        older.any(|set| [&set.spec, &set.status].iter().any(|part| part["replicas"].as_u64() > Some(0)))
    });
    by_deployment.into_keys().collect()
}

/// Whether any `clusterapi:KEY=VALUE,...` of `--node-group-auto-discovery` allows the object, or there is none.
fn is_discovered(Custom { metadata, spec, .. }: &Custom, flags: &[String]) -> bool {
    let cluster_name = spec["clusterName"].as_str().or(metadata.label("cluster.x-k8s.io/cluster-name"));
    let holds = |(key, value): (&str, &str)| match key {
        "namespace" => metadata.namespace == value,
        "clusterName" => cluster_name.is_none_or(|name| name == value),
        label => metadata.label(label) == Some(value),
    };
    let mut specs = flags.iter().filter_map(|flag| flag.strip_prefix("clusterapi:")).peekable();
    specs.peek().is_none() || specs.any(|spec| spec.split(',').filter_map(|pair| pair.split_once('=')).all(holds))
}

fn is_managed_label(key: &str) -> bool {
    let domain = key.split('/').next().unwrap_or_default();
    let is_within =
        |parent: &&str| domain.strip_suffix(*parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    domain == "node-role.kubernetes.io"
        || ["node-restriction.kubernetes.io", "node.cluster.x-k8s.io"].iter().any(is_within)
}

fn annotated_labels(metadata: &Meta) -> impl Iterator<Item = (String, String)> {
    let pairs = capacity(metadata, "labels").unwrap_or_default().split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| (key.into(), value.into()))
}

fn capacity<'a>(metadata: &'a Meta, name: &str) -> Option<&'a str> {
    metadata.annotation(&format!("capacity.cluster-autoscaler.kubernetes.io/{name}"))
}

fn annotation<'a>(metadata: &'a Meta, name: &str) -> Option<&'a str> {
    [OPENSHIFT, CLUSTER_API].iter().find_map(|prefix| metadata.annotation(&format!("{prefix}{name}")))
}

/// The zone in a Machine's template: Cluster API's, or OpenShift's on AWS, Azure or GCP.
fn machine_zone(machine: &Value) -> Option<String> {
    let provider = &machine["providerSpec"]["value"];
    let zones = [&machine["failureDomain"], &provider["placement"]["availabilityZone"], &provider["zone"]];
    let zone = zones.into_iter().find_map(Value::as_str).filter(|zone| !zone.is_empty())?;
    Some(provider["location"].as_str().map_or(zone.into(), |location| format!("{location}-{zone}")))
}

fn text_map(map: &Value) -> Labels {
    let pairs = map.as_object().into_iter().flatten();
    pairs.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.into()))).collect()
}
