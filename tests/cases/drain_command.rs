//! How `drain` selects nodes, and what it exits with.

use nodewise_tests::{EXAMPLE, items, nodewise_on, nodewise_on_objects, text};
use serde_json::json;

fn selected(arguments: &[&str]) -> Vec<String> {
    let outcome = nodewise_on(EXAMPLE, &[&["drain", "-o", "json"], arguments].concat());
    items(&outcome.try_json().unwrap()["nodes"]).iter().map(|name| text(name).into()).collect()
}

#[test]
fn names_keep_their_order_and_selections_combine() {
    assert_eq!(selected(&["small-a", "node/general-b", "small-a"]), ["small-a", "general-b"]);
    assert_eq!(
        selected(&["--zone", "europe-north1-a", "-l", "kubernetes.io/hostname!=control-plane"]),
        ["general-a", "small-a"]
    );
    assert_eq!(selected(&["--zone", "europe-north1-a", "--group", "general-a"]), ["general-a"]);
}

#[test]
fn a_mistaken_selection_is_a_bad_call_with_a_suggestion() {
    let mistakes: [(&[&str], &str); 7] = [
        (&["genral-b"], r#"did you mean "general-b""#),
        (&["--group", "genral-a"], r#"did you mean "general-a""#),
        (&["--zone", "europe-north-a"], r#"did you mean "europe-north1-a""#),
        (&["-l", "kubernetes.io/os=linx"], r#"did you mean "kubernetes.io/os=linux""#),
        (&["general-b", "--zone", "europe-north1-a"], "leave one out"),
        (&[], "--group, --zone or -l"),
        (&["general-b", "--surge", "0"], "at least 1"),
    ];
    for (arguments, words) in mistakes {
        let outcome = nodewise_on(EXAMPLE, &[&["drain"], arguments].concat());
        assert!(outcome.code == Some(2) && outcome.stderr.contains(words), "{outcome}");
    }
}

#[test]
fn an_outage_fails_only_a_gate() {
    let code = |arguments: &[&str]| nodewise_on(EXAMPLE, &[&["drain", "general-b"], arguments].concat()).code;
    assert_eq!([code(&[]), code(&["--lose"]), code(&["--fail-on", "critical"])], [Some(0), Some(0), Some(1)]);
    assert_eq!(code(&["--fail-on", "info", "-n", "kube-system"]), Some(0));
}

#[test]
fn without_pods_or_budgets_there_is_no_verdict() {
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}});
    for empty in [&["pods"][..], &["pdb"], &["pods", "pdb"]] {
        let mut arguments = vec!["drain", "a", "-o", "json"];
        arguments.extend(empty.iter().flat_map(|kind| ["--assume-empty", kind]));
        let outcome = nodewise_on_objects(std::slice::from_ref(&node), &arguments);
        let expected = if empty.len() == 2 { (Some(0), json!(true)) } else { (Some(3), json!(null)) };
        assert_eq!((outcome.code, outcome.try_json().unwrap()["completes"].clone()), expected, "{outcome}");
    }
}
