//! What an `expected.json` can say, and how an answer is compared with it.

use nodewise_tests::{drain_record::listed, items, of_rule, text};
use serde_json::{Map, Value, json};

pub struct Check {
    /// The field of `expected.json` that asks for this check.
    pub key: &'static str,
    pub command: fn(expected: &Value) -> Vec<&str>,
    /// Returns the differences.
    pub compare: fn(expected: &Value, answer: &Value) -> Vec<String>,
}

pub const CHECKS: &[Check] = &[
    Check { key: "nodes", command: |_| vec!["scale-down"], compare: scale_down },
    Check { key: "pods", command: |_| vec!["pending"], compare: pending },
    Check { key: "stages", command: |expected| vec!["shutdown", "plan", text(&expected["node"])], compare: stages },
    Check { key: "fires", command: |_| vec!["findings"], compare: findings },
    Check {
        key: "drain",
        command: |expected| ["drain"].into_iter().chain(items(&expected["drain"]["nodes"]).iter().map(text)).collect(),
        compare: drain,
    },
];

fn scale_down(expected: &Value, answer: &Value) -> Vec<String> {
    let fault = |(name, want): (&String, &Value)| {
        let Some(got) = items(&answer["nodes"]).iter().find(|node| node["name"] == *name) else {
            return Some(format!("{name} is not in the answer"));
        };
        let brief =
            ["removable", "reason", "blockingReason", "utilization", "karpenter"].map(|key| got[key].to_string());
        (!verdict_agrees(want, got)).then(|| format!("{name}: want {want}, got {}", brief.join(" ")))
    };
    fields(&expected["nodes"]).filter_map(fault).collect()
}

fn verdict_agrees(want: &Value, got: &Value) -> bool {
    let same_if_given = |theirs: &str, ours: &str| want[theirs].is_null() || want[theirs] == got[ours];
    let blocking_pod = want["blocking_pod"].as_str().and_then(|pod| pod.split_once('/')).map_or("", |(_, name)| name);
    let utilization = got["utilization"].as_f64().expect("a utilization");
    want["removable"] == got["removable"]
        && same_if_given("reason", "reason")
        && same_if_given("blocking_reason", "blockingReason")
        && want["karpenter"].as_object().into_iter().flatten().all(|(key, value)| got["karpenter"][key] == *value)
        && got["blockers"].to_string().contains(blocking_pod)
        && want["utilization"].as_f64().is_none_or(|wanted| (wanted - utilization).abs() <= 0.001)
}

fn pending(expected: &Value, answer: &Value) -> Vec<String> {
    let fault = |(name, want): (&String, &Value)| {
        let Some(pod) = items(&answer["pods"]).iter().find(|pod| pod_name(pod) == *name) else {
            return Some(format!("{name} is not in the answer"));
        };
        let mut keys = ["schedulable", "newNodeHelps", "scalesUp"].into_iter();
        let wrong = keys.find(|key| want.get(key).is_some_and(|wanted| *wanted != pod[key]))?;
        Some(format!("{name}: want {want}, got {wrong} {}", pod[wrong]))
    };
    fields(&expected["pods"]).filter_map(fault).collect()
}

fn stages(expected: &Value, answer: &Value) -> Vec<String> {
    let brief = |stage: &Value| {
        let pods: Map<_, _> = items(&stage["pods"]).iter().map(|pod| (pod_name(pod), grace(pod))).collect();
        json!({"graceSeconds": grace(stage), "pods": pods})
    };
    let (want, got) = (&expected["stages"], items(&answer["stages"]).iter().map(brief).collect::<Value>());
    (*want != got).then(|| format!("want {want}, got {got}")).into_iter().collect()
}

fn findings(expected: &Value, answer: &Value) -> Vec<String> {
    let said_by = |rule: &Value| -> String {
        of_rule(&answer["findings"], text(rule)).into_iter().map(Value::to_string).collect()
    };
    let mut faults = Vec::new();
    for want in items(&expected["fires"]) {
        let (rule, said) = (&want["rule"], said_by(&want["rule"]));
        if said.is_empty() {
            faults.push(format!("{rule} did not fire"));
            continue;
        }
        let absent = items(&want["mentions"]).iter().filter(|word| !said.contains(text(word)));
        faults.extend(absent.map(|word| format!("{rule} does not mention {word}")));
    }
    let wrong = items(&expected["quiet"]).iter().filter(|rule| !said_by(rule).is_empty());
    faults.extend(wrong.map(|rule| format!("{rule} fired wrongly")));
    faults
}

/// A `null` was decided by a race, and is not compared.
fn drain(expected: &Value, answer: &Value) -> Vec<String> {
    let lists = ["stuckPods", "unplaced", "outages"].map(|key| (key, listed(&answer[key]).into_keys().collect()));
    let differs = |(key, got): (&str, Value)| {
        let mut want = expected["drain"][key].clone();
        want.as_array_mut().into_iter().for_each(|names| names.sort_by_key(|name| text(name).to_owned()));
        (!want.is_null() && want != got).then(|| format!("{key}: want {want}, got {got}"))
    };
    [("completes", answer["completes"].clone())].into_iter().chain(lists).filter_map(differs).collect()
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().expect("expectations by name").iter()
}

fn pod_name(pod: &Value) -> String {
    format!("{}/{}", text(&pod["namespace"]), text(&pod["name"]))
}

/// Protobuf's JSON writes a 64-bit number as a string.
fn grace(holder: &Value) -> Value {
    text(&holder["graceSeconds"]).parse().expect("a number")
}
