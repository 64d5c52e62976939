//! The manual says what the program does.

use std::{env, fmt::Write, fs};

use nodewise_tests::{items, nodewise_command, nodewise_json, repository, run};

/// `NODEWISE_UPDATE_DOCS=1` writes the page.
#[test]
fn the_rules_page_is_the_registry() {
    let mut page = String::from(
        "# Rules\n\nThis page is generated from the rules themselves. `nodewise explain RULE` prints the same.\n\
         A rule that is judged for each host reads the node's own files, so it needs an agent, `inspect` or a copy of them.\n",
    );
    let mut area = "";
    let answer = nodewise_json(&["explain"]);
    for rule in items(&answer["rules"]) {
        let field = |name: &str| rule[name].as_str().unwrap();
        if area != field("area") {
            area = field("area");
            write!(page, "\n## {area}\n").unwrap();
        }
        let [id, summary, explanation, fix] = ["rule", "summary", "explanation", "fix"].map(field);
        let facts = format!("Usually `{}`; judged for each {}.", field("severity"), field("scope"));
        write!(page, "\n### `{id}`\n\n{summary} {facts}\n\n{}\n\n**Fix.** {fix}\n", explanation.replace('\n', "\n\n"))
            .unwrap();
    }
    let path = repository().join("docs/rules.md");
    if env::var_os("NODEWISE_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/rules.md is stale: run this test with NODEWISE_UPDATE_DOCS=1"
    );
}

/// Each `$` line of the README is run, and each line shown below it must be in its output. `…` stands for the rest.
#[test]
fn the_readmes_commands_print_what_it_shows() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let (mut output, mut commands) = (None, 0);
    for line in readme.lines() {
        let command = line.strip_prefix("$ nodewise ").or(line.strip_prefix("cargo run -- "));
        if let Some(arguments) = command {
            let text = run(nodewise_command().current_dir(repository()).args(arguments.split_whitespace())).text();
            output = line.starts_with('$').then(|| text.split_whitespace().collect::<Vec<_>>().join(" "));
            commands += 1;
        } else if line.starts_with("```") {
            output = None;
        } else if let Some(output) = &output {
            for part in line.split('…').map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")) {
                assert!(output.contains(&part), "the README shows `{part}`, but the output is: {output}");
            }
        }
    }
    assert!(commands > 5, "only {commands} commands were found");
}
