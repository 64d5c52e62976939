//! Runs the printed commands for a fault in API objects, and checks what they promised.

use std::{collections::BTreeSet, fs, path::Path};

use jiff::{SignedDuration, Timestamp};
use nodewise_model::Kind;
use nodewise_tests::{Lab, PATIENCE, eventually, is_clear, items, nodewise_json, of_rule, run, run_with_input, text};
use serde_json::{Value, json};

/// The one node with a kubelet. The others exist only in the API.
pub const WORKER: &str = "worker";
/// Rules give a new node two minutes to get its labels, so the cluster is judged as it would be after that.
const SETTLED: SignedDuration = SignedDuration::from_mins(3);

/// The order in which the fixes of several findings are followed. The steps of one fix keep theirs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Forward,
    Reverse,
}

impl Order {
    pub const BOTH: [Self; 2] = [Self::Forward, Self::Reverse];

    pub fn arrange<T>(self, mut fixes: Vec<T>) -> Vec<T> {
        if self == Self::Reverse {
            fixes.reverse();
        }
        fixes
    }
}

/// The commands in a fix that change something.
pub fn commands_of(holder: &Value) -> Vec<&str> {
    let changes = |step: &&Value| step["kind"] == "PATCH" || step["kind"] == "COMMAND";
    items(&holder["fixSteps"]).iter().filter(changes).map(|step| text(&step["text"])).collect()
}

#[derive(Default)]
pub struct Fault {
    /// The rules that must fire with a command, and then clear.
    pub rules: &'static [&'static str],
    /// How many findings they give together.
    pub findings: usize,
    /// More nodes for the autoscaled group, each as its name and its labels.
    pub nodes: Vec<(&'static str, Value)>,
    /// The cluster-scoped custom kinds that its objects need. They are defined with no schema.
    pub custom_kinds: &'static [Kind],
    pub objects: Vec<Value>,
    /// How many of its pods become Ready.
    pub ready_pods: usize,
    /// The nodes that the commands make removable.
    pub frees: &'static [&'static str],
    /// The nodes that are removable until the commands protect them.
    pub keeps: &'static [&'static str],
    /// What a person does between two commands, given the output of the one that only reads and the working folder.
    pub edit: Option<fn(&str, &Path)>,
}

/// In each order: creates the fault, runs its commands, sees it clear with no new finding, and removes its objects.
pub fn prove(fault: &Fault) {
    let lab = cluster();
    fault.custom_kinds.iter().for_each(|kind| define(&lab, *kind));
    let manifest = json!({"apiVersion": "v1", "kind": "List", "items": fault.objects});
    for order in Order::BOTH {
        fault.nodes.iter().for_each(|(name, labels)| add_node(&lab, name, labels));
        lab.apply(&manifest);
        lab.wait_for_pods("default", "app", fault.ready_pods);

        let before = wait_for(&lab, "the fault to be found", |seen| {
            let has_commands = |rule: &&str| {
                let found = of_rule(&seen.findings["findings"], rule);
                !found.is_empty() && found.iter().all(|finding| !commands_of(finding).is_empty())
            };
            fault.rules.iter().all(has_commands)
                && seen.of_rules(fault.rules).len() == fault.findings
                && seen.all_removable(fault.frees, false)
                && seen.all_removable(fault.keeps, true)
        });
        for finding in order.arrange(before.of_rules(fault.rules)) {
            follow(&lab, finding, fault);
        }
        wait_for(&lab, &format!("the fault to clear, with no new finding, in {order:?} order"), |seen| {
            fault.rules.iter().all(|rule| seen.asks_for_nothing(rule))
                && seen.ids().is_subset(&before.ids())
                && seen.all_removable(fault.frees, true)
                && seen.all_removable(fault.keeps, false)
        });
        lab.wait_for_pods("default", "app", fault.ready_pods);

        run_with_input(lab.command("kubectl").args(["delete", "--wait=false", "-f", "-"]), manifest.to_string()).text();
        lab.kubectl(&["delete", "nodes", "--selector=of-one-test"]);
        eventually(PATIENCE, "the fault's objects to go", || lab.get(&["pods,pvc,pv", "-A"])["items"] == json!([]));
    }
}

