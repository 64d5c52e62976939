//! What the Drain page asks: its form, the request that an address stands for, and the links that change the choice.

use std::collections::BTreeSet;

use nodewise_proto::v1::RehearseDrainRequest;

use crate::{
    failure::Failure,
    form::{Field, Form},
    visit::{Visit, link},
};

const METHODS: [(&str, &str); 4] = [
    ("", "drained"),
    ("lose", "lost, with no drain"),
    ("replace", "upgraded by replacing"),
    ("in-place", "upgraded in place"),
];
/// The parameters that say how, and not which nodes.
const HOW: [&str; 4] = ["method", "max-unavailable", "surge", "autoscale"];

pub(super) fn form(visit: &Visit, groups: BTreeSet<&str>, zones: BTreeSet<&str>) -> Form {
    let fields = [
        Field::text(visit, "nodes", "Nodes, in order"),
        Field::text(visit, "group", "Group").among("any", groups),
        Field::text(visit, "zone", "Zone").among("any", zones),
        Field::text(visit, "labels", "Labels"),
        Field::text(visit, "method", "They are").labelled(METHODS),
        Field::text(visit, "max-unavailable", "Max unavailable"),
        Field::text(visit, "surge", "Surge"),
        Field::checkbox(visit, "autoscale", "The autoscaler may add nodes"),
    ];
    Form::new(visit, "Drain", fields).with_button("Rehearse")
}

/// `None` if no node is chosen.
pub(super) fn request(visit: &Visit) -> Result<Option<RehearseDrainRequest>, Failure> {
    let method = visit.get("method");
    if METHODS.iter().all(|(known, _)| *known != method) {
        return Err(Failure::bad_query(format!("`method` is {method:?}, and it must be lose, replace or in-place")));
    }
    let count = |name| visit.parse::<u32>(name, "a number of nodes");
    let (max_unavailable, surge) = match (method, count("max-unavailable")?, count("surge")?) {
        ("" | "lose", None, None) => (0, 0),
        ("" | "lose", ..) => {
            let message = "max unavailable and surge are for an upgrade: choose one, or leave them empty";
            return Err(Failure::bad_query(message.into()));
        }
        (_, None, None) => (1, 0),
        (_, None | Some(0), None | Some(0)) => {
            return Err(Failure::bad_query("an upgrade needs a max unavailable or a surge of at least 1".into()));
        }
        (_, max_unavailable, surge) => (max_unavailable.unwrap_or(0), surge.unwrap_or(0)),
    };
    let selectors = [visit.scope().node_selector.as_str(), visit.get("labels")];
    let request = RehearseDrainRequest {
        nodes: named_nodes(visit).into_iter().map(String::from).collect(),
        node_group: visit.get("group").into(),
        zone: visit.get("zone").into(),
        node_selector: selectors.into_iter().filter(|selector| !selector.is_empty()).collect::<Vec<_>>().join(","),
        max_unavailable,
        surge,
        in_place: method == "in-place",
        autoscale: visit.flag("autoscale")?,
        lose: method == "lose",
        namespace: visit.namespace(),
        uncapped: true,
    };
    let is_chosen = !request.nodes.is_empty() || ["group", "zone", "labels"].iter().any(|by| !visit.get(by).is_empty());
    Ok(is_chosen.then_some(request))
}

/// They may be pasted with commas, or from `kubectl get nodes -o name`.
fn named_nodes(visit: &Visit) -> Vec<&str> {
    let words = visit.get("nodes").split(|character: char| character == ',' || character.is_whitespace());
    words.filter(|word| !word.is_empty()).map(|word| word.strip_prefix("node/").unwrap_or(word)).collect()
}

/// The same method for another choice of nodes.
pub(super) fn link_choosing(visit: &Visit, choice: &[(&str, &str)]) -> String {
    link(&visit.path, choice.iter().copied().chain(HOW.map(|name| (name, visit.get(name)))))
}

/// Adds a node to those that are named, or takes it out. A group, a zone or labels are dropped, since they would narrow it away.
pub(super) fn link_toggling(visit: &Visit, node: &str) -> String {
    let mut nodes = named_nodes(visit);
    if nodes.contains(&node) {
        nodes.retain(|other| *other != node);
    } else {
        nodes.push(node);
    }
    link_choosing(visit, &[("nodes", &nodes.join(" "))])
}
