//! The cluster as it would be with other flags or objects.

use std::{collections::HashMap, sync::Arc};

use nodewise_autoscalers::{find_workload, parse_override};
use nodewise_model::{
    Cluster, Container, Interner, InvalidObject, Kind, Labels, Object, Pod, PodSpec, PodTemplate, Workload, owner,
};
use nodewise_placement::budgets;
use nodewise_proto::v1::WhatIf;
use serde_json::Value;

use crate::World;

#[derive(Debug, thiserror::Error)]
pub enum InvalidWhatIf {
    #[error("{0}")]
    Flag(String),
    #[error("a changed object is not JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Object(#[from] InvalidObject),
}

/// A copy of the world with the changes made, and notes on those that could have no effect.
///
/// Pods stay on their nodes. A workload's pods take its new template, and a budget's status is worked out afresh.
pub fn apply_what_if(world: &World, what_if: &WhatIf) -> Result<(World, Vec<String>), InvalidWhatIf> {
    let mut changed = world.fork();
    for flag in &what_if.flags {
        let flag = parse_override(flag).map_err(InvalidWhatIf::Flag)?;
        Arc::make_mut(&mut changed.options).autoscaler_flags.push(flag);
    }

    let (mut objects, mut notes) = (Vec::new(), Vec::new());
    for json in &what_if.objects {
        let tree: Value = serde_json::from_str(json)?;
        let [api_version, kind] = ["apiVersion", "kind"].map(|field| tree[field].as_str().unwrap_or_default());
        match Kind::of(api_version, kind) {
            Some(kind) => objects.push(Object::from_json(kind, json.as_bytes())?),
            None => notes.push(format!("A changed {kind} is left out: no verdict reads that kind.")),
        }
    }
    // Budgets go last, to be computed over the pods as they will be.
    objects.sort_by_key(|object| object.kind() == Kind::PodDisruptionBudget);
    let mut interner = Interner::default();
    for object in objects {
        nodewise_model::cancellation::check();
        notes.extend(put(&mut changed.cluster, object, &mut interner));
    }
    Ok((changed, notes))
}

fn put(cluster: &mut Cluster, mut object: Object, interner: &mut Interner) -> Option<String> {
    let subject = owner::subject(object.kind(), object.metadata());
    let old = cluster.object(object.kind(), &subject.namespace, &subject.name);
    match (&mut object, &old) {
        (Object::PodDisruptionBudget(budget), _) => {
            let status = budgets::Budgets::new(cluster).computed_status(budget);
            Arc::make_mut(budget).status = status;
        }
        // A manifest says nothing of where its object runs, or how it is doing.
        (Object::Pod(pod), Some(Object::Pod(old))) if pod.node_name.is_empty() => {
            let pod = Arc::make_mut(pod);
            (pod.node_name, pod.status) = (old.node_name.clone(), old.status.clone());
        }
        (Object::Node(node), Some(Object::Node(old))) if node.status.allocatable.is_empty() => {
            Arc::make_mut(node).status = old.status.clone();
        }
        _ => {}
    }
    let workload = |cluster: &Cluster| -> Option<Workload> { find_workload(cluster, &subject).cloned() };
    let before = workload(cluster);
    let mut note = None;
    cluster.put(object, interner);
    if let Some(after) = workload(cluster) {
        let own = |pod: &&Pod| !pod.is_finished() && owner::workload_of(cluster, pod) == subject;
        let mut specs = HashMap::new();
        let pods = cluster.pods.in_namespace(&subject.namespace).filter(own);
        let pods: Vec<Pod> = pods
            .map(|pod| from_template(pod, before.as_ref().map(Workload::template), after.template(), &mut specs))
            .collect();
        if pods.is_empty()
            || before.is_some_and(|before| after.spec.replicas.is_some() && before.spec.replicas != after.spec.replicas)
        {
            note = Some(format!("No pod of {subject} is added or removed: only those that exist take its template."));
        }
        pods.into_iter().for_each(|pod| cluster.put(Object::Pod(Arc::new(pod)), interner));
    }
    note
}

/// The pod as the new template would make it, keeping what controllers and webhooks added to the old one.
pub fn from_template(
    pod: &Pod,
    old: Option<&PodTemplate>,
    new: &PodTemplate,
    specs: &mut HashMap<*const PodSpec, Arc<PodSpec>>,
) -> Pod {
    let old = old.unwrap_or(new);
    let mut pod = pod.clone();
    let merge = |own: &mut Arc<Labels>, old: &Labels, new: &Labels| {
        let own = Arc::make_mut(own);
        own.retain(|key, _| !old.contains_key(key));
        own.extend(new.clone());
    };
    merge(&mut pod.metadata.labels, &old.metadata.labels, &new.metadata.labels);
    merge(&mut pod.metadata.annotations, &old.metadata.annotations, &new.metadata.annotations);
    if old.spec != new.spec || std::ptr::eq(old, new) {
        let spec = specs
            .entry(Arc::as_ptr(&pod.spec))
            .or_insert_with(|| Arc::new(merge_spec(&pod.spec, &old.spec, &new.spec)));
        pod.spec = Arc::clone(spec);
        (pod.status.container_statuses, pod.status.init_container_statuses) = Default::default();
    }
    pod
}

fn merge_spec<'a>(own: &'a PodSpec, old: &'a PodSpec, new: &'a PodSpec) -> PodSpec {
    /// The new template's, then those that neither template has.
    fn with_added<T: Clone, K: PartialEq>(own: &[T], old: &[T], new: &[T], key: impl Fn(&T) -> K) -> Vec<T> {
        let added = own.iter().filter(|item| old.iter().chain(new).all(|declared| key(declared) != key(item)));
        new.iter().chain(added).cloned().collect()
    }
    let knows_old = !std::ptr::eq(old, new);
    let containers = |own: &'a [Container], old: &'a [Container], new: &'a [Container]| {
        let mut all = with_added(own, old, new, |container: &Container| container.name.clone());
        for container in all.iter_mut().filter(|_| knows_old) {
            // A LimitRange or a vertical autoscaler sets the same requests again.
            let named = |list: &'a [Container]| list.iter().find(|other| other.name == container.name);
            if let (Some(own), Some(old)) = (named(own), named(old))
                && old.resources == container.resources
            {
                container.resources = own.resources.clone();
            }
        }
        // As in the API server, a limit alone is also the request.
        for resources in all.iter_mut().map(|container| &mut container.resources) {
            let requests = std::mem::replace(&mut resources.requests, resources.limits.clone());
            resources.requests.extend(requests);
        }
        Arc::from(all)
    };
    PodSpec {
        containers: containers(&own.containers, &old.containers, &new.containers),
        init_containers: containers(&own.init_containers, &old.init_containers, &new.init_containers),
        volumes: with_added(&own.volumes, &old.volumes, &new.volumes, |volume| volume.name.clone()),
        tolerations: with_added(&own.tolerations, &old.tolerations, &new.tolerations, Clone::clone).into(),
        node_selector: if knows_old && old.node_selector == new.node_selector { own } else { new }
            .node_selector
            .clone(),
        affinity: if knows_old && old.affinity == new.affinity { own } else { new }.affinity.clone(),
        priority: new.priority.or(own.priority),
        overhead: own.overhead.clone(),
        ..new.clone()
    }
}
