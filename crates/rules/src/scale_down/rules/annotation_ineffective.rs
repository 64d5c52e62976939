use std::sync::Arc;

use nodewise_autoscalers::{Effect, has_template_to_patch, local_storage};
use nodewise_findings::{
    Found, Outcome,
    fix::{self, Rollout},
};
use nodewise_model::{
    Kind, Meta, Workload,
    annotations::{DO_NOT_DISRUPT, SAFE_TO_EVICT, SAFE_VOLUMES, SCALE_DOWN_DISABLED, real_eviction_key},
    owner,
    redact::REDACTED,
};
use nodewise_proto::{Severity, v1::Subject};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::{
    annotation_faults::{self as faults, Fault, NODE_KEYS, POD_KEYS},
    annotation_mistake::Mistake,
    severity,
};
use crate::{
    Check, Rule, World, node_data,
    scale_down::data_at_risk::{self, Risks},
};

pub static RULE: Rule = Rule {
    id: "eviction-annotation-ineffective",
    severity: Severity::Warning,
    summary: "An eviction annotation does nothing.",
    explanation: "Autoscalers compare these annotations byte for byte, read each on one kind of object, and say nothing \
        about the rest. So a pod that was meant to be protected is evicted, or one that was meant to be evictable holds \
        its node. The rule finds an annotation on the wrong object, a label in its place, a wrong value or key, a key \
        that Karpenter retired, spaces, `*` or an unknown name in a list of volumes, and a protection that only the \
        other autoscaler honours.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Put the exact key and value in the annotations of the pod template, or of the node for scale-down-disabled.",
    needs: &[],
    reads: &[
        Kind::Pod,
        Kind::Node,
        Kind::Namespace,
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::ReplicationController,
        Kind::StatefulSet,
        Kind::DaemonSet,
        Kind::Job,
        Kind::CronJob,
        Kind::NodePool,
        Kind::PersistentVolume,
        Kind::PersistentVolumeClaim,
    ],
    check: Check::Namespace(|world, namespace, outcome| {
        check(world, namespace, outcome);
        severity::lower_for_cluster(world, outcome);
    }),
};

fn check(world: &World, namespace: &str, outcome: &mut Outcome) {
    if namespace.is_empty() {
        check_nodes(world, outcome);
        return check_namespaces(world, outcome);
    }
    check_pods(world, namespace, outcome);
    let mut risks = Risks::new(world);
    for kind in Kind::WORKLOADS {
        // A ReplicaSet or a Job only repeats what its Deployment or CronJob says.
        let is_top = |workload: &&Workload| {
            workload.metadata.controller().is_none()
                || !matches!(kind, Kind::ReplicaSet | Kind::ReplicationController | Kind::Job)
        };
        for workload in
            world.cluster.workloads(*kind).into_iter().flat_map(|all| all.in_namespace(namespace)).filter(is_top)
        {
            check_workload(world, *kind, workload, &mut risks, outcome);
        }
    }
}

fn check_namespaces(world: &World, outcome: &mut Outcome) {
    for namespace in world.cluster.namespaces.iter() {
        for fault in on_wrong_object(&namespace.metadata, &Meta::default(), Kind::Namespace) {
            report(owner::subject(Kind::Namespace, &namespace.metadata), &fault, outcome)
                .fix("Put it in the pod template of each workload that needs it.");
        }
    }
}

