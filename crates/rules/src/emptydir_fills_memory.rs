use nodewise_autoscalers::local_storage;
use nodewise_findings::{Found, Outcome};
use nodewise_host_rules::node_storage::{mebibytes, size_limit_patch, sum, tenths};
use nodewise_model::{Cluster, Container, Kind, Node, Pod, PodSpec, Volume, node_context, owner, requests, units};
use nodewise_proto::{
    Severity,
    v1::{NodeStorage, Subject},
};

use crate::{Check, Rule, World, node_data};

/// The volumes in which Istio, Linkerd, Consul, Vault and the Prometheus operator keep a sidecar's configuration,
/// certificates or token. They are known by name, since they can also be part of a workload's own template.
const SIDECAR_VOLUMES: &[&str] = &[
    "istio-envoy",
    "linkerd-identity-end-entity",
    "consul-connect-inject-data",
    "vault-secrets",
    "home-init",
    "home-sidecar",
    "config-out",
];

pub static RULE: Rule = Rule {
    id: "emptydir-fills-memory",
    severity: Severity::Warning,
    summary: "A memory-backed emptyDir can fill, or is filling, its pod's memory limit.",
    explanation: "Files in an emptyDir with medium: Memory are charged to the container that wrote them, cannot be \
        reclaimed, and outlive the container. Once they fill the limit, the container is OOM-killed on every restart \
        until the pod is deleted. Without a smaller sizeLimit, each such volume may grow to the whole limit.\n\
        The rule fires from the spec when the volumes' sizes add up to the limit, and from measurement when they hold \
        half of it. It is critical from 80%, or after an OOM kill; and info while they are measured at under a tenth.\n\
        Volumes that come with a sidecar, as a service mesh's do, hold a few small files. Until they are measured at half \
        the limit, they are one info finding for the whole cluster.",
    fix: "Give each memory-backed volume a sizeLimit that leaves room for the processes, or put it on disk.",
    needs: &[Kind::Node, Kind::Pod],
    reads: &[Kind::CronJob, Kind::DaemonSet, Kind::Deployment, Kind::Job, Kind::ReplicaSet, Kind::StatefulSet],
    check: Check::Node(check),
};

/// A pod's memory-backed volumes with their size limits, and the memory limit that they are charged to.
struct MemoryVolumes<'a> {
    volumes: Vec<(&'a str, Option<u64>)>,
    limit: u64,
}

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let storage = world.storage(node.name());
    for pod in world.cluster.pods_on(node.name()).filter(|pod| !pod.is_finished()) {
        let Some(all) = MemoryVolumes::of(&pod.spec, |_| true) else { continue };
        let used = |in_memory: &MemoryVolumes| storage.as_ref().ok().and_then(|storage| in_memory.used(storage, pod));
        let is_half_full = |in_memory: &MemoryVolumes| used(in_memory).is_some_and(|used| used >= in_memory.limit / 2);
        if is_half_full(&all) {
            report(world, pod, &all, used(&all), outcome);
            continue;
        }
        for of_sidecars in [false, true] {
            let is_wanted = |volume: &Volume| comes_with_sidecar(&world.cluster, pod, volume) == of_sidecars;
            let Some(in_memory) = MemoryVolumes::of(&pod.spec, is_wanted) else { continue };
            let can_fill = in_memory.max_bytes() >= in_memory.limit;
            if is_half_full(&in_memory) || (can_fill && !of_sidecars) {
                report(world, pod, &in_memory, used(&in_memory), outcome);
            } else if can_fill {
                report_sidecar(&world.cluster, pod, &in_memory, outcome);
            } else if let Err(gap) = &storage
                && in_memory.max_bytes() >= in_memory.limit / 2
            {
                outcome.not_checked(gap.clone());
            }
        }
    }
}

fn comes_with_sidecar(cluster: &Cluster, pod: &Pod, volume: &Volume) -> bool {
    SIDECAR_VOLUMES.contains(&volume.name.as_str()) || local_storage::is_injected(cluster, pod, volume)
}

/// One injector gives the same volume to every workload, so they all share one finding.
fn report_sidecar(cluster: &Cluster, pod: &Pod, in_memory: &MemoryVolumes, outcome: &mut Outcome) {
    let workload = owner::workload_of(cluster, pod);
    let (names, limit) = (in_memory.names().join(" and "), units::bytes(in_memory.limit));
    let fact = format!("{names} of {workload} may grow to the limit of {limit}");
    let message = "Sidecars have memory-backed emptyDirs that may grow to the memory limit. Such volumes normally hold \
        a few small files.";
    outcome.found("sidecars", workload, message).severity(Severity::Info).evidence(fact).fix(
        "Nothing is needed while they stay small, which `nodewise storage` shows. To bound them, set a sizeLimit in the \
         injector or operator that adds them.",
    );
}

