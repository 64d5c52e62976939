//! What the recorded runs do not show: actions at the same time, failures and repeats.

use nodewise_testing::{NOW, cluster_of};
use serde_json::json;

use super::*;

/// Each line is a step: its second, its kind, its subject and its message.
fn story(steps: &str, present_node: &str) -> Vec<Decision> {
    let step = |(index, line): (usize, &str)| {
        let [second, kind, subject, message] = line.trim().splitn(4, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (subject_kind, name) = subject.split_once('/').unwrap();
        let (name, node) = name.split_once('@').unwrap_or((name, if subject_kind == "Node" { name } else { "" }));
        Decision {
            id: index.to_string(),
            time: Some(to_proto(
                Timestamp::from_second(NOW.as_second() - 9000 + second.parse::<i64>().unwrap()).unwrap(),
            )),
            kind: kind.into(),
            subject: Some(Subject::new(subject_kind, if subject_kind == "Pod" { "shop" } else { "" }, name)),
            node: node.into(),
            message: message.into(),
            reason: if kind == "NodeClaimDisruptionReason" { message.into() } else { String::new() },
            count: 1,
            ..Decision::default()
        }
    };
    let claim = json!({"kind": "NodeClaim", "metadata": {"name": format!("pool-{present_node}")}});
    let cluster = cluster_of(&[json!({"kind": "Node", "metadata": {"name": present_node}}), claim]);
    let mut entries = fold(&steps.trim().lines().enumerate().map(step).collect::<Vec<_>>(), &cluster, NOW);
    entries.sort_by_key(|entry| (entry.time.map(|time| time.seconds), entry.node.clone()));
    entries
}

fn outline(entries: &[Decision]) -> Vec<String> {
    let line = |entry: &Decision| match &entry.action {
        Some(action) => format!("{} {} {:?} {}", entry.kind, entry.node, action.state(), action.replacements.join(" ")),
        None => format!("{} {} x{}", entry.kind, entry.node, entry.count),
    };
    entries.iter().map(|entry| line(entry).trim().into()).collect()
}

#[test]
fn nodes_that_go_together_share_their_replacement_and_a_later_one_has_none() {
    let steps = "
        0 DisruptionLaunching NodeClaim/pool-new@new Launching NodeClaim: Underutilized
        30 Initialized NodeClaim/pool-new@new -
        31 DisruptionTerminating Node/a Disrupting Node: Underutilized
        31 DisruptionTerminating Node/b Disrupting Node: Underutilized
        31 DisruptionTerminating NodeClaim/pool-a Disrupting NodeClaim: Underutilized
        31 DisruptionTerminating NodeClaim/pool-b Disrupting NodeClaim: Underutilized
        33 Evicted Pod/one Evicted pod: Underutilized
        34 Evicted Pod/two Evicted pod: Underutilized
        42 DisruptionTerminating Node/c Disrupting Node: Underutilized";
    let expected = ["NodeReplacement a Done new", "NodeReplacement b Done new", "Evicted  x2", "NodeRemoval c Done"];
    assert_eq!(outline(&story(steps, "new")), expected, "nothing tells which node the two pods were on");
}

#[test]
fn an_attempt_that_was_given_up_is_trouble_and_the_next_is_an_entry_of_its_own() {
    let steps = "
        0 NodeClaimDisruptionReason NodeClaim/pool-a@a Drifted
        1 DisruptionLaunching NodeClaim/pool-x Launching NodeClaim: Drifted
        3 InsufficientCapacityError NodeClaim/pool-x no capacity
        700 NodeClaimDisruptionReason NodeClaim/pool-a@a Drifted
        701 DisruptionLaunching NodeClaim/pool-y@y Launching NodeClaim: Drifted
        760 DisruptionTerminating Node/a Disrupting Node: Drifted";
    let entries = story(steps, "a");
    assert_eq!(outline(&entries), ["NodeReplacement a Failed pool-x", "NodeReplacement a Draining y"]);
    assert!(entries[0].message.ends_with("the node stayed: no capacity") && entries[0].id != entries[1].id);
    assert!(entries.iter().all(|entry| entry.is_trouble), "the second drain has lasted for hours");
}

#[test]
fn a_node_name_that_is_used_again_is_another_machine() {
    let steps = "
        0 NodeClaimInitialized NodeClaim/pool-first@a -
        100 DisruptionTerminating Node/a Disrupting Node: Empty
        5000 NodeClaimInitialized NodeClaim/pool-a@a -
        5100 Unconsolidatable Node/a Can't replace with a cheaper node
        5100 Unconsolidatable NodeClaim/pool-a@a Can't replace with a cheaper node
        6000 Unconsolidatable Node/a Can't replace with a cheaper node
        6000 Unconsolidatable NodeClaim/pool-a@a Can't replace with a cheaper node";
    let expected = ["NodeLaunch a Done", "NodeRemoval a Done", "NodeLaunch a Done", "Unconsolidatable a x2"];
    assert_eq!(outline(&story(steps, "a")), expected);
}
