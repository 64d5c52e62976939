//! Values of the right type that the kubelet refuses all the same, once its flags and files are merged.

use std::{collections::BTreeSet, ops::RangeInclusive};

use nodewise_model::{Quantity, parse_go_duration};
use nodewise_proto::v1::ConfigFault;

use super::{
    Trust,
    settings::{Names, Settings},
};
use crate::kubelet::known::{self, NEWEST_MINOR};

const GC_HIGH: Names = ("imageGCHighThresholdPercent", "image-gc-high-threshold");
const GC_LOW: Names = ("imageGCLowThresholdPercent", "image-gc-low-threshold");

const RANGES: &[(Names, RangeInclusive<i64>)] = &[
    (("containerLogMaxFiles", "container-log-max-files"), 2..=i64::MAX),
    (("eventBurst", "event-burst"), 0..=i64::MAX),
    (("eventRecordQPS", "event-qps"), 0..=i64::MAX),
    (("healthzPort", "healthz-port"), 0..=65535),
    (GC_HIGH, 0..=100),
    (GC_LOW, 0..=100),
    (("kubeAPIBurst", "kube-api-burst"), 0..=i64::MAX),
    (("kubeAPIQPS", "kube-api-qps"), 0..=i64::MAX),
    (("maxPods", "max-pods"), 0..=i64::MAX),
    (("oomScoreAdj", "oom-score-adj"), -1000..=1000),
    (("podsPerCore", "pods-per-core"), 0..=i64::MAX),
    (("port", "port"), 0..=65535),
    (("readOnlyPort", "read-only-port"), 0..=65535),
    (("registryBurst", "registry-burst"), 0..=i64::MAX),
    (("registryPullQPS", "registry-qps"), 0..=i64::MAX),
];

/// Each with the first minor version that refuses another value.
const CHOICES: &[(Names, u32, &[&str])] = &[
    (("authorization.mode", "authorization-mode"), 0, &["AlwaysAllow", "Webhook"]),
    (("cpuManagerPolicy", "cpu-manager-policy"), 0, &["none", "static"]),
    (("hairpinMode", "hairpin-mode"), 0, &["hairpin-veth", "none", "promiscuous-bridge"]),
    (("memorySwap.swapBehavior", ""), 30, &["LimitedSwap", "NoSwap"]),
    (
        ("topologyManagerPolicy", "topology-manager-policy"),
        0,
        &["best-effort", "none", "restricted", "single-numa-node"],
    ),
    (("topologyManagerScope", "topology-manager-scope"), 0, &["container", "pod"]),
];

const SIGNALS: [&str; 9] = [
    "allocatableMemory.available",
    "containerfs.available",
    "containerfs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "pid.available",
];

pub(super) fn faults(settings: &Settings, trust: Trust) -> Vec<ConfigFault> {
    let mut faults = [numbers(settings), choices(settings), evictions(settings), reservations(settings)].concat();
    let gates = settings.gates().filter(|_| !trust.is_openshift);
    faults.extend(gates.filter_map(|(place, gate, _)| {
        let since_minor = known::gate_removed_in(&gate)?;
        Some(ConfigFault { since_minor, ..place.bad_entry(&gate, "was removed from the kubelet: take it out") })
    }));
    let log_size = settings.text(("containerLogMaxSize", "container-log-max-size"));
    let log_size = log_size.filter(|(_, size)| size.parse::<Quantity>().is_err());
    faults.extend(log_size.map(|(place, _)| place.bad_value("must be a quantity such as 10Mi")));
    faults
}

/// A later kubelet may know more names.
fn up_to_newest(fault: ConfigFault) -> ConfigFault {
    ConfigFault { until_minor: NEWEST_MINOR, ..fault }
}