impl<'a> MemoryVolumes<'a> {
    fn of(spec: &'a PodSpec, is_wanted: impl Fn(&Volume) -> bool) -> Option<Self> {
        let in_memory = spec.volumes.iter().filter_map(|volume| {
            let source = volume.empty_dir.as_ref().filter(|source| source.medium == "Memory" && is_wanted(volume))?;
            let size = source.size_limit.and_then(|size| u64::try_from(size.units()).ok()).filter(|size| *size > 0);
            Some((volume.name.as_str(), size))
        });
        let volumes: Vec<_> = in_memory.collect();
        if volumes.is_empty() {
            return None;
        }
        let limit = writers_limit(spec, &volumes).into_iter().chain(node_context::memory_limit(spec)).min()?;
        Some(Self { volumes, limit })
    }

    /// What the volumes may hold together. The kubelet's `calculateEmptyDirMemorySize` gives one with no sizeLimit the
    /// size of the pod's memory limit.
    fn max_bytes(&self) -> u64 {
        sum(self.volumes.iter().map(|(_, size)| size.unwrap_or(self.limit)))
    }

    fn names(&self) -> Vec<&'a str> {
        self.volumes.iter().map(|(name, _)| *name).collect()
    }

    fn used(&self, storage: &NodeStorage, pod: &Pod) -> Option<u64> {
        let names = self.names();
        let own = storage.empty_dirs.iter().filter(|at| at.pod_uid == pod.host_uid() && names.contains(&&*at.volume));
        own.map(|measured| measured.used_bytes).reduce(u64::saturating_add)
    }
}

/// The sum of the limits of the containers that can write to the volumes. `None` if one of them has no limit.
fn writers_limit(spec: &PodSpec, volumes: &[(&str, Option<u64>)]) -> Option<u64> {
    let writes = |container: &&Container| {
        let mut mounts = container.volume_mounts.iter().filter(|mount| !mount.read_only);
        mounts.any(|mount| volumes.iter().any(|(name, _)| *name == mount.name))
    };
    let limits = spec.running_containers().filter(writes).map(|container| {
        u64::try_from(requests::amount(&container.resources.limits, "memory").units()).ok().filter(|limit| *limit > 0)
    });
    limits.collect::<Option<Vec<u64>>>()?.into_iter().reduce(u64::saturating_add)
}

fn report(world: &World, pod: &Pod, in_memory: &MemoryVolumes, used: Option<u64>, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    let (workload, limit) = (owner::workload_of(cluster, pod), in_memory.limit);
    let killed = oom_killed(pod);
    let (severity, verb) = match used {
        Some(used) if used >= limit / 5 * 4 => (Severity::Critical, "is filling"),
        Some(used) if used < limit / 10 => (Severity::Info, "can fill"),
        _ if killed.is_some() => (Severity::Critical, "can fill"),
        Some(used) if used >= limit / 2 => (Severity::Warning, "is filling"),
        _ => (Severity::Warning, "can fill"),
    };
    let message = format!(
        "Memory-backed emptyDir {} {verb} the memory limit of {}. Its files outlive the container, which is then \
         OOM-killed on every restart.",
        in_memory.names().join(" with "),
        units::bytes(limit)
    );
    let mut found = outcome.found(workload.to_string(), workload.clone(), message);
    found.severity(severity);
    for (name, size) in &in_memory.volumes {
        let size = size.map_or("no sizeLimit".into(), |size| format!("a sizeLimit of {}", units::bytes(size)));
        found.evidence(format!("{name} has medium: Memory and {size}"));
    }
    let label = format!("pod {}/{}", pod.metadata.namespace, pod.metadata.name);
    if let Some(used) = used.filter(|used| *used >= limit / 10) {
        found.evidence(format!("{label}: the files take at least {} of the limit", tenths(used, limit)));
    }
    if let Some(container) = killed {
        found.evidence(format!("{label}: container {container} was OOM-killed"));
    }
    found.at_risk(node_data::lost_on_restart(world, pod));
    advise(&mut found, cluster, &workload, in_memory);
}

fn oom_killed(pod: &Pod) -> Option<&str> {
    let mut statuses = pod.status.container_statuses.iter().chain(pod.status.init_container_statuses.iter());
    let killed =
        statuses.find(|status| status.last_state.terminated.as_ref().is_some_and(|end| end.reason == "OOMKilled"));
    killed.map(|status| status.name.as_str())
}

