use nodewise_proto::v1::{NodePod, PodVolume, node_folder::Kind, runtime_storage::Layout};
use serde_json::json;

use super::*;
use crate::fixture::Tree;

const DISK: &str = "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n";
const SNAPSHOTS: &str = "/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots";
const CRIO: &str = "/var/lib/containers/storage";
const ID: &str = "0123456789abcdef";

impl Tree {
    fn fill(&self, path: &str, mebibytes: usize) {
        self.write(path, vec![1; mebibytes << 20]);
    }

    /// Pod `u` has the running container `main` and the finished container `init`.
    fn with_pod() -> Self {
        let tree = Self::new();
        tree.write("/var/log/pods/shop_web_u/init/0.log", "done");
        tree.fill("/var/log/pods/shop_web_u/main/0.log", 1);
        tree.link(&format!("/var/log/containers/web_shop_main-{ID}.log"), "/var/log/pods/shop_web_u/main/0.log");
        tree
    }

    fn storage_with(&self, table: &str, volumes: &[(&str, &str)]) -> NodeStorage {
        self.write("/proc/1/mountinfo", format!("{DISK}{table}"));
        let volume = |(path, claim): &(&str, &str)| PodVolume {
            writable_path: (*path).into(),
            claim: (*claim).into(),
            ..PodVolume::default()
        };
        let pod = NodePod { volumes: volumes.iter().map(volume).collect(), ..NodePod::default() };
        read(&self.root, &self.kubelet, Some(&NodeContext { pods: vec![pod], ..NodeContext::default() }))
    }
}

fn containerd_root(id: &str, snapshot: u32) -> String {
    let point = format!("/run/containerd/io.containerd.runtime.v2.task/k8s.io/{id}/rootfs");
    format!(
        "9 1 0:{snapshot} / {point} rw - overlay overlay rw,lowerdir={SNAPSHOTS}/1/fs,upperdir={SNAPSHOTS}/{snapshot}/fs\n"
    )
}

fn mebibytes(usage: Option<&Usage>) -> Option<u64> {
    usage.map(|usage| usage.used_bytes >> 20)
}

fn folders(storage: &NodeStorage) -> Vec<(Kind, &str, Option<u64>)> {
    storage.folders.iter().map(|folder| (folder.kind(), &*folder.path, mebibytes(folder.usage.as_ref()))).collect()
}

fn layout(storage: &NodeStorage) -> Layout {
    storage.runtime.as_ref().unwrap().layout()
}

#[test]
fn containerds_layers_go_to_their_containers_and_the_rest_of_its_store_is_images() {
    let tree = Tree::with_pod();
    for (snapshot, size) in [(1, 4), (2, 2), (3, 1)] {
        tree.fill(&format!("{SNAPSHOTS}/{snapshot}/fs/file"), size);
    }
    tree.write("/var/lib/kubelet/pods/u/etc-hosts", "127.0.0.1 localhost");
    tree.fill("/var/lib/kubelet/pods/u/volumes/kubernetes.io~configmap/settings/file", 1);
    let table = containerd_root(ID, 2) + &containerd_root("sandbox", 3);

    let storage = tree.storage_with(&table, &[]);
    let [init, main] = &storage.pods[0].containers[..] else { panic!("{storage:?}") };
    assert_eq!((main.running, mebibytes(main.writable_layer.as_ref())), (true, Some(2)));
    assert_eq!(main.logs.as_ref().map(|logs| (logs.used_bytes, logs.inodes)), Some((1 << 20, 1)), "only the files");
    assert!(!init.running && init.writable_layer.is_none() && init.logs.as_ref().unwrap().used_bytes > 0);
    assert!(storage.pods[0].hosts_file_bytes > 0 && mebibytes(storage.pods[0].config_volumes.as_ref()) == Some(1));
    assert_eq!(
        folders(&storage),
        [(Kind::Images, "/var/lib/containerd", Some(5)), (Kind::System, "/var/log", Some(0))]
    );
    assert_eq!(layout(&storage), Layout::Single);

    let apart = tree.storage_with(&format!("2 1 8:16 / /var/lib/containerd rw - xfs /dev/sdb rw\n{table}"), &[]);
    assert_eq!((layout(&apart), apart.folders[0].on_image_fs), (Layout::SeparateImageFs, true));
    let bound = tree.storage_with(&format!("2 1 8:1 /data /var/lib/containerd rw - ext4 /dev/sda1 rw\n{table}"), &[]);
    assert_eq!(layout(&bound), Layout::Single);
}

