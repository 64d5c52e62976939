//! The zones that node labels, node selector terms and pod specs name.

use std::collections::BTreeSet;

use nodewise_findings::fix;
use nodewise_model::{Node, NodeSelectorTerm, PodSpec, is_azure_fault_domain};
use nodewise_placement::translation::AZURE_DISK;
use nodewise_proto::v1::{Patch, Subject};
use serde_json::json;

use super::node_index::NodeIndex;

/// Matches the standard and the beta zone label, and those of CSI drivers. vSphere's ends in the name of a tag
/// category, which is `k8s-zone` by convention.
pub(super) fn is_zone_key(key: &str) -> bool {
    key.ends_with("/zone") || (key.starts_with("topology.") && key.ends_with("-zone"))
}

/// AWS names a zone differently in each account, and gives it an id that is the same in all.
pub(super) const ZONE_ID_LABEL: &str = "topology.k8s.aws/zone-id";

/// Whether a zone is known only by an id such as `use1-az4`, because no node shows its name.
fn is_zone_id(zone: &str) -> bool {
    zone.rsplit_once("-az").is_some_and(|(region, number)| !region.contains('-') && number.parse::<u8>().is_ok())
}

/// The zones that the terms require, by name or else by id.
pub(super) fn listed_zones(index: &NodeIndex, terms: &[NodeSelectorTerm]) -> BTreeSet<String> {
    let named = listed_values(terms, is_zone_key);
    let ids = listed_values(terms, |key| key == ZONE_ID_LABEL);
    if named.is_empty() { ids.iter().map(|id| index.zone_with_id(id).into()).collect() } else { named }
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
pub(super) fn selected_zones(index: &NodeIndex, spec: &PodSpec) -> Option<BTreeSet<String>> {
    let by_name = spec.node_selector.iter().find(|(key, _)| is_zone_key(key)).map(|(_, zone)| zone.as_str());
    let zones = match by_name.or_else(|| Some(index.zone_with_id(spec.node_selector.get(ZONE_ID_LABEL)?))) {
        Some(zone) => [zone.into()].into(),
        None => {
            let terms = &spec.affinity.node_affinity.required.as_ref()?.node_selector_terms;
            let of_term = |term| Some(listed_zones(index, term)).filter(|zones| !zones.is_empty());
            terms.chunks(1).map(of_term).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()
        }
    };
    Some(zones).filter(are_named)
}

/// An id cannot be compared with the name of a zone.
pub(super) fn are_named(zones: &BTreeSet<String>) -> bool {
    !zones.iter().any(|zone| is_zone_id(zone))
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
