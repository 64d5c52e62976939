use nodewise_model::{ApiProblem, Coverage};
use nodewise_rules::{Gap, GapCause};

use super::*;

#[test]
fn only_the_shutdowns_in_the_time_count() {
    let mut fleet = Fleet::of(&["a", "b"]);
    fleet.cut_power("a", "1", "2");
    fleet.at(10).reboot("b", "1", "2");
    fleet.at(20);
    assert_eq!([0, 5, 15].map(|minute| fleet.roll(minute)), ["failed", "passed", "passed"]);
    assert_eq!(lines(&fleet.ask(since(5))), ["a up stayed-up", "b up passed"]);
    assert!(fleet.ask(since(15)).roll.unwrap().summary.starts_with("No node went down"));
    let span = ShutdownFilter { since_seconds: Some(20 * 60), ..Default::default() };
    assert_eq!(fleet.ask(span), fleet.ask(since(0)));
}

#[test]
fn a_clean_reboot_does_not_hide_the_failure_before_it() {
    let mut fleet = Fleet::of(&["a"]);
    fleet.cut_power("a", "1", "2");
    fleet.at(10).reboot("a", "2", "3");
    fleet.at(20);
    let node = &fleet.ask(since(0)).nodes[0];
    assert_eq!((&*node.verdict, &*node.boot_id, node.shutdown_count, node.time_is_estimated), ("failed", "1", 2, true));
    assert_eq!(lines(&fleet.ask(Default::default())), ["a up passed"]);
}

#[test]
fn a_slow_clock_does_not_take_a_shutdown_out_of_the_roll() {
    let mut fleet = Fleet::of(&["a"]);
    let record = fleet.graceful("a", "1", "");
    fleet.at(10).receive(record);
    assert_eq!(lines(&fleet.at(20).ask(since(5))), ["a down unknown completion"]);
}

#[test]
fn a_node_that_went_down_with_no_record_is_unknown_even_before_that_is_stored() {
    let nodes = ["deleted", "lost", "rebooted", "recreated"];
    let mut fleet = Fleet::of(&nodes);
    nodes.iter().for_each(|node| fleet.reboot(node, "1", "2"));
    fleet.at(10).delete("deleted");
    fleet.lose("lost", "2");
    fleet.boot("rebooted", "3");
    fleet.put("recreated", "3", json!({"/metadata/uid": "another"}));
    let expected = [
        "deleted gone unknown deleted-unrecorded",
        "lost down unknown not-back",
        "rebooted up unknown rebooted-unrecorded",
        "recreated up unknown deleted-unrecorded",
    ];
    assert_eq!(lines(&fleet.ask(since(5))), expected);
    assert_eq!(lines(&fleet.at(20).ask(since(5))), expected);
    assert_eq!([5, 15].map(|minute| fleet.roll(minute)), ["unknown", "passed"]);
    assert_eq!(nodes.map(|node| fleet.verify(node)), ["unknown"; 4], "the earlier record does not stand in");
}

#[test]
fn a_node_that_stays_in_its_boot_did_not_go_down() {
    let mut fleet = Fleet::of(&["cancelled", "kubelet-only", "partitioned", "registered-again"]);
    fleet.receive(ShutdownRecord { cancelled: true, ..fleet.graceful("cancelled", "1", "") });
    fleet.lose("kubelet-only", "1");
    fleet.lose("partitioned", "1");
    fleet.delete("registered-again");
    fleet.put("joining", "", json!({}));
    fleet.at(10).boot("partitioned", "1");
    fleet.put("registered-again", "1", json!({"/metadata/uid": "another"}));
    fleet.boot("joining", "1");
    fleet.0.heard.insert("", "kubelet-only", Arc::new(minutes(10)));
    assert!(
        lines(&fleet.ask(since(0))).iter().all(|line| line.ends_with(" up stayed-up")),
        "{:?}",
        lines(&fleet.ask(since(0)))
    );

    fleet.at(20).cut_power("partitioned", "1", "2");
    assert_eq!(fleet.at(30).roll(15), "failed", "the partition is not taken for the time of the power cut");
}

