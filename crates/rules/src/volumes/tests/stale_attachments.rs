//! An attachment that no pod needs, joined with what the node's agent sees.

use std::sync::Arc;

use nodewise_findings::short_digest;
use nodewise_model::SignedDuration;
use nodewise_proto::v1::{Kubelet, MountSummary, MountedVolumes, NodeStorage, Observation, PinnedMount, Report};

use super::{stuck::*, *};
use crate::NodeReport;

fn left_behind() -> Scene {
    Scene::starting(900).held().without("Pod/old")
}

fn nothing_mounted() -> Observation {
    let mounts = MountSummary { mounted_volumes: Some(MountedVolumes::default()), ..MountSummary::default() };
    let storage = NodeStorage { mounts: Some(mounts), ..NodeStorage::default() };
    Observation { live: true, kubelet: Some(Kubelet::default()), storage: Some(storage), ..Observation::default() }
}

fn with_mounts(change: impl FnOnce(&mut MountSummary)) -> Observation {
    let mut observation = nothing_mounted();
    change(observation.storage.as_mut().unwrap().mounts.as_mut().unwrap());
    observation
}

/// The agent of `a2` was last heard so many seconds ago.
fn reported(scene: &Scene, observation: Observation, seconds: i64) -> World {
    let mut world = scene.world();
    let received = world.now - SignedDuration::from_secs(seconds);
    let report = Report { node: "a2".into(), observation: Some(observation), ..Report::default() };
    world.reports.insert("", "a2", Arc::new(NodeReport::new(report, received)));
    world.heard.insert("", "a2", Arc::new(received));
    world
}

/// The verdict of `pending`, which the finding's words and commands must agree with.
#[track_caller]
fn is_safe(world: &World) -> Option<bool> {
    let verdict = explain(world).volumes[0].holder.as_ref().unwrap().forced_detach_safe;
    let [finding] = &findings(world)[..] else { panic!("not one finding: {:?}", findings(world)) };
    assert_eq!(finding.rule, "volume-attachment-stuck");
    assert_eq!([finding.fix.contains("is safe"), finding.fix.contains("kubectl")], [verdict == Some(true); 2]);
    verdict
}

#[test]
fn a_forced_detach_is_safe_only_on_a_current_and_complete_report() {
    let scene = left_behind();
    assert_eq!(is_safe(&reported(&scene, nothing_mounted(), 10)), Some(true));
    assert_eq!(is_safe(&scene.world()), None);
    assert_eq!(is_safe(&reported(&scene, nothing_mounted(), 60)), None);
    let of_copy = Observation { live: false, ..nothing_mounted() };
    let of_old_agent = with_mounts(|mounts| mounts.mounted_volumes = None);
    let unreadable = with_mounts(|mounts| mounts.problem = "no table".into());
    let unsearched = MountedVolumes { copies_unknown: true, ..MountedVolumes::default() };
    let unsearched = with_mounts(|mounts| mounts.mounted_volumes = Some(unsearched));
    for observation in [of_copy, of_old_agent, unreadable, unsearched] {
        assert_eq!(is_safe(&reported(&scene, observation, 10)), None);
    }
}

#[test]
fn any_mount_of_the_volume_makes_the_attachment_real() {
    let published = MountedVolumes { names: vec!["data".into()], ..MountedVolumes::default() };
    let staged = MountedVolumes { staged_handle_hashes: vec![short_digest("data", 32)], ..MountedVolumes::default() };
    let copy = PinnedMount { path: "/k/pods/1/volumes/kubernetes.io~csi/data/mount".into(), ..PinnedMount::default() };
    for observation in [
        with_mounts(|mounts| mounts.mounted_volumes = Some(published)),
        with_mounts(|mounts| mounts.mounted_volumes = Some(staged)),
        with_mounts(|mounts| mounts.pinned = vec![copy]),
    ] {
        assert_eq!(is_safe(&reported(&left_behind(), observation, 10)), Some(false));
    }
}

#[test]
fn a_pod_that_uses_the_same_disk_through_another_volume_still_holds_it() {
    let scene = left_behind()
        .with_disk("twin", "a")
        .with("PersistentVolume/twin", json!({"spec": {"csi": {"volumeHandle": "data"}}}))
        .with_pod("other", &["twin"], json!({"nodeName": "a2"}));
    let pod = explain(&reported(&scene, nothing_mounted(), 10));
    assert_eq!(pod.volumes[0].holder.as_ref().unwrap().forced_detach_safe, Some(false));
}

#[test]
fn out_of_service_is_not_offered_while_the_agent_shows_that_the_machine_is_on() {
    let scene = Scene::starting(900).held().down("a2", 1200);
    let offers_taint =
        |seconds| findings(&reported(&scene, nothing_mounted(), seconds))[0].fix.contains("kubectl taint");
    assert_eq!([offers_taint(10), offers_taint(1250)], [false, true]);
}

#[test]
fn an_attachment_to_a_deleted_node_grows_with_the_evidence() {
    let gone = left_behind().without("Node/a2");
    assert_eq!(gone.stuck(), ["critical volume-attachment-stuck"]);
    let unwanted = gone.without("Pod/new");
    assert_eq!(unwanted.stuck(), ["info volume-attachment-stuck"]);
    assert_eq!(unwanted.clone().deleted("VolumeAttachment/a2", 30).stuck(), [""; 0]);
    let overdue = unwanted.deleted("VolumeAttachment/a2", 400).without("PersistentVolume/data");
    assert_eq!(overdue.stuck(), ["warning volume-attachment-stuck"]);
    overdue.assert_mentions("finalizers");
}

#[test]
fn a_volume_that_is_on_its_way_off_a_node_is_left_alone() {
    assert_eq!(left_behind().without("Pod/new").stuck(), [""; 0]);
    assert_eq!(left_behind().deleted("VolumeAttachment/a2", 20).stuck(), [""; 0]);
}
