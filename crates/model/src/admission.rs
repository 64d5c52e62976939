//! Admission webhooks and policies. Only what decides whether they see an eviction is kept: never a URL, a CA bundle
//! or a CEL expression, any of which may hold a secret.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{LabelSelector, Meta, Present, redact::redact};

/// A ValidatingWebhookConfiguration or a MutatingWebhookConfiguration. Either kind of webhook can refuse a request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WebhookConfiguration {
    pub metadata: Meta,
    pub webhooks: Vec<Webhook>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Webhook {
    pub name: String,
    pub client_config: WebhookClient,
    pub rules: Vec<AdmissionRule>,
    /// `Ignore`, or `Fail`, which is the default.
    pub failure_policy: String,
    pub namespace_selector: LabelSelector,
    pub object_selector: LabelSelector,
    pub match_conditions: Vec<Present>,
}

impl Webhook {
    /// Whether a request is refused when the webhook cannot be called.
    pub fn fails_closed(&self) -> bool {
        self.failure_policy != "Ignore"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WebhookClient {
    /// Absent for a webhook that is called by URL.
    pub service: Option<ServiceReference>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceReference {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionRule {
    pub operations: Vec<String>,
    pub api_groups: Vec<String>,
    pub api_versions: Vec<String>,
    pub resources: Vec<String>,
    /// Only a policy's rules have these. Empty means every name.
    pub resource_names: Vec<String>,
    pub scope: String,
}

/// A ValidatingAdmissionPolicy. It does nothing until a binding names it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicy {
    pub metadata: Meta,
    pub spec: AdmissionPolicySpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicySpec {
    pub match_constraints: MatchResources,
    pub match_conditions: Vec<Present>,
    pub param_kind: Option<Present>,
    pub validations: Vec<Validation>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Validation {
    /// `false`, or empty for any other expression.
    expression: String,
    pub message: String,
}

impl Validation {
    pub fn always_fails(&self) -> bool {
        self.expression.trim() == "false"
    }
}

impl AdmissionPolicy {
    pub(crate) fn prune(&mut self) {
        for validation in &mut self.spec.validations {
            if validation.always_fails() {
                redact(&mut validation.message);
            } else {
                *validation = Validation::default();
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicyBinding {
    pub metadata: Meta,
    pub spec: AdmissionPolicyBindingSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AdmissionPolicyBindingSpec {
    pub policy_name: String,
    pub match_resources: MatchResources,
    /// Some of `Deny`, `Warn` and `Audit`.
    pub validation_actions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MatchResources {
    pub namespace_selector: LabelSelector,
    pub object_selector: LabelSelector,
    /// Empty means every resource.
    pub resource_rules: Vec<AdmissionRule>,
    pub exclude_resource_rules: Vec<AdmissionRule>,
}

/// The webhook or policy that the API server's refusal of a request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefusedBy<'a> {
    Webhook(&'a str),
    Policy(&'a str),
}

impl<'a> RefusedBy<'a> {
    /// Finds the API server's fixed words in a message that quotes them.
    pub(crate) fn find_in(message: &'a str) -> Option<Self> {
        let quoted_after = |words: &str, quote: char| {
            let (name, _) =
                message.split_once(words)?.1.trim_start_matches('\\').strip_prefix(quote)?.split_once(quote)?;
            Some(name.trim_end_matches('\\'))
        };
        let webhook = quoted_after("admission webhook ", '"').or_else(|| quoted_after("failed calling webhook ", '"'));
        webhook.map(Self::Webhook).or_else(|| quoted_after("ValidatingAdmissionPolicy ", '\'').map(Self::Policy))
    }

    pub fn name(self) -> &'a str {
        let (Self::Webhook(name) | Self::Policy(name)) = self;
        name
    }
}

impl fmt::Display for RefusedBy<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Webhook(name) => write!(formatter, "the webhook {name}"),
            Self::Policy(name) => write!(formatter, "the admission policy {name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Kind, Object};

    #[test]
    fn urls_certificates_and_expressions_are_dropped() {
        let webhooks = json!([{
            "name": "gate.example",
            "clientConfig": {"url": "https://user:hunter2@gate.example/hunter2", "caBundle": "hunter2"},
            "matchConditions": [{"name": "a", "expression": "object.key == 'hunter2'"}],
        }]);
        let spec = json!({"validations": [{"expression": "object.key == 'hunter2'", "message": "hunter2"}]});
        let json = json!({"metadata": {"name": "gate"}, "webhooks": webhooks, "spec": spec}).to_string();
        for kind in [Kind::MutatingWebhookConfiguration, Kind::ValidatingAdmissionPolicy] {
            let object = Object::from_json(kind, json.as_bytes()).unwrap();
            let kept = object.to_json().unwrap();
            assert!(!String::from_utf8_lossy(&kept).contains("hunter2"));
            assert_eq!(Object::from_json(kind, &kept).unwrap(), object);
        }
    }
}