#[test]
fn crios_layers_are_named_by_its_container_list_and_its_images_can_be_apart() {
    let tree = Tree::with_pod();
    tree.fill(&format!("{CRIO}/overlay/abc/diff/file"), 2);
    tree.fill("/images/overlay/def/diff/file", 3);
    tree.write(
        &format!("{CRIO}/overlay-containers/volatile-containers.json"),
        json!([{"id": ID, "layer": "abc"}]).to_string(),
    );
    let table = format!(
        "2 1 8:16 / /images rw - xfs /dev/sdb rw\n\
         9 1 0:9 / {CRIO}/overlay/abc/merged rw - overlay overlay rw,context=\"a:s0:c1,c2\",upperdir={CRIO}/overlay/abc/diff\n"
    );
    let storage = tree.storage_with(&table, &[]);
    assert_eq!(mebibytes(storage.pods[0].containers[1].writable_layer.as_ref()), Some(2));
    assert_eq!(layout(&storage), Layout::Single);

    tree.write("/etc/containers/storage.conf", "[storage]\n# imagestore = \"/no\"\nimagestore = \"/images\"\n");
    let storage = tree.storage_with(&table, &[]);
    assert_eq!(layout(&storage), Layout::SplitImageFs);
    assert_eq!(folders(&storage)[..2], [(Kind::Images, CRIO, Some(0)), (Kind::Images, "/images", Some(3))]);
}

#[test]
fn layers_that_cannot_be_found_are_a_problem_and_not_empty() {
    let storage = Tree::with_pod().storage_with("", &[]);
    assert!(!storage.runtime.unwrap().layers_problem.is_empty());
}

#[test]
fn no_byte_of_a_host_path_is_counted_twice() {
    let tree = Tree::new();
    tree.fill("/data/own", 1);
    tree.fill("/data/claimed/file", 2);
    tree.fill("/data/mounted/file", 4);
    tree.fill("/alias/own", 1);
    tree.fill("/opt/local-path-provisioner/pvc-unused/file", 3);
    tree.link("/link", "/data");
    let table =
        "2 1 8:1 /data /alias rw - ext4 /dev/sda1 rw\n3 1 8:1 /elsewhere /data/mounted rw - ext4 /dev/sda1 rw\n";
    let volumes = [("/data", ""), ("/data/", ""), ("/link", ""), ("/alias", ""), ("/data/claimed", "claim")];
    assert_eq!(
        folders(&tree.storage_with(table, &volumes)),
        [
            (Kind::LocalVolume, "/data/claimed", Some(2)),
            (Kind::LocalVolume, "/opt/local-path-provisioner/pvc-unused", Some(3)),
            (Kind::HostPath, "/data", Some(1)),
        ]
    );
}

#[test]
fn the_whole_node_other_disks_and_network_mounts_are_not_walked() {
    let tree = Tree::new();
    for folder in ["/nfs/share", "/auto/home", "/disk", "/safe", "/var/lib/kubelet/plugins"] {
        tree.write(&format!("{folder}/file"), "");
    }
    tree.link("/to-nfs", "/nfs/share");
    tree.link("/nfs/back", "/safe");
    let table = "2 1 0:5 / /nfs rw - nfs4 files:/x rw\n3 1 0:6 / /auto rw - autofs systemd-1 rw\n\
        4 1 8:16 / /disk rw - xfs /dev/sdb rw\n";
    let paths =
        ["/", "/var", "/var/lib/kubelet/plugins", "/nfs", "/to-nfs", "/nfs/back", "/auto/home", "/disk", "/safe/file"];
    assert_eq!(folders(&tree.storage_with(table, &paths.map(|path| (path, "")))), []);
}
