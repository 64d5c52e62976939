//! Converts a run of objects, and parses the spec of neighbouring replicas only once.
//!
//! The API lists pods by name, so most follow another of their workload. The two specs, which are half of a pod's text,
//! then differ only in the node and in the random name of the token's volume.

use std::{cell::OnceCell, sync::Arc};

use memchr::{memmem, memrchr};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    InvalidObject, Kind, Meta, Object, Pod, PodSpec, pod_spec::TOKEN_VOLUME_PREFIX, pod_status::ApiPodStatus, size,
};

const SPEC_KEY: &str = r#""spec":"#;

#[derive(Default)]
pub struct ObjectReader {
    last: Option<ParsedSpec>,
}

struct ParsedSpec {
    text: String,
    node: String,
    /// A DaemonSet's pod is pruned in a way of its own.
    is_of_daemon_set: bool,
    spec: Arc<PodSpec>,
    /// How often the text names the node. `None` if the spec cannot serve for another node or token.
    node_mentions: OnceCell<Option<usize>>,
}

#[derive(Deserialize)]
struct PodWithRawSpec<'a> {
    metadata: Meta,
    #[serde(borrow)]
    spec: &'a RawValue,
    #[serde(default)]
    status: ApiPodStatus,
}

impl PodWithRawSpec<'_> {
    fn is_of_daemon_set(&self) -> bool {
        self.metadata.controller().is_some_and(|owner| owner.kind == "DaemonSet")
    }

    fn with_spec(self, node: &str, spec: Arc<PodSpec>, json: &str) -> Option<Object> {
        let pod = Pod { metadata: self.metadata, node_name: node.into(), spec, status: self.status.into() };
        Object::Pod(Arc::new(pod)).pruned(json.as_bytes()).ok()
    }
}

impl ObjectReader {
    /// Gives what [`Object::from_json`] does.
    pub fn read(&mut self, kind: Kind, json: &[u8]) -> Result<Object, InvalidObject> {
        if kind == Kind::Pod
            && json.len() <= size::MAX_OBJECT.collections
            && let Ok(json) = simdutf8::basic::from_utf8(json)
            && let Some(pod) = self.last.as_ref().and_then(|last| last.replica(json)).or_else(|| self.new_pod(json))
        {
            return Ok(pod);
        }
        Object::from_json(kind, json)
    }

    fn new_pod(&mut self, json: &str) -> Option<Object> {
        let parts: PodWithRawSpec = serde_json::from_str(json).ok()?;
        let (text, is_of_daemon_set) = (parts.spec.get().to_owned(), parts.is_of_daemon_set());
        let mut spec: PodSpec = serde_json::from_str(&text).ok()?;
        let node = std::mem::take(&mut spec.node_name);
        let object = parts.with_spec(&node, Arc::new(spec), json)?;
        if let Object::Pod(pod) = &object {
            let spec = Arc::clone(&pod.spec);
            self.last = Some(ParsedSpec { text, node, is_of_daemon_set, spec, node_mentions: OnceCell::new() });
        }
        Some(object)
    }
}

impl ParsedSpec {
    /// Converts a pod if it has this spec, and parses only the rest of it.
    fn replica(&self, json: &str) -> Option<Object> {
        let (before, from_spec) = json.split_at(memmem::find(json.as_bytes(), SPEC_KEY.as_bytes())? + SPEC_KEY.len());
        let (node, after) = self.strip_from(from_spec.trim_start_matches(' '))?;
        let rest = [before, "{}", after].concat();
        let parts: PodWithRawSpec = serde_json::from_str(&rest).ok()?;
        // The key that was found may have been some other object's.
        let was_its_spec = parts.spec.get().as_ptr() == rest[before.len()..].as_ptr();
        let is_replica = was_its_spec && parts.is_of_daemon_set() == self.is_of_daemon_set;
        is_replica.then(|| parts.with_spec(node, Arc::clone(&self.spec), json))?
    }

