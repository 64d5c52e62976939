//! Volumes that get stuck between real controllers and kubelets, with the test CSI driver.

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{HOSTNAME_LABEL, ZONE_LABEL};
use nodewise_tests::{Lab, PATIENCE, binary, eventually, is_clear, items, nodewise_json, of_rule, run};
use serde_json::{Value, json};

use super::{
    Proof,
    attacher::{Attacher, REFUSAL},
    harness::commands_of,
    manifests::{bound_volume, claim, container, merged, pod, workload},
};

pub const PROOFS: &[Proof] = &[(
    &[
        "claim-class-missing",
        "volume-attachment-stuck",
        "volume-held-by-dead-node",
        "volume-multi-attach",
        "volume-node-unschedulable",
    ],
    stuck_volumes_are_diagnosed_and_freed,
)];

const DRIVER: &str = "disks.csi.lab.test";
const ZONE: &str = "zone-a";
/// It runs the aggregator, and outlives the other.
const STAYING: &str = "staying";
const DYING: &str = "dying";
/// The rules wait for minutes, so most are asked about a snapshot as it would be judged after this long.
const LATER: SignedDuration = SignedDuration::from_mins(6);

/// One test, because booting the nodes takes longer than any of its parts.
#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn stuck_volumes_are_diagnosed_and_freed() {
    let lab = Lab::up();
    lab.apply(merged(claim("classless"), &json!({"spec": {"storageClassName": null}})));
    lab.apply(json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "lab"}, "provisioner": DRIVER}));
    lab.boot_nodes(&[(STAYING, ZONE), (DYING, ZONE)]);
    for node in [STAYING, DYING].map(|name| lab.node(name)) {
        node.install_program(&binary("test-csi-driver"));
        node.exec(&format!("mkdir -p /var/lib/kubelet/plugins/{DRIVER}"));
        node.exec(&format!("systemd-run --setenv=STAGE=1 /usr/local/bin/test-csi-driver {DRIVER}"));
    }
    lab.kubectl(&["cordon", DYING]);
    lab.install();

    Attacher::during(&lab, |attacher| {
        a_cordoned_node_keeps_a_local_volume(&lab);
        an_attach_fails(&lab, attacher);
        a_rollout_surges_and_the_detach_fails(&lab, attacher);
        an_attachment_outlives_its_node(&lab, attacher);
        the_power_is_cut(&lab);
    });

    // By now its minute has passed on the aggregator's own clock.
    follow(&lab, &lab.wait_for_finding("claim-class-missing"));
    eventually(PATIENCE, "the default class", || lab.get(&["pvc", "classless"])["spec"]["storageClassName"] == "lab");
    lab.wait_until_clear("claim-class-missing");
}

fn a_cordoned_node_keeps_a_local_volume(lab: &Lab) {
    bound_volume("local", &json!({"local": {"path": "/mnt"}}), (HOSTNAME_LABEL, DYING))
        .iter()
        .for_each(|one| lab.apply(one));
    lab.apply(pod("local", &using("local", &json!({}))));
    follow(lab, &found_later(lab, "volume-node-unschedulable", "is cordoned"));
    lab.wait_for_pods("default", "app=local", 1);
    wait_until_clear_later(lab, "volume-node-unschedulable");
}

fn an_attach_fails(lab: &Lab, attacher: &Attacher) {
    attacher.refuse("lost");
    add_disk(lab, "lost");
    lab.apply(pod("lost", &using("lost", &on(STAYING))));
    let volume = stuck_volume(lab, "lost", |volume| volume["lastError"]["reason"] == "attachError");
    assert_eq!((&volume["step"], &volume["lastError"]["message"]), (&json!("attach"), &json!(REFUSAL)));
    assert!(is_clear(&lab.nodewise_json(&["findings"]), "volume-attach-failed"), "a first error is no finding");

    lab.kubectl(&["delete", "events", "--all"]);
    found_later(lab, "volume-attach-failed", "Restore the disk");
    attacher.accept("lost");
    lab.wait_for_pods("default", "app=lost", 1);
    wait_until_clear_later(lab, "volume-attach-failed");
}

fn a_rollout_surges_and_the_detach_fails(lab: &Lab, attacher: &Attacher) {
    add_disk(lab, "web");
    lab.apply(workload("Deployment", "web", &using("web", &on(DYING))));
    lab.wait_for_pods("default", "app=web", 1);
    lab.apply(workload("Deployment", "web", &using("web", &on(STAYING))));
    let holder = &stuck_volume(lab, "web", |volume| volume["holder"]["mounted"] == true)["holder"];
    assert_eq!((&holder["node"], &holder["forcedDetachSafe"]), (&json!(DYING), &json!(false)));

    attacher.refuse("web");
    follow(lab, &found_later(lab, "volume-multi-attach", "Recreate"));
    let volume = stuck_volume(lab, "web", |volume| {
        volume["lastError"]["reason"] == "detachError" && volume["holder"]["mounted"] == false
    });
    assert_eq!(volume["holder"]["forcedDetachSafe"], true);
    // Minutes later the same report is too old to permit anything.
    assert_eq!(commands_of(&found_later(lab, "volume-attachment-stuck", "do not force")), [""; 0]);
    attacher.accept("web");
    lab.wait_for_pods("default", "app=web", 1);
    wait_until_clear_later(lab, "volume-multi-attach");
}

