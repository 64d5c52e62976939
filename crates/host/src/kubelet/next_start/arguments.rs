//! What the kubelet refuses as it parses its flags.

use std::collections::{BTreeMap, BTreeSet};

use nodewise_model::parse_go_duration;
use nodewise_proto::v1::{ConfigFault, config_fault::Kind};

use super::{Trust, fault::Place, shutdown};
use crate::kubelet::{
    flags::Flags,
    known::{self, NEWEST_MINOR, Type},
};

/// What Go's `strconv.ParseBool` takes.
const BOOLEANS: [&str; 12] = ["0", "1", "F", "FALSE", "False", "T", "TRUE", "True", "f", "false", "t", "true"];

/// The labels under `kubernetes.io` that a kubelet may give its node, as in `IsKubeletLabel`.
const KUBELET_LABELS: [&str; 10] = [
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "beta.kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "kubernetes.io/arch",
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
];

pub(super) fn faults(flags: &Flags, trust: Trust) -> Vec<ConfigFault> {
    let accepted: BTreeSet<&str> = trust.accepted.into_iter().flat_map(Flags::iter).map(|(name, _)| name).collect();
    let of_flag = |(name, value)| Some((name, unknown(name, &accepted).or_else(|| bad_value(flags, name, value))?));
    let by_name: BTreeMap<_, _> = flags.iter().filter_map(of_flag).collect();
    by_name.into_values().chain(reserved_labels(flags, trust)).collect()
}

fn unknown(name: &str, accepted: &BTreeSet<&str>) -> Option<ConfigFault> {
    let place = Place::flag(name);
    if let Some(field) = shutdown::field_meant_by(name) {
        let problem = format!("is not a flag: {field} can be set only in the kubelet's configuration file");
        return Some(place.fault(Kind::ShutdownFlag, problem));
    }
    // No flag has a capital letter, so this is a field's name in any version.
    if name.contains(|character: char| character.is_ascii_uppercase()) {
        return Some(place.fault(Kind::UnknownSetting, "is not a flag: fields go in the kubelet's configuration file"));
    }
    // A vendor's kubelet may have flags of its own.
    if name.is_empty() || accepted.contains(name) {
        return None;
    }
    let fault = |problem| place.fault(Kind::UnknownSetting, problem);
    match (known::flag_removed_in(name), known::flag_type(name)) {
        (Some(since_minor), _) => Some(ConfigFault { since_minor, ..fault("was removed from the kubelet") }),
        (None, None) => Some(ConfigFault { until_minor: NEWEST_MINOR, ..fault("is not a flag of the kubelet") }),
        (None, Some(_)) => None,
    }
}

fn bad_value(flags: &Flags, name: &str, value: &str) -> Option<ConfigFault> {
    // A variable that was not found, or one of systemd's specifiers, leaves the real value open.
    if value.is_empty() || value.contains(['$', '%']) {
        return None;
    }
    let digits = value.trim_start_matches(['-', '+']);
    let has_other_base = ["0x", "0X", "0o", "0b"].iter().any(|prefix| digits.starts_with(prefix));
    let is_number = has_other_base || digits.chars().all(|character| character.is_ascii_digit() || character == '_');
    let problem = match known::flag_type(name)? {
        Type::Bool if flags.followed_by_word.contains(name) => "takes its value after =, not a space",
        Type::Bool if !BOOLEANS.contains(&value) => "must be true or false",
        Type::Int32 | Type::Int64 if !is_number => "must be a whole number",
        Type::Duration if parse_go_duration(value).is_err() => "must be a duration with a unit, such as 30s",
        _ => return None,
    };
    Some(Place::flag(name).bad_value(problem))
}

fn reserved_labels(flags: &Flags, trust: Trust) -> Vec<ConfigFault> {
    let keys = |flags: &Flags| flags.pairs("node-labels", '=').map(|(key, _)| key).collect::<Vec<_>>();
    let accepted: BTreeSet<String> = trust.accepted.into_iter().flat_map(keys).collect();
    let is_refused = |key: &String| {
        let prefix = format!(".{}", key.split_once('/').map_or("", |(prefix, _)| prefix));
        let is_under = |domains: [&str; 2]| domains.iter().any(|domain| prefix.ends_with(domain));
        is_under([".kubernetes.io", ".k8s.io"])
            && !is_under([".kubelet.kubernetes.io", ".node.kubernetes.io"])
            && !KUBELET_LABELS.contains(&key.as_str())
            && !accepted.contains(key)
    };
    let problem = "a node may not give itself: set it with `kubectl label`";
    let refused = keys(flags).into_iter().filter(|key| !trust.is_openshift && is_refused(key));
    refused.map(|key| Place::flag("node-labels").bad_entry(&key, problem)).collect()
}
