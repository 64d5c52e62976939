use std::collections::BTreeSet;

use nodewise_findings::{Found, Gap, Outcome, fix};
use nodewise_model::{Cluster, Coverage, Event, Kind, Pod, SignedDuration, Webhook, owner, units};
use nodewise_placement::admission::{self, Admission, AdmissionCheck, Answer, Backend, Definition};
use nodewise_proto::{Severity, v1::Subject};
use serde_json::json;

use super::{Departure, is_drained};
use crate::{Check, Rule, World};

/// How long a webhook's pod may take to start before the webhook counts as down.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);

pub static RULE: Rule = Rule {
    id: "webhook-blocks-eviction",
    severity: Severity::Warning,
    summary: "An admission webhook or policy refuses evictions.",
    explanation: "An eviction passes through admission before any budget is read, so a webhook or a \
        ValidatingAdmissionPolicy on pods/eviction can stall drains, upgrades and autoscalers while every budget has \
        room. The rule fires when a webhook fails closed and no ready pod is behind its Service, when a policy's \
        validation is `false`, or when an Event quotes a refusal and the pod is still there. It is info for a policy \
        whose match conditions or parameters choose the pods.\n\
        nodewise calls no webhook and evaluates no CEL, and `kubectl drain` leaves no Event. So a webhook that is up and \
        refuses is found only once an autoscaler or an upgrader reports it.",
    fix: "Repair the webhook or let it fail open. If it refuses on purpose, release the pods in the way that its owner provides.",
    needs: &[Kind::Pod],
    reads: &[
        Kind::MutatingWebhookConfiguration,
        Kind::ValidatingWebhookConfiguration,
        Kind::ValidatingAdmissionPolicy,
        Kind::ValidatingAdmissionPolicyBinding,
        Kind::Event,
        Kind::Namespace,
        Kind::Node,
        Kind::Service,
    ],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    for kind in admission::missing_kinds(cluster) {
        match cluster.coverage(kind) {
            Coverage::Absent => outcome.not_checked(Gap::AdmissionAbsent),
            partial @ Coverage::Partial(_) => outcome.missing_evidence(Gap::of_kind(kind, partial)),
            // The engine reports a kind that the API server withholds.
            _ => {}
        }
    }
    for check in &Admission::new(cluster).checks {
        if let Definition::Webhook { webhook, backend: Backend::NotCollected(kind), .. } = check.definition
            && webhook.fails_closed()
        {
            outcome.missing_evidence(Gap::of_kind(kind, cluster.coverage(kind)));
        }
        if check.standing_refusal().is_some() && !is_starting(world, check) {
            report_standing(cluster, check, outcome);
        } else if !check.refusals.is_empty() {
            report_refusals(cluster, check, outcome);
        }
    }
}

/// Whether a webhook is down only because its pod has just been made, as after an eviction or in a rollout.
fn is_starting(world: &World, check: &AdmissionCheck) -> bool {
    let Definition::Webhook { backend: Backend::NoReadyPod(pods), .. } = &check.definition else { return false };
    let is_new = |pod: &&Pod| pod.metadata.creation_timestamp.is_some_and(|at| world.now.duration_since(at) < PATIENCE);
    pods.iter().any(is_new)
}

/// The pods that a drain would evict and that the check applies to.
fn answers<'a>(cluster: &'a Cluster, check: &AdmissionCheck<'a>) -> Vec<(&'a Pod, Answer<'a>)> {
    let pods = cluster.pods.iter().filter(|pod| is_drained(pod) && !pod.is_terminating());
    pods.filter_map(|pod| Some((pod, check.answer(cluster, pod)?))).collect()
}

fn report_standing(cluster: &Cluster, check: &AdmissionCheck, outcome: &mut Outcome) {
    let answers = answers(cluster, check);
    if answers.is_empty() {
        return;
    }
    let pods = answers.iter().map(|(pod, _)| *pod);
    match &check.definition {
        Definition::Webhook { webhook, backend, .. } => {
            let message = "A webhook on evictions fails closed and nothing serves it, so they are refused.";
            let mut found = found(cluster, check, message, pods, outcome);
            explain_unserved(check, webhook, backend, &mut found);
        }
        Definition::Policy { policy, binding } => {
            let mut found = found(cluster, check, "An admission policy refuses evictions.", pods, outcome);
            found.evidence(format!("a validation is `false`, and the binding {} denies", binding.metadata.name));
            let said = policy.spec.validations.iter().map(|one| &one.message).find(|message| !message.is_empty());
            if let Some(message) = said {
                found.evidence(format!("it says: {message}"));
            }
            if !answers.iter().any(|(_, answer)| answer.surely_refuses()) {
                found.severity(Severity::Info).evidence("this is only info, because conditions choose the pods");
            }
            found
                .fix("Before a drain, have the policy's owner narrow its binding, or change the action from Deny to Warn.")
                .read_only_command(show(&owner::subject(Kind::ValidatingAdmissionPolicyBinding, &binding.metadata)));
        }
        Definition::NotCollected => {}
    }
}

