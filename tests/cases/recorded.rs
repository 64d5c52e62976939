//! Every folder below `tests/cases` that has an `expected.json` is a case, and its `input` is given to `--from`.
//!
//! `NODEWISE_CASES=TEXT` keeps to the cases whose path contains the text.

use std::{
    env, fs,
    path::{Path, PathBuf},
    thread,
};

use nodewise_tests::{items, nodewise_command, repository, run};
use regex_lite::Regex;
use serde_json::Value;

use crate::expected::CHECKS;

#[test]
fn every_case_gives_the_expected_answer() {
    let wanted = env::var("NODEWISE_CASES").unwrap_or_default();
    let mut cases = cases_below(&repository().join("tests/cases"));
    cases.retain(|case| case.to_string_lossy().contains(&wanted));
    cases.sort();
    assert!(!cases.is_empty(), "no case has {wanted:?} in its path");

    let share = cases.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let faults: Vec<String> = thread::scope(|scope| {
        let workers: Vec<_> = cases.chunks(share).map(|cases| scope.spawn(|| faults_of_all(cases))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{} faults in {} cases:\n{}", faults.len(), cases.len(), faults.join("\n"));
}

fn cases_below(folder: &Path) -> Vec<PathBuf> {
    if folder.join("expected.json").exists() {
        return vec![folder.into()];
    }
    let entries = fs::read_dir(folder).expect("a readable folder").map(|entry| entry.expect("an entry").path());
    entries.filter(|path| path.is_dir()).flat_map(|path| cases_below(&path)).collect()
}

fn faults_of_all(cases: &[PathBuf]) -> Vec<String> {
    let named = |case: &PathBuf| {
        let name = case.strip_prefix(repository()).unwrap_or(case).display().to_string();
        faults_of(case).into_iter().map(move |fault| format!("{name}: {fault}"))
    };
    cases.iter().flat_map(named).collect()
}

fn faults_of(case: &Path) -> Vec<String> {
    let text = fs::read_to_string(case.join("expected.json")).expect("a readable file");
    let expected: Value = serde_json::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", case.display()));
    let checks: Vec<_> = CHECKS.iter().filter(|check| expected.get(check.key).is_some()).collect();
    let printed = items(&expected["printed"]);
    if checks.is_empty() && printed.is_empty() {
        return vec!["expected.json expects nothing".into()];
    }

    let mut faults: Vec<String> = printed.iter().flat_map(|want| faults_in_output(case, want)).collect();
    for check in checks {
        let mut command = nodewise_command();
        command.args((check.command)(&expected)).args(["-o", "json", "--from"]).arg(case.join("input"));
        if let Some(file) = expected["instanceTypes"].as_str() {
            command.arg("--instance-types").arg(case.join(file));
        }
        let outcome = run(&mut command);
        match outcome.try_json() {
            // A drain that does not complete is an answer too.
            Ok(answer) if outcome.succeeded() || answer["completes"] == false => {
                faults.extend((check.compare)(&expected, &answer))
            }
            _ => faults.push(format!("exit status {:?}: {}", outcome.code, outcome.stderr.trim())),
        }
    }
    faults
}

/// Runs `words`, and compares the exit status and the output with `status`, `says` and `never`.
fn faults_in_output(case: &Path, want: &Value) -> Vec<String> {
    let texts = |key: &str| items(&want[key]).iter().map(|text| text.as_str().expect("a string")).collect::<Vec<_>>();
    let source = case.join("input").join(want["from"].as_str().unwrap_or_default());
    let outcome = run(nodewise_command().args(texts("words")).arg("--from").arg(source));
    let output = format!("{}{}", outcome.stdout, outcome.stderr);
    let is_in_output = |pattern: &&str| Regex::new(&format!("(?m){pattern}")).expect("a pattern").is_match(&output);

    let mut faults = Vec::new();
    let statuses = want["status"].as_array().cloned().unwrap_or_else(|| vec![0.into()]);
    faults.extend((!statuses.contains(&outcome.code.into())).then(|| format!("exit status {:?}", outcome.code)));
    faults.extend(texts("says").into_iter().filter(|one| !is_in_output(one)).map(|one| format!("lacks /{one}/")));
    faults.extend(texts("never").into_iter().filter(is_in_output).map(|one| format!("has /{one}/")));
    faults.into_iter().map(|fault| format!("{}: {fault}", texts("words").join(" "))).collect()
}
