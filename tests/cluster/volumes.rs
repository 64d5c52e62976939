//! An in-tree GCE disk in a cluster without the CSI driver, with a real kubelet and scheduler.

use std::os::unix::net::UnixListener;

use nodewise_tests::{BUSYBOX, Lab, PATIENCE, binary, eventually, items};
use serde_json::{Value, json};

const DRIVER: &str = "pd.csi.storage.gke.io";
const ZONE_KEY: &str = "topology.gke.io/zone";
const ZONE: &str = "europe-north1-b";

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn an_in_tree_disk_waits_for_its_driver_to_register() {
    let lab = Lab::up();
    lab.boot_nodes(&[("worker", ZONE)]);
    lab.install();
    lab.apply(workload());

    let pod = lab.wait_for_answer(&["pending", "default/archive"], "the scheduler's refusal", |answer| {
        let pod = &answer["pods"][0];
        mentions(&pod["events"], "PersistentVolume's node affinity").then(|| pod.clone())
    });
    assert_eq!((&pod["schedulable"], &pod["newNodeHelps"]), (&json!(false), &json!(false)), "{pod:#}");
    assert!(mentions(&pod["cause"], ZONE_KEY) && mentions(&pod["cause"], DRIVER), "{pod:#}");
    assert_eq!(pod["volumes"][0]["asStored"], format!("topology.kubernetes.io/zone In [{ZONE}]"));
    assert_eq!(pod["volumes"][0]["asTranslated"], format!("{ZONE_KEY} In [{ZONE}]"));
    let finding = lab.wait_for_finding("volume-topology-label-missing");
    assert_eq!((&finding["nodes"], &finding["zones"]), (&json!(["worker"]), &json!([ZONE])));
    wait_for_driver_finding(&lab, "is not installed");

    // A driver whose registrar does not work leaves its own socket and nothing else.
    let (node, folder) = (lab.node("worker"), format!("/var/lib/kubelet/plugins/{DRIVER}"));
    node.exec(&format!("mkdir -p {folder}"));
    UnixListener::bind(node.path(&format!("{folder}/csi.sock"))).unwrap();
    // As the mounts of its pod would, this makes the agent look again.
    node.exec("mount -t tmpfs tmpfs /mnt");
    wait_for_driver_finding(&lab, "has not registered");

    node.install_program(&binary("test-csi-driver"));
    node.exec(&format!("systemd-run /usr/local/bin/test-csi-driver {DRIVER} {ZONE_KEY}={ZONE}"));
    eventually(PATIENCE, "the pod to be scheduled", || lab.get(&["pod", "archive"])["spec"]["nodeName"] == "worker");
    assert_eq!(lab.get(&["node", "worker"])["metadata"]["labels"][ZONE_KEY], ZONE);
    lab.wait_until_clear("volume-topology-label-missing");
    lab.wait_until_clear("csi-driver-missing");
    lab.wait_for_answer(&["pending"], "no pending pod", |answer| answer["pods"] == json!([]));
}

fn wait_for_driver_finding(lab: &Lab, words: &str) {
    lab.wait_for_answer(&["findings", "--rule", "csi-driver-missing"], words, |answer| {
        items(&answer["findings"]).iter().any(|finding| mentions(&finding["message"], words))
    });
}

fn mentions(value: &Value, words: &str) -> bool {
    value.to_string().contains(words)
}

fn workload() -> String {
    format!(
        "
apiVersion: v1
kind: PersistentVolume
metadata: {{name: archive}}
spec:
  capacity: {{storage: 1Gi}}
  accessModes: [ReadWriteOnce]
  gcePersistentDisk: {{pdName: archive}}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{{key: topology.kubernetes.io/zone, operator: In, values: [{ZONE}]}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{name: archive}}
spec: {{storageClassName: '', volumeName: archive, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}}}
---
apiVersion: v1
kind: Pod
metadata: {{name: archive}}
spec:
  containers: [{{name: main, image: '{BUSYBOX}'}}]
  volumes: [{{name: data, persistentVolumeClaim: {{claimName: archive}}}}]
"
    )
}
