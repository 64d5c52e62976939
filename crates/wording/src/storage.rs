//! Pods' storage, emptyDirs and volume mounts.

use std::cmp::Reverse;

use nodewise_model::units::{bytes, count, measured_bytes, measured_share, span};
use nodewise_proto::v1::{EmptyDir, EmptyDirLimit, Observation, PodStorage, VolumeMount};

use crate::{Detail, Note, Section, Span, Table, Tone, time};

/// A brief answer lists only this many pods.
const MAX_PODS: usize = 20;

/// Whether all of the pods' folders were seen, so that an empty list of emptyDirs means that there are none.
pub fn is_scanned(observation: &Observation) -> bool {
    observation.storage.as_ref().is_some_and(|storage| storage.problem.is_empty())
}

/// The order of the rows of [`empty_dirs`]: the nearest to its limit first, then the largest.
pub fn fullest_first(empty_dirs: &[EmptyDir]) -> Vec<&EmptyDir> {
    let mut ordered: Vec<&EmptyDir> = empty_dirs.iter().collect();
    ordered.sort_by_key(|dir| {
        Reverse((dir.limit.as_ref().map_or(0, |limit| (share(limit) * 10.0) as u64), dir.used_bytes))
    });
    ordered
}

pub fn empty_dirs(empty_dirs: &[EmptyDir], is_scanned: bool, detail: Detail) -> Section {
    let ordered = fullest_first(empty_dirs);
    let headers = [
        "Node",
        "Pod",
        "Volume",
        "Medium",
        "Used",
        "Inodes",
        "Limit",
        "Growth",
        "Time left",
        "Unchanged since",
        "Checked every",
    ];
    let table = Table::new(headers, ordered.iter().map(|dir| empty_dir_row(dir)));
    let table = if detail.is_full() { table } else { table.without(&headers[9..]) };
    let notes = ordered.iter().filter(|dir| dir.partial).map(|dir| {
        let pod = pod_name(&dir.namespace, &dir.pod, &dir.pod_uid);
        Note::caveat(format!("{} of {pod} is counted in part: {}", dir.volume, dir.problem))
    });
    let none = if is_scanned { "None were seen.".into() } else { Tone::Warn.on("Not checked.") };
    Section {
        remark: empty_dirs.is_empty().then_some(none),
        notes: notes.collect(),
        ..Section::of_table("emptyDirs", table)
    }
}

/// The nearest to its limit first, then the largest. Absent if no pod holds anything.
pub fn pods(pods: &[PodStorage], detail: Detail) -> Option<Section> {
    let mut ordered: Vec<&PodStorage> = pods.iter().filter(|pod| pod.used_bytes > 0).collect();
    ordered.sort_by_key(|pod| Reverse((pod.limit.as_ref().is_some_and(|limit| limit.is_near), pod.used_bytes)));
    let headers = ["Node", "Pod", "Used", "Layers", "Logs", "emptyDirs", "Limit", "Growth", "Time left"];
    let table = Table::new(headers, ordered.iter().take(detail.limit(MAX_PODS)).map(|pod| pod_row(pod)));
    let remark = left_out(ordered.len() - table.rows.len(), "smaller pod");
    (!ordered.is_empty()).then(|| Section { remark, ..Section::of_table("Pods' ephemeral storage", table) })
}

/// Absent if there are none.
pub fn mounts(mounts: &[VolumeMount], detail: Detail) -> Option<Section> {
    // A staging mount repeats its pods' mounts, so it is listed only if it is in trouble.
    let is_listed = |mount: &&VolumeMount| detail.is_full() || !mount.pod_uid.is_empty() || !mount.trouble.is_empty();
    let headers = ["Node", "Pod", "Volume", "Claim", "Driver", "Type", "Server", "Trouble", "Path"];
    let table = Table::new(headers, mounts.iter().filter(is_listed).map(mount_row));
    let table = if detail.is_full() { table } else { table.without(&["Path"]) };
    let remark = left_out(mounts.len() - table.rows.len(), "staging mount");
    (!mounts.is_empty()).then(|| Section { remark, ..Section::of_table("Volume mounts", table) })
}