fn numbers(settings: &Settings) -> Vec<ConfigFault> {
    let outside = |(names, range): &(Names, RangeInclusive<i64>)| {
        let (place, _) = settings.number(*names).filter(|(_, number)| !range.contains(number))?;
        Some(place.bad_value(match *range.end() {
            i64::MAX => format!("must be at least {}", range.start()),
            most => format!("must be from {} to {most}", range.start()),
        }))
    };
    let mut faults: Vec<_> = RANGES.iter().filter_map(outside).collect();

    let (high, low) = (settings.number(GC_HIGH), settings.number(GC_LOW));
    match (high, low) {
        (high, Some((place, low))) if low >= high.as_ref().map_or(85, |(_, high)| *high) => {
            faults.push(place.bad_value(format!("must be below {}, which is 85 unless it is set", GC_HIGH.0)));
        }
        (Some((place, ..=80)), None) => {
            faults.push(place.bad_value(format!("must be above {}, which is 80 unless it is set", GC_LOW.0)));
        }
        _ => {}
    }
    if let Some((place, 2..)) = settings.number(("maxParallelImagePulls", ""))
        && settings.is_true(("serializeImagePulls", "serialize-image-pulls"))
    {
        let fault = place.bad_value("can be above 1 only if serializeImagePulls is false");
        faults.push(ConfigFault { since_minor: 29, ..fault });
    }
    faults
}

fn choices(settings: &Settings) -> Vec<ConfigFault> {
    let other = |(names, since_minor, choices): &(Names, u32, &[&str])| {
        let (place, _) = settings.text(*names).filter(|(_, text)| !choices.contains(&text.as_str()))?;
        let fault = place.bad_value(format!("must be one of {}", choices.join(", ")));
        Some(up_to_newest(ConfigFault { since_minor: *since_minor, ..fault }))
    };
    CHOICES.iter().filter_map(other).collect()
}

fn evictions(settings: &Settings) -> Vec<ConfigFault> {
    let hard = settings.entries(("evictionHard", "eviction-hard"), '<');
    let soft = settings.entries(("evictionSoft", "eviction-soft"), '<');
    let grace = settings.entries(("evictionSoftGracePeriod", "eviction-soft-grace-period"), '=');
    let is_threshold = |text: &str| match text.strip_suffix('%') {
        Some(percent) => percent.parse().is_ok_and(|percent: f32| (0.0..=100.0).contains(&percent)),
        None => text.parse::<Quantity>().is_ok_and(|quantity| quantity > Quantity::ZERO),
    };
    let mut faults = Vec::new();
    for (place, signal, threshold) in hard.iter().chain(&soft) {
        if !SIGNALS.contains(&signal.as_str()) {
            faults.push(up_to_newest(place.bad_entry(signal, "is not an eviction signal, such as memory.available")));
        } else if !threshold.is_empty() && !is_threshold(threshold) {
            faults.push(place.bad_entry(signal, "must be a percentage, or a quantity above 0 such as 100Mi"));
        }
    }
    let with_grace: BTreeSet<&String> = grace.iter().map(|(_, signal, _)| signal).collect();
    // These two percentages turn a signal off.
    for (place, signal, _) in soft.iter().filter(|(.., threshold)| !["0%", "100%"].contains(&threshold.as_str())) {
        if !with_grace.contains(signal) {
            faults.push(place.bad_entry(signal, "needs an entry in evictionSoftGracePeriod"));
        }
    }
    let bad_grace = grace.iter().filter(|(.., period)| parse_go_duration(period).is_err());
    faults.extend(bad_grace.map(|(place, signal, _)| place.bad_entry(signal, "must be a duration such as 90s")));
    faults
}

fn reservations(settings: &Settings) -> Vec<ConfigFault> {
    let kinds = [
        (("kubeReserved", "kube-reserved"), ("kubeReservedCgroup", "kube-reserved-cgroup")),
        (("systemReserved", "system-reserved"), ("systemReservedCgroup", "system-reserved-cgroup")),
    ];
    let enforced = settings.list(("enforceNodeAllocatable", "enforce-node-allocatable"));
    let mut faults = Vec::new();
    for (amounts @ (_, name), cgroup) in kinds {
        // An empty amount in a flag can be a variable from a file that was not read.
        for (place, resource, amount) in settings.entries(amounts, '=').into_iter().filter(|(.., it)| !it.is_empty()) {
            if !["cpu", "ephemeral-storage", "memory", "pid"].contains(&resource.as_str()) {
                faults.push(up_to_newest(place.bad_entry(&resource, "is not cpu, ephemeral-storage, memory or pid")));
            } else if amount.parse::<Quantity>().is_err() {
                faults.push(place.bad_entry(&resource, "must be a quantity such as 500m or 1Gi"));
            }
        }
        if let Some((place, _)) = enforced.as_ref().filter(|(_, all)| all.iter().any(|one| one == name))
            && settings.text(cgroup).is_none()
        {
            faults.push(place.bad_entry(name, &format!("needs {} to be set", cgroup.0)));
        }
    }
    faults
}
