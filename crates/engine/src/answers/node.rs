use nodewise_host_rules::node_storage;
use nodewise_proto::{
    time,
    v1::{GetNodeRequest, ListFindingsRequest, NodeDetails},
};
use tonic::Status;

use super::{findings, scale_down};
use crate::View;

pub fn get(view: &View, GetNodeRequest { name, uncapped, namespace }: GetNodeRequest) -> Result<NodeDetails, Status> {
    let world = &view.world;
    let node = view.node(&name)?;
    let report = world.report(&name).ok();
    let request = ListFindingsRequest { node: name.clone(), namespace, ..ListFindingsRequest::default() };
    let filter = findings::Filter::new(view, &request)?;
    let open = view.findings().filter(|finding| finding.silenced_reason.is_empty() && filter.matches(finding));
    let is_asked = |namespace: &str| request.namespace.is_empty() || request.namespace == namespace;
    let mut empty_dirs = world.with_host(&name, node_storage::empty_dirs).unwrap_or_default();
    empty_dirs.retain(|empty_dir| is_asked(&empty_dir.namespace));
    Ok(NodeDetails {
        zone: node.zone().unwrap_or_default().into(),
        node_group: world.node_groups().group_name(&name).into(),
        ready: node.is_ready(),
        cordoned: node.spec.unschedulable,
        kubelet_version: node.status.node_info.kubelet_version.clone(),
        labels: node.metadata.labels.as_ref().into(),
        taints: node.spec.taints.iter().map(ToString::to_string).collect(),
        pod_count: world
            .cluster
            .pods_on(&name)
            .filter(|pod| !pod.is_finished() && is_asked(&pod.metadata.namespace))
            .count() as u32,
        observation: report.and_then(|_| world.reports.named(&name)?.whole_observation()),
        agent_version: report.map(|report| report.agent_version.clone()).unwrap_or_default(),
        agent_time: world.heard.named(&name).copied().map(time::to_proto),
        scale_down: scale_down::judge_node(view, &name),
        findings: open.map(|finding| findings::served(finding, &name, uncapped)).collect(),
        not_checked: view.not_checked_in(&filter.scope()),
        basis: Some(view.basis()),
        empty_dirs,
        usage: world.usage.named(&name).cloned(),
        name,
    })
}
