//! The admission webhooks and policies that see a pod's eviction, and whether they refuse it.
//!
//! An eviction is a `CREATE` of `pods/eviction`. The deletion that follows skips admission, so a webhook on deleting pods
//! never sees it. What a webhook or a CEL expression decides cannot be read from the API, so most only may refuse.

mod matching;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use nodewise_model::{
    AdmissionPolicy, AdmissionPolicyBinding, Cluster, Event, Kind, Phase, Pod, RefusedBy, Webhook,
    WebhookConfiguration, has_labels,
};

use self::matching::Applies;

/// A cluster's webhooks and policies on evictions. Most clusters have none, and then a question costs nothing.
#[derive(Debug)]
pub struct Admission<'a> {
    cluster: &'a Cluster,
    /// In the order in which the API server asks them.
    pub checks: Vec<AdmissionCheck<'a>>,
}

/// One webhook, or one policy under one binding that denies.
#[derive(Clone, Debug)]
pub struct AdmissionCheck<'a> {
    pub name: RefusedBy<'a>,
    pub definition: Definition<'a>,
    /// The Events that quote its refusal of an eviction, newest first.
    pub refusals: Vec<&'a Event>,
    /// The newest of them for each pod that is still there, by namespace and name.
    refused_pods: BTreeMap<(&'a str, &'a str), &'a Event>,
}

#[derive(Clone, Debug)]
pub enum Definition<'a> {
    Webhook {
        kind: Kind,
        configuration: &'a WebhookConfiguration,
        webhook: &'a Webhook,
        backend: Backend<'a>,
    },
    Policy {
        policy: &'a AdmissionPolicy,
        binding: &'a AdmissionPolicyBinding,
    },
    /// Only Events name it, and its kind was not collected.
    NotCollected,
}

/// What answers a webhook's calls. It is worked out from the Service and its pods, as the EndpointSlice controller does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Backend<'a> {
    /// The pods that take its calls. Evicting the last of them leaves it unserved until a replacement is ready.
    Served(Vec<&'a Pod>),
    /// No pod takes its calls. These are the pods that its Service selects.
    NoReadyPod(Vec<&'a Pod>),
    NoService,
    /// It is called by URL, or its Service has no selector.
    Outside,
    NotCollected(Kind),
}

/// What one check does with one pod's eviction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    /// It refuses, because it fails closed and nothing serves it.
    Unserved,
    /// It refuses, because the policy has a validation that is always false.
    AlwaysRefuses,
    /// It refused this very pod, as the Event says.
    Refused(&'a Event),
    /// It is there only for evictions, has refused others, or would refuse if its match conditions held.
    MayRefuse,
    /// It sees evictions among other requests, as policy engines do, and nothing shows that it refuses any.
    NoSignOfRefusal,
}

impl Answer<'_> {
    pub fn surely_refuses(self) -> bool {
        matches!(self, Self::Unserved | Self::AlwaysRefuses | Self::Refused(_))
    }
}

/// The kinds of webhooks and policies that were not collected in full, so that more checks may exist than are known.
pub fn missing_kinds(cluster: &Cluster) -> Vec<Kind> {
    Kind::ADMISSION.iter().copied().filter(|kind| !cluster.has_all(*kind)).collect()
}

impl<'a> Admission<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let mut refusals = BTreeMap::<RefusedBy, Vec<&Event>>::new();
        for (name, event) in cluster.events.iter().filter_map(|event| Some((event.eviction_refused_by()?, event))) {
            refusals.entry(name).or_default().push(event);
        }
        refusals.values_mut().for_each(|events| events.sort_by_key(|event| std::cmp::Reverse(event.last_time())));

        let mut defined: Vec<_> = webhooks(cluster, Kind::MutatingWebhookConfiguration)
            .chain(policies(cluster))
            .chain(webhooks(cluster, Kind::ValidatingWebhookConfiguration))
            .collect();
        // Where its kind is whole, a check that only an Event names has been removed since.
        for name in refusals.keys() {
            let kinds = match name {
                RefusedBy::Webhook(_) => [Kind::MutatingWebhookConfiguration, Kind::ValidatingWebhookConfiguration],
                RefusedBy::Policy(_) => [Kind::ValidatingAdmissionPolicy, Kind::ValidatingAdmissionPolicyBinding],
            };
            let is_whole = kinds.iter().all(|kind| cluster.has_all(*kind));
            if !is_whole && defined.iter().all(|(own, _)| own != name) {
                defined.push((*name, Definition::NotCollected));
            }
        }
        let with_refusals = |(name, definition)| {
            let refusals = refusals.get(&name).cloned().unwrap_or_default();
            let named =
                refusals.iter().rev().flat_map(|event| pods_named_in(cluster, event).map(move |pod| (pod, *event)));
            let refused_pods =
                named.map(|(pod, event)| ((&*pod.metadata.namespace, &*pod.metadata.name), event)).collect();
            AdmissionCheck { name, definition, refusals, refused_pods }
        };
        Self { cluster, checks: defined.into_iter().map(with_refusals).collect() }
    }

    /// The checks that apply to a pod's eviction, each with its answer.
    pub fn on_eviction(&self, pod: &Pod) -> Vec<(&AdmissionCheck<'a>, Answer<'a>)> {
        self.checks.iter().filter_map(|check| Some((check, check.answer(self.cluster, pod)?))).collect()
    }
}

