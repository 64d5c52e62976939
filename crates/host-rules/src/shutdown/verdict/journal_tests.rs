//! Judging with a journal's facts. `tests/cases/journals.rs` does the same on real journals.

use nodewise_proto::{
    UnitOutcome,
    Verdict::{self, Failed, Passed, Unknown},
    v1::{HostUnit, JournalPod, KubeletShutdownState, ShutdownJournal, ShutdownRecord},
};
use serde_json::json;

use super::{
    tests::{at, record, verdicts},
    *,
};
use crate::shutdown::tests::TestNode;

fn journal() -> ShutdownJournal {
    ShutdownJournal {
        kubelet_start_time: at(0.0),
        kubelet_end_time: at(2.0),
        action: "reboot".into(),
        host_stop_time: at(2.0),
        end_time: at(200.0),
        host_finished: true,
        ..ShutdownJournal::default()
    }
}

fn witnessed(journal: ShutdownJournal) -> ShutdownRecord {
    ShutdownRecord { journal: Some(journal), ..record(&TestNode::new().pod("web", 0, json!({})), &[("web", 1.0)]) }
}

fn unwitnessed(journal: ShutdownJournal) -> ShutdownRecord {
    let kubelet = Some(KubeletShutdownState { path: "/state".into(), ..Default::default() });
    ShutdownRecord { from_journal: true, start_time: at(0.0), journal: Some(journal), kubelet, ..Default::default() }
}

fn web(stopped: Option<f64>) -> Vec<JournalPod> {
    let (namespace, name) = ("default".into(), "web".into());
    vec![JournalPod { namespace, name, grace_seconds: 20, stop_time: at(0.0), stopped_time: stopped.and_then(at) }]
}

#[test]
fn the_host_fails_for_what_hung_or_was_killed_and_not_for_what_is_usual() {
    use UnitOutcome::{Stopped, TimedOut, Unfinished};
    let cases: [(&str, UnitOutcome, f64, Verdict); 12] = [
        ("/var", UnitOutcome::Failed, 0.1, Passed),
        ("/var", UnitOutcome::Failed, 180.0, Failed),
        ("/mnt", TimedOut, 5.0, Failed),
        ("/mnt", Unfinished, 90.0, Failed),
        ("/volume", UnitOutcome::Failed, 0.1, Failed),
        ("/volume", Stopped, 70.0, Passed),
        ("/volume", Unfinished, 1.0, Unknown),
        ("iscsid.service", TimedOut, 90.0, Failed),
        ("backup.service", Unfinished, 90.0, Unknown),
        ("backup.service", Stopped, 90.0, Passed),
        ("session-4.scope", TimedOut, 90.0, Passed),
        ("user@1000.service", TimedOut, 5.0, Passed),
    ];
    for (name, outcome, seconds, expected) in cases {
        let unit = HostUnit {
            name: name.into(),
            mount_path: if name.starts_with('/') { name.into() } else { "".into() },
            is_volume: name == "/volume",
            outcome: outcome.as_str().into(),
            stop_time: at(200.0 - seconds),
            end_time: at(200.0).filter(|_| outcome != Unfinished),
        };
        let record = witnessed(ShutdownJournal { units: vec![unit], ..journal() });
        assert_eq!(verdicts(&record), [Passed, Passed, Passed, Passed, expected], "{name} {outcome:?}");
    }
}

#[test]
fn a_journal_that_does_not_show_the_end_never_passes_the_host_and_says_why() {
    for (journal, note) in [
        (ShutdownJournal { problem: "there is none".into(), ..Default::default() }, "not known: there is none"),
        (ShutdownJournal { host_finished: false, ..journal() }, "or the node was cut off"),
        (ShutdownJournal { incomplete: true, ..journal() }, "lacks entries"),
    ] {
        let record = witnessed(journal);
        assert_eq!(verdicts(&record), [Passed; 4]);
        assert!(judge(&record).0.notes.join(" ").contains(note), "{note}");
    }
}

