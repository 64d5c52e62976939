//! Nodes' file systems: how full they are, what fills them, and who is evicted first.

use std::cmp::Reverse;

use nodewise_model::units::{bytes, measured_bytes, percent};
use nodewise_proto::v1::{DiskShare, EvictionCandidate, EvictionThreshold, FileSystem, NodeDisk, disk_share::Kind};

use crate::{
    Note, Section, Span, Table, Tone,
    storage::{growth, pod_name, seconds},
};

/// A line for each file system, and all about them if they are one node's.
pub fn sections(disks: &[NodeDisk]) -> Vec<Section> {
    let headers = [
        "Node",
        "Disk",
        "Size",
        "Available",
        "Evicts below",
        "Time left",
        "Pods",
        "Images",
        "Volumes",
        "Other",
        "Evicted next",
    ];
    let rows = |node: &NodeDisk| node.known_file_systems().iter().map(|at| row(&node.node, at)).collect::<Vec<_>>();
    let mut overview = Section::of_table("Disks", Table::new(headers, disks.iter().flat_map(rows)));
    let [only] = disks else { return vec![overview] };
    if !only.layers_problem.is_empty() {
        overview.notes.push(Note::caveat(format!("writable layers are not measured: {}", only.layers_problem)));
    }
    let file_systems = only.known_file_systems();
    let details = file_systems.iter().flat_map(|file_system| [shares(file_system), eviction_order(file_system)]);
    [overview].into_iter().chain(details.filter(|section| !section.table.rows.is_empty())).collect()
}

/// Each kind's total, with its largest folders under it.
fn shares(file_system: &FileSystem) -> Section {
    let mut totals: Vec<&DiskShare> = file_system.shares.iter().filter(|at| at.used_bytes > 0 || at.partial).collect();
    totals.sort_by_key(|total| Reverse(total.used_bytes));
    let row = |indent: &str, share: &DiskShare| {
        let used = match share.kind() {
            Kind::Other if share.partial => format!("at most {}", bytes(share.used_bytes)),
            _ => measured_bytes(share.used_bytes, share.partial),
        };
        let of_disk = file_system.disk.map(|disk| percent(share.used_bytes as f64 / disk.capacity_bytes.max(1) as f64));
        let inodes = Some(share.inodes).filter(|inodes| *inodes > 0).map(|inodes| inodes.to_string());
        let label = format!("{indent}{}", share.label());
        [label, used, of_disk.unwrap_or_default(), inodes.unwrap_or_default(), growth(share.growth_bytes_per_second)]
    };
    let rows = totals.into_iter().flat_map(|total| {
        let folders = file_system.largest.iter().filter(move |folder| folder.kind == total.kind);
        [row("", total)].into_iter().chain(folders.map(|folder| row("- ", folder)))
    });
    let table = Table::new(["What", "Used", "Of disk", "Inodes", "Growth"], rows);
    Section::of_table(format!("What fills {}", file_system.roles.join(", ")), table)
}

fn eviction_order(file_system: &FileSystem) -> Section {
    let when = file_system.thresholds.first().map(|first| format!("at {}", first.label()));
    let title = format!("Evicted first {}", when.as_deref().unwrap_or("under disk pressure"));
    let row = |pod: &EvictionCandidate| {
        let used = match file_system.ranked_by_inodes {
            true => format!("{} inodes", pod.inodes),
            false => measured_bytes(pod.used_bytes, file_system.eviction_order_partial),
        };
        [pod_name(&pod.namespace, &pod.pod, ""), used, bytes(pod.request_bytes), pod.priority.to_string()]
    };
    let table = Table::new(["Pod", "Used", "Request", "Priority"], file_system.eviction_order.iter().map(row));
    let doubt = Note::caveat("not all of the pods' storage was measured, so the order may differ");
    Section {
        notes: Vec::from_iter(file_system.eviction_order_partial.then_some(doubt)),
        ..Section::of_table(title, table)
    }
}

fn row(node: &str, file_system: &FileSystem) -> [Span; 11] {
    let total = |kinds: &[Kind]| {
        let shares = || file_system.shares.iter().filter(|share| kinds.contains(&share.kind()));
        let used = shares().map(|share| share.used_bytes).reduce(u64::saturating_add);
        let is_lower_bound = !kinds.contains(&Kind::Other) && shares().any(|share| share.partial);
        Span::from(used.map(|used| measured_bytes(used, is_lower_bound)).unwrap_or_default())
    };
    let first = file_system.thresholds.first();
    let tone = if first.is_some_and(|first| first.is_met == Some(true)) { Tone::Bad } else { Tone::Plain };
    let doubt = if file_system.eviction_order_partial { "?" } else { "" };
    let next = file_system.eviction_order.first().map(|next| pod_name(&next.namespace, &next.pod, "") + doubt);
    [
        node.into(),
        file_system.roles.first().cloned().unwrap_or_default().into(),
        file_system.disk.map(|disk| bytes(disk.capacity_bytes)).unwrap_or_default().into(),
        tone.on(file_system.disk.map(|disk| bytes(disk.available_bytes)).unwrap_or_default()),
        first.map(minimum).unwrap_or_default().into(),
        tone.on(first.and_then(time_left).unwrap_or_default()),
        total(&[Kind::EmptyDir, Kind::WritableLayer, Kind::Logs, Kind::ConfigVolumes]),
        total(&[Kind::Images]),
        total(&[Kind::HostPath, Kind::LocalVolume]),
        total(&[Kind::System, Kind::DeletedFiles, Kind::Reserved, Kind::Other]),
        next.unwrap_or_default().into(),
    ]
}

fn minimum(threshold: &EvictionThreshold) -> String {
    match (threshold.minimum_free, threshold.counts_inodes()) {
        (Some(minimum), true) => format!("{minimum} inodes"),
        (Some(minimum), false) => bytes(minimum),
        (None, true) => format!("{} inodes", threshold.setting),
        (None, false) => threshold.setting.clone(),
    }
}

fn time_left(threshold: &EvictionThreshold) -> Option<String> {
    if threshold.is_met == Some(true) { Some("none".into()) } else { threshold.seconds_left.map(seconds) }
}
