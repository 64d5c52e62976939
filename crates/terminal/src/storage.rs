//! Pods' storage, emptyDirs and volume mounts.

use std::cmp::Reverse;

use nodewise_model::units::{bytes, count, measured_bytes, measured_share, span};
use nodewise_proto::v1::{EmptyDir, EmptyDirLimit, GetStorageResponse, PodStorage, VolumeMount};

use crate::{Render, Screen, Span, Tone};

/// Unless the output is wide, only this many pods are listed.
const MAX_PODS: usize = 20;

impl Render for GetStorageResponse {
    fn render(&self, screen: &mut Screen) {
        if self.disks.is_empty() {
            screen.line([Tone::Warn.on("No node's emptyDirs were seen.")]);
        } else {
            screen.disks(&self.disks);
            screen.pod_storage(&self.pods);
            screen.empty_dirs(&self.empty_dirs);
        }
        screen.volume_mounts(&self.mounts);
        screen.not_checked(&self.not_checked);
        screen.basis(self.basis.as_ref());
    }
}

impl Screen {
    /// The nearest to its limit first, then the largest.
    pub(crate) fn empty_dirs(&mut self, empty_dirs: &[EmptyDir]) {
        self.heading("emptyDirs");
        if empty_dirs.is_empty() {
            return self.line(["None were seen."]);
        }
        let mut ordered: Vec<&EmptyDir> = empty_dirs.iter().collect();
        ordered.sort_by_key(|dir| {
            Reverse((dir.limit.as_ref().map_or(0, |limit| (share(limit) * 10.0) as u64), dir.used_bytes))
        });
        let headers = [
            "NODE",
            "POD",
            "VOLUME",
            "MEDIUM",
            "USED",
            "INODES",
            "LIMIT",
            "GROWTH",
            "TIME LEFT",
            "UNCHANGED SINCE",
            "CHECKED EVERY",
        ];
        let columns = if self.is_wide() { headers.len() } else { headers.len() - 2 };
        self.table(&headers[..columns], ordered.iter().map(|dir| empty_dir_row(dir).into_iter().take(columns)));
        for dir in ordered.iter().filter(|dir| dir.partial) {
            let pod = pod_name(&dir.namespace, &dir.pod, &dir.pod_uid);
            self.paragraph(
                "Note: ",
                Tone::Warn.on(format!("{} of {pod} is counted in part: {}", dir.volume, dir.problem)),
            );
        }
    }

    /// The nearest to its limit first, then the largest.
    fn pod_storage(&mut self, pods: &[PodStorage]) {
        let mut ordered: Vec<&PodStorage> = pods.iter().filter(|pod| pod.used_bytes > 0).collect();
        if ordered.is_empty() {
            return;
        }
        ordered.sort_by_key(|pod| Reverse((pod.limit.as_ref().is_some_and(|limit| limit.is_near), pod.used_bytes)));
        let hidden = if self.is_wide() { 0 } else { ordered.len().saturating_sub(MAX_PODS) };
        self.heading("Pods' ephemeral storage");
        let headers = ["NODE", "POD", "USED", "LAYERS", "LOGS", "EMPTYDIRS", "LIMIT", "GROWTH", "TIME LEFT"];
        self.table(&headers, ordered[..ordered.len() - hidden].iter().map(|pod| pod_row(pod)));
        if hidden > 0 {
            self.line([Tone::Dim.on(format!("and {}, which -o wide lists", count(hidden, "smaller pod")))]);
        }
    }

    fn volume_mounts(&mut self, mounts: &[VolumeMount]) {
        if mounts.is_empty() {
            return;
        }
        // A staging mount repeats its pods' mounts, so it is listed only if it is in trouble.
        let is_listed = |mount: &&VolumeMount| self.is_wide() || !mount.pod_uid.is_empty() || !mount.trouble.is_empty();
        let listed: Vec<&VolumeMount> = mounts.iter().filter(is_listed).collect();
        self.heading("Volume mounts");
        let headers = ["NODE", "POD", "VOLUME", "CLAIM", "DRIVER", "TYPE", "SERVER", "TROUBLE", "PATH"];
        let columns = if self.is_wide() { headers.len() } else { headers.len() - 1 };
        self.table(&headers[..columns], listed.iter().map(|mount| mount_row(mount).into_iter().take(columns)));
        if let hidden @ 1.. = mounts.len() - listed.len() {
            self.line([Tone::Dim.on(format!("and {}, which -o wide lists", count(hidden, "staging mount")))]);
        }
    }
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
        Screen::time(dir.measured_time).into(),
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