fn check_pods(world: &World, namespace: &str, outcome: &mut Outcome) {
    // Replicas share their labels and annotations, so each pair is looked through once.
    let mut by_metadata: FxHashMap<_, Option<Vec<Fault>>> = FxHashMap::default();
    for pod in world.cluster.pods.in_namespace(namespace).filter(|pod| !pod.is_finished() && !pod.is_terminating()) {
        let metadata = &pod.metadata;
        let shared = by_metadata
            .entry((Arc::as_ptr(&metadata.annotations), Arc::as_ptr(&metadata.labels)))
            .or_insert_with(|| faults::may_have_any(metadata).then(|| faults::in_metadata(world, metadata, POD_KEYS)));
        let Some(shared) = shared else { continue };
        for fault in shared.iter().chain(&faults::in_pod(world, pod)) {
            let fault = &fault.with_all_volumes(|| Some(local_storage::all_names(&world.cluster, pod)));
            let workload = owner::workload_of(&world.cluster, pod);
            let mut found = report(workload.clone(), fault, outcome);
            found.evidence(format!("pod {} has it", metadata.name));
            if !pod.node_name.is_empty() {
                found.node(&pod.node_name);
            }
            let own = owner::subject(Kind::Pod, metadata);
            if pod.is_mirror() {
                found.fix("Correct it in the static pod's manifest.");
                continue;
            } else if has_template_to_patch(pod, &workload) {
                correct(&mut found, fault, &workload, |edit| fix::in_template(&workload.kind, edit));
                match edit_of(fault).filter(|_| Rollout::of(&world.cluster, &workload).keeps_pods()) {
                    Some(edit) => found.patch(fix::patch(own.clone(), "merge", &edit)),
                    None => found.at_risk(node_data::lost_on_restart(world, pod)),
                };
            } else {
                correct(&mut found, fault, &own, |edit| edit);
            }
            if let Some(node) = world.cluster.nodes.named(&pod.node_name).filter(|_| fault.allows_eviction()) {
                found.at_risk(data_at_risk::on_node(&Effect::EvictsPods(own), world, node));
            }
        }
    }
}

fn check_workload(world: &World, kind: Kind, workload: &Workload, risks: &mut Risks, outcome: &mut Outcome) {
    let template = &workload.template().metadata;
    let outer = [Some(&workload.metadata), workload.spec.job_template.as_ref().map(|job| &job.metadata)];
    let misplaced = outer.into_iter().flatten().flat_map(|metadata| on_wrong_object(metadata, template, kind));
    let inner = faults::may_have_any(template).then(|| faults::in_metadata(world, template, POD_KEYS));
    for fault in misplaced.chain(inner.into_iter().flatten()) {
        let subject = owner::subject(kind, &workload.metadata);
        let own = risks.pods.of_workload(&subject.namespace, &subject.kind, &subject.name);
        let pods = || own.iter().filter(|pod| !pod.is_finished());
        let fault = fault.with_all_volumes(|| Some(local_storage::all_names(&world.cluster, pods().next()?)));
        let mut found = report(subject.clone(), &fault, outcome);
        found.evidence(format!("{subject} has it"));
        if kind == Kind::Job {
            found.fix("A Job's pod template cannot be changed: correct it in whatever creates the Job.");
        } else {
            correct(&mut found, &fault, &subject, |edit| fix::in_template(kind.name(), edit));
            if let Some(edit) = edit_of(&fault).filter(|_| Rollout::of(&world.cluster, &subject).keeps_pods()) {
                for pod in pods().filter(|pod| !pod.is_terminating()) {
                    found.patch(fix::patch(owner::subject(Kind::Pod, &pod.metadata), "merge", &edit));
                }
            }
            found.at_risk(risks.of(&Effect::EvictsPods(subject)).0.iter().cloned());
        }
    }
}

