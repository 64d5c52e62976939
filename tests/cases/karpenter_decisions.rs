//! `decisions` on Karpenter's Events and NodeClaims.
//!
//! The dumps in `decisions/karpenter/` are moments of runs of the real Karpenter 1.13, on a real API server with a fake
//! cloud. What is expected of them is from Karpenter's log of each run.

use nodewise_tests::{items, nodewise_on, text};
use serde_json::Value;

fn decisions(moment: &str, filters: &[&str]) -> Value {
    let dump = format!("tests/cases/decisions/karpenter/{moment}.json.gz");
    nodewise_on(dump, &[&["decisions", "-o", "json"], filters].concat()).json()["decisions"].take()
}

/// Each entry as its kind, node, reason, state and replacement.
fn outline(moment: &str, filters: &[&str]) -> Vec<String> {
    let line = |entry: &Value| {
        let action = &entry["action"];
        let fields = [&entry["kind"], &entry["node"], &entry["reason"], &action["state"], &action["replacements"][0]];
        fields.iter().filter_map(|field| field.as_str()).filter(|field| !field.is_empty()).collect::<Vec<_>>().join(" ")
    };
    items(&decisions(moment, filters)).iter().map(line).collect()
}

const NEW_NODE: &str = "ip-10-0-200-111.ec2.internal";

#[test]
fn a_consolidation_is_one_entry_at_every_stage() {
    let mut ids = Vec::new();
    for (moment, expected) in [
        ("2-empty-node-gone", "DisruptionCandidate oversized Underutilized CONSIDERED".into()),
        ("3-replacement-launched", format!("NodeReplacement oversized Underutilized STARTING {NEW_NODE}")),
        ("4-draining", format!("NodeReplacement oversized Underutilized DRAINING {NEW_NODE}")),
        ("5-after", format!("NodeReplacement oversized Underutilized DONE {NEW_NODE}")),
    ] {
        let moment = format!("consolidation-{moment}");
        let mut lines = outline(&moment, &[]);
        lines.retain(|line| line != "NodeLaunch oversized DONE");
        lines.sort_by_key(|line| line.contains("oversized"));
        assert_eq!(lines, ["NodeRemoval empty Empty DONE".into(), expected]);
        ids.push(decisions(&moment, &["--kind", "ConsolidationCandidate"])[0]["id"].clone());
    }
    assert!(ids.iter().all(|id| id.is_string() && *id == ids[0]), "{ids:?}");
}

#[test]
fn a_replacement_tells_its_whole_story_and_is_found_by_any_part_of_it() {
    for filter in
        [["--node", "oversized"], ["--node", NEW_NODE], ["--group", "default"], ["--kind", "Evicted"], ["-n", "shop"]]
    {
        let [entry] = &items(&decisions("consolidation-5-after", &filter)).to_vec()[..] else { panic!("{filter:?}") };
        for words in ["(c6a.large)", "$0.74 an hour", "evicted shop/web-5c5c778544-ccnbc, shop/web-5c5c778544-tbwpw"] {
            assert!(text(&entry["message"]).contains(words), "{entry:#}");
        }
        assert_eq!(entry["action"]["endTime"], "2026-12-27T11:48:38Z");
    }
    let wide =
        nodewise_on("tests/cases/decisions/karpenter/consolidation-5-after.json.gz", &["decisions", "-o", "wide"]);
    assert!(wide.text().contains("Disrupting Node: Underutilized"));
}

#[test]
fn drift_expiry_and_pending_pods_are_given_as_reasons() {
    let of_drift = outline("drift-2-replacement-launched", &["--kind", "NodeReplacement"]);
    assert_eq!(of_drift, ["NodeReplacement old Drifted STARTING ip-10-0-7-113.ec2.internal"]);
    let expected = [
        "NodeLaunch stuck DONE",
        "NodeRemoval stuck Expired DRAINING",
        // Its NodeClaim is gone, and with it all that showed the expiry.
        "NodeRemoval forced DONE",
        "NodeLaunch ip-10-0-231-124.ec2.internal PendingPods DONE",
        "DisruptionBlocked ip-10-0-231-124.ec2.internal",
    ];
    assert_eq!(outline("expiry-3-grace-period-over", &[]), expected);
    let expected = ["NodeLaunch busy DONE", "NodeLaunch ip-10-0-145-198.ec2.internal PendingPods DONE"];
    assert_eq!(outline("scale-up-3-after", &[]), expected);
}
