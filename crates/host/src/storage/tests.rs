use std::time::Duration;

use nodewise_proto::v1::{MountSummary, NodePod};

use super::*;
use crate::fixture::Tree;

const PODS: &str = "/var/lib/kubelet/pods";
const DISK: &str = "1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n";
const UID: &str = "8a37dd13-5da6-4d8c-adbc-c7c052aef373";

impl Tree {
    fn read(&self) -> NodeStorage {
        read(&self.root, &self.kubelet, None)
    }

    fn mounts(&self) -> MountSummary {
        self.read().mounts.unwrap()
    }

    fn process(&self, pid: u32, pod_uid: &str) {
        self.write(&format!("/proc/{pid}/cgroup"), format!("0::/kubepods/pod{pod_uid}/{pid:064}\n"));
    }
}

#[test]
fn empty_dirs_are_named_from_the_logs_and_described_from_the_table() {
    let tree = Tree::new();
    let folder = format!("{PODS}/{UID}/volumes/kubernetes.io~empty-dir");
    for volume in ["bucket", "cache", "scratch"] {
        tree.write(&format!("{folder}/{volume}/data"), vec![1; 1 << 16]);
    }
    tree.write(&format!("/var/log/pods/shop_web_{UID}/main/0.log"), vec![1; 2 << 20]);
    let mounts =
        format!("2 1 0:5 / {folder}/cache rw - tmpfs tmpfs rw\n3 1 0:6 / {folder}/bucket rw - fuse.s3fs s3fs rw\n");
    tree.write("/proc/1/mountinfo", mounts);

    let storage = tree.read();
    let [bucket, cache, scratch] = &storage.empty_dirs[..] else { panic!("{storage:?}") };
    assert_eq!((&*scratch.namespace, &*scratch.pod, &*scratch.medium, scratch.inodes), ("shop", "web", "", 2));
    assert_eq!((&*cache.medium, cache.measured_time), ("Memory", None));
    assert_eq!((bucket.partial, bucket.inodes), (true, 0), "a mount that could hang is not entered");
    assert_eq!(storage.log_bytes[UID], 2 << 20);
}

#[test]
fn a_copy_says_what_it_lacks() {
    let mut tree = Tree::new();
    tree.kubelet.root_dir = "/data/kubelet".into();
    assert!(tree.read().problem.starts_with("the copy has no /data/kubelet/pods"));
    assert!(tree.mounts().problem.starts_with("the copy has no /proc/1/mountinfo"));
}

#[test]
fn a_table_of_100_000_mounts_gives_a_small_summary() {
    let tree = Tree::new();
    let line = |index: u32| match index % 2 {
        0 => format!("{index} 1 0:9 / /mnt/stacked rw - tmpfs tmpfs rw\n"),
        _ => format!("{index} 1 0:{index} / {PODS}/a/volumes/kubernetes.io~nfs/{index} rw - nfs files:/x rw\n"),
    };
    tree.write("/proc/1/mountinfo", (0..100_000).map(line).collect::<String>());
    tree.write("/proc/sys/fs/mount-max", "100000\n");
    let storage = tree.read();
    let mounts = storage.mounts.unwrap();
    assert_eq!((mounts.count, mounts.limit, storage.volume_mounts.len()), (100_000, 100_000, 256));
    assert_eq!(mounts.stacks.iter().map(|at| (&*at.path, at.count)).collect::<Vec<_>>(), [("/mnt/stacked", 50_000)]);
}

#[test]
fn only_a_folder_with_neither_pod_nor_process_is_idle() {
    let tree = Tree::new();
    for uid in ["listed", "running", "left", "lost+found"] {
        tree.write(&format!("{PODS}/{uid}/etc-hosts"), "");
    }
    tree.process(7, "running");
    let share = format!("{PODS}/left/volumes/kubernetes.io~nfs/share");
    tree.write("/proc/1/mountinfo", format!("2 1 0:5 / {share} rw - nfs a:/ rw\n"));
    let pods = vec![NodePod { uid: "listed".into(), ..NodePod::default() }];
    let idle = read(&tree.root, &tree.kubelet, Some(&NodeContext { pods, ..NodeContext::default() })).idle_pod_folders;
    assert_eq!(idle.iter().map(|at| (&*at.pod_uid, &at.mounts[..])).collect::<Vec<_>>(), [("left", &[share][..])]);
}

