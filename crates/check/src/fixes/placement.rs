//! Makes a workload's hard spreads and anti-affinities preferences.

use nodewise_findings::fix;
use serde_json::{Value, json};

use super::{Edit, fragment::without_empty_fields};
use crate::manifest::Manifest;

/// `None` where something else may be what holds the pods, which only the workload's owner can loosen.
pub(super) fn soften(manifest: &Manifest) -> Option<Edit> {
    let spec = &manifest.object.workload()?.template().spec;
    let has_host_port = spec.all_containers().any(|container| !container.ports.is_empty());
    if has_host_port || !spec.affinity.pod_affinity.required.is_empty() {
        return None;
    }
    let mut fields = json!({});
    if spec.topology_spread_constraints.iter().any(|spread| spread.when_unsatisfiable != "ScheduleAnyway") {
        let mut spreads = spec.topology_spread_constraints.clone();
        for spread in &mut spreads {
            // The API server allows minDomains only in a hard constraint.
            (spread.when_unsatisfiable, spread.min_domains) = ("ScheduleAnyway".into(), None);
        }
        spreads.sort_by(|one, other| one.topology_key.cmp(&other.topology_key));
        spreads.dedup_by(|one, other| one.topology_key == other.topology_key);
        fields["topologySpreadConstraints"] = without_empty_fields(json!(spreads));
    }
    let terms = &spec.affinity.pod_anti_affinity;
    if !terms.required.is_empty() {
        let softened = terms.required.iter().map(|term| json!({"weight": 100, "podAffinityTerm": term}));
        let preferred: Value = terms.preferred.iter().map(|term| json!(term)).chain(softened).collect();
        fields["affinity"] = json!({"podAntiAffinity": {
            "requiredDuringSchedulingIgnoredDuringExecution": null,
            "preferredDuringSchedulingIgnoredDuringExecution": without_empty_fields(preferred),
        }});
    }
    let advice =
        "If replicas may be uneven or share a node for a while, make that a preference. Otherwise run fewer replicas.";
    (fields != json!({})).then(|| Edit {
        advice: advice.into(),
        fields: fix::in_template(&manifest.subject.kind, json!({"spec": fields})),
    })
}
