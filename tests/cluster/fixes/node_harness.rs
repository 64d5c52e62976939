//! Follows the printed fixes for a fault on a node, and checks that it clears.

use std::collections::BTreeSet;

use nodewise_tests::{Lab, LabNode, is_clear, items, of_rule, run, text};
use serde_json::{Value, json};

use super::harness::Order;

pub const NODE: &str = "a";

pub struct NodeFault {
    /// The rules that must fire, and then clear.
    pub rules: &'static [&'static str],
    /// How many findings they give together.
    pub findings: usize,
    pub create: fn(&Lab, LabNode),
    /// Whether to take a step of a finding's fix. It chooses where a fix offers two ways.
    pub takes: fn(finding: &Value, step: &Value) -> bool,
    /// Waits until the fixes have done their work, as seen without nodewise where that can be.
    pub confirm: fn(&Lab, LabNode),
    pub remove: fn(&Lab, LabNode),
}

/// In each order: creates the fault, follows its fixes, sees it clear with no new finding, and removes what is left.
pub fn prove(fault: &NodeFault) {
    let lab = cluster();
    let node = lab.node(NODE);
    for order in Order::BOTH.into_iter().take(fault.findings) {
        (fault.create)(&lab, node);
        let before = lab.wait_for_answer(&["findings"], "the fault to be found", |answer| {
            let found: Vec<_> = fault.rules.iter().map(|rule| of_rule(&answer["findings"], rule).len()).collect();
            (!found.contains(&0) && found.iter().sum::<usize>() == fault.findings).then(|| answer.clone())
        });
        let of_fault =
            items(&before["findings"]).iter().filter(|finding| fault.rules.contains(&text(&finding["rule"])));
        for finding in order.arrange(of_fault.collect()) {
            println!("{}, in {order:?} order:\n{}", finding["rule"], text(&finding["fix"]));
            let steps = items(&finding["fixSteps"]).iter().filter(|step| (fault.takes)(finding, step));
            steps.for_each(|step| take(&lab, node, step));
        }
        (fault.confirm)(&lab, node);
        lab.wait_for_answer(&["findings"], &format!("no fault and no new finding, in {order:?} order"), |answer| {
            fault.rules.iter().all(|rule| is_clear(answer, rule)) && ids(answer).is_subset(&ids(&before))
        });
        (fault.remove)(&lab, node);
    }
}

pub fn cluster() -> Lab {
    Lab::shared(module_path!(), |lab| {
        let node = lab.add_node(NODE, "topology.kubernetes.io/zone=zone-a");
        node.configure_kubelet(&json!({"fileCheckFrequency": "1s"}));
        node.boot();
        lab.install();
        // The node has its images now, and importing them again would slow every restart of the kubelet.
        node.exec("sed -i /^ExecStartPre=/d /etc/systemd/system/kubelet.service && systemctl daemon-reload");
        node.exec("ln -s /lab/bin/etcdctl /usr/bin/");
    })
}

fn ids(answer: &Value) -> BTreeSet<&str> {
    items(&answer["findings"]).iter().map(|finding| text(&finding["id"])).collect()
}

fn take(lab: &Lab, node: LabNode, step: &Value) {
    let line = text(&step["text"]);
    match text(&step["kind"]) {
        "PATCH" => drop(run(lab.command("sh").args(["-c", line])).text()),
        "COMMAND" if line.starts_with("kubectl ") => drop(run(lab.command("sh").args(["-c", line])).text()),
        // A second fix for etcd finds the snapshot of the first, and leaves it alone.
        "COMMAND" if line.starts_with("test ! -e ") => drop(node.exec(&format!("{line} || test -s /var/lib/*.db"))),
        "COMMAND" => drop(node.exec(line)),
        "FILE_LINES" if line.starts_with("--") => remove_flag(node, text(&step["file"]), line),
        "FILE_LINES" => edit(node, text(&step["file"]), items(&step["hostSettings"])),
        _ => {}
    }
}

fn remove_flag(node: LabNode, file: &str, flag: &str) {
    node.exec(&format!("sed -i -E 's/ {flag}=[^ ]*//' {file}"));
}

/// Makes the edit that a person would make from the printed lines. A unit test holds those to the same settings.
fn edit(node: LabNode, file: &str, settings: &[Value]) {
    let mut document: Value = serde_saphyr::from_str(&node.read(file)).unwrap();
    for setting in settings {
        let mut keys: Vec<_> = text(&setting["setting"]).split('.').collect();
        let last = keys.pop().unwrap();
        let parent = keys.into_iter().fold(&mut document, member).as_object_mut().unwrap();
        let value = || serde_json::from_str(text(&setting["value"])).unwrap();
        match text(&setting["action"]) {
            "SET" => drop(parent.insert(last.into(), value())),
            "APPEND" => parent.entry(last).or_insert(json!([])).as_array_mut().unwrap().push(value()),
            _ => drop(parent.remove(last).unwrap()),
        }
    }
    node.write(file, document.to_string());
}

/// `spec`, or `containers[name=etcd]`.
fn member<'a>(object: &'a mut Value, key: &str) -> &'a mut Value {
    let Some((list, name)) = key.trim_end_matches(']').split_once("[name=") else { return &mut object[key] };
    object[list].as_array_mut().unwrap().iter_mut().find(|item| item["name"] == name).unwrap()
}