#[test]
fn a_replaced_node_passes_only_when_accepted_and_only_if_it_was_watched() {
    let accepting = |fleet: &Fleet| {
        let request = GetShutdownStatusRequest { filter: Some(since(0)), accept_replaced: true, ..Default::default() };
        super::super::status(&fleet.view(), request).unwrap().roll.unwrap().verdict
    };
    let mut fleet = Fleet::of(&["a", "b"]);
    fleet.receive(fleet.graceful("a", "1", ""));
    assert_eq!(accepting(fleet.at(1)), "unknown", "it may still come back");
    fleet.delete("a");
    assert_eq!((&*fleet.at(2).roll(0), &*accepting(&fleet)), ("unknown", "passed"));
    assert!(fleet.ask(since(0)).roll.unwrap().advice.contains("--accept-replaced"));

    fleet.receive(ShutdownRecord { pods_problem: "unreadable".into(), ..fleet.graceful("b", "1", "") });
    fleet.delete("b");
    assert_eq!(accepting(fleet.at(3)), "unknown");
}

#[test]
fn more_shutdowns_than_are_kept_cannot_pass() {
    let mut fleet = Fleet::of(&["a"]);
    for boot in 1..=9 {
        fleet.at(boot).reboot("a", &boot.to_string(), &(boot + 1).to_string());
    }
    assert_eq!(lines(&fleet.at(10).ask(since(0))), ["a up unknown record-not-kept"]);
    assert_eq!(fleet.roll(5), "passed");
}

#[test]
fn history_that_does_not_cover_the_time_cannot_pass_but_can_fail() {
    let with = |edit: &dyn Fn(&mut World)| {
        let mut fleet = Fleet::of(&["a"]);
        fleet.reboot("a", "1", "2");
        edit(&mut fleet.at(30).0);
        fleet.roll(0)
    };
    let with_gap = |end: Option<i64>| {
        let gap = Gap { start: minutes(1), end: end.map(minutes), cause: GapCause::Killed };
        with(&|world| Arc::make_mut(&mut world.past.limits).gaps.push(gap))
    };
    assert_eq!([Some(5), Some(20), None].map(with_gap), ["passed", "unknown history-gap", "unknown history-gap"]);
    let removed = with(&|world| Arc::make_mut(&mut world.past.limits).boots_removed_until = Some(minutes(1)));
    assert_eq!(removed, "unknown history-too-short");
    assert_eq!(with(&|world| world.past = Past::default()), "unknown needs-history");
    assert_eq!(with(&|world| world.past.boots = Default::default()), "unknown needs-history");
    let stale = Coverage::Stale { since: NOW, problem: ApiProblem::TimedOut };
    assert_eq!(with(&|world| world.cluster.set_coverage(Kind::Node, stale.clone())), "unknown nodes-not-current");

    let mut fleet = Fleet::of(&["a"]);
    assert_eq!(
        [-61, -60, 2].map(|minute| fleet.roll(minute)),
        ["unknown history-too-short", "passed", "unknown since-in-future"]
    );
    fleet.cut_power("a", "1", "2");
    assert_eq!(fleet.roll(-61), "failed history-too-short");
}

#[test]
fn a_node_that_can_run_no_agent_is_left_out() {
    let mut fleet = Fleet::of(&["a"]);
    let windows = json!({"/metadata/labels": {"kubernetes.io/os": "windows"}});
    fleet.put("windows", "1", windows.clone());
    fleet.at(1).put("windows", "2", windows);
    assert_eq!(lines(&fleet.at(2).ask(since(0))), ["a up stayed-up", "windows up unknown runs-no-agent"]);
    assert_eq!(fleet.roll(0), "passed");
    let only_windows = ShutdownFilter { node_selector: "kubernetes.io/os=windows".into(), ..since(0) };
    assert_eq!(fleet.ask(only_windows).roll.unwrap().gaps[0].cause, "no-node-selected");
}

#[test]
fn a_soft_reboot_counts_and_does_not_stand_for_the_end_of_its_boot() {
    let mut fleet = Fleet::of(&["a"]);
    fleet.reboot("a", "1", "1");
    assert_eq!(lines(&fleet.at(10).ask(since(0))), ["a up passed"]);
    fleet.delete("a");
    assert_eq!(lines(&fleet.at(20).ask(since(5))), ["a gone unknown deleted-unrecorded"]);
    assert_eq!(fleet.verify("a"), "unknown");
}

#[test]
fn two_reboots_while_the_aggregator_was_away_both_count() {
    let mut fleet = Fleet::of(&["a"]);
    fleet.cut_power("a", "1", "2");
    fleet.0.now = minutes(1);
    fleet.reboot("a", "2", "3");
    fleet.0.now = minutes(2);
    assert_eq!((&*fleet.at(3).roll(0), &*fleet.verify("a")), ("failed", "passed"));
    assert_eq!(lines(&fleet.ask(Default::default())), ["a up passed"]);
}
