use std::collections::BTreeSet;

use nodewise_model::{Kind, Node};
use nodewise_proto::v1::{Caveat, DrainRehearsal, RehearseDrainRequest};
use nodewise_rules::rehearsal::{self, DrainMethod};
use tonic::Status;

use crate::{
    View,
    lookup::{self, not_found, require},
};

/// The longest that a list gets unless the request lifts the cap. It keeps a reply under gRPC's default limit.
const MAX_ENTRIES: usize = 250;

pub fn rehearse(view: &View, request: RehearseDrainRequest) -> Result<DrainRehearsal, Status> {
    let method = method(&request)?;
    require(&view.world.cluster, Kind::Node)?;
    view.require_namespace(&request.namespace)?;
    let mut answer = rehearsal::rehearse(&view.world, &select(view, &request)?, method, request.autoscale);
    if !request.namespace.is_empty() {
        keep_namespace(&mut answer, &request.namespace);
    }
    if !request.uncapped {
        cap(&mut answer);
    }
    Ok(DrainRehearsal { basis: Some(view.basis()), ..answer })
}

fn method(request: &RehearseDrainRequest) -> Result<DrainMethod, Status> {
    let (max_unavailable, surge) = (request.max_unavailable as usize, request.surge as usize);
    match (request.lose, request.in_place, max_unavailable, surge) {
        (true, false, 0, 0) => Ok(DrainMethod::Lose),
        (true, ..) => Err(Status::invalid_argument("an outage takes all its nodes at once, and is no rolling upgrade")),
        (_, true, _, 0) => Ok(DrainMethod::InPlace { max_unavailable: max_unavailable.max(1) }),
        (_, true, ..) => Err(Status::invalid_argument("a restart in place adds no nodes, so it has no surge")),
        (.., 0, 0) => Ok(DrainMethod::Drain),
        _ => Ok(DrainMethod::Replace { max_unavailable, surge }),
    }
}

fn select<'a>(view: &'a View, request: &RehearseDrainRequest) -> Result<Vec<&'a Node>, Status> {
    let RehearseDrainRequest { nodes: names, node_group, zone, node_selector, .. } = request;
    if names.is_empty() && [node_group, zone, node_selector].iter().all(|selection| selection.is_empty()) {
        return Err(Status::invalid_argument("no node is selected: name some, or give --group, --zone or -l"));
    }
    let (all, groups) = (&view.world.cluster.nodes, view.world.node_groups());
    let is_in_group =
        |node: &Node| groups.group_of(node.name()).is_some_and(|own| [&own.name, &own.id].contains(&node_group));
    if !node_group.is_empty() && !all.iter().any(is_in_group) {
        return Err(match groups.all().iter().any(|group| group.name == *node_group) {
            true => Status::not_found(format!("the group {node_group:?} has no nodes")),
            false => not_found("node group", node_group, groups.all().iter().map(|group| group.name.as_str())),
        });
    }
    if !zone.is_empty() && !all.iter().any(|node| node.zone() == Some(zone)) {
        return Err(not_found(
            "zone with nodes",
            zone,
            all.iter().filter_map(Node::zone).collect::<BTreeSet<_>>().into_iter(),
        ));
    }
    let selector = lookup::node_selector(&view.world.cluster, node_selector)?;

    let mut seen = BTreeSet::new();
    let named = names.iter().filter(|name| seen.insert(*name)).map(|name| view.node(name));
    let mut nodes: Vec<&Node> =
        if names.is_empty() { all.iter().collect() } else { named.collect::<Result<_, _>>()? };
    nodes.retain(|node| {
        (node_group.is_empty() || is_in_group(node))
            && (zone.is_empty() || node.zone() == Some(zone))
            && selector.matches(&node.metadata.labels)
    });
    match nodes.is_empty() {
        true => Err(Status::not_found(
            "no node matches all of the selections at once; leave one out, or see `nodewise zones`",
        )),
        false => Ok(nodes),
    }
}

fn keep_namespace(answer: &mut DrainRehearsal, namespace: &str) {
    let harm = |answer: &DrainRehearsal| answer.outages.len() + answer.unplaced.len() + answer.data_lost.len();
    let harm_in_all = harm(answer);
    for workloads in [&mut answer.outages, &mut answer.unplaced] {
        workloads.retain(|workload| workload.namespace == namespace);
    }
    for pods in [&mut answer.not_replaced, &mut answer.preempted, &mut answer.returned] {
        pods.retain(|pod| pod.namespace == namespace);
    }
    answer.stranded_volumes.retain(|volume| volume.namespace == namespace);
    answer.data_lost.retain(|data| data.holder.as_ref().is_some_and(|holder| holder.namespace == namespace));
    rehearsal::sum_up_data(answer);
    if let elsewhere @ 1.. = harm_in_all - harm(answer) {
        // The command is for the whole drain, so it must not follow a list that hides what the drain does.
        answer.steps.clear();
        answer.omitted_count = elsewhere as u32;
        let message = format!("Other namespaces have outages, unplaced workloads or lost data: {elsewhere} in all.");
        answer.caveats.insert(0, Caveat { cause: "other-namespaces".into(), message, kinds: Vec::new() });
    }
}

fn cap(answer: &mut DrainRehearsal) {
    fn cut<T>(list: &mut Vec<T>) -> usize {
        list.drain(list.len().min(MAX_ENTRIES)..).count()
    }
    let omitted = [
        cut(&mut answer.stuck_pods),
        cut(&mut answer.stalls),
        cut(&mut answer.outages),
        cut(&mut answer.unplaced),
        cut(&mut answer.not_replaced),
        cut(&mut answer.preempted),
        cut(&mut answer.returned),
        cut(&mut answer.stranded_volumes),
        cut(&mut answer.data_lost),
        cut(&mut answer.under_way),
    ];
    answer.omitted_count += omitted.iter().sum::<usize>() as u32;
}
