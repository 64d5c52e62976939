use std::{cmp::Reverse, collections::BTreeSet};

use nodewise_findings::{Found, Gap, Outcome, fix::quote};
use nodewise_host_rules::{Host, node_storage::sum};
use nodewise_model::{Kind, Node, units};
use nodewise_proto::{
    Severity,
    v1::{DiskShare, EvictionThreshold, FileSystem, NodeContext, NodeStorage, Subject, disk_share},
};

use super::{
    HOUR,
    shares::{self, Folder},
    thresholds, watched,
};
use crate::{Check, Rule, World};

const MAX_NAMED: usize = 3;
const UNCHARGED_VOLUME: &str = "Nothing holds a hostPath or a folder-backed volume to its size, and evicting pods frees \
    none of it. Shorten the application's retention or remove what it no longer needs, or move the data to a disk of its own.";

pub static RULE: Rule = Rule {
    id: "node-disk-pressure",
    severity: Severity::Warning,
    summary: "A node is under DiskPressure, or will be within an hour.",
    explanation: "Once a file system's free bytes or inodes fall below an eviction threshold, the kubelet takes no new \
        pods, deletes unused images, and then evicts pods one by one. It ranks them by their writable layers, logs and \
        emptyDirs alone, so pods that use almost nothing are evicted for a hostPath or a local volume that has grown.\n\
        The finding is critical while the Node has the condition, which needs no agent. With an agent it comes earlier, \
        as a warning: when the disk has grown for a quarter of an hour and has an hour left, or when pods' and \
        volumes' folders have grown for a minute and leave ten minutes. An image pull is neither.",
    fix: "Free what fills the disk or enlarge it, and give the workload that wrote it an ephemeral-storage limit.",
    needs: &[Kind::Node],
    reads: &[Kind::Pod, Kind::PersistentVolume, Kind::PersistentVolumeClaim],
    check: Check::Node(check),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let name = node.name();
    let condition = node.condition("DiskPressure").filter(|condition| condition.is_true());
    let storage =
        world.storage(name).ok().filter(|storage| condition.is_some() || may_be_pressed(world, node, storage));
    let disk = storage.and_then(|_| world.with_host(name, super::describe).ok()?);
    let mut file_systems = disk.map(|disk| disk.file_systems).unwrap_or_default();
    let pressed = file_systems.iter().filter_map(pressing).min_by_key(|threshold| threshold.seconds_left).cloned();
    let (severity, state) = match (condition, &pressed) {
        (Some(_), _) => {
            (Severity::Critical, "is under DiskPressure, so its kubelet refuses new pods and evicts others")
        }
        (None, Some(threshold)) if threshold.is_met == Some(true) => {
            (Severity::Warning, "is past an eviction threshold, so its kubelet is about to evict pods")
        }
        (None, Some(_)) => (Severity::Warning, "will be under DiskPressure within an hour, and then evicts pods"),
        (None, None) => {
            if let Err(gap) = can_forecast(world, name) {
                outcome.not_checked(gap);
            }
            return;
        }
    };

    let mut found = outcome.found(name, Subject::node(name), format!("Node {name} {state}."));
    found.severity(severity);
    if let Some(since) = condition.and_then(|condition| condition.last_transition_time) {
        found.evidence(format!("DiskPressure since {since:.0}"));
    }
    if let Some(threshold) = &pressed {
        found.evidence(outlook(threshold));
        file_systems.retain(|file_system| pressing(file_system).is_some());
    }
    explain(world, name, &file_systems, &mut found);
}

/// Says what fills the node's file systems, or else what could, and what to do about it.
fn explain(world: &World, node: &str, file_systems: &[FileSystem], found: &mut Found) {
    file_systems.iter().for_each(|file_system| describe(file_system, found));
    let mut remedies: BTreeSet<&str> =
        file_systems.iter().filter_map(|at| Some(advice(culprits(at).first()?.kind()))).collect();
    // A copy of a node's files may leave out the large ones, so only a live node shows what is not to blame.
    if file_systems.iter().all(|file_system| file_system.disk.is_none()) {
        let suspects = uncharged_volumes(world, node);
        if !suspects.is_empty() {
            found.evidence(format!("can fill it and count against no limit: {}", units::list(suspects, MAX_NAMED)));
            remedies.insert(UNCHARGED_VOLUME);
        }
    }
    for remedy in remedies {
        found.fix(remedy);
    }
    if file_systems.is_empty() {
        found
            .fix("The node's disk was not seen. To find what fills it, install the agent, or run this on the node:")
            .read_only_command("du -xh -d 3 / /var | sort -h | tail -n 20");
    } else {
        found
            .fix("A larger disk helps too. For all that fills it:")
            .read_only_command(format!("nodewise storage {}", quote(node)));
    }
}

/// False if no threshold would be near even if every folder that grows were on its file system and had no limit. That
/// is so on nearly every node, and is far quicker to find than what fills the disks.
fn may_be_pressed(world: &World, node: &Node, storage: &NodeStorage) -> bool {
    let of_pods = world.reports.named(node.name()).map(|latest| latest.pod_growth);
    let of_node = storage.folders.iter().flat_map(|folder| &folder.usage).map(|usage| usage.growth_bytes_per_second);
    let of_empty_dirs = storage.empty_dirs.iter().map(|empty_dir| empty_dir.growth_bytes_per_second);
    let growth_bytes_per_second = sum(of_empty_dirs.chain(of_node).chain(of_pods));
    let folders = [Folder { share: DiskShare { growth_bytes_per_second, ..DiskShare::default() }, limit: None }];

    let kubelet_version = node.status.node_info.kubelet_version.clone();
    let context = world.cluster.knows(Kind::Pod).then(|| NodeContext { kubelet_version, ..NodeContext::default() });
    let observation = world.observation(node.name()).ok();
    observation.and_then(|seen| Host::new(node.name(), seen, context.as_ref(), world.now)).is_some_and(|host| {
        watched(&host, storage).iter().flat_map(|at| thresholds::of(&host, at, &folders)).any(|one| is_near(&one))
    })
}

