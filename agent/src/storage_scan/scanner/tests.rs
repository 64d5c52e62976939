use std::{path::PathBuf, sync::Arc};

use nodewise_host::HostRoot;
use nodewise_proto::{
    time,
    v1::{NodeContext, NodePod},
};
use tempfile::TempDir;

use super::*;

/// A scanner on a copied tree, with a clock of its own.
struct Fixture {
    folder: TempDir,
    node: Node,
    scanner: Scanner,
    now: Instant,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let node = Node::new("n".into(), HostRoot::new(folder.path()), folder.path().into());
        let kubelet = Kubelet { root_dir: "/kubelet".into(), pod_logs_dir: "/logs".into(), ..Kubelet::default() };
        node.observation.send_modify(|observation| observation.kubelet = Some(kubelet));
        let fixture = Self { folder, node, scanner: Scanner::new(Options::default()), now: Instant::now() };
        fixture.write("a", 1);
        fixture
    }

    fn pod_folder(&self, uid: &str) -> PathBuf {
        self.folder.path().join("kubelet/pods").join(uid)
    }

    fn write(&self, uid: &str, files: usize) {
        let volume = self.pod_folder(uid).join("volumes/kubernetes.io~empty-dir/scratch");
        fs::create_dir_all(&volume).unwrap();
        (0..files).for_each(|index| fs::write(volume.join(index.to_string()), "x").unwrap());
    }

    /// Steps a minute later, and gives each volume's inodes.
    fn inodes(&mut self, has_changed: bool) -> Vec<u64> {
        self.now += Duration::from_secs(60);
        while self.scanner.step(&self.node, has_changed, self.now) <= self.now {}
        self.storage().empty_dirs.iter().map(|measured| measured.inodes).collect()
    }

    fn storage(&self) -> NodeStorage {
        self.node.observation.borrow().storage.clone().unwrap()
    }
}

#[test]
fn writes_and_pods_are_noticed_and_a_quiet_node_publishes_nothing() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.inodes(false), [2]);
    fixture.write("a", 3);
    assert_eq!(fixture.inodes(false), [4]);

    let watcher = fixture.node.observation.subscribe();
    assert_eq!([fixture.inodes(false), fixture.inodes(true)], [[4], [4]]);
    assert!(!watcher.has_changed().unwrap());

    fixture.write("b", 0);
    fs::remove_dir_all(fixture.pod_folder("a")).unwrap();
    assert_eq!(fixture.inodes(true), [1]);
}

#[test]
fn a_fresh_log_is_reported_at_once_and_a_small_change_waits_for_a_minute() {
    let mut fixture = Fixture::new();
    let folder = fixture.folder.path().join("logs/shop_web_a/main");
    fs::create_dir_all(&folder).unwrap();
    let mut reported_after_writing = |kibibytes: usize, seconds| {
        fs::write(folder.join("0.log"), vec![1; kibibytes << 10]).unwrap();
        fixture.now += Duration::from_secs(seconds);
        fixture.scanner.walks.hasten();
        while fixture.scanner.step(&fixture.node, false, fixture.now) <= fixture.now {}
        fixture.storage().pods[0].containers[0].logs.as_ref().unwrap().used_bytes >> 10
    };
    assert_eq!(reported_after_writing(64, 0), 64);
    assert_eq!(reported_after_writing(4096, 30), 4096);
    assert_eq!(reported_after_writing(4160, 30), 4096);
    assert_eq!(reported_after_writing(4160, 60), 4160);
}

#[test]
fn nothing_is_walked_for_a_pod_that_is_going_or_during_a_shutdown() {
    let mut fixture = Fixture::new();
    fixture.write("b", 1);
    assert_eq!(fixture.inodes(false), [2, 2]);
    let going =
        NodePod { uid: "a".into(), deletion_time: Some(time::to_proto(jiff::Timestamp::now())), ..NodePod::default() };
    fixture.node.context.send_replace(Some(Arc::new(NodeContext { pods: vec![going], ..NodeContext::default() })));
    ["a", "b"].into_iter().for_each(|uid| fixture.write(uid, 2));
    assert_eq!(fixture.inodes(true), [2, 3]);

    let terminating = TerminatingPods::from_now_on(&fixture.node);
    fixture.node.context.send_replace(Some(Arc::default()));
    assert!(terminating.includes("a") && !terminating.includes("b"), "a pod that drops off the list ends its walk");

    fixture.node.shutting_down.send_replace(true);
    fixture.write("b", 5);
    assert_eq!(fixture.inodes(true), [2, 3]);
}

#[test]
fn a_folder_is_idle_only_once_it_has_stayed_so() {
    let mut fixture = Fixture::new();
    fixture.inodes(false);
    assert!(fixture.storage().idle_pod_folders.is_empty());
    fixture.inodes(false);
    assert_eq!(fixture.storage().idle_pod_folders[0].pod_uid, "a");
}

#[test]
fn a_registration_is_seen_at_once_and_a_drivers_socket_within_five_minutes_of_another_change() {
    let mut fixture = Fixture::new();
    let kubelet = fixture.folder.path().join("kubelet");
    let mut sockets_after = |socket: &str, minutes| {
        fs::create_dir_all(kubelet.join(socket).parent().unwrap()).unwrap();
        fs::write(kubelet.join(socket), "").unwrap();
        (0..minutes).for_each(|_| drop(fixture.inodes(false)));
        fixture.storage().csi_sockets.len()
    };
    assert_eq!(sockets_after("unrelated", 7), 0);
    assert_eq!(sockets_after("plugins_registry/disk-reg.sock", 1), 1);
    assert_eq!(sockets_after("plugins/nfs/csi.sock", 5), 2);
    // A wake-up that finds nothing new may still be the start of a driver.
    fixture.inodes(true);
    fs::remove_dir_all(kubelet.join("plugins")).unwrap();
    (0..5).for_each(|_| drop(fixture.inodes(false)));
    assert_eq!(fixture.storage().csi_sockets.len(), 1);
}
