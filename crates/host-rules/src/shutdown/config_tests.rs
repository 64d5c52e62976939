//! The rules about what is on disk for the kubelet's next start, and Talos.

use nodewise_findings::{Gap, Outcome};
use nodewise_proto::v1::{ConfigFault, Kubelet, NextStart, Observation, ShutdownState, config_fault::Kind};
use nodewise_testing::NOW;

use super::{config_invalid, not_armed, plan, restart_pending};
use crate::{Host, Rule, testing::judge_host};

const FILE: &str = "/var/lib/kubelet/config.yaml";

/// A live node whose kubelet has read a period of 30 seconds, which is still on disk.
fn node(edit: impl FnOnce(&mut Kubelet, &mut NextStart)) -> Observation {
    let mut kubelet = Kubelet {
        pid: Some(7),
        service: "kubelet".into(),
        shutdown_grace_period_millis: 30_000,
        shutdown_settings_confirmed: true,
        ..Kubelet::default()
    };
    let mut next =
        NextStart { shutdown_grace_period_millis: 30_000, shutdown_config_file: FILE.into(), ..NextStart::default() };
    edit(&mut kubelet, &mut next);
    Observation { live: true, kubelet: Some(Kubelet { next_start: Some(next), ..kubelet }), ..Observation::default() }
}

fn fault(kind: Kind, setting: &str) -> ConfigFault {
    ConfigFault { kind: kind.into(), setting: setting.into(), file: FILE.into(), ..ConfigFault::default() }
}

fn judge(rule: &Rule, observation: &Observation) -> Outcome {
    judge_host(rule, observation, None)
}

fn state(outcome: &Outcome) -> &'static str {
    match (outcome.detections.is_empty(), outcome.gaps.is_empty()) {
        (false, _) => "found",
        (true, false) => "not checked",
        (true, true) => "clear",
    }
}

#[test]
fn a_fault_counts_only_in_the_versions_that_are_known_to_refuse_it() {
    let states = ["1.30.1", "1.31.0", "1.34.9", "1.35.0", ""].map(|version| {
        let observation = node(|kubelet, next| {
            kubelet.version = version.into();
            next.faults = vec![ConfigFault { since_minor: 31, until_minor: 34, ..fault(Kind::UnknownSetting, "--a") }];
        });
        state(&judge(&config_invalid::RULE, &observation))
    });
    assert_eq!(states, ["clear", "found", "found", "not checked", "not checked"]);
}

#[test]
fn all_faults_are_one_finding_and_a_running_kubelet_is_not_restarted_for_nothing() {
    let [running, stopped] = [Some(7), None].map(|pid| {
        let observation = node(|kubelet, next| {
            kubelet.pid = pid;
            next.faults = vec![fault(Kind::BadValue, "maxPods"), fault(Kind::BadValue, "port")];
        });
        let [found] = judge(&config_invalid::RULE, &observation).detections.try_into().unwrap();
        (found.severity, found.fix.contains("systemctl restart kubelet"))
    });
    assert_eq!([running, stopped], [("warning".into(), false), ("critical".into(), true)]);
}

#[test]
fn a_file_that_the_distribution_generates_is_not_edited() {
    let observation = node(|kubelet, next| {
        kubelet.distribution = "Talos".into();
        next.faults = vec![fault(Kind::UnknownSetting, "--a"), fault(Kind::ShutdownPeriods, "shutdownGracePeriod")];
    });
    let found = judge(&config_invalid::RULE, &observation).detections.remove(0);
    assert!(found.fix.contains("machine.kubelet") && !found.fix.contains(FILE), "{}", found.fix);
}

#[test]
fn a_restart_is_pending_only_where_the_running_periods_are_known_to_differ() {
    let pending = |observation: &Observation| state(&judge(&restart_pending::RULE, observation));
    assert_eq!(pending(&node(|kubelet, _| kubelet.changed_config_files = vec![FILE.into()])), "clear");

    let edited = node(|_, next| next.shutdown_grace_period_millis = 90_000);
    assert_eq!([pending(&edited), pending(&Observation { live: false, ..edited })], ["found", "not checked"]);

    let mut unseen = node(|kubelet, next| (kubelet.shutdown_settings_confirmed, *next) = (false, NextStart::default()));
    assert_eq!(pending(&unseen), "not checked");
    unseen.shutdown = Some(ShutdownState { kubelet_holds_lock: Some(true), ..ShutdownState::default() });
    assert_eq!(pending(&unseen), "found", "it holds a lock that its files no longer ask for");
}

#[test]
fn no_restart_is_asked_for_while_the_kubelet_would_not_come_back() {
    let observation = node(|_, next| {
        next.shutdown_grace_period_millis = 90_000;
        next.faults = vec![fault(Kind::BadValue, "maxPods")];
    });
    let outcome = judge(&restart_pending::RULE, &observation);
    assert!(outcome.detections.is_empty() && outcome.gaps[0].gap == Gap::KubeletWouldNotStart, "{outcome:?}");
}

#[test]
fn talos_is_armed_by_its_kubelets_settings_alone() {
    let verdicts = [30_000, 1_201_000].map(|millis| {
        let observation = node(|kubelet, _| {
            (kubelet.distribution, kubelet.shutdown_grace_period_millis) = ("Talos".into(), millis);
        });
        let plan = plan(&Host::new("node", &observation, None, NOW).unwrap());
        assert!(!plan.bypasses.concat().contains("systemd"), "{plan:?}");
        (plan.armed, state(&judge(&not_armed::RULE, &observation)))
    });
    assert_eq!(verdicts, [(Some(true), "clear"), (Some(false), "found")]);
}