impl<'a> AdmissionCheck<'a> {
    /// `None` if the check does not apply to this pod's eviction.
    pub fn answer(&self, cluster: &Cluster, pod: &Pod) -> Option<Answer<'a>> {
        let applies = match &self.definition {
            Definition::Webhook { webhook, .. } => matching::webhook(cluster, webhook, pod),
            Definition::Policy { policy, binding } => matching::policy(cluster, policy, binding, pod),
            Definition::NotCollected => Applies::Maybe,
        };
        if applies == Applies::No {
            return None;
        }
        Some(
            match (
                self.standing_refusal(),
                self.refused_pods.get(&(&*pod.metadata.namespace, &*pod.metadata.name)).copied(),
            ) {
                (Some(refusal), _) if applies == Applies::Yes => refusal,
                (_, Some(event)) => Answer::Refused(event),
                (None, None) if !self.is_only_for_evictions() && self.refusals.is_empty() => Answer::NoSignOfRefusal,
                _ => Answer::MayRefuse,
            },
        )
    }

    /// Whether an Event names a pod that it refused, and that is still there.
    pub fn has_refused_pods(&self) -> bool {
        !self.refused_pods.is_empty()
    }

    /// Whether it was written for evictions, and does not merely see them among other requests.
    pub fn is_only_for_evictions(&self) -> bool {
        matching::is_only_for_evictions(match &self.definition {
            Definition::Webhook { webhook, .. } => &webhook.rules,
            Definition::Policy { policy, .. } => &policy.spec.match_constraints.resource_rules,
            Definition::NotCollected => &[],
        })
    }

    /// Why the check refuses every eviction that it applies to, if it does.
    pub fn standing_refusal(&self) -> Option<Answer<'a>> {
        match &self.definition {
            Definition::Webhook { webhook, backend: Backend::NoReadyPod(_) | Backend::NoService, .. } => {
                webhook.fails_closed().then_some(Answer::Unserved)
            }
            Definition::Policy { policy, .. } => {
                policy.spec.validations.iter().any(|check| check.always_fails()).then_some(Answer::AlwaysRefuses)
            }
            _ => None,
        }
    }
}

type Defined<'a> = (RefusedBy<'a>, Definition<'a>);

fn webhooks(cluster: &Cluster, kind: Kind) -> impl Iterator<Item = Defined<'_>> {
    let is_mutating = kind == Kind::MutatingWebhookConfiguration;
    let configurations = if is_mutating { &cluster.mutating_webhooks } else { &cluster.validating_webhooks };
    configurations.iter().flat_map(move |configuration| {
        let on_evictions = configuration.webhooks.iter().filter(|webhook| webhook.rules.iter().any(matching::rule));
        on_evictions.map(move |webhook| {
            let backend = backend(cluster, webhook);
            (RefusedBy::Webhook(&webhook.name), Definition::Webhook { kind, configuration, webhook, backend })
        })
    })
}

fn policies(cluster: &Cluster) -> impl Iterator<Item = Defined<'_>> {
    cluster.admission_bindings.iter().filter_map(|binding| {
        let policy = cluster.admission_policies.named(&binding.spec.policy_name)?;
        let denies = binding.spec.validation_actions.iter().any(|action| action == "Deny");
        (denies && policy.spec.match_constraints.resource_rules.iter().any(matching::rule))
            .then_some((RefusedBy::Policy(&policy.metadata.name), Definition::Policy { policy, binding }))
    })
}

fn backend<'a>(cluster: &'a Cluster, webhook: &Webhook) -> Backend<'a> {
    let Some(reference) = &webhook.client_config.service else { return Backend::Outside };
    let namespace = reference.namespace.as_str();
    let has_all_pods = cluster.coverage(Kind::Pod).is_complete_in(namespace);
    let mut pods = cluster.pods.in_namespace(namespace).filter(|pod| !pod.is_finished());
    let Some(service) = cluster.services.get(namespace, &reference.name) else {
        return if cluster.coverage(Kind::Service).rules_out(namespace, &reference.name) {
            Backend::NoService
        } else if has_all_pods && pods.next().is_some_and(|first| !first.is_ready()) && !pods.any(Pod::is_ready) {
            // Whatever the Service selects, it finds no ready pod.
            Backend::NoReadyPod(cluster.pods.in_namespace(namespace).filter(|pod| !pod.is_finished()).collect())
        } else {
            Backend::NotCollected(Kind::Service)
        };
    };
    if service.spec.selector.is_empty() {
        return Backend::Outside;
    }
    let takes_calls =
        |pod: &&Pod| pod.is_ready() || (service.spec.publish_not_ready_addresses && pod.status.phase == Phase::Running);
    let (serving, others): (Vec<&Pod>, _) =
        pods.filter(|pod| has_labels(&pod.metadata.labels, &service.spec.selector)).partition(takes_calls);
    match (serving.is_empty(), has_all_pods) {
        (false, _) => Backend::Served(serving),
        (true, true) => Backend::NoReadyPod(others),
        (true, false) => Backend::NotCollected(Kind::Pod),
    }
}

/// The pods that an Event is about or names, unless they have been evicted or replaced since.
fn pods_named_in<'a>(cluster: &'a Cluster, event: &'a Event) -> impl Iterator<Item = &'a Pod> {
    let object = &event.involved_object;
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || "-./".contains(character);
    let words = event.message.split(move |character| !is_in_name(character)).map(|word| word.trim_end_matches('.'));
    let named = words.filter_map(|word| match word.split_once('/').unwrap_or(("pod", word)) {
        // A name without its namespace is enough in an Event about the pod's node.
        ("pod" | "pods", name) if object.kind == "Node" => {
            cluster.pods_on(&object.name).find(|pod| pod.metadata.name == name)
        }
        (namespace, name) => cluster.pods.get(namespace, name),
    });
    let involved = cluster.pods.get(&object.namespace, &object.name).filter(|_| object.kind == "Pod");
    named.chain(involved).filter(|pod| !pod.is_terminating() && pod.metadata.creation_timestamp <= event.last_time())
}
