//! The parts of fixes that several rules print.

use nodewise_findings::{Found, fix};
use nodewise_proto::v1::{PlannedPod, Subject};
use serde_json::json;

use crate::{
    Host,
    host_file::{self, Fields},
    node_storage,
    static_pods::edit::{Change, Edit},
};

/// Says how to set fields of a pod's spec, in whatever owns it.
pub fn set_in_spec(found: &mut Found, host: &Host, advice: &str, owner: &Subject, fields: &Fields) {
    let mut manifests = host.observation.static_pods.iter().flat_map(|all| &all.manifests);
    let spec: serde_json::Map<_, _> = fields.iter().map(|(key, value)| ((*key).into(), value.clone())).collect();
    if let Some(manifest) = manifests.find(|manifest| manifest.path == owner.name) {
        let Some(edit) = Edit::begin(found, host, manifest, Change::Spec(fields)) else { return };
        found.fix(format!("{advice}, in {}:", edit.target)).steps([edit.file.set_in_spec(fields)]);
        edit.finish(found);
    } else if let Some(patch) = fix::template_patch(owner, "merge", json!({"spec": spec})) {
        found.fix(format!("{advice}. That takes new pods:")).patch(patch);
        found.at_risk(node_storage::lost_on_restart(host, owner));
    } else {
        let lines = host_file::spec_lines(fields, false);
        found.fix(format!("{advice}, in the pod spec of {owner}, and create the pod again:")).file_lines("", lines);
        found.at_risk(node_storage::lost_on_restart(host, owner));
    }
}

pub fn owner_of(pod: &PlannedPod) -> Subject {
    pod.owner.clone().unwrap_or_else(|| Subject::new("Pod", &pod.namespace, &pod.name))
}

/// A pod's owner, as a sentence names it.
pub fn described(owner: &Subject) -> String {
    if owner.kind == "File" { format!("The static pod in {}", owner.name) } else { owner.to_string() }
}

/// The subject of a finding about the kubelet's settings.
pub fn config_subject(host: &Host) -> Subject {
    match host.kubelet.shutdown_config_file.as_str() {
        "" => Subject::new("KubeletConfiguration", "", "kubelet"),
        file => Subject::file(file),
    }
}