#[test]
fn a_csi_volume_is_unmounted_without_a_mount_or_with_a_bare_staging_folder() {
    let tree = Tree::new();
    let csi = format!("{PODS}/{UID}/volumes/kubernetes.io~csi");
    for (volume, mode) in [("bare", ""), ("good", ""), ("host", ""), ("inline", "Ephemeral"), ("lost", "")] {
        tree.write(&format!("{csi}/{volume}/mount/file"), "");
        tree.write(&format!("{csi}/{volume}/vol_data.json"), format!(r#"{{"volumeLifecycleMode":"{mode}"}}"#));
    }
    let staging = "/var/lib/kubelet/plugins/kubernetes.io/csi/disk/0f/globalmount";
    let table = format!(
        "{DISK}2 1 8:1 {staging} {csi}/bare/mount rw - ext4 /dev/sda1 rw
3 1 8:16 / {csi}/good/mount rw - ext4 /dev/sdb rw
4 1 8:1 /var/lib/csi-hostpath/x {csi}/host/mount rw - ext4 /dev/sda1 rw"
    );
    tree.write("/proc/1/mountinfo", table);
    let found: Vec<_> =
        tree.mounts().unmounted.into_iter().map(|at| (at.mount.unwrap().volume, at.staging_path)).collect();
    assert_eq!(found, [("bare".into(), staging.into()), ("lost".to_owned(), String::new())]);

    tree.process(7, "another");
    assert!(tree.mounts().unmounted.is_empty(), "a pod with no process writes nowhere");
}

#[test]
fn sockets_in_another_root_folder_are_strays_unless_it_is_a_link() {
    let mut tree = Tree::new();
    tree.kubelet.root_dir = "/var/lib/k0s/kubelet".into();
    tree.write("/var/lib/k0s/kubelet/plugins_registry/right-reg.sock", "");
    tree.write("/var/lib/k0s/kubelet/plugins/right/csi.sock", "");
    tree.write("/var/lib/kubelet/plugins_registry/wrong-reg.sock", "");
    tree.link("/var/snap/microk8s/common/var/lib/kubelet", "/var/lib/k0s/kubelet");
    let storage = tree.read();
    let own: Vec<_> = storage.csi_sockets.iter().map(|socket| (&*socket.driver, socket.registration)).collect();
    assert_eq!(own, [("right", true), ("right", false)]);
    assert_eq!(storage.stray_csi_sockets.iter().map(|socket| &socket.driver).collect::<Vec<_>>(), ["wrong"]);
    assert_eq!(storage.root_aliases, ["/var/snap/microk8s/common/var/lib/kubelet"]);
}

#[test]
fn a_private_copy_pins_only_what_the_node_has_unmounted() {
    let tree = Tree::new();
    let volumes = format!("{UID}/volumes/kubernetes.io~nfs");
    tree.write(&format!("{PODS}/{volumes}/gone/file"), "");
    tree.write("/proc/1/mountinfo", format!("2 1 0:5 / {PODS}/{volumes}/kept rw - nfs a:/ rw\n"));
    tree.process(7, "backup");
    let copies = format!(
        "2 1 0:5 / /host_pods/{volumes}/kept rw - nfs a:/ rw
3 1 0:6 / /host_pods/{volumes}/gone rw - nfs a:/ rw
4 1 0:7 / /host_pods/{volumes}/following rw master:3 - nfs a:/ rw
5 1 0:8 / {PODS}/nested/volumes/kubernetes.io~nfs/x rw - nfs a:/ rw"
    );
    tree.write("/proc/7/mountinfo", copies);
    let pinned: Vec<_> =
        pinned_mounts(&tree.root, &tree.kubelet).0.into_iter().map(|at| (at.pod_uid, at.path)).collect();
    assert_eq!(pinned, [("backup".into(), format!("{PODS}/{volumes}/gone"))]);
}

#[test]
fn waiting_is_a_sign_of_a_hang_only_without_progress() {
    let tree = Tree::new();
    let table = format!(
        "2 1 0:50 / {PODS}/a/volumes/kubernetes.io~csi/x/mount rw - fuse.s3fs s3fs rw
3 1 0:51 / {PODS}/b/volumes/kubernetes.io~nfs/x rw - nfs a:/ rw
4 1 253:0 / {PODS}/c/volumes/kubernetes.io~csi/x/mount rw - ext4 /dev/dm-0 rw"
    );
    tree.write("/proc/1/mountinfo", table);
    tree.iscsi_disk("253:0", "10.0.0.7", "FAILED");
    tree.process(7, "b");
    let (watched, start) = (Survey::take(&tree.root, &tree.kubelet, None).watched, Instant::now());
    let mut watch = HangDetector::default();
    let mut look = |minute: u64, waiting: u32, switches: u32| {
        tree.write("/sys/fs/fuse/connections/50/waiting", format!("{waiting}\n"));
        tree.write("/proc/7/task/8/status", format!("Name:\tdb\nState:\tD\nvoluntary_ctxt_switches:\t{switches}\n"));
        let found = watch.check(&tree.root, &tree.kubelet, &watched, start + Duration::from_secs(60 * minute));
        found.into_iter().map(|found| found.mount.unwrap().pod_uid).collect::<String>()
    };
    assert_eq!([look(0, 3, 10), look(1, 2, 11), look(2, 2, 11), look(3, 0, 12)], ["c", "c", "abc", "c"]);
}
