//! Storage whose servers run in the cluster, and so are stopped along with the pods that use it.
//!
//! A cloud's disks and a filer outlast the node, and drivers for local disks have no server, so none of them is here.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::Role;
use nodewise_proto::v1::NodePod;

use crate::Host;

/// By CSI driver, or by the kubelet's own volume plugin.
const ENGINES: &[(&str, &str)] = &[
    ("driver.longhorn.io", "Longhorn"),
    ("io.openebs.csi-mayastor", "OpenEBS Mayastor"),
    ("cstor.csi.openebs.io", "OpenEBS cStor"),
    ("jiva.csi.openebs.io", "OpenEBS Jiva"),
    ("linstor.csi.linbit.com", "LINSTOR"),
    ("pxd.portworx.com", "Portworx"),
    ("portworx-volume", "Portworx"),
    ("csi.storageos.com", "Ondat"),
    ("csi.cubefs.com", "CubeFS"),
    ("seaweedfs-csi-driver", "SeaweedFS"),
    ("kadalu", "Kadalu"),
];
/// Rook puts its namespace in front of these. As they are, they belong to a Ceph cluster that may be anywhere.
const CEPH_DRIVERS: [&str; 3] = ["rbd.csi.ceph.com", "cephfs.csi.ceph.com", "nfs.csi.ceph.com"];

/// The engines with a volume mounted on this node, each with the drivers of those volumes.
pub fn in_use<'a>(host: &Host<'a>) -> BTreeMap<&'static str, BTreeSet<&'a str>> {
    let mounts = host.observation.storage.iter().flat_map(|storage| &storage.volume_mounts);
    let mounted = mounts.map(|mount| if mount.driver.is_empty() { &mount.plugin } else { &mount.driver });
    // A raw block volume is in no mount table, and a copy of a node may have none.
    let running = host.api_pods().iter().filter(|pod| pod.phase == "Running");
    let of_pods = running.flat_map(|pod| &pod.volumes).map(|volume| &volume.csi_driver);
    let mut engines: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for driver in mounted.chain(of_pods) {
        if let Some(engine) = engine_of(driver, host.api_pods()) {
            engines.entry(engine).or_default().insert(driver);
        }
    }
    engines
}

fn engine_of(driver: &str, pods: &[NodePod]) -> Option<&'static str> {
    let is_ceph_daemon =
        |pod: &NodePod| pod.role == Role::StorageServer.name() && pod.serves_drivers.iter().any(|part| part == "ceph");
    match CEPH_DRIVERS.iter().find_map(|ceph| driver.strip_suffix(ceph)) {
        Some(namespace) => (namespace.ends_with('.') || pods.iter().any(is_ceph_daemon)).then_some("Rook Ceph"),
        None => ENGINES.iter().find(|(known, _)| *known == driver).map(|(_, engine)| *engine),
    }
}

#[cfg(test)]
mod tests {
    use nodewise_proto::v1::{NodeStorage, VolumeMount};
    use serde_json::json;

    use crate::shutdown::{dependency_inverted, not_configured::RULE, tests::TestNode};

    fn unconfigured(mut node: TestNode) -> TestNode {
        (node.kubelet().shutdown_grace_period_millis, node.kubelet().shutdown_grace_period_critical_pods_millis) =
            (0, 0);
        node
    }

    fn with_mount(driver: &str) -> TestNode {
        let mut node = unconfigured(TestNode::new());
        let volume_mounts = vec![VolumeMount { driver: driver.into(), plugin: "csi".into(), ..VolumeMount::default() }];
        node.observation.storage = Some(NodeStorage { volume_mounts, ..NodeStorage::default() });
        node
    }

    #[test]
    fn only_an_engine_in_the_cluster_makes_it_a_warning() {
        for (driver, engine) in [
            ("driver.longhorn.io", "Longhorn"),
            ("rook-ceph.rbd.csi.ceph.com", "Rook Ceph"),
            ("openshift-storage.cephfs.csi.ceph.com", "Rook Ceph"),
            ("io.openebs.csi-mayastor", "OpenEBS"),
            ("linstor.csi.linbit.com", "LINSTOR"),
            ("pxd.portworx.com", "Portworx"),
        ] {
            let found = with_mount(driver).only(&RULE);
            assert!(found.severity == "warning" && found.message.contains(engine), "{found:#?}");
            assert!(found.evidence.iter().any(|fact| fact.contains(driver)), "{found:#?}");
        }
        let elsewhere = ["ebs.csi.aws.com", "pd.csi.storage.gke.io", "nfs.csi.k8s.io", "rbd.csi.ceph.com"];
        for driver in elsewhere.into_iter().chain(["zfs.csi.openebs.io", "local.csi.openebs.io", "topolvm.io"]) {
            assert_eq!(with_mount(driver).only(&RULE).severity, "info", "{driver}");
        }
        let osd = json!({"metadata": {"labels": {"app": "rook-ceph-osd"}}});
        assert_eq!(with_mount("rbd.csi.ceph.com").pod("osd", 0, osd).only(&RULE).severity, "warning");
    }

    fn longhorn(phase: &str) -> TestNode {
        let volumes = json!([{"name": "data", "csi": {"driver": "driver.longhorn.io"}}]);
        let manager = json!({"metadata": {"labels": {"longhorn.io/component": "instance-manager"}}});
        let user = json!({"spec": {"volumes": volumes}, "status": {"phase": phase}});
        unconfigured(TestNode::new().pod("app", 0, user).pod("manager", 1_000_000_000, manager))
    }

    #[test]
    fn without_a_mount_table_a_running_pod_shows_that_its_volume_is_mounted() {
        assert_eq!(["Running", "Pending"].map(|phase| longhorn(phase).only(&RULE).severity), ["warning", "info"]);
    }

    #[test]
    fn the_printed_periods_stop_the_engine_after_its_users() {
        let mut node = longhorn("Running");
        let found = node.only(&RULE);
        let mut settings = found.fix_steps.iter().flat_map(|step| &step.host_settings);
        let periods = settings.find(|setting| setting.setting == "shutdownGracePeriodByPodPriority").unwrap();
        for period in serde_json::from_str::<Vec<serde_json::Value>>(&periods.value).unwrap() {
            node.kubelet().shutdown_grace_period_by_pod_priority.push(nodewise_proto::v1::PriorityGrace {
                priority: period["priority"].as_i64().unwrap() as i32,
                grace_seconds: period["shutdownGracePeriodSeconds"].as_i64().unwrap(),
            });
        }
        assert_eq!(node.plan().volumes[0].needs, ["default/manager"]);
        assert!([&RULE, &dependency_inverted::RULE].iter().all(|rule| node.judge(rule).detections.is_empty()));
    }
}
