//! The fake server's tokens, and its reviews of them.

use std::collections::{HashMap, HashSet};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// What a token says. Its ServiceAccount is in the namespace `nodewise`.
#[derive(Clone, Debug)]
pub struct Claims {
    pub service_account: &'static str,
    pub audience: &'static str,
    /// Its UID is `uid-NAME`.
    pub pod: Option<String>,
    /// Kubernetes before 1.30 leaves it out.
    pub node: Option<String>,
    pub expires: Timestamp,
}

impl Claims {
    /// The audience of a token that asks for none.
    pub const API_AUDIENCE: &str = "https://kubernetes.default.svc";

    /// The claims of the token that this node's kubelet would request for the agent.
    pub fn of_agent(node: &str) -> Self {
        Self {
            service_account: "nodewise-agent",
            audience: "nodewise",
            pod: Some(format!("agent-{node}")),
            node: Some(node.into()),
            expires: Timestamp::now() + SignedDuration::from_hours(1),
        }
    }
}

#[derive(Default)]
pub struct Tokens {
    issued: HashMap<String, Claims>,
    viewers: HashSet<String>,
    /// By the review's resource.
    pub errors: HashMap<&'static str, Option<&'static str>>,
}

impl Tokens {
    pub fn issue(&mut self, claims: Claims) -> String {
        let payload = json!({"aud": [claims.audience], "exp": claims.expires.as_second()}).to_string();
        // The padding makes it as long as a real one, which the aggregator holds for each stream.
        let token = format!("fake.{}.{:01100}", BASE64_URL_SAFE_NO_PAD.encode(payload), self.issued.len());
        self.issued.insert(token.clone(), claims);
        token
    }

    pub fn add_viewer(&mut self, service_account: &str) {
        self.viewers.insert(user_of(service_account));
    }

    pub fn review(&self, mut review: Value) -> Value {
        if let Some(Some(error)) = self.errors.get("tokenreviews") {
            review["status"] = json!({"user": {}, "error": error});
            return review;
        }
        let spec = &review["spec"];
        let audience = spec["audiences"][0].as_str().unwrap_or(Claims::API_AUDIENCE);
        let claims = spec["token"].as_str().and_then(|token| self.issued.get(token));
        let claims = claims.filter(|claims| claims.audience == audience);
        review["status"] = match claims.filter(|claims| claims.expires.as_second() > Timestamp::now().as_second()) {
            Some(claims) => json!({"authenticated": true, "audiences": [audience], "user": user_info(claims)}),
            None => json!({"user": {}, "error": "invalid bearer token"}),
        };
        review
    }

    pub fn review_access(&self, mut review: Value) -> Value {
        let spec = &review["spec"];
        let allowed = spec["user"].as_str().is_some_and(|user| self.viewers.contains(user))
            && spec["nonResourceAttributes"] == json!({"path": "/nodewise/query", "verb": "get"});
        let error = self.errors.get("subjectaccessreviews").copied().flatten();
        review["status"] = json!({"allowed": allowed && error.is_none(), "evaluationError": error});
        review
    }
}

fn user_of(service_account: &str) -> String {
    format!("system:serviceaccount:nodewise:{service_account}")
}

fn user_info(claims: &Claims) -> Value {
    let uid = claims.pod.as_ref().map(|pod| format!("uid-{pod}"));
    let extra = [("pod-name", &claims.pod), ("pod-uid", &uid), ("node-name", &claims.node)]
        .into_iter()
        .filter_map(|(key, value)| Some((format!("authentication.kubernetes.io/{key}"), json!([value.as_ref()?]))));
    json!({"username": user_of(claims.service_account), "extra": Value::from_iter(extra)})
}
