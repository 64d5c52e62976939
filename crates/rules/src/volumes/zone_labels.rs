//! The zones that node labels, node selector terms and pod specs name.

use std::collections::BTreeSet;

use nodewise_findings::fix;
use nodewise_model::{Node, NodeSelectorTerm, PodSpec, is_azure_fault_domain};
use nodewise_placement::translation::AZURE_DISK;
use nodewise_proto::v1::{Patch, Subject};
use serde_json::json;

/// Matches the standard and the beta zone label, and those of CSI drivers. vSphere's ends in the name of a tag
/// category, which is `k8s-zone` by convention.
pub(super) fn is_zone_key(key: &str) -> bool {
    key.ends_with("/zone") || (key.starts_with("topology.") && key.ends_with("-zone"))
}

/// The values that the terms require, with `In`, of the keys that `is_wanted` accepts.
pub(super) fn listed_values(terms: &[NodeSelectorTerm], is_wanted: fn(&str) -> bool) -> BTreeSet<String> {
    let requirements = terms.iter().flat_map(|term| &term.match_expressions);
    let lists = requirements.filter(|one| is_wanted(&one.key) && matches!(&*one.operator, "In" | ""));
    lists.flat_map(|list| list.values.iter().cloned()).collect()
}

/// The zone as a driver's label spells it. An Azure node outside any availability zone has its fault domain's number in
/// the standard label, and an empty value in the driver's.
pub(super) fn as_driver_spells<'z>(key: &str, zone: &'z str) -> &'z str {
    if Some(key) == AZURE_DISK.zone_key && is_azure_fault_domain(zone) { "" } else { zone }
}

/// The zones to which a pod's node selector or affinity restricts it. `None` if it does not name any.
pub(super) fn selected_zones(spec: &PodSpec) -> Option<BTreeSet<String>> {
    if let Some((_, zone)) = spec.node_selector.iter().find(|(key, _)| is_zone_key(key)) {
        return Some([zone.clone()].into());
    }
    let terms = &spec.affinity.node_affinity.required.as_ref()?.node_selector_terms;
    let each_names_some = terms.chunks(1).all(|term| !listed_values(term, is_zone_key).is_empty());
    each_names_some.then(|| listed_values(terms, is_zone_key))
}

/// The patch that gives a node a zone or region label that it lacks, if its other such labels agree on the value. A
/// guess would send pods to where their disks cannot attach.
pub(super) fn label_patch(node: &Node, key: &str) -> Option<Patch> {
    let ending = ["/zone", "/region"].into_iter().find(|ending| key.ends_with(ending))?;
    let mut values = node.metadata.labels.iter().filter(|(key, _)| key.ends_with(ending)).map(|(_, value)| value);
    // A number is an Azure fault domain.
    let value = values.next().filter(|value| !value.bytes().all(|byte| byte.is_ascii_digit()))?;
    let body = json!({"metadata": {"labels": {key: value}}});
    values.all(|other| other == value).then(|| fix::patch(Subject::node(node.name()), "merge", &body))
}