fn explain_unserved(check: &AdmissionCheck, webhook: &Webhook, backend: &Backend, found: &mut Found) {
    let Some(reference) = &webhook.client_config.service else { return };
    let service = format!("Service {}/{}", reference.namespace, reference.name);
    found.evidence(match backend {
        Backend::NoReadyPod(pods) if pods.is_empty() => format!("its {service} selects no pod"),
        Backend::NoReadyPod(pods) => {
            format!(
                "its {service} has no ready pod; not ready: {}",
                units::list(pods.iter().map(|pod| &pod.metadata.name), 3)
            )
        }
        _ => format!("its {service} does not exist"),
    });
    found
        .fix("Bring the webhook's pods back. If it has been uninstalled, delete the configuration that it left behind.")
        .read_only_command(format!("kubectl -n {} get services,pods", fix::quote(&reference.namespace)));
    // A webhook that sees other requests too may be what keeps them safe.
    if check.is_only_for_evictions() {
        let body = json!({"webhooks": [{"name": webhook.name, "failurePolicy": "Ignore"}]});
        found.fix(
            "Or let it fail open. While it is down, pods are then evicted without the care that it takes of them:",
        );
        found.patch(fix::patch(subject(check), "strategic", &body));
    }
}

fn report_refusals(cluster: &Cluster, check: &AdmissionCheck, outcome: &mut Outcome) {
    // Some upgraders name only the node, whose drain goes on for as long as it is cordoned and has such a pod.
    let of_leaving_node = |pod: &Pod| {
        Departure::of(cluster.nodes.named(&pod.node_name)?)?;
        let is_about_node = |event: &&Event| pod.node_name == event.involved_object.name;
        check.refusals.iter().copied().find(is_about_node).filter(|_| !check.has_refused_pods())
    };
    let refused = answers(cluster, check).into_iter().filter_map(|(pod, answer)| match answer {
        Answer::Refused(event) => Some((pod, event)),
        _ => Some((pod, of_leaving_node(pod)?)),
    });
    let (pods, events): (Vec<&Pod>, Vec<&Event>) = refused.unzip();
    let Some(event) = events.iter().max_by_key(|event| event.last_time()) else { return };
    let message = "An admission webhook or policy has refused to let pods be evicted, and they are still there.";
    let mut found = found(cluster, check, message, pods.into_iter(), outcome);
    found.evidence(format!("{} reported: {}", event.component(), event.message));
    found.fix(
        "It may refuse on purpose, until an operator has moved the pod itself. Read its log, and release the pods in the \
         way that its owner provides. Deleting a pod skips both this check and the pod's budget.",
    );
    if !matches!(check.definition, Definition::NotCollected) {
        found.read_only_command(show(&subject(check)));
    }
}

fn found<'a, 'b>(
    cluster: &Cluster,
    check: &AdmissionCheck,
    message: &str,
    pods: impl Iterator<Item = &'b Pod>,
    outcome: &'a mut Outcome,
) -> Found<'a> {
    let subject = subject(check);
    let mut found = outcome.found(format!("{subject} {}", check.name.name()), subject, message);
    let (mut namespaces, mut nodes) = (BTreeSet::new(), BTreeSet::new());
    for pod in pods {
        namespaces.insert(&pod.metadata.namespace);
        nodes.insert(&pod.node_name);
    }
    found.evidence(format!("{} holds pods in the namespace {}", check.name, units::list(&namespaces, 5)));
    found.namespaces(namespaces);
    for name in nodes {
        found.node(name);
        if let Some(departure) = cluster.nodes.named(name).and_then(Departure::of) {
            found.evidence(format!("{name} {departure}, and waits for it"));
        }
    }
    found
}

fn subject(check: &AdmissionCheck) -> Subject {
    match check.definition {
        Definition::Webhook { kind, configuration, .. } => owner::subject(kind, &configuration.metadata),
        Definition::Policy { policy, .. } => owner::subject(Kind::ValidatingAdmissionPolicy, &policy.metadata),
        Definition::NotCollected => Subject::new("Admission", "", check.name.name()),
    }
}

fn show(subject: &Subject) -> String {
    format!("{} -o yaml", fix::kubectl("get", subject))
}
