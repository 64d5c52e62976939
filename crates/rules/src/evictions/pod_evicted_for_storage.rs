use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use jiff::SignedDuration;
use nodewise_findings::{Found, Gap, Outcome, fix};
use nodewise_host_rules::node_storage::{mebibytes, size_limit_patch};
use nodewise_model::{Cluster, Kind, Pod, PodSpec, Quantity, owner, requests, units};
use nodewise_proto::{
    EvictionCause, Severity,
    time::from_proto,
    v1::{Eviction, Patch, Subject},
};
use serde_json::json;

use super::{explained, explanation::rounded_up};
use crate::{Check, Rule, World, node_data};

const EPHEMERAL_STORAGE: &str = "ephemeral-storage";
const WARN_FOR: SignedDuration = SignedDuration::from_hours(24);
const MENTION_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

pub static RULE: Rule = Rule {
    id: "pod-evicted-for-storage",
    severity: Severity::Warning,
    summary: "A workload's pods were evicted for an emptyDir's sizeLimit or an ephemeral-storage limit.",
    explanation: "The kubelet evicts a pod that passes one of its storage limits with one second of grace, and ignores \
        disruption budgets. The replacement starts empty and looks healthy until it fills up in turn.\n\
        The rule reads evicted pods, Events and history. It is a warning for a day after the last eviction, and info \
        for the rest of a week. It clears at once when the limit is raised or removed, or the workload is deleted. \
        Pods that had no controller and are gone are only info.",
    fix: "Make the application clean up, raise the limit, or move the data to a claim.",
    needs: &[Kind::Pod],
    reads: &[
        Kind::CronJob,
        Kind::DaemonSet,
        Kind::Deployment,
        Kind::Event,
        Kind::Job,
        Kind::ReplicaSet,
        Kind::ReplicationController,
        Kind::StatefulSet,
    ],
    check: Check::Cluster(check),
};

/// A workload as it is now.
struct Current<'a> {
    subject: &'a Subject,
    template: Option<&'a PodSpec>,
    /// Newest first, and finished ones last. They show what admission adds to the template, such as a webhook's volume
    /// or a LimitRange's limit.
    pods: &'a [&'a Pod],
}

fn check(world: &World, outcome: &mut Outcome) {
    // Evicted pods are often deleted at once, and then only an Event tells of them.
    if !world.cluster.knows(Kind::Event) {
        outcome.not_checked(Gap::of_kind(Kind::Event, world.cluster.coverage(Kind::Event)));
    }
    let all = super::all(world);
    let is_recent = |eviction: &&Eviction| eviction.cause().is_storage_limit() && age(world, eviction) <= MENTION_FOR;
    let mut by_limit: BTreeMap<(String, String), Vec<&Eviction>> = BTreeMap::new();
    for eviction in all.iter().filter(is_recent) {
        let limit = format!("{} {}{}", eviction.cause, eviction.volume, eviction.container);
        by_limit.entry((workload_of(eviction).to_string(), limit)).or_default().push(eviction);
    }
    let pods = pods_by_workload(&world.cluster, by_limit.values().flatten().map(|eviction| &*eviction.namespace));
    for ((workload, limit), mut evictions) in by_limit {
        evictions.sort_by_key(|eviction| Reverse(eviction.unix_seconds()));
        let subject = &workload_of(evictions[0]);
        let table = Kind::of("", &subject.kind).and_then(|kind| world.cluster.workloads(kind));
        let template = table.and_then(|table| table.get(&subject.namespace, &subject.name));
        let pods = pods.get(&workload).map_or(&[][..], Vec::as_slice);
        let current = Current { subject, template: template.map(|owner| &*owner.template().spec), pods };
        evictions.retain(|eviction| !current.is_deleted(&world.cluster) && current.still_has_limit_of(eviction));
        // Pods without a controller have no lasting name, so those of one namespace share a finding.
        let owner = if current.is_pod() { format!("pods in {}", subject.namespace) } else { workload };
        report(world, format!("{owner} {limit}"), &current, &evictions, outcome);
    }
}

fn age(world: &World, eviction: &Eviction) -> SignedDuration {
    world.now.duration_since(from_proto(eviction.time).unwrap_or_default())
}

