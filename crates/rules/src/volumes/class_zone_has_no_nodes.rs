use std::collections::BTreeSet;

use nodewise_findings::{Gap, Outcome, fix};
use nodewise_model::{Kind, owner};
use nodewise_proto::Severity;

use super::{class_zones, node_index::NodeIndex, text};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "storage-class-zone-has-no-nodes",
    severity: Severity::Warning,
    summary: "An Immediate class can provision into a zone with no node.",
    explanation: "With Immediate binding, a CSI driver makes the disk in a zone that the class names and checks it \
        against no node. The in-tree plugins refused an empty zone; after migration the same class gives a Bound \
        claim that no pod can use, and no error. It is info if a group at size zero covers the zone.",
    fix: "Make the class again with WaitForFirstConsumer, and with no zone or only zones that have nodes.",
    needs: &[Kind::Node, Kind::StorageClass],
    reads: &[],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    if !world.require_all(Kind::Node, outcome) {
        return;
    }
    let index = NodeIndex::of(world);
    for class in world.cluster.storage_classes.iter().filter(|class| !class.waits_for_consumer()) {
        let Some(named) = class_zones::of(&index, class) else { continue };
        let empty: BTreeSet<String> =
            named.zones.into_iter().filter(|zone| index.in_zones([zone]).is_clear()).collect();
        if empty.is_empty() {
            continue;
        }
        if !index.nodes.is_empty() && index.zoneless().is_full() {
            outcome.not_checked(Gap::NoZoneLabels);
            continue;
        }
        let (subject, zones) = (owner::subject(Kind::StorageClass, &class.metadata), text::zone_names(&empty));
        let message = format!("This class can make volumes in {zones}, where there is no node to attach them to.");
        let mut found = outcome.found(&class.metadata.name, subject.clone(), message);
        let unbound = world.cluster.claims.iter().filter(|claim| claim.spec.volume_name.is_empty());
        let users = unbound.filter(|claim| claim.class_name() == class.metadata.name);
        found.namespaces(users.map(|claim| &claim.metadata.namespace));
        if empty.iter().all(|zone| index.group_covering(&[zone.clone()].into()).is_some()) {
            found.severity(Severity::Info);
        }
        found.evidence(format!("as stored:     {}", named.as_stored));
        let translated = named.as_translated.map(|translated| format!("as translated: {translated}"));
        for fact in translated.into_iter().chain(index.facts_about_empty(&empty)) {
            found.evidence(fact);
        }
        found.evidence("volumeBindingMode is Immediate, so the zone is chosen before any pod is scheduled");
        if empty.iter().any(|zone| zone.trim() != zone) {
            found.evidence("a list of zones is split at commas and not trimmed: remove the spaces");
        }
        for zone in empty.iter().filter(|zone| !zone.trim().is_empty()) {
            found.zone(zone.trim());
        }
        let file = format!("class-{}.yaml", class.metadata.name);
        found
            .fix(format!(
                "These fields cannot be edited, so make the class again: without {zones}, and with \
                 `volumeBindingMode: WaitForFirstConsumer`. Existing volumes are not touched."
            ))
            .read_only_command(format!("{} -o yaml", fix::kubectl("get", &subject)))
            .fix(format!("Save that as {file} and edit it. Only then run this, which deletes the class and creates it from the file:"))
            .command(format!("kubectl replace --force -f {}", fix::quote(&file)));
    }
}
