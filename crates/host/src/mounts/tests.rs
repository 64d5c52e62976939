use proptest::prelude::*;

use super::*;
use crate::fixture::Tree;

#[test]
fn odd_lines_are_read_as_the_kernel_meant_them() {
    let escaped = Mount::parse(br"239 679 0:82 / /mnt/with\040space rw shared:15 - tmpfs my\040disk\0431 rw,size=1k");
    let escaped = escaped.unwrap();
    assert_eq!((&*escaped.point, &*escaped.source), (&b"/mnt/with space"[..], &b"my disk#1"[..]));
    assert!(escaped.propagates);

    let sourceless = Mount::parse(b"290 679 0:84 / /mnt/\xff rw - tmpfs  rw,size=1024k").unwrap();
    assert_eq!((&*sourceless.point, sourceless.option("size")), (&b"/mnt/\xff"[..], Some("1024k")));
    assert!(!sourceless.propagates);
    assert_eq!(Mount::parse(b"290 679 0:84 / /mnt rw shared:1"), None);
}

#[test]
fn volumes_are_tied_to_their_pod_driver_and_server() {
    let tree = Tree::new();
    let csi = "/var/lib/kubelet/pods/a/volumes/kubernetes.io~csi";
    tree.write(&format!("{csi}/pv-1/vol_data.json"), r#"{"driverName":"cephfs.csi.ceph.com"}"#);
    tree.write(
        "/proc/1/mountinfo",
        format!(
            "1 0 8:1 / / rw - ext4 /dev/sda1 rw
2 1 0:50 / {csi}/pv-1/mount rw - ceph 10.0.0.2:6789,[fd00::1]:6789:/volumes/x rw,name=csi
3 1 0:51 / /var/lib/kubelet/pods/b/volumes/kubernetes.io~nfs/share rw - nfs4 files:/x rw,clientaddr=10.1.1.1,addr=10.0.0.9
4 1 0:52 / /var/lib/kubelet/pods/b/volumes/kubernetes.io~projected/token rw - tmpfs tmpfs rw
5 1 0:53 / /var/lib/kubelet/pods/c/volumes/kubernetes.io~empty-dir/data/bucket rw - fuse.s3fs s3fs rw
6 1 0:54 / /var/lib/kubelet/plugins/kubernetes.io/csi/smb.csi.k8s.io/0f/globalmount rw - cifs //nas/share rw
"
        ),
    );
    let found = volumes(&tree.root, &tree.kubelet).unwrap();
    let line = |of: &VolumeMount| [&*of.plugin, &of.pod_uid, &of.volume, &of.driver, &of.servers.join("+")].join("|");
    assert_eq!(
        found.iter().map(line).collect::<Vec<_>>(),
        [
            "csi|||smb.csi.k8s.io|nas",
            "csi|a|pv-1|cephfs.csi.ceph.com|10.0.0.2+fd00::1",
            "nfs|b|share||10.0.0.9",
            "empty-dir|c|data||"
        ]
    );
}

#[test]
fn an_iscsi_portal_is_found_through_device_mapper() {
    let tree = Tree::new();
    tree.iscsi_disk("253:0", "10.42.0.7", "LOGGED_IN");
    let path = "/var/lib/kubelet/pods/a/volumes/kubernetes.io~csi/pv/mount";
    tree.write("/proc/1/mountinfo", format!("2 1 253:0 / {path} rw - ext4 /dev/mapper/x rw\n"));
    assert_eq!(volumes(&tree.root, &tree.kubelet).unwrap()[0].servers, ["10.42.0.7"]);
}

#[test]
fn the_kubelets_own_table_beats_that_of_pid_1() {
    let mut tree = Tree::new();
    tree.write("/proc/1/mountinfo", "");
    tree.write("/proc/7/mountinfo", "3 1 0:5 / /var/lib/kubelet/pods/b/volumes/kubernetes.io~nfs/x rw - nfs a:/x rw");
    assert!(volumes(&tree.root, &tree.kubelet).unwrap().is_empty());
    tree.kubelet.pid = Some(7);
    assert_eq!(volumes(&tree.root, &tree.kubelet).unwrap()[0].servers, ["a"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_mount_point_survives_the_kernels_escaping(point in prop::collection::vec(1u8.., 1..40)) {
        let escape = |byte: &u8| match byte {
            b' ' | b'\t' | b'\n' | b'\\' => format!("\\{byte:03o}").into_bytes(),
            _ => vec![*byte],
        };
        let line = [b"1 2 0:3 / ".to_vec(), point.iter().flat_map(escape).collect(), b" rw - tmpfs x rw".to_vec()].concat();
        prop_assert_eq!(&*Mount::parse(&line).unwrap().point, &point[..]);
    }
}

#[test]
fn only_a_umount_says_that_a_path_is_being_unmounted() {
    let tree = Tree::new();
    for (pid, program, path) in [(7, "umount.nfs4", "/mnt/hung"), (8, "ls", "/mnt/listed")] {
        tree.write(&format!("/proc/{pid}/comm"), format!("{program}\n"));
        tree.write(&format!("/proc/{pid}/cmdline"), format!("/sbin/{program}\0{path}\0"));
    }
    assert_eq!(being_unmounted(&tree.root), ["/mnt/hung".to_owned()].into());
}

#[test]
fn a_sparse_copy_of_the_table_is_refused_by_its_size() {
    let tree = Tree::new();
    File::create(tree.path("/proc/1/mountinfo")).unwrap().set_len(1 << 32).unwrap();
    assert_eq!(volumes(&tree.root, &tree.kubelet).unwrap_err().kind(), io::ErrorKind::FileTooLarge);
}

#[test]
fn devices_that_are_stacked_in_a_circle_are_followed_once() {
    let tree = Tree::new();
    tree.iscsi_disk("253:0", "10.0.0.1", "LOGGED_IN");
    (0..3).for_each(|index| tree.link(&format!("/sys/devices/virtual/block/dm-0/slaves/{index}"), ".."));
    assert_eq!(connections(&tree.root, Device { major: 253, minor: 0 }).len(), 1);
}
