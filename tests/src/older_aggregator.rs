//! What today's command line and pages do with the released aggregator.
//!
//! The process tests hold a stand-in to this, and the upgrade suite the real one. The cluster has the node `worker`,
//! labelled `pool=web`, and a pod in the namespace `default`.

use crate::{Outcome, repository};

const NOTE: &str = "aggregator is older than this";

/// Commands that it cannot answer, or would answer without their filter, and what the refusal says.
const REFUSED_COMMANDS: &[(&str, &str)] = &[
    ("drain worker", "too old for this question"),
    ("evictions --since 1h", "too old for this question"),
    ("scale-down --by-owner", "too old for this question"),
    ("shutdown status --since 1h --fail-on", "too old for this question"),
    ("shutdown list", "too old for this question"),
    ("check MANIFESTS", "too old for this question"),
    ("summary -n default", "to a namespace"),
    ("summary -l pool=web", "to nodes with given labels"),
    ("node worker -n default", "to a namespace"),
    ("zones -n default -o json", "to a namespace"),
    ("scale-down -n default", "to a namespace"),
    ("scale-down --by-fix -n default", "to a namespace"),
    ("decisions -n default --watch", "to a namespace"),
    ("ui --port 0 -n default", "to a namespace"),
    ("ui --port 0 -l pool=web", "to nodes with given labels"),
];

const ANSWERED_COMMANDS: &[&str] = &[
    "summary",
    "findings -n default -l pool=web -o wide",
    "node worker",
    "scale-down -l pool=web --set scale-down-utilization-threshold=0.9",
    "scale-down --by-fix",
    "decisions --since 1h",
    "pending -n default -o json",
    "zones -l pool=web",
    "history -n default",
];

const REFUSED_PAGES: &[&str] = &[
    "/cost",
    "/evictions",
    "/shutdowns",
    "/drain?labels=pool%3Dweb",
    "/?namespace=default",
    "/nodes?namespace=default",
    "/node?name=worker&namespace=default",
    "/fixes?namespace=default",
    "/decisions?namespace=default",
];

const ANSWERED_PAGES: &[&str] =
    &["/", "/nodes", "/node?name=worker", "/findings?namespace=default", "/fixes", "/pending", "/decisions"];

/// `ask` runs today's command line against the released aggregator.
pub fn assert_commands_are_plain(ask: impl Fn(&[&str]) -> Outcome) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let snapshot = folder.path().join("snapshot.json").display().to_string();
    let manifests = repository().join("manifests/nodewise.yaml").display().to_string();
    let words = |command: &'static str| {
        Vec::from_iter(command.split(' ').map(|word| if word == "MANIFESTS" { manifests.as_str() } else { word }))
    };
    ask(&["snapshot", &snapshot]).text();
    for (command, why) in REFUSED_COMMANDS {
        let refusal = ask(&words(command));
        let says_all = [why, "Upgrade the aggregator", "--from FILE"].iter().all(|part| refusal.stderr.contains(part));
        assert!(refusal.code == Some(2) && refusal.stdout.is_empty() && says_all, "{refusal}");
        // The advice works, for the commands that end by themselves.
        if !command.starts_with("ui") && !command.ends_with("--watch") {
            let answer = ask(&[&words(command)[..], &["--from", &snapshot]].concat());
            assert!(answer.code != Some(2) && !answer.stdout.is_empty() && !answer.stderr.contains(NOTE), "{answer}");
        }
    }
    for command in ANSWERED_COMMANDS {
        let answer = ask(&words(command));
        assert!(answer.succeeded() && !answer.stdout.is_empty() && answer.stderr.contains(NOTE), "{answer}");
    }
    let gate = ask(&words("scale-down --set scale-down-utilization-threshold=0.9 --fail-on critical"));
    assert!(gate.code == Some(2) && gate.stderr.contains("too old for --fail-on with --set"), "{gate}");
}

/// `get` gives the whole reply of today's `nodewise ui` for a path, from its status line on.
pub fn assert_pages_are_plain(get: impl Fn(&str) -> String) {
    let has_status = |page: &str, status| page.split(' ').nth(1) == Some(status);
    for path in REFUSED_PAGES {
        let page = get(path);
        assert!(has_status(&page, "502") && page.contains("too old") && page.contains("Upgrade it"), "{path}: {page}");
    }
    for path in ANSWERED_PAGES {
        let page = get(path);
        assert!(has_status(&page, "200") && page.contains(NOTE), "{path}: {page}");
    }
}
