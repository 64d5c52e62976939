//! One condition on a node for each rule that names it, removed when the rule is clear there.
//!
//! What is wanted is compared with what the Node has, so nothing is remembered and a restart repairs anything.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, Instant},
};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Node as ApiNode;
use kube::api::{Api, Patch, PatchParams};
use nodewise_model::Node;
use nodewise_proto::v1::Finding;
use nodewise_rules::{World, registry};
use serde_json::{Value, json};

use super::{
    publisher::Publisher,
    text::{camel_case, is_published, with_command},
};

const PREFIX: &str = "Nodewise";
const PASS_INTERVAL: Duration = Duration::from_secs(3);
/// After this many patches the view that they came from is old, so the rest wait for the next pass.
const MAX_PATCHES_PER_PASS: usize = 50;

/// A node's worst finding for each rule.
type ByRule<'a> = BTreeMap<&'a str, &'a Finding>;

pub async fn run(publisher: &Publisher) {
    let api: Api<ApiNode> = Api::all(publisher.client.clone());
    let parameters = PatchParams { field_manager: Some("nodewise".into()), ..PatchParams::default() };
    let (started, mut writer) = (Instant::now(), publisher.writer("node_condition", "patch nodes/status"));
    loop {
        tokio::time::sleep(PASS_INTERVAL).await;
        let patches = {
            let view = publisher.engine.view();
            let agents_are_due = started.elapsed() > World::SILENT_AFTER.unsigned_abs();
            Pass::new(&|finding| view.has_checked(finding), agents_are_due, Timestamp::now())
                .patches(view.world.cluster.nodes.iter(), view.findings())
        };
        for (node, conditions) in patches {
            let patch = Patch::Strategic(json!({"status": {"conditions": conditions}}));
            writer.write(&node, api.patch_status(&node, &parameters, &patch)).await;
        }
    }
}

struct Pass<'a> {
    rules_by_type: HashMap<String, &'static str>,
    has_checked: &'a dyn Fn(&Finding) -> bool,
    /// Until agents have had time to connect, a condition that cannot be checked is left as it is.
    agents_are_due: bool,
    now: Timestamp,
}

impl<'a> Pass<'a> {
    fn new(has_checked: &'a dyn Fn(&Finding) -> bool, agents_are_due: bool, now: Timestamp) -> Self {
        let rules_by_type = registry::rules().map(|rule| (condition_type(rule.id), rule.id)).collect();
        Self { rules_by_type, has_checked, agents_are_due, now }
    }

    /// The nodes whose conditions are out of date, each with the items of its strategic merge patch.
    fn patches<'n>(
        &self,
        nodes: impl Iterator<Item = &'n Node>,
        findings: impl Iterator<Item = &'n Finding>,
    ) -> Vec<(String, Vec<Value>)> {
        let mut by_node: HashMap<&str, ByRule> = HashMap::new();
        for finding in findings.filter(|finding| is_published(finding) && registry::rule(&finding.rule).is_some()) {
            for node in &finding.nodes {
                by_node.entry(node).or_default().entry(&finding.rule).or_insert(finding);
            }
        }
        let patches = nodes.filter_map(|node| {
            let items = self.items(node, &by_node.remove(node.name()).unwrap_or_default());
            (!items.is_empty()).then(|| (node.name().to_owned(), items))
        });
        patches.take(MAX_PATCHES_PER_PASS).collect()
    }

    fn items(&self, node: &Node, found: &ByRule) -> Vec<Value> {
        let mut items = Vec::new();
        for (rule, finding) in found {
            items.extend(self.set(node, rule, "True", &camel_case(&finding.severity)));
        }
        for condition in &node.status.conditions {
            let Some(rule) = self.rules_by_type.get(&condition.r#type).filter(|rule| !found.contains_key(*rule)) else {
                continue;
            };
            if (self.has_checked)(&Finding {
                rule: (*rule).into(),
                nodes: vec![node.name().into()],
                ..Finding::default()
            }) {
                items.push(json!({"type": condition.r#type, "$patch": "delete"}));
            } else if self.agents_are_due {
                items.extend(self.set(node, rule, "Unknown", "NotChecked"));
            }
        }
        items
    }

    /// The message is the rule's summary. A finding's own message has figures, and each change would cost a write.
    fn set(&self, node: &Node, rule: &str, status: &str, reason: &str) -> Option<Value> {
        let r#type = condition_type(rule);
        let same_status = node.condition(&r#type).filter(|current| current.status == status);
        if same_status.is_some_and(|current| current.reason == reason) {
            return None;
        }
        let command = format!("nodewise findings --node {} --rule {rule}", node.name());
        let now = format!("{:.0}", self.now);
        let mut item = json!({
            "type": r#type,
            "status": status,
            "reason": reason,
            "message": with_command(registry::rule(rule)?.summary, &command),
            "lastHeartbeatTime": now,
        });
        if same_status.is_none() {
            item["lastTransitionTime"] = now.into();
        }
        Some(item)
    }
}

fn condition_type(rule: &str) -> String {
    format!("{PREFIX}{}", camel_case(rule))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TYPE: &str = "NodewiseAgentSilent";

    fn finding(severity: &str, silenced_reason: &str) -> Finding {
        Finding {
            rule: "agent-silent".into(),
            severity: severity.into(),
            nodes: vec!["a".into()],
            silenced_reason: silenced_reason.into(),
            ..Finding::default()
        }
    }

    /// What becomes of the condition of a node that has it or not: a status, `delete`, or nothing.
    fn outcome(has_it: bool, findings: &[Finding], is_checked: bool, agents_are_due: bool) -> Option<String> {
        let ours = has_it.then(|| json!({"type": TYPE, "status": "True", "reason": "Warning"}));
        let conditions: Vec<_> = ours.into_iter().chain([json!({"type": "Ready", "status": "True"})]).collect();
        let node = json!({"metadata": {"name": "a"}, "status": {"conditions": conditions}});
        let node: Node = serde_json::from_value(node).unwrap();
        let patches = Pass::new(&|_| is_checked, agents_are_due, Timestamp::UNIX_EPOCH)
            .patches([&node].into_iter(), findings.iter());
        let [item] = &patches.first()?.1[..] else { panic!("only our condition is touched: {patches:?}") };
        assert_eq!(item["type"], TYPE);
        item["status"].as_str().or(item["$patch"].as_str()).map(String::from)
    }

    #[test]
    fn a_condition_is_written_once_and_only_for_what_matters() {
        assert_eq!(outcome(false, &[finding("warning", "")], true, true).unwrap(), "True");
        assert_eq!(outcome(true, &[finding("warning", "")], true, true), None);
        assert_eq!(outcome(true, &[finding("critical", "")], true, true).unwrap(), "True");
        assert_eq!(outcome(false, &[finding("info", ""), finding("critical", "known")], true, true), None);
    }

    #[test]
    fn a_condition_goes_only_when_its_rule_was_checked() {
        assert_eq!(outcome(true, &[], true, false).unwrap(), "delete");
        assert_eq!(outcome(true, &[], false, false), None);
        assert_eq!(outcome(true, &[], false, true).unwrap(), "Unknown");
    }
}