#[test]
fn the_kubelets_lines_judge_deadlines_where_no_witness_did() {
    let deadlines = |stopped, finished, incomplete| {
        let journal = ShutdownJournal { pods: web(stopped), kubelet_end_time: at(finished), incomplete, ..journal() };
        verdicts(&unwitnessed(journal))[1]
    };
    assert_eq!(deadlines(Some(1.0), 2.0, false), Passed);
    assert_eq!(deadlines(Some(20.3), 25.0, false), Failed);
    assert_eq!(deadlines(None, 20.0, false), Failed);
    assert_eq!(deadlines(None, 5.0, false), Unknown);
    assert_eq!((deadlines(None, 20.0, true), deadlines(Some(1.0), 2.0, true)), (Unknown, Unknown));

    let denied_logind =
        ShutdownRecord { watched_until: None, ..witnessed(ShutdownJournal { pods: web(Some(20.3)), ..journal() }) };
    assert_eq!(verdicts(&denied_logind), [Unknown, Failed, Unknown, Passed, Passed]);
}

#[test]
fn a_slow_sandbox_does_not_fail_a_pod_with_a_short_grace() {
    for (stopped, expected) in [(Some(1.0), Passed), (Some(2.5), Unknown), (None, Failed)] {
        let mut pods = web(stopped);
        pods[0].grace_seconds = 1;
        let journal = ShutdownJournal { pods, kubelet_end_time: at(20.0), ..journal() };
        assert_eq!(verdicts(&unwitnessed(journal))[1], expected, "{stopped:?}");
    }
}

#[test]
fn a_stage_that_ran_out_long_after_its_pods_had_stopped_was_waiting_for_an_unmount() {
    for (stopped, expected) in [(Some(5.0), Failed), (Some(19.0), Passed), (None, Passed)] {
        let journal =
            ShutdownJournal { pods: web(stopped), stage_timeout_times: Vec::from_iter(at(20.0)), ..journal() };
        assert_eq!(verdicts(&witnessed(journal))[2], expected, "{stopped:?}");
    }
}

#[test]
fn the_kubelets_line_settles_a_pod_that_outlived_the_watch() {
    let mut record = witnessed(ShutdownJournal { pods: web(Some(19.0)), ..journal() });
    (record.pods[0].exit_time, record.kubelet.as_mut().unwrap().end_time) = (None, at(25.0));
    assert_eq!(verdicts(&record)[1], Passed);
    record.journal = Some(journal());
    assert_eq!(verdicts(&record)[1], Unknown);
}

#[test]
fn completion_fails_only_where_the_journal_shows_why() {
    let silent = ShutdownJournal { kubelet_start_time: None, kubelet_end_time: None, ..journal() };
    let no_end = ShutdownJournal { action: "".into(), host_stop_time: None, host_finished: false, ..silent.clone() };
    for (journal, expected) in [
        (ShutdownJournal { kubelet_end_time: None, ..journal() }, Failed),
        (ShutdownJournal { kubelet_start_time: at(0.0), left_open: true, ..no_end.clone() }, Unknown),
        (ShutdownJournal { action: "".into(), ..silent.clone() }, Failed),
        (ShutdownJournal { action: "".into(), incomplete: true, ..silent.clone() }, Unknown),
        (silent.clone(), Unknown),
        (ShutdownJournal { left_open: true, ..no_end.clone() }, Failed),
        (no_end, Unknown),
    ] {
        assert_eq!(verdicts(&unwitnessed(journal.clone()))[3], expected, "{journal:?}");
    }
    let mut with_old_state_file = unwitnessed(silent);
    with_old_state_file.kubelet.as_mut().unwrap().earlier_start_time = at(-9000.0);
    assert_eq!(judge(&with_old_state_file).1[0].fault, Fault::NoStagesRun);
}
