//! Reads the files of a real node, which `tests/vm` recorded: Linux 6.12, cgroup v2 with the systemd driver, containerd 1.7.
//! Its pods are the agent, an NFS server, and a writer with a hard mount of that server.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use crate::{
    cgroups::{self, Names},
    fixture::Tree,
    mounts, proc,
    storage::{HangDetector, Survey},
};

const ANSWERING: &str = include_str!("../recorded/nfs-answering.txt");
const STOPPED: &str = include_str!("../recorded/nfs-stopped.txt");
const STILL_STOPPED: &str = include_str!("../recorded/nfs-still-stopped.txt");

fn node() -> Tree {
    let tree = Tree::new();
    tree.replay(include_str!("../recorded/node.txt"));
    tree
}

/// What is found after each of these recordings, a minute apart: the sign, and whether it is certain.
fn hangs(recordings: &[&str]) -> Vec<Option<(String, bool)>> {
    let (tree, start, mut detector) = (node(), Instant::now(), HangDetector::default());
    let watched = Survey::take(&tree.root, &tree.kubelet, None).watched;
    let look = |(minute, recording): (u64, &&str)| {
        tree.replay(recording);
        let mut found = detector.check(&tree.root, &tree.kubelet, &watched, start + Duration::from_secs(60 * minute));
        assert!(found.iter().all(|found| found.mount.as_ref().unwrap().pod == "writer"), "{found:?}");
        found.pop().map(|found| (found.sign, found.certain))
    };
    (0..).zip(recordings).map(look).collect()
}

#[test]
fn processes_lead_to_their_pods_from_inside_the_agents_cgroup_namespace() {
    let tree = node();
    let names = Names::read(&tree.root, &tree.kubelet);
    let describe = |(pid, member): (u32, cgroups::Member)| {
        let container = names.container(&member.container_id).map_or("sandbox", |container| &container.name);
        let program = proc::program_name(&tree.root, pid).unwrap();
        (names.parts(&member.pod_uid).1, container, program)
    };
    let members: BTreeSet<_> = cgroups::members(&tree.root, &names).unwrap().into_iter().map(describe).collect();
    assert!(members.contains(&("nfs-server".into(), "main", "rpc.mountd".into())), "{members:?}");
    let containers: BTreeSet<_> = members.iter().map(|(pod, container, _)| format!("{pod}/{container}")).collect();
    // The agent's namespace hides its own pod's UID, and the node's own processes are in no pod.
    let expected = ["/sandbox", "nfs-server/main", "nfs-server/sandbox", "writer/main", "writer/sandbox"];
    assert_eq!(Vec::from_iter(containers), expected);
}

#[test]
fn the_mount_table_gives_each_containers_layer_and_the_one_volume_with_a_server() {
    let tree = node();
    let storage = Survey::take(&tree.root, &tree.kubelet, None).storage;
    let with_layers = storage.pods.iter().flat_map(|pod| &pod.containers).filter(|container| container.running);
    assert_eq!((storage.pods.len(), with_layers.count()), (3, 3), "{storage:?}");

    let volumes = mounts::volumes(&tree.root, &tree.kubelet).unwrap();
    let [volume] = &volumes[..] else { panic!("{volumes:?}") };
    assert_eq!((&*volume.volume, &*volume.fs_type, &*volume.servers.join(",")), ("shared", "nfs4", "10.96.0.49"));
}

#[test]
fn an_nfs_server_that_stops_is_found_from_the_counters_alone_until_it_answers() {
    let sign = "requests to its NFS server have had no reply for a minute, and the node cannot connect to it";
    let found = hangs(&[ANSWERING, ANSWERING, STOPPED, STILL_STOPPED, ANSWERING]);
    assert_eq!(found, [None, None, None, Some((sign.into(), true)), None]);
}

#[test]
fn a_queue_is_a_sign_only_without_replies_and_is_not_certain_while_the_node_is_connected() {
    let queued = |recording: &str| recording.replace("queue_len=0", "queue_len=2");
    let connected = STOPPED.replace("state=", "state= CONNECTED");
    let certainty = |recordings: &[&str]| hangs(recordings).pop().unwrap().map(|(_, certain)| certain);
    assert_eq!(certainty(&[&queued(ANSWERING), &connected]), None, "replies came between the two");
    assert_eq!(certainty(&[&connected, &connected]), Some(false));
    assert_eq!(certainty(&[&connected, STILL_STOPPED]), Some(false));
    assert_eq!(certainty(&[&STOPPED.replace("\n10.96.0.49", "\n10.96.0.50"), STILL_STOPPED]), None, "another server");
}
