//! The shutdown settings on disk, and the ways in which they can contradict each other.

use nodewise_model::parse_go_duration;
use nodewise_proto::v1::{ConfigFault, NextStart, PriorityGrace, config_fault::Kind};
use serde_json::Value;

use super::{fault::Place, settings::Settings};
use crate::kubelet::config::SHUTDOWN_FIELDS;

/// The shutdown field that a flag is named after, as `--shutdown-grace-period` is.
pub(super) fn field_meant_by(flag: &str) -> Option<&'static str> {
    SHUTDOWN_FIELDS.into_iter().find(|field| field.eq_ignore_ascii_case(&flag.replace('-', "")))
}

/// The settings, read with good will: a bare number is seconds, and a flag counts as its field.
pub(super) fn asked_for(settings: &Settings) -> NextStart {
    let [total, critical, by_priority] = SHUTDOWN_FIELDS;
    let sets_one = |fields: &Value| SHUTDOWN_FIELDS.iter().any(|name| fields.get(name).is_some());
    let deciding = settings.files.iter().rfind(|file| sets_one(&file.fields)).or(settings.files.first());
    let periods = settings.merged[by_priority].as_array().into_iter().flatten().map(|period| PriorityGrace {
        priority: period["priority"].as_i64().and_then(|priority| priority.try_into().ok()).unwrap_or(0),
        grace_seconds: millis(&period["shutdownGracePeriodSeconds"]) / 1000,
    });
    NextStart {
        config_files: settings.files.iter().map(|file| file.path.clone()).collect(),
        shutdown_grace_period_millis: period(settings, total).1,
        shutdown_grace_period_critical_pods_millis: period(settings, critical).1,
        shutdown_grace_period_by_pod_priority: periods.collect(),
        shutdown_config_file: deciding.map(|file| file.path.clone()).unwrap_or_default(),
        shutdown_config_json: deciding.is_some_and(|file| file.is_json),
        feature_gates: settings.gates().map(|(_, gate, is_on)| (gate, is_on)).collect(),
        ..NextStart::default()
    }
}

/// As in the kubelet's `ValidateKubeletConfiguration`.
pub(super) fn faults(settings: &Settings, next: &NextStart) -> Vec<ConfigFault> {
    let [(total_place, total), (critical_place, critical)] =
        [0, 1].map(|index| period(settings, SHUTDOWN_FIELDS[index]));
    let (has_periods, has_list) = (total > 0 || critical > 0, !next.shutdown_grace_period_by_pod_priority.is_empty());
    let turned_off = |name: &str| settings.gates().filter(|(_, gate, _)| gate == name).last().filter(|(.., on)| !on);
    let needed = [("GracefulNodeShutdown", has_periods), ("GracefulNodeShutdownBasedOnPodPriority", has_list)];
    let off = needed.into_iter().filter(|(_, is_needed)| *is_needed).filter_map(|(gate, _)| turned_off(gate));
    let mut faults: Vec<_> =
        off.map(|(place, gate, _)| place.bad_entry(&gate, "must be true while its grace periods are set")).collect();
    if turned_off(needed[0].0).is_some() {
        return faults;
    }

    let mut add = |place: &Place, problem: String| faults.push(place.fault(Kind::ShutdownPeriods, problem));
    let seconds = |millis: i64| format!("{}s", millis as f64 / 1000.0);
    for (place, millis) in [(&total_place, total), (&critical_place, critical)] {
        if millis != 0 && millis < 1000 {
            add(place, "must be 0s, or at least 1s".into());
        }
    }
    if critical > total.max(0) {
        let (critical, total) = (seconds(critical), seconds(total));
        add(&critical_place, format!("is {critical}, but is a part of shutdownGracePeriod, which is only {total}"));
    }
    if has_list && has_periods {
        let place = if total > 0 { &total_place } else { &critical_place };
        add(place, "must be 0s while shutdownGracePeriodByPodPriority is set".into());
    }
    faults
}

fn period(settings: &Settings, field: &str) -> (Place, i64) {
    match settings.flags.iter().filter(|(flag, _)| field_meant_by(flag) == Some(field)).last() {
        Some((flag, value)) => (Place::flag(flag), millis(&value.into())),
        None => {
            let (place, value) = settings.field(field);
            (place, millis(value))
        }
    }
}

/// 0 if nothing can be made of it. Less than a millisecond is rounded away from 0, since the kubelet refuses it.
fn millis(duration: &Value) -> i64 {
    let text = duration.as_str().unwrap_or_default();
    let seconds = duration.as_f64().or_else(|| text.parse().ok());
    match (seconds, parse_go_duration(text)) {
        (Some(seconds), _) => (seconds * 1000.0) as i64,
        (None, Ok(duration)) if duration.as_millis() == 0 => duration.signum().into(),
        (None, Ok(duration)) => duration.as_millis().try_into().unwrap_or(0),
        (None, Err(_)) => 0,
    }
}
