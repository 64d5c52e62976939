//! The Map, the list of nodes and the Drain page say all that their commands do.

use std::fs;

use nodewise_tests::{EXAMPLE, Ui, held_cluster, items, nodewise_on};
use serde_json::{Value, json};

/// The page's text, with one space between words and no backticks, which the page shows as code.
fn text_of(page: &str) -> String {
    let text: String = page.split('<').map(|part| part.split_once('>').map_or("", |(_, text)| text)).collect();
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    words_of(&entities.iter().fold(text, |text, (entity, character)| text.replace(entity, character)))
}

fn words_of(text: &str) -> String {
    text.replace('`', "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Every message, description and step of a fix in a reply.
fn sentences(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(all) => all.iter().flat_map(sentences).collect(),
        Value::Object(fields) => {
            let own = ["message", "description", "text"].into_iter().filter_map(|key| fields.get(key)?.as_str());
            own.chain(fields.values().flat_map(sentences)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_drain_page_has_every_sentence_of_the_commands_answer() {
    let example = [
        ("nodes=node/general-b", "general-b"),
        ("group=general-a&autoscale=true", "--group general-a --autoscale"),
        ("zone=europe-north1-a&method=lose", "--zone europe-north1-a --lose"),
        ("nodes=general-b,+general-a&method=replace&surge=1", "general-b general-a --surge 1"),
        ("labels=kops.k8s.io/instancegroup&method=in-place", "-l kops.k8s.io/instancegroup --in-place"),
    ];
    let ui = Ui::start(&["--from", EXAMPLE]);
    for (query, flags) in example {
        let arguments: Vec<&str> = ["drain", "-o", "json"].into_iter().chain(flags.split(' ')).collect();
        let (answer, page) =
            (nodewise_on(EXAMPLE, &arguments).try_json().unwrap(), ui.page(&format!("/drain?{query}")));
        let (text, sentences) = (text_of(&page), sentences(&answer));
        assert!(sentences.len() > 1, "{answer}");
        sentences
            .iter()
            .for_each(|sentence| assert!(text.contains(&words_of(sentence)), "{query}: {sentence}\n{text}"));
        let not_chosen = page.matches(r#"class="tile other""#).count();
        assert_eq!(not_chosen, 4 - items(&answer["nodes"]).len(), "{query}");
    }
    let both = ui.page("/drain?nodes=general-a+general-b");
    assert!([">1. emptied<", "2. emptied, at a loss", "2 volumes lost"].iter().all(|part| both.contains(part)));
}

#[test]
fn a_slip_in_a_choice_of_nodes_keeps_the_form() {
    let ui = Ui::start(&["--from", EXAMPLE]);
    for (path, status, words) in [
        ("/drain?nodes=small-a+genral-b", 404, r#"href="/drain?nodes=small-a%20general-b""#),
        ("/drain?group=smal-a", 404, r#"href="/drain?group=small-a""#),
        ("/drain?nodes=small-a&surge=1", 400, "are for an upgrade"),
        ("/drain?nodes=small-a&method=replace&surge=-1", 400, "a number of nodes"),
        ("/drain?nodes=small-a&method=replace&surge=0", 400, "at least 1"),
        ("/drain?nodes=small-a&method=loose", 400, "must be lose"),
        ("/nodes?zone=europe-north-b", 404, r#"href="/nodes?zone=europe-north1-b""#),
        ("/nodes?verdict=blokced", 404, r#"href="/nodes?verdict=blocked""#),
        ("/nodes?name=Genral-b", 200, r#"Did you mean <a href="/node?name=general-b">"#),
    ] {
        let page = ui.page(path);
        assert!(page.starts_with(&format!("HTTP/1.0 {status}")), "{path}: {page}");
        assert!(page.contains(words) && page.contains(r#"<form class="filters""#), "{path}: {page}");
    }
}

#[test]
fn a_node_is_plainly_removable_only_if_nothing_speaks_against_it() {
    let pages_of = |objects: &[Value]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, json!(objects).to_string()).unwrap();
        let dump = file.path().to_str().unwrap();
        let flags = [held_cluster::GROUP_FLAG, "--autoscaler-flag=version=1.31", "--assume-empty=pdb"];
        let ui = Ui::start(&[&["--from", dump], &flags[..]].concat());
        let answer = nodewise_on(dump, &[&["scale-down", "idle", "-o", "json"], &flags[..]].concat()).json();
        let pages = ["/", "/nodes"].map(|path| ui.page(path));
        for note in items(&answer["nodes"][0]["notes"]) {
            assert!(pages.iter().all(|page| text_of(page).contains(&words_of(note.as_str().unwrap()))), "{note}");
        }
        pages
    };
    let is_green =
        |page: &String| page.contains(r#"class="tile removable""#) || page.contains(r#"<tr class="removable">"#);
    let mut objects = held_cluster::objects();
    assert!(pages_of(&objects).iter().all(is_green));

    let without_pods: Vec<Value> = objects.iter().filter(|object| object["kind"] == "Node").cloned().collect();
    assert!(!pages_of(&without_pods).iter().any(is_green));

    // The autoscaler reads each budget alone, and the Eviction API refuses a pod that has two.
    let mut pod = objects.iter().find(|object| object["metadata"]["name"] == "search").unwrap().clone();
    pod["metadata"] = json!({"namespace": "shop", "name": "twice", "labels": {"app": "twice"},
        "annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}});
    pod["spec"]["nodeName"] = json!("idle");
    let budget = |name: &str| {
        json!({"kind": "PodDisruptionBudget", "metadata": {"namespace": "shop", "name": name},
            "spec": {"minAvailable": 0, "selector": {"matchLabels": {"app": "twice"}}}, "status": {"disruptionsAllowed": 1}})
    };
    objects.extend([pod, budget("one"), budget("other")]);
    for page in pages_of(&objects) {
        assert!(!is_green(&page) && page.contains("removable, but an eviction will be refused"), "{page}");
    }
}
