//! Karpenter's recorded verdicts, with less evidence and in the shapes of other clouds. recorded.rs has them as they are.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use nodewise_tests::{items, nodewise_on, of_rule, repository, run, text};
use serde_json::{Value, json};

fn folder() -> PathBuf {
    repository().join("tests/cases/karpenter")
}

fn cases() -> impl Iterator<Item = (PathBuf, Value)> {
    let folders = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    folders.map(|case| (case.join("input"), read(&case.join("expected.json"))))
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn input(number: &str) -> PathBuf {
    cases()
        .map(|(input, _)| input)
        .find(|input| input.strip_prefix(folder()).unwrap().to_str().unwrap().starts_with(number))
        .unwrap()
}

fn ask(input: &Path, types: Option<&Path>, words: &[&str]) -> Value {
    let flags = types.map(|file| ["--instance-types", file.to_str().unwrap()]);
    nodewise_on(input, &[words, &["-o", "json"], flags.as_ref().map_or(&[], |flags| &flags[..])].concat()).json()
}

fn priced(input: &Path, words: &[&str]) -> Value {
    ask(input, Some(&folder().join("instance-types.json")), words)
}

fn node<'a>(answer: &'a Value, name: &str) -> &'a Value {
    items(&answer["nodes"]).iter().find(|node| node["name"] == name).unwrap()
}

/// A copy of a case's input with some text replaced.
fn edited(input: &Path, edits: &[(&str, &str)]) -> tempfile::NamedTempFile {
    let dump = run(Command::new("gzip").arg("-dc").arg(input.join("cluster.json.gz"))).text();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, edits.iter().fold(dump, |dump, (old, new)| dump.replace(old, new))).unwrap();
    file
}

/// Every verdict is the recorded one, or is absent with the reason if it needs instance types. Returns how many are absent.
fn assert_never_wrong(types: Option<&Path>) -> usize {
    let mut absent = 0;
    for (input, expected) in cases().filter(|(_, expected)| expected["nodes"].is_object()) {
        let answer = ask(&input, types, &["scale-down"]);
        for (name, want) in expected["nodes"].as_object().unwrap() {
            let got = node(&answer, name);
            if got["removable"].is_null() && want["needsInstanceTypes"] == true {
                assert!(items(&got["caveats"]).iter().any(|caveat| caveat["cause"] == "prices-unknown"), "{got}");
                absent += 1;
            } else {
                assert_eq!(got["karpenter"]["action"], want["karpenter"]["action"], "{}: {got}", input.display());
            }
        }
    }
    for (input, expected) in cases().filter(|(_, expected)| expected["pods"].is_object()) {
        for pod in items(&ask(&input, types, &["pending"])["pods"]) {
            let want = &expected["pods"][format!("{}/{}", text(&pod["namespace"]), text(&pod["name"]))]["newNodeHelps"];
            assert!(pod["newNodeHelps"].is_null() || pod["newNodeHelps"] == *want, "{}: {pod}", input.display());
        }
    }
    absent
}

#[test]
fn less_of_the_catalogue_gives_fewer_verdicts_and_no_wrong_one() {
    let without = |fields: &[&str]| {
        let (mut types, file) = (read(&folder().join("instance-types.json")), tempfile::NamedTempFile::new().unwrap());
        for listed in types.as_array_mut().unwrap() {
            fields.iter().for_each(|field| listed[*field] = Value::Null);
        }
        fs::write(&file, types.to_string()).unwrap();
        assert_never_wrong(Some(file.path()))
    };
    let with_sizes = without(&["overhead", "labels", "architecture", "operatingSystems"]);
    let with_prices = without(&["overhead", "labels", "architecture", "operatingSystems", "resources"]);
    let with_nothing = assert_never_wrong(None);
    assert!(with_sizes < with_prices && with_prices <= with_nothing, "{with_sizes} {with_prices} {with_nothing}");
}

#[test]
fn other_providers_node_classes_and_labels_give_the_same_verdicts() {
    let on_eks = [("karpenter.kwok.sh", "karpenter.k8s.aws"), ("KWOKNodeClass", "EC2NodeClass")];
    let in_auto_mode = [
        ("karpenter.kwok.sh", "eks.amazonaws.com"),
        ("KWOKNodeClass", "NodeClass"),
        ("karpenter.k8s.aws/", "eks.amazonaws.com/"),
        ("karpenter/controller", "unrelated/program"),
    ];
    let on_aks = [
        ("karpenter.kwok.sh", "karpenter.azure.com"),
        ("KWOKNodeClass", "AKSNodeClass"),
        ("karpenter.k8s.aws/instance-", "karpenter.azure.com/sku-"),
        ("topology.ebs.csi.aws.com/zone", "topology.disk.csi.azure.com/zone"),
        ("karpenter/controller", "unrelated/program"),
    ];
    let (types, of_azure) = (folder().join("instance-types.json"), tempfile::NamedTempFile::new().unwrap());
    fs::write(&of_azure, fs::read_to_string(&types).unwrap().replace(on_aks[2].0, on_aks[2].1)).unwrap();
    let actions =
        |answer: Value| Vec::from_iter(items(&answer["nodes"]).iter().map(|node| node["karpenter"]["action"].clone()));
    for input in ["21", "32", "41", "49"].map(input) {
        let recorded = actions(priced(&input, &["scale-down"]));
        for (edits, types) in [(&on_eks[..], &*types), (&in_auto_mode, &types), (&on_aks, of_azure.path())] {
            let answer = ask(edited(&input, edits).path(), Some(types), &["scale-down"]);
            assert_eq!(actions(answer), recorded, "{} with {edits:?}", input.display());
        }
    }
}

