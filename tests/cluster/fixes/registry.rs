//! A rule that prints a command has a lab test that runs it. This needs no lab.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use nodewise_tests::{items, nodewise_on, repository, text};

use super::{after_evictions, causes, harness::commands_of, on_kubelets, on_nodes, on_objects, on_volumes};

#[test]
fn every_rule_with_a_command_has_a_lab_test() {
    let inputs = inputs_below(&repository().join("tests/cases"));
    // Some cases are about input that cannot be read.
    let recorded = inputs.iter().filter_map(|input| nodewise_on(input, &["findings", "-o", "json"]).try_json().ok());
    let answers: Vec<_> = causes::answers().into_iter().map(|(_, answer)| answer).chain(recorded).collect();
    let findings = answers.iter().flat_map(|answer| items(&answer["findings"]));
    let with_command: BTreeSet<&str> =
        findings.filter(|finding| !commands_of(finding).is_empty()).map(|finding| text(&finding["rule"])).collect();

    let proofs = on_objects::PROOFS
        .iter()
        .chain(on_nodes::PROOFS)
        .chain(on_kubelets::PROOFS)
        .chain(after_evictions::PROOFS)
        .chain(on_volumes::PROOFS);
    let proven: BTreeSet<&str> = proofs.flat_map(|(rules, _)| *rules).copied().collect();
    let unproven: Vec<_> = with_command.difference(&proven).collect();
    assert!(unproven.is_empty(), "run the commands of {unproven:?} in a lab test, and list that test in PROOFS");
    let unseen: Vec<_> = proven.difference(&with_command).collect();
    assert!(unseen.is_empty(), "no case below tests/cases gives a command for {unseen:?}: add one");
}

fn inputs_below(folder: &Path) -> Vec<PathBuf> {
    if folder.join("expected.json").exists() {
        return vec![folder.join("input")];
    }
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).flat_map(|path| inputs_below(&path)).collect()
}
