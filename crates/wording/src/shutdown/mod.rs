//! A shutdown's plan and its verification, and those of a fleet.

pub mod fleet;
pub mod plan;
pub mod verification;

use nodewise_proto::v1::ShutdownState;

use crate::Section;

/// What a node shows about logind.
pub fn logind(logind: &ShutdownState) -> Section {
    let seconds = |millis: u64| format!("{}s", millis as f64 / 1000.0);
    let source = if logind.limit_file.is_empty() { "the default" } else { &logind.limit_file };
    let lock = logind.kubelet_holds_lock.map_or("not checked", |held| if held { "held" } else { "not held" });
    let facts = [
        ("Limit now", logind.live_limit_millis.map(seconds).unwrap_or_default()),
        (
            "Limit in files",
            logind.file_limit_millis.map_or("no files".into(), |limit| format!("{} ({source})", seconds(limit))),
        ),
        ("Kubelet's lock", lock.into()),
        ("systemd", logind.systemd_version.map(|version| version.to_string()).unwrap_or_default()),
        ("Not read", logind.file_problem.clone()),
        ("Not asked", logind.bus_problem.clone()),
    ];
    Section::of_facts("logind", facts.map(|(name, value)| (name, value.into())))
}