fn workload_of(eviction: &Eviction) -> Subject {
    eviction.workload.clone().unwrap_or_else(|| Subject::new(Kind::Pod.name(), &eviction.namespace, &eviction.name))
}

fn pods_by_workload<'a>(
    cluster: &'a Cluster,
    namespaces: impl Iterator<Item = &'a str>,
) -> BTreeMap<String, Vec<&'a Pod>> {
    let namespaces: BTreeSet<&str> = namespaces.collect();
    let mut pods: BTreeMap<String, Vec<&Pod>> = BTreeMap::new();
    for pod in namespaces.into_iter().flat_map(|namespace| cluster.pods.in_namespace(namespace)) {
        pods.entry(owner::workload_of(cluster, pod).to_string()).or_default().push(pod);
    }
    pods.values_mut()
        .for_each(|pods| pods.sort_by_key(|pod| (pod.is_finished(), Reverse(pod.metadata.creation_timestamp))));
    pods
}

impl Current<'_> {
    fn is_pod(&self) -> bool {
        self.subject.kind == Kind::Pod.name()
    }

    /// The spec of the newest pod, or else the template.
    fn spec(&self) -> Option<&PodSpec> {
        self.pods.first().map(|pod| &*pod.spec).or(self.template)
    }

    fn is_deleted(&self, cluster: &Cluster) -> bool {
        let Subject { kind, namespace, name } = self.subject;
        let is_ruled_out = Kind::of("", kind).is_some_and(|kind| cluster.coverage(kind).rules_out(namespace, name));
        is_ruled_out && !self.is_pod() && self.template.is_none() && self.pods.is_empty()
    }

    /// Whether the workload's next pod would meet the same limit, or a lower one. With no spec to look at, it may.
    fn still_has_limit_of(&self, eviction: &Eviction) -> bool {
        let newest_pod = self.pods.first().map(|pod| &*pod.spec);
        let specs: Vec<&PodSpec> = match (self.template, eviction.cause()) {
            // Admission gives no default to a volume that the template has.
            (Some(template), EvictionCause::EmptyDirLimit) if has_target(template, eviction) => vec![template],
            (template, _) => template.into_iter().chain(newest_pod).collect(),
        };
        let limit = specs.iter().filter_map(|spec| limit_in(spec, eviction)).max();
        specs.is_empty() || limit.is_some_and(|limit| eviction.limit_bytes.is_none_or(|passed| limit <= passed))
    }
}

/// Whether a spec has the volume or the container whose limit was passed. For the pod's limit, any spec does.
fn has_target(spec: &PodSpec, eviction: &Eviction) -> bool {
    match eviction.cause() {
        EvictionCause::EmptyDirLimit => spec.volumes.iter().any(|volume| volume.name == eviction.volume),
        EvictionCause::ContainerEphemeralLimit => spec.all_containers().any(|one| one.name == eviction.container),
        _ => true,
    }
}

/// What a spec sets for the limit that was passed.
fn limit_in(spec: &PodSpec, eviction: &Eviction) -> Option<u64> {
    let limit = match eviction.cause() {
        EvictionCause::EmptyDirLimit => {
            spec.volumes.iter().find(|volume| volume.name == eviction.volume)?.empty_dir.as_ref()?.size_limit?
        }
        EvictionCause::ContainerEphemeralLimit => {
            let container = spec.all_containers().find(|container| container.name == eviction.container)?;
            requests::amount(&container.resources.limits, EPHEMERAL_STORAGE)
        }
        _ => requests::limit(spec, EPHEMERAL_STORAGE),
    };
    bytes(limit)
}

fn bytes(quantity: Quantity) -> Option<u64> {
    u64::try_from(quantity.units()).ok().filter(|bytes| *bytes > 0)
}