fn check_nodes(world: &World, outcome: &mut Outcome) {
    for node in world.cluster.nodes.iter().filter(|node| faults::may_have_any(&node.metadata)) {
        let other = faults::for_other_autoscaler(world, &node.metadata, node.name(), (SCALE_DOWN_DISABLED, "true"));
        for fault in faults::in_metadata(world, &node.metadata, NODE_KEYS).into_iter().chain(other) {
            // One mistake in a group's template is on all of its nodes.
            let subject = Subject::node(node.name());
            let mut found = outcome.found(
                format!("nodes {} {}", fault.key, fault.why.key_on_nodes().unwrap_or_default()),
                subject.clone(),
                message(&fault),
            );
            found.node(node.name()).evidence(format!("node {} has it", node.name()));
            correct(&mut found, &fault, &subject, |edit| edit);
            found.fix("Do the same in their group's template.");
        }
    }
    for pool in world.cluster.node_pools.iter() {
        let inherited = &pool.spec.template.metadata.annotations.do_not_disrupt;
        if pool.metadata.annotation(DO_NOT_DISRUPT) == Some("true") && inherited.is_none() {
            let why = Mistake::OnNodePool;
            let fault = Fault {
                key: DO_NOT_DISRUPT.into(),
                why,
                meant: Some((DO_NOT_DISRUPT, "true".into())),
                replaces: false,
            };
            let subject = owner::subject(Kind::NodePool, &pool.metadata);
            correct(
                &mut report(subject.clone(), &fault, outcome),
                &fault,
                &subject,
                |edit| json!({"spec": {"template": edit}}),
            );
        }
    }
}

/// Keys on an object that no autoscaler looks at, unless its pods get them too.
fn on_wrong_object(metadata: &Meta, template: &Meta, kind: Kind) -> Vec<Fault> {
    // A label that the pods have too is reported as theirs.
    let labels = metadata.labels.iter().filter(|(key, _)| key.contains('/') && template.label(key).is_none());
    let real = metadata.annotations.iter().chain(labels).filter_map(|(key, value)| match real_eviction_key(key)? {
        SCALE_DOWN_DISABLED => (value == "true").then(|| (key, SAFE_TO_EVICT, "false".into())),
        real => Some((key, real, value.clone())),
    });
    real.filter(|(key, real, _)| template.annotation(real).is_none() && template.annotation(key).is_none())
        .map(|(key, real, value)| Fault::new(key, Mistake::OnOwner(kind), Some((real, &value))))
        .collect()
}

fn message(fault: &Fault) -> String {
    format!("{} does nothing: it {}.", fault.key, fault.why)
}

fn report<'a>(subject: Subject, fault: &Fault, outcome: &'a mut Outcome) -> Found<'a> {
    outcome.found(format!("{subject} {}", fault.key), subject, message(fault))
}

/// Adds the patch that writes what was meant. `nest` puts an edit of metadata where the target keeps it.
fn correct(found: &mut Found, fault: &Fault, target: &Subject, nest: impl Fn(Value) -> Value) {
    let edit = edit_of(fault);
    let advice = match (&fault.meant, &edit) {
        (Some((key, _)), None) => &format!("Write {key} in its place, with a value that this key takes."),
        (None, None) => "Set it to \"true\" or \"false\".",
        (None, Some(_)) => "Remove it:",
        (Some((SAFE_VOLUMES, _)), _) => {
            "Write what was meant, with every local volume, since one that is left out blocks:"
        }
        (Some((SAFE_TO_EVICT, value)), _) if value != "false" => "Write what was meant:",
        (Some((key, value)), _) if *key != SAFE_TO_EVICT && value == "false" => "Write what was meant:",
        _ => "Write what was meant, which then keeps nodes from scaling down:",
    };
    found.fix(advice);
    if let Some(edit) = edit {
        found.patch(fix::patch(target.clone(), "merge", &nest(edit)));
    }
}

/// The merge patch of a pod's or a node's metadata that corrects a fault, unless what was meant is not known.
fn edit_of(fault: &Fault) -> Option<Value> {
    if fault.meant.as_ref().is_some_and(|(_, value)| value.contains(REDACTED)) {
        return None;
    }
    let removed = fault.replaces.then(|| (fault.key.clone(), Value::Null));
    let added = fault.meant.as_ref().map(|(key, value)| (key.to_string(), json!(value)));
    let annotations: Map<_, _> = removed.into_iter().chain(added).collect();
    (!annotations.is_empty()).then(|| json!({"metadata": {"annotations": annotations}}))
}