fn is_near(threshold: &EvictionThreshold) -> bool {
    threshold.is_met == Some(true) || threshold.seconds_left.is_some_and(|left| left <= HOUR)
}

/// The file system's first threshold, if that is met or will be within an hour.
fn pressing(file_system: &FileSystem) -> Option<&EvictionThreshold> {
    file_system.thresholds.first().filter(|first| is_near(first))
}

/// Whether the node's free space and its thresholds are both known.
fn can_forecast(world: &World, node: &str) -> Result<(), Gap> {
    let (storage, observation) = (world.storage(node)?, world.observation(node)?);
    let config_problem = observation.kubelet.as_ref().map_or("", |kubelet| &kubelet.config_problem);
    match (storage.disk, &storage.runtime) {
        _ if !observation.live => Err(Gap::NeedsLiveNode),
        _ if !config_problem.is_empty() => Err(Gap::unreadable(config_problem)),
        (None, _) => Err(Gap::StorageNotScanned),
        (_, None) => Err(Gap::AgentLacksRule),
        _ => Ok(()),
    }
}

/// The time left is given in steps, so that the evidence does not change with every report.
fn outlook(threshold: &EvictionThreshold) -> String {
    let name = threshold.label();
    let step = |left: u64| [2, 5, 10, 20, 30, 45].into_iter().find(|minutes| left < minutes * 60).unwrap_or(60);
    match threshold.seconds_left {
        Some(left) => format!("at the present growth, {name} is met in under {} minutes", step(left)),
        None => format!("{name} is met"),
    }
}

/// The few folders that matter most, beside what no walk sees.
fn culprits(file_system: &FileSystem) -> Vec<&DiskShare> {
    let weight = |share: &DiskShare| shares::weight(share, file_system.ranked_by_inodes);
    let unwalked = [disk_share::Kind::DeletedFiles, disk_share::Kind::Other];
    let totals = file_system.shares.iter().filter(|total| unwalked.contains(&total.kind()));
    let mut culprits: Vec<&DiskShare> = file_system.largest.iter().chain(totals).collect();
    culprits.sort_by_key(|share| Reverse(weight(share)));
    let least = culprits.first().map_or(0, |first| weight(first) / 20);
    culprits.into_iter().take(MAX_NAMED).filter(|share| weight(share) > least).collect()
}

fn describe(file_system: &FileSystem, found: &mut Found) {
    let role = file_system.roles.first().map_or("nodefs", String::as_str);
    let named: Vec<String> = culprits(file_system)
        .into_iter()
        .map(|share| {
            let size = match file_system.ranked_by_inodes {
                true => format!("{} inodes", round_down(share.inodes)),
                false => units::bytes(round_down(share.used_bytes)),
            };
            let trend = if share.growth_bytes_per_second > 0 { " and growing" } else { "" };
            format!("{} (about {size}{trend})", share.label())
        })
        .collect();
    if !named.is_empty() {
        found.evidence(format!("{role} holds {}", named.join("; ")));
    }
    if let Some(next) = file_system.eviction_order.first().filter(|_| !file_system.eviction_order_partial) {
        found.evidence(format!("evicted next for {role}: pod {}/{}", next.namespace, next.pod));
    }
}

/// Keeps the first three binary digits, so that the evidence does not change with every write.
fn round_down(amount: u64) -> u64 {
    let dropped = amount.max(1).ilog2().saturating_sub(2);
    amount >> dropped << dropped
}

/// The claims and hostPaths through which the node's workloads write to its own folders. Those of DaemonSets and static
/// pods are the node's plumbing, and would crowd out the rest.
fn uncharged_volumes(world: &World, node: &str) -> BTreeSet<String> {
    let pods = world.node_context(node).map(|context| context.pods).unwrap_or_default();
    let mut named = BTreeSet::new();
    for pod in &pods {
        let is_plumbing = pod.mirror || pod.owner.as_ref().is_some_and(|owner| owner.kind == "DaemonSet");
        for volume in pod.volumes.iter().filter(|volume| !volume.writable_path.is_empty()) {
            let (path, namespace) = (&volume.writable_path, &pod.namespace);
            named.extend(match &*volume.claim {
                "" => (!is_plumbing).then(|| format!("hostPath {path} of pod {namespace}/{}", pod.name)),
                claim => Some(format!("claim {namespace}/{claim} at {path}")),
            });
        }
    }
    named
}

fn advice(kind: disk_share::Kind) -> &'static str {
    use disk_share::Kind::{ConfigVolumes, DeletedFiles, EmptyDir, HostPath, Images, LocalVolume, Logs, WritableLayer};
    match kind {
        EmptyDir | WritableLayer | ConfigVolumes => {
            "Make that pod clean up, or move its data to a claim. With an ephemeral-storage limit it would be evicted \
             alone, before the node runs low."
        }
        Logs => "Make that container log less, or lower the kubelet's containerLogMaxSize and containerLogMaxFiles.",
        HostPath | LocalVolume => UNCHARGED_VOLUME,
        Images => "Lower the kubelet's imageGCHighThresholdPercent, so that unused images go before pods do.",
        DeletedFiles => "Restart the processes that deleted-files-held names.",
        _ => "Most of it belongs to no pod, so evictions will not free it. Look at the node's own files.",
    }
}