/// One cluster for all faults: [`WORKER`] and a spare node, in a group that the autoscaler may shrink.
fn cluster() -> Lab {
    Lab::shared(module_path!(), |lab| {
        lab.add_node(WORKER, "topology.kubernetes.io/zone=zone-a,nodewise/node-group=general").boot();
        add_node(lab, "spare", &json!({"topology.kubernetes.io/zone": "zone-a", "of-one-test": null}));
    })
}

/// The taint steers pods to [`WORKER`], where they can run, and still lets the autoscaler count on this node.
fn add_node(lab: &Lab, name: &str, labels: &Value) {
    let mut own = json!({"nodewise/node-group": "general", "of-one-test": "true"});
    json_patch::merge(&mut own, labels);
    let size = json!({"cpu": "1000"});
    lab.add_api_node(
        name,
        &json!({
            "metadata": {"labels": own},
            "spec": {"taints": [{"key": "no-kubelet", "effect": "PreferNoSchedule"}]},
            "status": {"capacity": size, "allocatable": size},
        }),
    );
}

fn define(lab: &Lab, kind: Kind) {
    let (group, version) = kind.api_version().split_once('/').unwrap();
    let name = format!("{}.{group}", kind.plural());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    lab.apply(json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": name},
        "spec": {
            "group": group, "scope": "Cluster", "names": {"kind": kind.name(), "plural": kind.plural()},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    }));
    lab.kubectl(&["wait", "--for=condition=Established", "crd", &name]);
}

fn follow(lab: &Lab, finding: &Value, fault: &Fault) {
    let folder = tempfile::tempdir().unwrap();
    let shell = |line: &str| run(lab.command("sh").args(["-c", line]).current_dir(&folder)).text();
    for step in items(&finding["fixSteps"]) {
        match (text(&step["kind"]), fault.edit) {
            ("PATCH" | "COMMAND", _) => drop(shell(text(&step["text"]))),
            ("READ_ONLY_COMMAND", Some(edit)) => edit(&shell(text(&step["text"])), folder.path()),
            _ => {}
        }
    }
}

/// The answers of `findings` and `scale-down` about one moment.
struct Seen {
    findings: Value,
    scale_down: Value,
}

impl Seen {
    fn of_rules(&self, rules: &[&str]) -> Vec<&Value> {
        items(&self.findings["findings"]).iter().filter(|finding| rules.contains(&text(&finding["rule"]))).collect()
    }

    /// A zone's last node is still reported once it is protected, as `info` with no command.
    fn asks_for_nothing(&self, rule: &str) -> bool {
        let is_note = |finding: &&Value| finding["severity"] == "info" && commands_of(finding).is_empty();
        let found = self.of_rules(&[rule]);
        is_clear(&self.findings, rule)
            || (rule == "last-node-in-zone" && !found.is_empty() && found.iter().all(is_note))
    }

    fn ids(&self) -> BTreeSet<&str> {
        items(&self.findings["findings"]).iter().map(|finding| text(&finding["id"])).collect()
    }

    fn all_removable(&self, names: &[&str], removable: bool) -> bool {
        let nodes = items(&self.scale_down["nodes"]);
        names.iter().all(|name| nodes.iter().any(|node| node["name"] == *name && node["removable"] == removable))
    }
}

#[track_caller]
fn wait_for(lab: &Lab, what: &str, accept: impl Fn(&Seen) -> bool) -> Seen {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let path = file.to_str().unwrap();
    eventually(PATIENCE, what, || {
        lab.nodewise(&["snapshot", path]).text();
        let now = (Timestamp::now() + SETTLED).to_string();
        let [findings, scale_down] =
            ["findings", "scale-down"].map(|command| nodewise_json(&[command, "--from", path, "--now", &now]));
        fs::remove_file(&file).unwrap();
        let seen = Seen { findings, scale_down };
        match accept(&seen) {
            true => Ok(seen),
            false => Err(format!("{:#}\n{:#}", seen.findings["findings"], seen.scale_down["nodes"])),
        }
    })
}