/// `evictions` are those for one limit of one workload, newest first.
fn report(world: &World, cause: String, current: &Current, evictions: &[&Eviction], outcome: &mut Outcome) {
    let Some(last) = evictions.first().map(|last| explained(last)) else { return };
    let mut found =
        outcome.found(cause, current.subject.clone(), format!("Pods were evicted because {}.", last.summary));
    if age(world, &last) > WARN_FOR || (current.is_pod() && current.pods.is_empty()) {
        found.severity(Severity::Info);
    }
    for eviction in evictions {
        let time = from_proto(eviction.time).unwrap_or_default();
        found.evidence(format!("pod {}/{} was evicted at {time:.0}", eviction.namespace, eviction.name));
        if !eviction.node.is_empty() {
            found.node(&eviction.node);
        }
    }
    for holder in last.usage.iter().take(3).filter(|holder| holder.used_bytes >= 1 << 20) {
        let used = units::measured_bytes(holder.used_bytes, holder.partial);
        found.evidence(format!("{} held {used} in pod {}", holder.holder(), last.name));
    }
    if last.cause() == EvictionCause::PodEphemeralLimit {
        let volumes = current.spec().into_iter().flat_map(|spec| &spec.volumes);
        for volume in volumes.filter(|volume| volume.empty_dir.as_ref().is_some_and(|dir| dir.medium.is_empty())) {
            found.evidence(format!("emptyDir {} counts against the limit, beside layers and logs", volume.name));
        }
    }
    let running = current.pods.iter().filter(|pod| !pod.is_finished() && !pod.is_terminating());
    found.at_risk(running.flat_map(|pod| node_data::lost_on_restart(world, pod)));
    advise(&mut found, current, &last);
}

fn advise(found: &mut Found, current: &Current, last: &Eviction) {
    let reached = last.growth.map(|growth| growth.peak_bytes).max(last.limit_bytes).unwrap_or_default();
    let larger = last.sufficient_limit_bytes.unwrap_or_else(|| rounded_up(reached.saturating_mul(2)));
    let guess = if last.sufficient_limit_bytes.is_some() { "" } else { ", which is a guess" };
    found.fix(&last.advice).fix(format!(
        "Make the application clean up, or move the data to a claim. If it needs the room, raise the limit to {}{guess}. \
         That takes new pods.",
        mebibytes(larger)
    ));
    if current.template.is_some_and(|template| !has_target(template, last)) {
        found.fix("The workload's template does not have it, so a webhook adds it: make the change in the injector.");
        return;
    }
    let patch = match last.cause() {
        EvictionCause::EmptyDirLimit => empty_dir_patch(found, current, last, larger),
        _ => container_limit_patch(current, last, larger),
    };
    match patch {
        Some(patch) => found.patch(patch),
        None => found.fix(format!("Make the change in whatever creates {}.", current.subject)),
    };
}

fn empty_dir_patch(found: &mut Found, current: &Current, last: &Eviction, larger: u64) -> Option<Patch> {
    let of_pod = current.spec().and_then(|spec| bytes(requests::limit(spec, EPHEMERAL_STORAGE)));
    if let Some(limit) = of_pod.filter(|limit| *limit <= larger) {
        found.fix(format!(
            "An emptyDir on disk also counts against the pod's ephemeral-storage limit of {}, so raise that too.",
            units::bytes(limit)
        ));
    }
    size_limit_patch(current.subject, &[&last.volume], &mebibytes(larger))
}

/// A pod's limit is the sum of its containers', so the whole increase goes to the container that has the largest.
fn container_limit_patch(current: &Current, last: &Eviction, larger: u64) -> Option<Patch> {
    let spec = current.spec()?;
    let limit_of = |limits| bytes(requests::amount(limits, EPHEMERAL_STORAGE)).unwrap_or_default();
    let is_own = |name: &str| current.template.is_none_or(|own| own.all_containers().any(|one| one.name == name));
    let wanted = spec.all_containers().filter(|one| one.name == last.container || last.container.is_empty());
    let container = wanted.filter(|one| is_own(&one.name)).max_by_key(|one| limit_of(&one.resources.limits))?;
    let limit = limit_of(&container.resources.limits).saturating_add(larger.saturating_sub(limit_in(spec, last)?));

    let is_init = spec.init_containers.iter().any(|one| one.name == container.name);
    let change = json!({"name": container.name, "resources": {"limits": {EPHEMERAL_STORAGE: mebibytes(limit)}}});
    let list = if is_init { "initContainers" } else { "containers" };
    fix::template_patch(current.subject, "strategic", json!({"spec": {list: [change]}}))
}
