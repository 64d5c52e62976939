//! What all commands have in common: exit statuses, filters, formats and pipes.

use std::{fs, process::Stdio};

use nodewise_tests::{
    EXAMPLE, items, nodewise, nodewise_command, nodewise_on, nodewise_on_objects, repository, rules_found, run,
};
use serde_json::{Value, json};

/// A pod that causes exactly one finding.
fn misannotated_pod(name: &str) -> Value {
    let annotations = json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": "True"});
    json!({"kind": "Pod", "metadata": {"name": name, "annotations": annotations}, "spec": {"containers": [{"name": "a"}]}})
}

fn rules(arguments: &[&str]) -> Vec<String> {
    let answer = nodewise_on(EXAMPLE, &[&["findings", "-o", "json"], arguments].concat()).json();
    rules_found(&answer).into_iter().map(String::from).collect()
}

#[test]
fn exit_statuses_tell_a_finding_from_a_bad_call_from_no_evidence() {
    let rule = "--rule=local-storage-blocks-scale-down";
    for (arguments, code, said) in [
        (&["findings"][..], 0, ""),
        (&["--fail-on", "warning"], 1, ""),
        (&["findings", rule, "--fail-on", "warning"], 1, ""),
        (&["findings", rule, "--fail-on", "critical"], 0, ""),
        (&["findings", rule, "--fail-on", "info", "--silence", "namespace=shop,reason=known"], 0, ""),
        (&["node", "genral-b"], 2, r#"did you mean "general-b"?"#),
        (&["findings", "--rule", "agent-silnet"], 2, r#"did you mean "agent-silent"?"#),
        (&["findings", "--zone", "nowhere"], 2, "no zone named"),
        (&["findings", "-n", "SHOP "], 2, r#"did you mean "shop"?"#),
        (&["findings", "no-such-id"], 2, "mistyped or the finding has cleared"),
        (&["findings", "-l", "kubernetes.io/os=linx"], 2, r#"did you mean "kubernetes.io/os=linux"?"#),
        (&["scale-down", "--by-fix", "-l", "pool=none"], 2, "no node matches"),
        (&["ui", "--port", "0", "-l", "pool=none"], 2, "no node matches"),
        (&["decisions", "--zone", "europe-north-a"], 2, r#"did you mean "europe-north1-a"?"#),
        (&["decisions", "--group", "smal-a"], 2, r#"did you mean "small-a"?"#),
        (&["findings", "-l", "a in b"], 2, "not a label selector"),
        (&["--from", "/nonexistent/dump.json"], 2, "/nonexistent/dump.json: No such file"),
        (&["history"], 3, "only an aggregator keeps history"),
    ] {
        let outcome = nodewise_on(EXAMPLE, arguments);
        assert_eq!(outcome.code, Some(code), "{arguments:?}: {}", outcome.stderr);
        assert!(outcome.stderr.contains(said), "{arguments:?}: {}", outcome.stderr);
    }
    assert_eq!(nodewise_on_objects(&[json!({"kind": "List", "items": []})], &[]).code, Some(3));
}

#[test]
fn a_flag_means_the_same_before_and_after_the_command() {
    let ask = |words: &str| {
        let words = words.replace("DUMP", EXAMPLE);
        run(nodewise_command().current_dir(repository()).args(words.split(' ')))
    };
    const NOW: &str = "2031-01-01T00:00:00Z";
    for words in [
        format!("--from DUMP zones --now {NOW} --assume-empty pdb -o json"),
        format!("--now={NOW} -oyaml zones --from DUMP -o json"),
        format!("--from DUMP shutdown --assume-empty pdb status --now {NOW} -o json"),
    ] {
        assert_eq!(ask(&words).json()["basis"]["now"], NOW, "{words}");
    }
    let silenced = |words| ask(words).json()["counts"]["silenced"].clone();
    assert_eq!(
        silenced(
            "--silence rule=static-pod-priority-unset,reason=a findings --silence namespace=shop,reason=b --from DUMP -o json"
        ),
        silenced(
            "findings --silence rule=static-pod-priority-unset,reason=a --silence namespace=shop,reason=b --from DUMP -o json"
        ),
    );
    for (words, said) in [
        ("--from /nonexistent/first zones --from DUMP", "/nonexistent/first"),
        ("-n zones zones --from DUMP", r#"no namespace named "zones""#),
        ("--server 127.0.0.1:1 zones --token-file token", "never sent in plain text"),
        ("--from DUMP zones --watch", "cannot be used with"),
        ("zones --from DUMP -n shop -n default", "multiple times"),
        ("-o json zones --assume-empty pdb", "--from <PATH>"),
        ("--from DUMP zonez", "similar subcommand"),
    ] {
        let refusal = ask(words);
        assert!(refusal.code == Some(2) && refusal.stderr.contains(said), "{refusal}");
    }
    assert!(ask("--from DUMP help zones").text().contains("nodewise zones"));
    assert!(ask("--version zones").text().starts_with("nodewise 0"));
}

#[test]
fn each_filter_narrows_the_findings() {
    let has = |arguments: &[&str], rule: &str| rules(arguments).iter().any(|found| found == rule);
    for filter in [["--node", "general-b"], ["-n", "shop"], ["-l", "kubernetes.io/hostname=general-b"]] {
        assert!(
            has(&filter, "local-storage-blocks-scale-down") && !has(&filter, "static-pod-priority-unset"),
            "{filter:?}"
        );
    }
    assert!(rules(&["--severity", "critical"]).len() < rules(&[]).len());
}

#[test]
fn a_silenced_finding_is_counted_and_listed_only_on_request() {
    let silence =
        ["findings", "--rule=static-pod-priority-unset", "--silence", "rule=static-pod-priority-unset,reason=known"];
    let hidden = nodewise_on(EXAMPLE, &[&silence[..], &["-o", "json"]].concat()).json();
    assert_eq!((items(&hidden["findings"]).len(), &hidden["counts"]["silenced"]), (0, &json!(2)));
    assert!(nodewise_on(EXAMPLE, &[&silence[..], &["--include-silenced"]].concat()).text().contains("Silenced: known"));
}

#[test]
fn yaml_and_json_say_the_same() {
    let yaml: Value =
        serde_saphyr::from_str(&nodewise_on(EXAMPLE, &["node", "general-b", "-o", "yaml"]).text()).unwrap();
    assert_eq!(yaml, nodewise_on(EXAMPLE, &["node", "general-b", "-o", "json"]).json());
}

#[test]
fn every_page_is_followed_and_a_closed_pipe_is_no_error() {
    let pods: Vec<Value> = (0..1203).map(|index| misannotated_pod(&format!("pod-{index}"))).collect();
    assert_eq!(items(&nodewise_on_objects(&pods, &["findings", "-o", "json"]).json()["findings"]).len(), pods.len());

    let dump = tempfile::NamedTempFile::new().unwrap();
    fs::write(&dump, json!(pods).to_string()).unwrap();
    let mut command = nodewise_command();
    command.args(["findings", "--from"]).arg(dump.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn control_characters_from_the_cluster_reach_no_output() {
    let name = "a\x1b]0;title\x07\u{9b}2J\r";
    let objects = [misannotated_pod(name), json!({"kind": "Node", "metadata": {"name": name}})];
    for command in ["summary", "findings", "pending", "scale-down", "zones"] {
        for format in ["table", "wide", "json", "yaml"] {
            let text = nodewise_on_objects(&objects, &[command, "-o", format]).text();
            assert!(
                !text.contains(|character: char| character.is_control() && character != '\n'),
                "{command} {format}"
            );
        }
    }
    let as_yaml: Value =
        serde_saphyr::from_str(&nodewise_on_objects(&objects, &["findings", "-o", "yaml"]).text()).unwrap();
    assert_eq!(as_yaml["findings"][0]["subject"]["name"], name);
    assert!(nodewise_on_objects(&objects, &["findings"]).text().contains(r"a\u{1b}]0;title"));
}

#[test]
fn what_needs_no_cluster_works_without_one() {
    assert!(nodewise(&["explain", "agent-silent"]).text().contains("What to do"));
    assert!(nodewise(&["completions", "bash"]).text().contains("scale-down"));
    let alone = nodewise(&[]);
    assert!(alone.code == Some(2) && alone.stderr.contains("--from"), "{}", alone.stderr);
}

#[test]
fn a_selector_that_matches_no_pod_is_not_a_plain_all_clear() {
    let said = |selector| nodewise_on(EXAMPLE, &["pending", "-l", selector]).text().contains("No pod at all matches");
    assert_eq!([said("app=nope"), said("app!=nope")], [true, false]);
}