    /// If a text starts with a replica's spec, this returns its node and the text after it.
    fn strip_from<'a>(&'a self, mut theirs: &'a str) -> Option<(&'a str, &'a str)> {
        let (mut ours, mut other_node, mut renamed) = (&*self.text, None, 0);
        while let Some(at) = first_difference(ours.as_bytes(), theirs.as_bytes()) {
            let quote = memrchr(b'"', &ours.as_bytes()[..at])?;
            let key = ours[..quote].trim_ascii_end();
            let (old, new);
            ((old, ours), (new, theirs)) = (plain_string(&ours[quote + 1..])?, plain_string(&theirs[quote + 1..])?);
            // A DaemonSet's pod names its node in an affinity too.
            let is_node = key.ends_with(r#""nodeName":"#)
                || key.strip_suffix('[').is_some_and(|key| key.trim_ascii_end().ends_with(r#""values":"#));
            let is_token =
                || key.ends_with(r#""name":"#) && [old, new].iter().all(|name| name.starts_with(TOKEN_VOLUME_PREFIX));
            if is_node && old == self.node && !new.is_empty() && *other_node.get_or_insert(new) == new {
                renamed += 1;
            } else if !is_token() {
                return None;
            }
        }
        let mentions = (*self.node_mentions.get_or_init(|| self.count_node_mentions()))?;
        (renamed == 0 || renamed == mentions).then(|| (other_node.unwrap_or(&self.node), &theirs[ours.len()..]))
    }

    fn count_node_mentions(&self) -> Option<usize> {
        let kept = serde_json::to_string(&self.spec).ok().filter(|kept| !kept.contains(TOKEN_VOLUME_PREFIX))?;
        if self.node.is_empty() {
            return Some(0);
        }
        let quoted = format!("\"{}\"", self.node);
        // A `nodeName` that is written with escapes would not be among the mentions.
        let is_plain =
            self.text.split(r#""nodeName":"#).skip(1).all(|rest| rest.trim_ascii_start().starts_with(&quoted));
        (is_plain && !kept.contains(&quoted)).then(|| self.text.matches(&quoted).count())
    }
}

/// Where a text stops starting with `prefix`, if it does.
fn first_difference(prefix: &[u8], text: &[u8]) -> Option<usize> {
    const STEP: usize = 16;
    let steps = prefix.as_chunks::<STEP>().0.iter().zip(text.as_chunks::<STEP>().0);
    let start = STEP * steps.take_while(|(one, other)| one == other).count();
    let same = start + prefix[start..].iter().zip(&text[start..]).take_while(|(one, other)| one == other).count();
    (same < prefix.len()).then_some(same)
}

/// The rest of a string that has no escapes, and the text after its closing quote.
fn plain_string(text: &str) -> Option<(&str, &str)> {
    let (string, rest) = text.split_at(text.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?);
    Some((string, rest.strip_prefix('"')?))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn pod(owner: &str, node: &str, token: &str) -> Value {
        let pin = json!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
        let affinity =
            json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [pin]}}});
        json!({
            "metadata": {"name": "a", "ownerReferences": [{"kind": owner, "controller": true}]},
            "spec": {
                "affinity": if owner == "ReplicaSet" { json!({}) } else { affinity },
                "containers": [{"name": "main", "volumeMounts": [{"name": token}]}],
                "nodeName": node, "nodeSelector": {"name": "any"}, "unread": {"nodeName": node},
                "volumes": [{"name": token, "projected": {}}],
            },
        })
    }

    #[test]
    fn replicas_on_other_nodes_share_the_spec_that_was_parsed() {
        for (owner, is_shared) in [("ReplicaSet", true), ("DaemonSet", true), ("Job", false)] {
            let mut reader = ObjectReader::default();
            let [one, other] = [("n1", "kube-api-access-a"), ("n10", "kube-api-access-b")].map(|(node, token)| {
                let Ok(Object::Pod(pod)) = reader.read(Kind::Pod, format!("{:#}", pod(owner, node, token)).as_bytes())
                else {
                    panic!()
                };
                pod
            });
            assert_eq!((Arc::ptr_eq(&one.spec, &other.spec), &*other.node_name), (is_shared, "n10"), "{owner}");
        }
    }

    fn any_pod() -> impl Strategy<Value = Value> {
        const NAMES: &[&str] =
            &["n1", "n10", "", "é\"", "kube-api-access-a", "kube-api-access-b", "kube-api-access-\""];
        const PLACES: &[&str] = &[
            "/spec/nodeName",
            "/spec/unread/nodeName",
            "/spec/nodeSelector/name",
            "/spec/containers/0/name",
            "/spec/volumes/0/name",
            "/metadata/name",
            "/metadata/ownerReferences/0/kind",
        ];
        let change = prop::option::of((select(PLACES), prop::option::weighted(0.9, select(NAMES))));
        let parts = (
            select(&["ReplicaSet", "DaemonSet"][..]),
            select(&NAMES[..3]),
            select(&NAMES[4..6]),
            change,
            prop::bool::weighted(0.2),
        );
        parts.prop_map(|(owner, node, token, change, is_nested)| {
            let mut pod = pod(owner, node, token);
            if is_nested {
                pod["metadata"]["unread"] = json!({"spec": pod["spec"]});
            }
            if let Some((place, name)) = change {
                *pod.pointer_mut(place).unwrap() = json!(name);
            }
            pod
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_object_is_the_same_whatever_came_before_it(pods in prop::collection::vec(any_pod(), 20)) {
            let mut reader = ObjectReader::default();
            for json in pods.iter().map(Value::to_string) {
                let both = [reader.read(Kind::Pod, json.as_bytes()), Object::from_json(Kind::Pod, json.as_bytes())];
                let [in_turn, alone] = both.map(|object| object.map_err(|invalid| invalid.to_string()));
                prop_assert_eq!(in_turn, alone);
            }
        }
    }
}
