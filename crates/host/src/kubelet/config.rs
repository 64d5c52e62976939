//! The effective configuration: defaults, then `--config`, the drop-ins in `--config-dir`, and flags.
//!
//! It follows the kubelet's `cmd/kubelet/app/server.go`. Drop-ins are JSON merge patches, so lists are replaced whole.

use std::{collections::BTreeMap, io, path::Path};

use nodewise_model::{Quantity, parse_go_duration};
use nodewise_proto::v1::{Kubelet, PriorityGrace};
use serde_json::{Map, Value, json};

use super::{
    drop_ins::{self, Copies},
    flags::{Flags, absolute},
};
use crate::{
    HostRoot,
    document::{self, Document},
    root::MAX_CONFIG_BYTES,
};

pub(super) const SHUTDOWN_FIELDS: [&str; 3] =
    ["shutdownGracePeriod", "shutdownGracePeriodCriticalPods", "shutdownGracePeriodByPodPriority"];

const DEFAULT_EVICTION_HARD: [(&str, &str); 5] = [
    ("imagefs.available", "15%"),
    ("imagefs.inodesFree", "5%"),
    ("memory.available", "100Mi"),
    ("nodefs.available", "10%"),
    ("nodefs.inodesFree", "5%"),
];

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("cannot read the kubelet's configuration in {0}: {1}. Make it readable, or pass --kubelet-config")]
    Unreadable(String, io::Error),
    #[error("cannot use the kubelet's configuration in {0}: {1}. Correct it before the kubelet next starts")]
    Unusable(String, String),
}

/// The fields of [`Kubelet`] that come from its configuration. A bad file is left out, and named as the problem.
pub(super) fn effective(root: &HostRoot, flags: &Flags, copies: Copies) -> Kubelet {
    let mut merged = Merged { fields: json!({}), kubelet: Kubelet::default() };
    if let Some(path) = flags.path("config") {
        let file = read(root, &path);
        if let Ok(file) = &file {
            merged.kubelet.eviction_default_since = later_eviction_defaults(&file.value);
        }
        let file = file.map(|file| Document { value: with_file_defaults(file.value, &path), ..file });
        merged.add(path, file);
    }
    match drop_ins::list(root, flags, copies) {
        Ok(paths) => paths.into_iter().for_each(|path| merged.add(path.clone(), read(root, &path))),
        Err((folder, error)) => merged.note(&Problem::Unreadable(folder, error)),
    }
    merged.with_flags(flags)
}

struct Merged {
    fields: Value,
    kubelet: Kubelet,
}

impl Merged {
    fn add(&mut self, path: String, file: Result<Document, Problem>) {
        let Document { value: fields, is_json, .. } = match file {
            Ok(file) => file,
            Err(problem) => return self.note(&problem),
        };
        if self.kubelet.config_files.is_empty() || SHUTDOWN_FIELDS.iter().any(|name| fields.get(name).is_some()) {
            self.kubelet.shutdown_config_file.clone_from(&path);
            self.kubelet.shutdown_config_json = is_json;
        }
        if !self.kubelet.config_files.is_empty() {
            for (signal, _) in entries(&fields["evictionHard"]) {
                self.kubelet.eviction_default_since.remove(&signal);
            }
        }
        json_patch::merge(&mut self.fields, &fields);
        self.kubelet.config_files.push(path);
    }

    fn note(&mut self, problem: &Problem) {
        if self.kubelet.config_problem.is_empty() {
            self.kubelet.config_problem = problem.to_string();
        }
    }