fn an_attachment_outlives_its_node(lab: &Lab, attacher: &Attacher) {
    add_disk(lab, "left");
    let spec = json!({"attacher": DRIVER, "nodeName": "deleted", "source": {"persistentVolumeName": "left"}});
    lab.apply(json!({"apiVersion": "storage.k8s.io/v1", "kind": "VolumeAttachment", "metadata": {"name": "left"}, "spec": spec}));
    eventually(PATIENCE, "the attach", || lab.get(&["volumeattachment", "left"])["status"]["attached"] == true);
    attacher.refuse("left");
    follow(lab, &found_later(lab, "volume-attachment-stuck", "still attached to node deleted"));
    follow(lab, &found_later(lab, "volume-attachment-stuck", REFUSAL));
    wait_until_clear_later(lab, "volume-attachment-stuck");
}

fn the_power_is_cut(lab: &Lab) {
    let impatient = json!({"tolerations": [{"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 0}]});
    add_disk(lab, "notes");
    lab.kubectl(&["cordon", STAYING]);
    lab.apply(workload("Deployment", "notes", &using("notes", &impatient)));
    lab.wait_for_pods("default", "app=notes", 1);
    lab.kubectl(&["uncordon", STAYING]);
    lab.node(DYING).cut();
    // The lab's controller manager would take an hour to write this.
    let silent =
        json!({"type": "Ready", "status": "Unknown", "lastTransitionTime": format!("{:.0}", Timestamp::now())});
    lab.kubectl(&[
        "patch",
        "node",
        DYING,
        "--subresource=status",
        "-p",
        &json!({"status": {"conditions": [silent]}}).to_string(),
    ]);

    let volume = stuck_volume(lab, "notes", |volume| volume["holder"]["nodeState"] == "not-ready");
    assert_ne!(volume["holder"]["forcedDetachSafe"], true);
    follow(lab, &found_later(lab, "volume-held-by-dead-node", "really off"));
    eventually(PATIENCE, "the replacement to run", || {
        let pods = lab.get(&["pods", "-l", "app=notes", "--field-selector=status.phase=Running"]);
        items(&pods["items"]).iter().any(|pod| pod["spec"]["nodeName"] == STAYING)
    });
    wait_until_clear_later(lab, "volume-held-by-dead-node");
}

fn add_disk(lab: &Lab, name: &str) {
    let source = json!({"csi": {"driver": DRIVER, "volumeHandle": format!("disk-{name}")}});
    bound_volume(name, &source, (ZONE_LABEL, ZONE)).iter().for_each(|object| lab.apply(object));
}

fn on(node: &str) -> Value {
    json!({"nodeSelector": {HOSTNAME_LABEL: node}})
}

/// A pod template whose container mounts a claim. The kubelet ignores a volume that nothing mounts.
fn using(claim: &str, spec: &Value) -> Value {
    let container = container(&json!({"volumeMounts": [{"name": "data", "mountPath": "/data"}]}));
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
    json!({"spec": merged(json!({"containers": [container], "volumes": volumes}), spec)})
}

/// What the aggregator's `pending` says of the volume of an application's starting pod, once `accept` takes it.
#[track_caller]
fn stuck_volume(lab: &Lab, app: &str, accept: impl Fn(&Value) -> bool) -> Value {
    let arguments = ["pending", "-l", &format!("app={app}")];
    let volume = lab.wait_for_answer(&arguments, "the volume's state", |answer| {
        Some(answer["startingPods"][0]["volumes"][0].clone()).filter(&accept)
    });
    println!("{}", lab.nodewise(&arguments).text());
    volume
}

fn findings_later(lab: &Lab) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let path = file.to_str().unwrap();
    lab.nodewise(&["snapshot", path]).text();
    nodewise_json(&["findings", "--from", path, "--now", &(Timestamp::now() + LATER).to_string()])
}

#[track_caller]
fn found_later(lab: &Lab, rule: &str, words: &str) -> Value {
    eventually(PATIENCE, &format!("{rule} about {words}"), || {
        let answer = findings_later(lab);
        let found = of_rule(&answer["findings"], rule).into_iter().find(|finding| finding.to_string().contains(words));
        found.cloned().ok_or_else(|| format!("{:#}", answer["findings"]))
    })
}

#[track_caller]
fn wait_until_clear_later(lab: &Lab, rule: &str) {
    eventually(PATIENCE, &format!("{rule} to clear"), || is_clear(&findings_later(lab), rule));
}

fn follow(lab: &Lab, finding: &Value) {
    let commands = commands_of(finding);
    assert!(!commands.is_empty(), "{finding:#}");
    for command in commands {
        run(lab.command("sh").args(["-c", command])).text();
    }
}
