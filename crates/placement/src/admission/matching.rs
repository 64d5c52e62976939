//! Whether the API server passes a pod's eviction to a webhook or a policy. Mirrors its admission predicates.

use nodewise_model::{
    AdmissionPolicy, AdmissionPolicyBinding, AdmissionRule, Cluster, LabelSelector, Labels, MatchResources, Pod,
    Webhook,
};

/// The API server puts this label on every namespace, so it is known even where the Namespace is not.
const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Ordered so that `min` is "and".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Applies {
    No,
    /// A CEL expression, a parameter or a Namespace that was not collected decides.
    Maybe,
    Yes,
}

impl Applies {
    fn known(applies: bool) -> Self {
        if applies { Self::Yes } else { Self::No }
    }

    fn unless_conditional(is_conditional: bool) -> Self {
        if is_conditional { Self::Maybe } else { Self::Yes }
    }
}

/// Whether a rule covers evictions. `*` is every resource and no subresource, so it does not.
pub(super) fn rule(rule: &AdmissionRule) -> bool {
    let has = |list: &[String], wanted: &str| list.iter().any(|item| item == wanted || item == "*");
    let is_eviction = |resource: &String| matches!(resource.split_once('/'), Some(("pods" | "*", "eviction" | "*")));
    has(&rule.operations, "CREATE")
        && has(&rule.api_groups, "")
        && has(&rule.api_versions, "v1")
        && rule.scope != "Cluster"
        && rule.resources.iter().any(is_eviction)
}

/// Whether some rule names evictions and nothing but pods, which nobody writes except to refuse or delay some of them.
pub(super) fn is_only_for_evictions(rules: &[AdmissionRule]) -> bool {
    rules
        .iter()
        .filter(|own| rule(own))
        .any(|own| own.resources.iter().all(|resource| resource == "pods" || resource.ends_with("/eviction")))
}

/// For a webhook with a rule that covers evictions.
pub(super) fn webhook(cluster: &Cluster, webhook: &Webhook, pod: &Pod) -> Applies {
    selectors(cluster, &webhook.namespace_selector, &webhook.object_selector, pod)
        .min(Applies::unless_conditional(!webhook.match_conditions.is_empty()))
}

pub(super) fn policy(
    cluster: &Cluster,
    policy: &AdmissionPolicy,
    binding: &AdmissionPolicyBinding,
    pod: &Pod,
) -> Applies {
    let spec = &policy.spec;
    resources(cluster, &spec.match_constraints, pod)
        .min(resources(cluster, &binding.spec.match_resources, pod))
        .min(Applies::unless_conditional(!spec.match_conditions.is_empty() || spec.param_kind.is_some()))
}

fn resources(cluster: &Cluster, wanted: &MatchResources, pod: &Pod) -> Applies {
    let covers = |own: &AdmissionRule| {
        rule(own) && (own.resource_names.is_empty() || own.resource_names.contains(&pod.metadata.name))
    };
    let is_included = wanted.resource_rules.is_empty() || wanted.resource_rules.iter().any(covers);
    Applies::known(is_included && !wanted.exclude_resource_rules.iter().any(covers)).min(selectors(
        cluster,
        &wanted.namespace_selector,
        &wanted.object_selector,
        pod,
    ))
}

/// The object selector is held against the Eviction, to which drains give no labels, and not against the pod.
fn selectors(cluster: &Cluster, of_namespace: &LabelSelector, of_object: &LabelSelector, pod: &Pod) -> Applies {
    Applies::known(of_object.matches(&Labels::new())).min(namespace(cluster, of_namespace, &pod.metadata.namespace))
}

fn namespace(cluster: &Cluster, selector: &LabelSelector, name: &str) -> Applies {
    let labels = cluster.namespaces.named(name).map(|namespace| &namespace.metadata.labels);
    let test = |key: &str, accepts: &dyn Fn(Option<&str>) -> bool| match labels {
        _ if key == NAMESPACE_NAME_LABEL => Applies::known(accepts(Some(name))),
        Some(labels) => Applies::known(accepts(labels.get(key).map(String::as_str))),
        None => Applies::Maybe,
    };
    let pairs = selector.match_labels.iter().map(|(key, wanted)| test(key, &|value| value == Some(wanted)));
    let others =
        selector.match_expressions.iter().map(|wanted| test(&wanted.key, &|value| wanted.matches_value(value)));
    pairs.chain(others).min().unwrap_or(Applies::Yes)
}
