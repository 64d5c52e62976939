//! Each command line against the other one's aggregator.

use std::{collections::BTreeSet, fs, path::Path};

use nodewise_tests::{Lab, PATIENCE, Process, binary, eventually, older_aggregator, run};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::release::{released, released_nodewise};

/// Each command of the release, and words that its answer has in every format.
const RELEASED_COMMANDS: &[(&str, &str)] = &[
    ("summary", "static-pod-invalid"),
    ("findings", "broken.yaml"),
    ("findings --node worker --severity warning --fail-on warning", "broken.yaml"),
    ("findings -n default -l pool=web", "annotated"),
    // With a setting of its own, the command line judges the aggregator's snapshot.
    ("findings --silence rule=static-pod-invalid,reason=well-known --include-silenced", "well-known"),
    ("node worker", "etcd"),
    ("scale-down", "worker"),
    ("scale-down worker --set scale-down-utilization-threshold=0.9", "worker"),
    ("scale-down --by-fix", ""),
    ("decisions --since 1h", "ScaleDown"),
    ("pending", ""),
    ("zones", ""),
    ("storage worker", "worker"),
    ("shutdown plan worker", "etcd-worker"),
    ("shutdown verify worker", "etcd-worker"),
    ("history", "brief.yaml"),
    ("history --node worker --kind cleared --since 1h --tail 100", "brief.yaml"),
    ("explain static-pod-invalid", "static-pod-invalid"),
];

/// The released command line still gives each exit status and JSON key of an earlier [`released_answers`].
#[track_caller]
pub fn assert_released_answers_have(lab: &Lab, earlier: &BTreeSet<String>) {
    let lost = earlier - &released_answers(lab);
    assert!(lost.is_empty(), "{lost:#?}");
}

/// Runs each command of the release as text and as JSON, and returns their exit statuses and keys.
pub fn released_answers(lab: &Lab) -> BTreeSet<String> {
    let mut shapes = BTreeSet::new();
    for (command, words) in RELEASED_COMMANDS {
        for format in ["table", "json"] {
            let answer = released_nodewise(lab, &Vec::from_iter(command.split(' ').chain(["-o", format])));
            let is_whole = answer.stderr.is_empty() && !answer.stdout.is_empty() && answer.stdout.contains(words);
            assert!(is_whole && matches!(answer.code, Some(0 | 1)), "{answer}");
            let json = if format == "json" { answer.try_json().unwrap() } else { Value::Null };
            let keys = json.as_object().into_iter().flat_map(|object| object.keys());
            shapes.extend(keys.map(|key| format!("{command} has {key}")));
            shapes.insert(format!("{command} -o {format} exits with {:?}", answer.code));
        }
    }

    let snapshot = NamedTempFile::with_suffix(".json.gz").unwrap();
    let path = snapshot.path().to_str().unwrap();
    released_nodewise(lab, &["snapshot", path]).text();
    assert!(released_nodewise(lab, &["findings", "--from", path]).text().contains("broken.yaml"));
    for (command, words) in [(["history", "--follow"], "brief.yaml"), (["findings", "--watch"], "broken.yaml")] {
        start_and_wait_for(lab, &released("nodewise"), &command, words);
    }
    let ui = Ui::start(lab, &released("nodewise"));
    for path in ["/", "/findings", "/fixes", "/node?name=worker", "/shutdown?name=worker"] {
        let page = ui.page(path);
        assert!(page.starts_with("HTTP/1.0 200"), "{path}: {page}");
    }
    shapes
}

pub fn assert_the_released_aggregator_is_named_as_too_old(lab: &Lab) {
    older_aggregator::assert_commands_are_plain(|arguments| lab.nodewise(arguments));
    let ui = Ui::start(lab, &binary("nodewise"));
    older_aggregator::assert_pages_are_plain(|path| ui.page(path));
}

/// Starts a command that keeps running, and returns what it has printed once that holds these words.
fn start_and_wait_for(lab: &Lab, program: &Path, arguments: &[&str], words: &str) -> (Process, String) {
    let stdout = NamedTempFile::new().unwrap();
    let process = Process::spawn_printing_to(lab.command(program).args(arguments), stdout.reopen().unwrap());
    let printed = eventually(PATIENCE, words, || fs::read_to_string(&stdout).ok().filter(|text| text.contains(words)));
    (process, printed)
}

/// `nodewise ui` in the lab's network.
struct Ui<'a> {
    lab: &'a Lab,
    address: String,
    _process: Process,
}

impl<'a> Ui<'a> {
    fn start(lab: &'a Lab, program: &Path) -> Self {
        let (process, greeting) = start_and_wait_for(lab, program, &["ui", "--port=0"], "Ctrl-C");
        Self { lab, address: greeting.split('/').nth(2).unwrap().into(), _process: process }
    }

    /// The whole reply, from its status line on. The test itself is outside that network.
    fn page(&self, path: &str) -> String {
        let get =
            r#"exec 3<>"/dev/tcp/${0/://}"; printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$1" >&3; cat <&3"#;
        run(self.lab.command("bash").args(["-ec", get, &self.address, path])).text()
    }
}