fn left_out(rows: usize, noun: &str) -> Option<Span> {
    (rows > 0).then(|| Tone::Dim.on(format!("and {}, which -o wide lists", count(rows, noun))))
}

fn pod_row(pod: &PodStorage) -> [Span; 9] {
    [
        pod.node.as_str().into(),
        pod_name(&pod.namespace, &pod.pod, &pod.pod_uid).into(),
        measured_bytes(pod.used_bytes, pod.partial).into(),
        measured_bytes(pod.writable_layer_bytes, pod.partial && pod.writable_layer_bytes == 0).into(),
        bytes(pod.log_bytes).into(),
        bytes(pod.empty_dir_bytes).into(),
        pod.limit.as_ref().map(|limit| limit_cell(limit, &limit.container)).unwrap_or_default(),
        growth(pod.growth_bytes_per_second).into(),
        pod.limit.as_ref().and_then(|limit| limit.seconds_left).map(seconds).unwrap_or_default().into(),
    ]
}

/// `whose` says which limit it is, where the column does not.
fn limit_cell(limit: &EmptyDirLimit, whose: &str) -> Span {
    let share = measured_share(limit.used_bytes, limit.partial, limit.bytes);
    let tone = if limit.is_near { Tone::Warn } else { Tone::Plain };
    tone.on(if whose.is_empty() { share } else { format!("{share} ({whose})") })
}

pub(crate) fn growth(bytes_per_second: u64) -> String {
    if bytes_per_second == 0 { String::new() } else { format!("{}/min", bytes(bytes_per_second.saturating_mul(60))) }
}

pub(crate) fn seconds(seconds: u64) -> String {
    span(seconds.try_into().unwrap_or(i64::MAX))
}

fn empty_dir_row(dir: &EmptyDir) -> [Span; 11] {
    let inodes = match (dir.inodes, dir.partial) {
        (0, true) => String::new(),
        (inodes, true) => format!("at least {inodes}"),
        (inodes, false) => inodes.to_string(),
    };
    let limit =
        dir.limit.as_ref().map(|limit| limit_cell(limit, if limit.source == "sizeLimit" { "" } else { &limit.source }));
    [
        dir.node.as_str().into(),
        pod_name(&dir.namespace, &dir.pod, &dir.pod_uid).into(),
        dir.volume.as_str().into(),
        (if dir.medium.is_empty() { "Disk" } else { &dir.medium }).into(),
        measured_bytes(dir.used_bytes, dir.partial).into(),
        inodes.into(),
        limit.unwrap_or_default(),
        growth(dir.growth_bytes_per_second).into(),
        dir.limit.as_ref().and_then(|limit| limit.seconds_left).map(seconds).unwrap_or_default().into(),
        time(dir.measured_time).into(),
        Some(dir.interval_seconds.into()).filter(|interval| *interval > 0).map(seconds).unwrap_or_default().into(),
    ]
}

fn mount_row(mount: &VolumeMount) -> [Span; 9] {
    [
        mount.node.as_str().into(),
        pod_name(&mount.namespace, &mount.pod, &mount.pod_uid).into(),
        mount.volume.as_str().into(),
        mount.claim.as_str().into(),
        (if mount.driver.is_empty() { &mount.plugin } else { &mount.driver }).into(),
        mount.fs_type.as_str().into(),
        mount.servers.join(",").into(),
        Tone::Bad.on(&mount.trouble),
        mount.path.as_str().into(),
    ]
}

fn share(limit: &EmptyDirLimit) -> f64 {
    limit.used_bytes as f64 / limit.bytes.max(1) as f64
}

pub(crate) fn pod_name(namespace: &str, name: &str, uid: &str) -> String {
    if name.is_empty() { uid.into() } else { format!("{namespace}/{name}") }
}