fn advise(found: &mut Found, cluster: &Cluster, workload: &Subject, in_memory: &MemoryVolumes) {
    let share = in_memory.limit / 4 / in_memory.volumes.len() as u64;
    let too_large = in_memory.volumes.iter().filter(|(_, size)| size.is_none_or(|size| size > share));
    let (names, size): (Vec<&str>, _) = (too_large.map(|(name, _)| *name).collect(), mebibytes(share));
    found.fix(format!(
        "Leave room for the processes: set sizeLimit on {} to {size}, say. If the files need more, raise the memory \
         limit, or remove medium: Memory to keep them on disk. Each of these takes new pods.",
        names.join(" and ")
    ));
    let table = Kind::of("", &workload.kind).and_then(|kind| cluster.workloads(kind));
    let template = table.and_then(|table| table.get(&workload.namespace, &workload.name)).map(|owner| owner.template());
    let is_injected = |name: &&str| template.is_some_and(|own| own.spec.volumes.iter().all(|at| at.name != *name));
    if names.iter().any(is_injected) {
        found.fix("The workload's template has no such volume, so a webhook adds it: make the change in the injector.");
    } else if let Some(patch) = size_limit_patch(workload, &names, &size) {
        found.patch(patch);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use nodewise_proto::v1::{EmptyDir, Observation, Report};
    use serde_json::{Value, json};

    use super::*;
    use crate::{NodeReport, testing};

    #[test]
    fn memory_volumes_are_judged_by_the_spec_and_then_by_their_use() {
        let severity = |sizes: &[&str], sidecar_limits: Value, used: Option<u64>| {
            let volume = |(index, size): (usize, &&str)| json!({"name": format!("v{index}"), "emptyDir": {"medium": "Memory", "sizeLimit": size}});
            let volumes: Vec<Value> = sizes.iter().enumerate().map(volume).collect();
            let main =
                json!({"name": "main", "resources": {"limits": {"memory": "100Mi"}}, "volumeMounts": [{"name": "v0"}]});
            let containers = json!([main, {"name": "sidecar", "resources": {"limits": sidecar_limits}}]);
            let spec = json!({"nodeName": "n", "containers": containers, "volumes": volumes});
            let pod = json!({"kind": "Pod", "metadata": {"name": "p", "uid": "u"}, "spec": spec});
            let mut world = testing::world_of(&[json!({"kind": "Node", "metadata": {"name": "n"}}), pod]);
            if let Some(used) = used {
                let measured =
                    EmptyDir { pod_uid: "u".into(), volume: "v0".into(), used_bytes: used << 20, ..Default::default() };
                let storage = Some(NodeStorage { empty_dirs: vec![measured], ..Default::default() });
                let observation = Observation { kubelet: Some(Default::default()), storage, ..Default::default() };
                let report = Report { observation: Some(observation), ..Report::default() };
                world.reports.insert("", "n", Arc::new(NodeReport::new(report, nodewise_testing::NOW)));
            }
            testing::findings(&RULE, &world).pop().map(|found| found.severity).unwrap_or_default()
        };
        assert_eq!(severity(&["0"], json!({}), None), "warning");
        assert_eq!(severity(&["100Mi"], json!({"memory": "1Gi"}), None), "warning", "the writer's own limit counts");
        assert_eq!(severity(&["60Mi", "60Mi"], json!({}), None), "warning");
        assert_eq!(severity(&["90Mi"], json!({}), None), "");
        let measured = [1, 40, 50, 85].map(|used| severity(&["90Mi"], json!({}), Some(used)));
        assert_eq!(measured, ["", "", "warning", "critical"]);
        assert_eq!(severity(&["0"], json!({}), Some(1)), "info");
    }

    #[test]
    fn sidecar_volumes_are_one_info_finding_and_hide_no_volume_of_the_workload() {
        let workload = |name: &str, own: &[&str], injected: &[&str]| {
            let spec = |names: &[&str]| {
                let volumes: Value =
                    names.iter().map(|name| json!({"name": name, "emptyDir": {"medium": "Memory"}})).collect();
                let main = json!({"name": "main", "resources": {"limits": {"memory": "1Gi"}}});
                json!({"nodeName": "n", "containers": [main], "volumes": volumes})
            };
            let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": name, "controller": true});
            let killed =
                json!({"containerStatuses": [{"name": "main", "lastState": {"terminated": {"reason": "OOMKilled"}}}]});
            let metadata = json!({"name": format!("{name}-0"), "ownerReferences": [owner]});
            [
                json!({"kind": "StatefulSet", "metadata": {"name": name}, "spec": {"template": {"spec": spec(own)}}}),
                json!({"kind": "Pod", "metadata": metadata, "spec": spec(&[own, injected].concat()), "status": killed}),
            ]
        };
        let mut objects = vec![json!({"kind": "Node", "metadata": {"name": "n"}})];
        objects.extend(workload("gateway", &["istio-envoy"], &[]));
        objects.extend(workload("web", &[], &["other-mesh"]));
        objects.extend(workload("cache", &["shm"], &["istio-envoy"]));
        let [own, sidecars] = testing::findings(&RULE, &testing::world_of(&objects)).try_into().unwrap();
        assert_eq!((&*own.severity, &*own.subject.unwrap().name), ("critical", "cache"));
        assert!(own.message.contains("emptyDir shm can fill"), "{}", own.message);
        assert_eq!((&*sidecars.severity, sidecars.evidence_count), ("info", 3));
    }
}
