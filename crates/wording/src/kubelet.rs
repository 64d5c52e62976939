//! A node's kubelet and the files of its static pods.

use nodewise_proto::v1::{Kubelet, Manifest, Observation};

use crate::{Note, Section, Span, Table, Tone};

/// Empty if no kubelet was found.
pub fn sections(observation: &Observation) -> Vec<Section> {
    let Some(kubelet) = &observation.kubelet else { return Vec::new() };
    let changed = match kubelet.changed_config_files.join(", ") {
        files if files.is_empty() => files,
        files => format!("{files}: written after the kubelet started, so it may still use the earlier settings"),
    };
    let facts = [
        ("Found", origin(kubelet, observation.live)),
        ("Distribution", kubelet.distribution.as_str().into()),
        ("Unit", kubelet.service.as_str().into()),
        ("Configuration", kubelet.config_files.join(", ").into()),
        ("Problem", Tone::Warn.on(&kubelet.config_problem)),
        ("Changed", Tone::Warn.on(changed)),
        ("Root folder", kubelet.root_dir.as_str().into()),
        ("Manifests", manifest_path(kubelet).into()),
    ];
    let static_pods = observation.static_pods.iter().filter(|all| !all.manifests.is_empty());
    [Section::of_facts("Kubelet", facts)].into_iter().chain(static_pods.map(|all| manifests(&all.manifests))).collect()
}

fn manifests(manifests: &[Manifest]) -> Section {
    let notes = manifests.iter().flat_map(|manifest| {
        let note = |ignored| Note::caveat(format!("the kubelet ignores {ignored} in {}", manifest.path));
        manifest.ignored.iter().map(note)
    });
    let table = Table::new(["File", "State", "Pod", "Priority", "Class"], manifests.iter().map(row));
    Section { notes: notes.collect(), ..Section::of_table("Static pods", table) }
}

fn origin(kubelet: &Kubelet, is_live: bool) -> Span {
    let source = if kubelet.found_by == "unit" { "from its systemd unit" } else { "by the usual paths" };
    match kubelet.pid {
        Some(pid) => format!("process {pid}").into(),
        None if is_live => Tone::Warn.on(format!("{source}: it is not running")),
        None => source.into(),
    }
}

fn manifest_path(kubelet: &Kubelet) -> String {
    match kubelet.static_pod_path.as_str() {
        "" => "none: staticPodPath is not set".into(),
        path if kubelet.static_pod_path_assumed => format!("{path} (assumed)"),
        path => path.into(),
    }
}

fn row(manifest: &Manifest) -> [Span; 5] {
    let name = manifest.path.rsplit('/').next().unwrap_or_default();
    let file = if manifest.candidate { Tone::Strong.on(format!("{name} (candidate)")) } else { name.into() };
    let pod = manifest.pod.as_ref();
    [
        file,
        state(manifest),
        pod.map(|pod| format!("{}/{}", pod.namespace, pod.name)).unwrap_or_default().into(),
        pod.map(|pod| pod.priority.map_or("0 (unset)".into(), |priority| priority.to_string()))
            .unwrap_or_default()
            .into(),
        pod.map_or("", |pod| &pod.priority_class_name).into(),
    ]
}

fn state(manifest: &Manifest) -> Span {
    match manifest {
        Manifest { in_effect: true, .. } => Tone::Good.on("in effect"),
        Manifest { unreadable, .. } if !unreadable.is_empty() => Tone::Warn.on("not checked"),
        Manifest { pod: Some(_), refused_for_references: false, .. } => Tone::Warn.on("overridden"),
        _ => Tone::Bad.on("refused"),
    }
}
