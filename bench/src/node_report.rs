//! What a running agent observes on a node with the pods that it was told of.
//!
//! Every pod has a writable layer and a log that grows. Half have a sidecar, a third have ConfigMap volumes, and a fifth
//! have an emptyDir that grows too. Each claim is staged and mounted by a CSI driver.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::Timestamp;
use nodewise_host::HostRoot;
use nodewise_proto::{
    time,
    v1::{
        AgentHealth, ContainerUsage, CsiSocket, Disk, EmptyDir, HostSystem, MountSummary, MountedVolumes, NodeFolder,
        NodePod, NodeStorage, Observation, PodUsage, RuntimeStorage, ShutdownState, Usage, VolumeMount,
        node_folder::Kind, runtime_storage::Layout,
    },
};
use nodewise_tests::Agent;

const DRIVER: &str = "ebs.csi.aws.com";
const KUBELET_ROOT: &str = "/var/lib/kubelet";

/// The parts that do not depend on the pods. Graceful shutdown is off, as it is by default, so every report has a finding.
pub fn without_pods() -> Observation {
    let tree = Agent::prepare("", "");
    tree.write("host/proc/812/comm", "kubelet\n");
    tree.write("host/proc/812/cmdline", "/usr/bin/kubelet\0--config=/var/lib/kubelet/config.yaml\0");
    let system = HostSystem {
        os_image: "Amazon Linux 2023.9.20251110".into(),
        kernel_version: "6.12.53-69.119.amzn2023.x86_64".into(),
        memory_bytes: Some(64 << 30),
        boot_time: Some(time::to_proto(Timestamp::now())),
    };
    let logind = ShutdownState {
        file_limit_millis: Some(5000),
        live_limit_millis: Some(5000),
        kubelet_holds_lock: Some(false),
        systemd_version: Some(252),
        ..ShutdownState::default()
    };
    Observation {
        live: true,
        system: Some(system),
        shutdown: Some(logind),
        agent_health: Some(AgentHealth::default()),
        ..nodewise_host::observe(&HostRoot::new(tree.path("host")), "", &Default::default(), None)
    }
}

/// The storage of a node with these pods, some minutes after its agent started.
pub fn storage(pods: &[NodePod], minute: u64) -> NodeStorage {
    let mut pods: Vec<&NodePod> = pods.iter().collect();
    pods.sort_by_key(|pod| &pod.uid);
    let usages: Vec<PodUsage> = pods.iter().map(|pod| pod_usage(pod, minute)).collect();
    let logs = |pod: &PodUsage| pod.containers.iter().flat_map(|at| &at.logs).map(|logs| logs.used_bytes).sum();
    let volume_mounts: Vec<VolumeMount> = pods.iter().flat_map(|pod| mounts(pod)).collect();
    let folder = |kind: Kind, path: &str, mebibytes: u64| NodeFolder {
        kind: kind.into(),
        path: path.into(),
        on_image_fs: false,
        usage: Some(walked(mebibytes << 20, 0, minute)),
    };
    let socket = |path: String, registration| CsiSocket { driver: DRIVER.into(), path, registration };
    NodeStorage {
        empty_dirs: pods.iter().flat_map(|pod| empty_dirs(pod, minute)).collect(),
        log_bytes: usages.iter().map(|pod| (pod.pod_uid.clone(), logs(pod))).filter(|pod| pod.1 >= 1 << 20).collect(),
        pods: usages,
        mounts: Some(mount_summary(&volume_mounts, pods.len())),
        volume_mounts,
        csi_sockets: vec![
            socket(format!("{KUBELET_ROOT}/plugins/{DRIVER}/csi.sock"), false),
            socket(format!("{KUBELET_ROOT}/plugins_registry/{DRIVER}-reg.sock"), true),
        ],
        disk: Some(Disk {
            capacity_bytes: 80 << 30,
            available_bytes: (55 << 30) - (minute << 20),
            inodes: 5 << 20,
            free_inodes: 4 << 20,
            holds_logs: true,
            ..Disk::default()
        }),
        folders: vec![
            folder(Kind::Images, "/var/lib/containerd", 12_000),
            folder(Kind::HostPath, "/var/lib/cni", 2),
            folder(Kind::System, "/tmp", 20),
            folder(Kind::System, "/var/cache", 300),
            folder(Kind::System, "/var/log", 900),
        ],
        runtime: Some(RuntimeStorage { layout: Layout::Single.into(), ..RuntimeStorage::default() }),
        ..NodeStorage::default()
    }
}

