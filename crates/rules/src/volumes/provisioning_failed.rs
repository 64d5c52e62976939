use nodewise_findings::{Outcome, fix};
use nodewise_model::{Kind, owner, units};
use nodewise_placement::claim_templates::default_classes;
use nodewise_proto::Severity;

use super::{
    drivers,
    evidence::UnboundClaim,
    node_index::NodeIndex,
    progress::{Code, NodeState, State, VolumeIndex},
    text::MAX_NAMED,
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "volume-provisioning-failed",
    severity: Severity::Warning,
    summary: "A provisioner keeps refusing to make a claim's volume, or does not answer.",
    explanation: "The scheduler finds a node and then waits, so the pod stays Pending although nodes fit. The rule \
        fires after two minutes of errors, and quotes the last. Only Events hold those errors, so with none, or with \
        timeouts alone, it fires after ten minutes. A claim that waits for its first pod is left alone, and a driver that \
        no node has is left to csi-driver-missing. It is critical while a pod waits.",
    fix: "Correct what the error names. The provisioner tries again by itself, at least every five minutes.",
    needs: &[Kind::PersistentVolumeClaim, Kind::StorageClass],
    reads: &[Kind::PersistentVolume, Kind::Pod, Kind::Event, Kind::Node, Kind::CSINode, Kind::CSIDriver],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let (index, mut nodes) = (VolumeIndex::of(world), None);
    let defaults = default_classes(&world.cluster);
    for unbound in UnboundClaim::all(&index).iter().filter(|one| one.progress.is_overdue(&index)) {
        let State::Provisioning(class) = unbound.progress.state else { continue };
        let (nodes, driver) = (nodes.get_or_insert_with(|| NodeIndex::of(world)), drivers::of_class(class));
        let is_driver_missing = world.shows_all(Kind::CSINode)
            && drivers::is_csi(nodes, class)
            && nodes.nodes.with_driver(driver).is_clear();
        let is_node_gone =
            unbound.claim.selected_node().is_some_and(|node| matches!(NodeState::of(world, node), NodeState::Gone));
        if is_node_gone || (is_driver_missing && unbound.progress.error.is_none()) {
            continue;
        }
        let (name, code) = (&class.metadata.name, unbound.progress.refusal());
        let message = match code {
            Some(_) => format!("{driver} keeps failing to make volumes of class {name}."),
            None => format!("{driver} has not made the volumes that claims of class {name} ask for."),
        };
        let mut found = unbound.found(&index, format!("{name} {}", Code::key(code)), message, outcome);
        if defaults.len() > 1 && class.is_default() {
            let names = units::list(defaults.iter().map(|class| &class.metadata.name), MAX_NAMED);
            found
                .evidence(format!("several classes are the default, and a new claim gets the first of these: {names}"));
        }
        found.fix(advice(code, driver));
        found.read_only_command(fix::kubectl(
            "describe",
            &owner::subject(Kind::PersistentVolumeClaim, &unbound.claim.metadata),
        ));
    }
}

fn advice(code: Option<Code>, driver: &str) -> String {
    match code {
        None | Some(Code::Unfinished) => format!(
            "See that the controller of {driver} runs and can reach its storage system, and read its provisioner's log."
        ),
        Some(Code::InvalidArgument) => "The driver refuses a parameter of the class, or the claim's size or modes. \
            Parameters cannot be edited: make the class again under the same name, which leaves existing volumes as they \
            are, or upgrade the driver to one that knows the value."
            .into(),
        Some(Code::Exhausted) => "Free space or raise the quota that the error names, or ask for less.".into(),
        Some(Code::Denied) => format!("Give the controller of {driver} the credentials or permission that the error names."),
        Some(_) => "Correct what the error names. The provisioner tries again at least every five minutes.".into(),
    }
}