#[test]
fn a_setting_that_is_not_shown_or_not_known_gives_no_verdict_where_it_decides() {
    let managed = edited(&input("37"), &[("karpenter/controller", "unrelated/program")]);
    let answer = priced(managed.path(), &["scale-down"]);
    let verdicts = ["deletable", "narrow", "wide"].map(|name| node(&answer, name)["removable"].clone());
    assert_eq!(verdicts, [json!(true), json!(false), Value::Null]);
    let told =
        priced(managed.path(), &["scale-down", "--autoscaler-flag", "feature-gates=SpotToSpotConsolidation=false"]);
    assert_eq!(node(&told, "wide")["reason"], "SpotToSpotDisabled");

    let answer = priced(edited(&input("01"), &[("WhenEmptyOrUnderutilized", "Balanced")]).path(), &["scale-down"]);
    for name in ["empty", "light", "oversized", "tight"] {
        let verdict = node(&answer, name);
        assert!(verdict["removable"].is_null() && verdict["notes"].to_string().contains("Balanced"), "{verdict}");
    }
}

#[test]
fn a_setting_that_is_offered_as_the_fix_frees_the_node() {
    for (case, name, reason, flag) in [
        ("32", "likes-b", "PreferenceTreatedAsRequirement", "preference-policy=Ignore"),
        ("37", "wide", "SpotToSpotDisabled", "feature-gates=SpotToSpotConsolidation=true"),
        ("41", "one-family", "NoPlaceToMovePods", "min-values-policy=BestEffort"),
    ] {
        let before = priced(&input(case), &["scale-down", name]);
        let blocker = &node(&before, name)["blockers"][0];
        assert!(blocker["reason"] == reason && text(&blocker["fix"]).contains(&format!("--set {flag}")), "{blocker}");
        assert_eq!(node(&priced(&input(case), &["scale-down", "--set", flag]), name)["removable"], true, "{flag}");
    }
}

#[test]
fn nodes_that_go_only_together_name_each_other_and_their_replacement() {
    let answer = priced(&input("54"), &["scale-down"]);
    let verdict = &node(&answer, "web-1")["karpenter"];
    assert_eq!((&verdict["action"], &verdict["togetherWith"]), (&json!("none"), &json!(["web-2"])));
    assert_eq!(verdict["togetherReplacement"]["instanceTypes"], json!(["c6a.xlarge"]));
}

#[test]
fn the_rules_report_what_keeps_a_node_and_what_its_removal_would_lose() {
    let found = |case, rule| {
        let answer = priced(&input(case), &["findings"]);
        let brief = |finding: &Value| format!("{} {}", text(&finding["severity"]), finding["nodes"]);
        of_rule(&answer["findings"], rule).into_iter().map(brief).collect::<Vec<_>>()
    };
    assert_eq!(found("68", "node-unconsolidatable"), [r#"warning ["light"]"#]);
    assert_eq!(found("65", "node-unconsolidatable"), [r#"info ["a-1","a-2","b-1"]"#]);
    assert!(found("32", "node-unconsolidatable").contains(&r#"warning ["likes-b"]"#.into()));
    assert_eq!(found("04", "node-unconsolidatable"), [""; 0]);
    assert_eq!(found("60", "node-group-cannot-grow").len(), 4);
    assert_eq!(found("36", "local-volume-at-risk"), [r#"critical ["local"]"#]);
}

#[test]
fn settings_that_cannot_be_seen_or_are_not_mirrored_give_no_verdict() {
    let unseen =
        [(r#""env":["#, r#""envFrom":[{"configMapRef":{"name":"k"}}],"env":["#), ("PREFERENCE_POLICY", "OTHER")];
    assert_eq!(node(&priced(&input("28"), &["scale-down"]), "web-1")["removable"], false);
    for edits in [&unseen[..], &[("NodeOverlay=false", "NodeOverlay=true")]] {
        let answer = priced(edited(&input("28"), edits).path(), &["scale-down"]);
        assert_eq!(node(&answer, "web-1")["removable"], Value::Null, "{edits:?}");
    }
}

#[test]
fn without_node_claims_no_expired_node_is_called_blocked() {
    let recorded = priced(&input("50"), &["scale-down"]);
    let answer = priced(edited(&input("50"), &[(r#""kind":"NodeClaim"#, r#""kind":"Other"#)]).path(), &["scale-down"]);
    let expired: Vec<_> = items(&recorded["nodes"]).iter().filter(|one| one["removable"] == true).collect();
    assert!(!expired.is_empty() && expired.iter().all(|one| node(&answer, text(&one["name"]))["removable"] != false));
}

#[test]
fn a_catalogue_of_another_region_refuses_no_pod() {
    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    let types = fs::read_to_string(folder().join("instance-types.json")).unwrap();
    fs::write(&elsewhere, types.replace("us-east-1", "eu-west-1")).unwrap();
    let scales_up = |answer: Value| answer["pods"][0]["scalesUp"].clone();
    assert_eq!(scales_up(priced(&input("61"), &["pending", "shop/in-b-0"])), true);
    assert_eq!(scales_up(ask(&input("61"), Some(elsewhere.path()), &["pending", "shop/in-b-0"])), Value::Null);
}

#[test]
fn a_local_volume_is_at_risk_near_its_nodes_expiry_whatever_holds_the_node() {
    let held = edited(&input("36"), &[(r#""karpenter.sh/initialized":"true""#, r#""other":"true""#)]);
    let found = |now: &str| {
        of_rule(&priced(held.path(), &["findings", "--now", now])["findings"], "local-volume-at-risk").len()
    };
    assert_eq!([found("2027-01-01T00:00:00Z"), found("2027-01-25T00:00:00Z")], [0, 1]);
}
