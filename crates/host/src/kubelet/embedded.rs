//! The flags of kubelets that run inside another program, and so have no command line of their own.

use serde_json::Value;

use super::{
    flags::{Copied, Flags, absolute},
    known, unit,
};
use crate::{HostRoot, document, root::MAX_CONFIG_BYTES};

/// No setting has a longer name. Each of a list's values gets a copy of it.
const MAX_KEY_BYTES: usize = 100;

/// The kubelet's flags, given those of the `k3s` process.
pub(super) fn k3s(root: &HostRoot, process: Flags) -> Flags {
    // k3s blanks its arguments once it runs, which leaves them only in its unit.
    let units = unit::command_flags(root, "k3s.service").then(unit::command_flags(root, "k3s-agent.service"));
    rancher(root, "k3s", units.then(process))
}

/// The kubelet's flags, as far as RKE2's units and settings show them.
pub(super) fn rke2(root: &HostRoot) -> Flags {
    let units = unit::command_flags(root, "rke2-server.service").then(unit::command_flags(root, "rke2-agent.service"));
    rancher(root, "rke2", units)
}

/// What k3s or RKE2 gives its kubelet: its own defaults, then each `kubelet-arg`.
fn rancher(root: &HostRoot, product: &str, command_line: Flags) -> Flags {
    let file = command_line.path("config").unwrap_or_else(|| format!("/etc/rancher/{product}/config.yaml"));
    let settings = rancher_settings(root, &file).then(command_line);
    let data = settings.path("data-dir").unwrap_or_else(|| format!("/var/lib/rancher/{product}"));
    let drop_ins = format!("{data}/agent/etc/kubelet.conf.d");
    let manifests = format!("{data}/agent/pod-manifests");
    // Up to 1.31, k3s and RKE2 have no drop-in folder and set everything by flags.
    let has_drop_ins = root.exists(&drop_ins);
    let defaults = match has_drop_ins {
        true => vec![("config-dir", drop_ins.as_str())],
        false => {
            vec![("pod-manifest-path", &*manifests), ("eviction-hard", "imagefs.available<5%,nodefs.available<5%")]
        }
    };
    let name = settings.get("node-name").map(|name| ("hostname-override", name));
    let labels = settings.all("node-label").map(|label| ("node-labels", label));
    let arguments = settings.all("kubelet-arg").filter_map(|argument| argument.trim_start_matches('-').split_once('='));
    // `name+=value` adds to the default. RKE2 applies the flags for logging to a file itself.
    let arguments = arguments.map(|(flag, value)| (flag.trim_end_matches(['+', '-']), value));
    let arguments = arguments.filter(|(flag, _)| product != "rke2" || !known::is_log_file_flag(flag));
    // k3s's `extractConfigArgs` copies these into its drop-in folder as it starts, and does not pass them on.
    let copies = [("config", "10-cli-config.conf"), ("config-dir", "20-cli-config-dir")];
    let (taken, passed): (Vec<_>, Vec<_>) =
        arguments.partition(|(flag, _)| has_drop_ins && copies.iter().any(|(name, _)| name == flag));
    let copied = copies.into_iter().filter_map(|(name, copy)| {
        let (_, source) = taken.iter().rfind(|(flag, _)| *flag == name)?;
        let is_elsewhere = !source.is_empty() && !source.starts_with(&drop_ins);
        is_elsewhere.then(|| Copied { source: absolute("/", source), copy: format!("{drop_ins}/{copy}") })
    });
    let mut flags: Flags = defaults.into_iter().chain(name).chain(labels).chain(passed).collect();
    flags.copied = copied.collect();
    flags.read_from(settings.files.clone())
}

/// A configuration file and its drop-ins. A later key replaces an earlier one, unless it ends in `+`.
fn rancher_settings(root: &HostRoot, file: &str) -> Flags {
    let names =
        root.list(format!("{file}.d")).unwrap_or_default().into_iter().filter_map(|name| name.into_string().ok());
    let drop_ins = names.filter(|name| name.ends_with(".yaml") || name.ends_with(".yml"));
    let paths: Vec<_> = [file.to_owned()].into_iter().chain(drop_ins.map(|name| format!("{file}.d/{name}"))).collect();
    let mut settings: Vec<(String, String)> = Vec::new();
    for document in paths.iter().filter_map(|path| document::parse(&root.read(path, MAX_CONFIG_BYTES).ok()?).ok()) {
        let fields = document.value.as_object().into_iter().flatten();
        for (key, value) in fields.filter(|(key, _)| key.len() <= MAX_KEY_BYTES) {
            settings.retain(|(earlier, _)| earlier != key);
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts = values.iter().filter_map(Value::as_str);
            settings.extend(texts.map(|text| (key.trim_end_matches('+').into(), text.into())));
        }
    }
    settings.into_iter().collect::<Flags>().read_from(paths)
}

/// The kubelet's flags, given those of MicroK8s's `kubelite`, which name the file that holds them.
pub(super) fn microk8s(root: &HostRoot, kubelite: &Flags) -> Flags {
    let file = kubelite.get("kubelet-args-file").unwrap_or("/var/snap/microk8s/current/args/kubelet");
    let snap = [
        ("SNAP", "/snap/microk8s/current"),
        ("SNAP_COMMON", "/var/snap/microk8s/common"),
        ("SNAP_DATA", "/var/snap/microk8s/current"),
    ];
    let environment = snap.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    Flags::parse(&unit::expand(&root.read_text(file, MAX_CONFIG_BYTES).unwrap_or_default(), &environment))
        .read_from(vec![file.into()])
}