    /// A flag replaces its whole field, except that feature gates merge.
    fn with_flags(self, flags: &Flags) -> Kubelet {
        let Self { fields, mut kubelet } = self;
        let text = |name: &str| fields[name].as_str().unwrap_or_default();
        let gates = entries(&fields["featureGates"]).filter_map(|(name, on)| Some((name, on.as_bool()?)));
        let gate_flags = flags.pairs("feature-gates", '=').map(|(name, on)| (name, on.starts_with(['t', 'T', '1'])));
        let by_signal = |flag: &str, separator: char, field: &str| -> BTreeMap<String, String> {
            match flags.get(flag) {
                Some(_) => flags.pairs(flag, separator).collect(),
                None => {
                    entries(&fields[field]).filter_map(|(signal, at)| Some((signal, at.as_str()?.into()))).collect()
                }
            }
        };
        if flags.get("eviction-hard").is_some() {
            kubelet.eviction_default_since.clear();
        }
        let log_size = flags.get("container-log-max-size").unwrap_or(text("containerLogMaxSize")).parse::<Quantity>();
        let log_files = flags.get("container-log-max-files").and_then(|count| count.parse().ok());
        let log_files = log_files.or(fields["containerLogMaxFiles"].as_u64()).unwrap_or(5);
        let isolation = flags.get("local-storage-capacity-isolation").map(|on| !on.starts_with(['f', 'F', '0']));
        Kubelet {
            static_pod_path: absolute("/", flags.get("pod-manifest-path").unwrap_or(text("staticPodPath"))),
            has_static_pod_url: !flags.get("manifest-url").unwrap_or(text("staticPodURL")).is_empty(),
            pod_logs_dir: Some(text("podLogsDir")).filter(|path| !path.is_empty()).unwrap_or("/var/log/pods").into(),
            shutdown_grace_period_millis: millis(&fields[SHUTDOWN_FIELDS[0]]).unwrap_or(0),
            shutdown_grace_period_critical_pods_millis: millis(&fields[SHUTDOWN_FIELDS[1]]).unwrap_or(0),
            shutdown_grace_period_by_pod_priority: priority_graces(&fields[SHUTDOWN_FIELDS[2]]).unwrap_or_default(),
            feature_gates: gates.chain(gate_flags).collect(),
            eviction_hard: by_signal("eviction-hard", '<', "evictionHard"),
            eviction_soft: by_signal("eviction-soft", '<', "evictionSoft"),
            eviction_soft_grace_period: by_signal("eviction-soft-grace-period", '=', "evictionSoftGracePeriod"),
            storage_limits_unenforced: isolation.or(fields["localStorageCapacityIsolation"].as_bool()) == Some(false),
            container_log_max_bytes: log_size
                .map_or(10 << 20, |size| size.units().try_into().unwrap_or(u64::MAX))
                .saturating_mul(log_files),
            ..kubelet
        }
    }
}

fn read(root: &HostRoot, path: &str) -> Result<Document, Problem> {
    let unusable = |reason: String| Problem::Unusable(path.into(), reason);
    let bytes = root.read(path, MAX_CONFIG_BYTES).map_err(|error| Problem::Unreadable(path.into(), error))?;
    let file = document::parse(&bytes).map_err(|error| unusable(error.to_string()))?;
    let fields = &file.value;
    if fields["kind"] != "KubeletConfiguration" {
        return Err(unusable("its kind is not KubeletConfiguration".into()));
    }
    let [total, critical, by_priority] = SHUTDOWN_FIELDS;
    if let Some(name) = [total, critical].into_iter().find(|name| millis(&fields[name]).is_none()) {
        return Err(unusable(format!("{name} is not a duration such as 90s")));
    }
    match priority_graces(&fields[by_priority]) {
        Some(_) => Ok(file),
        None => {
            Err(unusable(format!("{by_priority} is not a list of priority and shutdownGracePeriodSeconds numbers")))
        }
    }
}

/// Applies what the kubelet does only for its main file: it resolves relative paths against the file's folder, and
/// fills in the default eviction thresholds.
fn with_file_defaults(mut fields: Value, path: &str) -> Value {
    let folder = Path::new(path).parent().unwrap_or(Path::new("/"));
    for name in ["staticPodPath", "podLogsDir"] {
        if let Some(Value::String(path)) = fields.get_mut(name) {
            *path = absolute(folder, path);
        }
    }
    if fields["evictionHard"].is_null() || fields["mergeDefaultEvictionSettings"] == true {
        let defaults = DEFAULT_EVICTION_HARD.into_iter().map(|(signal, at)| (signal.to_owned(), at.into()));
        let own = entries(&fields["evictionHard"]).map(|(signal, at)| (signal, at.clone()));
        fields["evictionHard"] = defaults.chain(own).collect::<Map<_, _>>().into();
    }
    fields
}

/// The default thresholds that only later kubelets add to a main file, each with the first minor version that does.
fn later_eviction_defaults(fields: &Value) -> BTreeMap<String, u64> {
    let mut since = BTreeMap::new();
    if fields["evictionHard"].is_null() {
        since.insert("imagefs.inodesFree".into(), 30);
    } else if fields["mergeDefaultEvictionSettings"] == true {
        for (signal, _) in
            DEFAULT_EVICTION_HARD.into_iter().filter(|(signal, _)| fields["evictionHard"][signal].is_null())
        {
            since.insert(signal.into(), 33);
        }
    }
    since
}

/// `None` if the kubelet would refuse the value.
fn millis(duration: &Value) -> Option<i64> {
    if duration.is_null() { Some(0) } else { parse_go_duration(duration.as_str()?).ok()?.as_millis().try_into().ok() }
}

/// `None` if the kubelet would refuse the value.
fn priority_graces(list: &Value) -> Option<Vec<PriorityGrace>> {
    let number = |value: &Value| if value.is_null() { Some(0) } else { value.as_i64() };
    let parse = |entry: &Value| {
        let priority = number(&entry["priority"])?.try_into().ok().filter(|_| entry.is_object())?;
        Some(PriorityGrace { priority, grace_seconds: number(&entry["shutdownGracePeriodSeconds"])? })
    };
    if list.is_null() { Some(Vec::new()) } else { list.as_array()?.iter().map(parse).collect() }
}

fn entries(map: &Value) -> impl Iterator<Item = (String, &Value)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value))
}