fn pod_usage(pod: &NodePod, minute: u64) -> PodUsage {
    let number = number_of(&pod.uid);
    let container = |name: &str, log_bytes: u64| ContainerUsage {
        name: name.into(),
        writable_layer: Some(walked(48 << 10, 0, minute)),
        logs: Some(walked(log_bytes, 200, minute)),
        running: true,
    };
    let sidecar = number.is_multiple_of(2).then(|| container("proxy", 100 << 10));
    PodUsage {
        pod_uid: pod.uid.clone(),
        namespace: pod.namespace.clone(),
        pod: pod.name.clone(),
        containers: [container("main", number % (3 << 20))].into_iter().chain(sidecar).collect(),
        config_volumes: number.is_multiple_of(3).then(|| walked(12 << 10, 0, minute)),
        hosts_file_bytes: 4096,
    }
}

fn empty_dirs(pod: &NodePod, minute: u64) -> impl Iterator<Item = EmptyDir> {
    let declared = pod.volumes.iter().filter(|volume| volume.source == "emptyDir").map(|volume| volume.name.as_str());
    declared.chain(number_of(&pod.uid).is_multiple_of(5).then_some("tmp")).map(move |volume| {
        let usage = walked(4 << 20, 16 << 10, minute);
        EmptyDir {
            namespace: pod.namespace.clone(),
            pod: pod.name.clone(),
            pod_uid: pod.uid.clone(),
            volume: volume.into(),
            used_bytes: usage.used_bytes,
            inodes: usage.inodes,
            measured_time: usage.measured_time,
            interval_seconds: usage.interval_seconds,
            growth_bytes_per_second: usage.growth_bytes_per_second,
            ..EmptyDir::default()
        }
    })
}

fn mounts(pod: &NodePod) -> impl Iterator<Item = VolumeMount> {
    pod.volumes.iter().map(|volume| &volume.persistent_volume).filter(|name| !name.is_empty()).flat_map(|name| {
        let mount = |path: String, pod_uid: &str| VolumeMount {
            path,
            fs_type: "ext4".into(),
            pod_uid: pod_uid.into(),
            volume: name.clone(),
            driver: DRIVER.into(),
            plugin: "csi".into(),
            ..VolumeMount::default()
        };
        [
            mount(format!("{KUBELET_ROOT}/plugins/kubernetes.io/csi/{DRIVER}/{}/globalmount", handle_hash(name)), ""),
            mount(format!("{KUBELET_ROOT}/pods/{}/volumes/kubernetes.io~csi/{name}/mount", pod.uid), &pod.uid),
        ]
    })
}

fn mount_summary(mounts: &[VolumeMount], pods: usize) -> MountSummary {
    let mut names: Vec<String> = mounts.iter().map(|mount| mount.volume.clone()).collect();
    names.sort();
    names.dedup();
    let mut staged_handle_hashes: Vec<String> = names.iter().map(|name| handle_hash(name)).collect();
    staged_handle_hashes.sort();
    MountSummary {
        count: (40 + 5 * pods + mounts.len()) as u32,
        limit: 100_000,
        mounted_volumes: Some(MountedVolumes { names, staged_handle_hashes, copies_unknown: false }),
        ..MountSummary::default()
    }
}

fn walked(first_bytes: u64, growth_bytes_per_second: u64, minute: u64) -> Usage {
    let used_bytes = first_bytes + growth_bytes_per_second * 60 * minute;
    Usage {
        used_bytes,
        inodes: 4 + (used_bytes >> 16),
        growth_bytes_per_second,
        measured_time: Some(time::to_proto(Timestamp::now())),
        interval_seconds: 600,
        problem: String::new(),
    }
}

fn handle_hash(volume: &str) -> String {
    format!("{:064x}", number_of(volume))
}

fn number_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}
