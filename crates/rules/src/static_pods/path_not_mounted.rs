use std::path::Path;

use nodewise_proto::{
    Severity,
    v1::{Subject, UnmountedPath},
};
use serde_json::json;

use super::manifests::{self, pod_label};
use crate::{Check, Host, Outcome, Rule};

pub static RULE: Rule = Rule {
    id: "static-pod-path-not-mounted",
    severity: Severity::Critical,
    summary: "A control-plane flag names a file outside every mount.",
    explanation: "A flag such as --audit-policy-file or --encryption-provider-config is read inside the container. \
        If no volume is mounted there, the program exits with \"no such file or directory\" although the file is on \
        the node, and with the API server down kubectl cannot show why. What it writes outside a mount, such as \
        etcd's data or an audit log (a warning), is lost at each restart. A file that is built into a custom image \
        is fine, and nodewise cannot see it. Commands inside shell scripts are not checked.",
    fix: "Add a hostPath volume for the path, and mount it in the container.",
    needs: &[],
    reads: &[],
    check: Check::Host(check),
};

const AUDIT_LOG: &str = "--audit-log-path";

fn check(host: &Host, outcome: &mut Outcome) {
    for (manifest, _) in manifests::in_effect(host, outcome) {
        for unmounted in &manifest.unmounted_paths {
            let UnmountedPath { container, flag, path, on_host } = unmounted;
            let file = &manifest.path;
            let is_written = written_folder(unmounted).is_some();
            let effect =
                if is_written { "what it writes there is lost at each restart" } else { "it cannot open the file" };
            let message = format!("Static pod {} has no mount for {path}, so {effect}.", pod_label(manifest));
            let mut found = outcome.found(format!("{file} {flag} {path}"), Subject::file(file), message);
            if flag == AUDIT_LOG {
                found.severity(Severity::Warning);
            }
            found
                .evidence(format!("container {container} has {flag}={path}, and none of its volumeMounts covers that"));
            if *on_host {
                found.evidence(format!("{path} exists on the node"));
            } else if !is_written && host.observation.live {
                found.evidence(format!("{path} is not on the node either")).fix(format!("Create {path} on the node."));
            }
            let (mount, volume) = entries(unmounted, manifest.json);
            found.fix(format!("In {file}, add this to the volumeMounts of container {container}:")).fix_lines(mount);
            found.fix("Add this to spec.volumes:").fix_lines(volume);
            manifests::advise_on_edit(&mut found, host);
        }
    }
}

/// The folder to mount, where the flag names something that the program writes.
fn written_folder(UnmountedPath { flag, path, .. }: &UnmountedPath) -> Option<&str> {
    match flag.as_str() {
        AUDIT_LOG => Path::new(path).parent()?.to_str(),
        _ => flag.ends_with("-dir").then_some(path),
    }
}

/// The mount and the volume to add.
fn entries(unmounted: &UnmountedPath, is_json: bool) -> (String, String) {
    let folder = written_folder(unmounted);
    let (name, path) = (json!(unmounted.flag.trim_start_matches('-')), json!(folder.unwrap_or(&unmounted.path)));
    let (read_only, r#type) = if folder.is_some() { (false, "DirectoryOrCreate") } else { (true, "File") };
    if is_json {
        let mount = json!({"name": name, "mountPath": path, "readOnly": read_only});
        return (mount.to_string(), json!({"name": name, "hostPath": {"path": path, "type": r#type}}).to_string());
    }
    (
        format!("- name: {name}\n  mountPath: {path}\n  readOnly: {read_only}"),
        format!("- name: {name}\n  hostPath:\n    path: {path}\n    type: {}", r#type),
    )
}
