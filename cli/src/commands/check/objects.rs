//! Chooses the API objects that are judged, and reduces each to what the model keeps.

use std::collections::HashMap;

use nodewise_dump::{
    Error,
    manifests::{Document, File},
};
use nodewise_model::{Kind, Object, owner};
use nodewise_proto::v1::{ManifestObject, ReplicaRange, SourceLocation, Subject};
use serde_json::{Value, json};

/// A cluster writes these itself, or no rule reads what a manifest would put in them.
const IGNORED_KINDS: &[Kind] = &[
    Kind::CSINode,
    Kind::CSIStorageCapacity,
    Kind::ConfigMap,
    Kind::ControllerRevision,
    Kind::Event,
    Kind::Machine,
    Kind::Node,
    Kind::NodeClaim,
    Kind::ResourceClaim,
    Kind::ResourceSlice,
    Kind::VolumeAttachment,
];

pub(super) struct Objects<'a> {
    /// For the objects that name none.
    namespace: &'a str,
    judged: Vec<(Subject, ManifestObject)>,
    scaled: HashMap<Subject, ReplicaRange>,
    ignored_count: u32,
}

impl<'a> Objects<'a> {
    pub fn new(namespace: &'a str) -> Self {
        Self { namespace, judged: Vec::new(), scaled: HashMap::new(), ignored_count: 0 }
    }

    /// Returns whether the document will be judged.
    pub fn add(&mut self, document: &Document, file: &File) -> Result<bool, Error> {
        let mistake =
            |reason: String| document.unrendered(file).unwrap_or_else(|| file.error_at(document.line, reason));
        let (api_version, kind_name) = (document.text_at("/apiVersion"), document.text_at("/kind"));
        if kind_name.is_empty() || !is_meant_as_object(document) {
            return Err(mistake(why_no_object(document).into()));
        }
        let namespace =
            Some(document.text_at("/metadata/namespace")).filter(|own| !own.is_empty()).unwrap_or(self.namespace);
        let Some(kind) = Kind::of(api_version, kind_name).filter(|kind| is_judged(*kind, document)) else {
            if let Some(reason) = why_no_such_kind(api_version, kind_name) {
                return Err(mistake(reason));
            }
            match scale_target(document, namespace) {
                Some((target, range)) => drop(self.scaled.insert(target, range)),
                None => self.ignored_count += 1,
            }
            return Ok(false);
        };

        let mut value = document.value.clone();
        if let Some(metadata) = value["metadata"].as_object_mut() {
            metadata.entry("name").or_insert(document.text_at("/metadata/generateName").trim_end_matches('-').into());
            if metadata.get("namespace").is_none_or(Value::is_string) {
                metadata.insert("namespace".into(), namespace.into());
            }
        }
        default_volumes(kind, &mut value);
        let object =
            Object::from_json(kind, value.to_string().as_bytes()).map_err(|invalid| mistake(invalid.to_string()))?;
        let subject = owner::subject(kind, object.metadata());
        if [&subject.name, &subject.namespace].iter().any(|name| name.contains("{{")) {
            return Err(mistake(format!("{kind} has a name that is not valid")));
        }
        if lacks_containers(kind, &value) {
            return Err(mistake(format!(
                "{subject} has no containers. If it is a patch, render it first, as with `kubectl kustomize`"
            )));
        }
        let json = object.to_json().map_err(|error| mistake(error.to_string()))?;
        let (file, line, source) = (file.name.clone(), document.line as u32, document.source.clone());
        let location = Some(SourceLocation { file, line, source, field: Vec::new() });
        self.judged
            .push((subject, ManifestObject { json: String::from_utf8_lossy(&json).into(), location, replicas: None }));
        Ok(true)
    }

    /// The objects to judge, and how many others there were.
    pub fn finish(self) -> (Vec<ManifestObject>, u32) {
        let with_range = |(subject, object)| ManifestObject { replicas: self.scaled.get(&subject).copied(), ..object };
        (self.judged.into_iter().map(with_range).collect(), self.ignored_count)
    }
}

/// A chart's values may have a `kind`, its Chart.yaml has an `apiVersion`, and a kustomization has both.
pub(super) fn is_meant_as_object(document: &Document) -> bool {
    let keys = ["apiVersion", "kind", "metadata"].into_iter().filter(|key| !document.value[key].is_null());
    keys.count() >= 2 && !is_kustomization(document)
}

fn is_kustomization(document: &Document) -> bool {
    document.text_at("/apiVersion").starts_with("kustomize.config.k8s.io/")
}

pub(super) fn why_no_object(document: &Document) -> &'static str {
    if is_kustomization(document) {
        "this is a kustomization: render it, as with `kubectl kustomize FOLDER | nodewise check -`"
    } else {
        "this is not a Kubernetes object, which has an apiVersion, a kind and metadata"
    }
}

/// A slip in the type of a workload must not pass for a kind that no rule reads. Only a custom group has a dot.
fn why_no_such_kind(api_version: &str, name: &str) -> Option<String> {
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    let like = Kind::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
    match like {
        _ if Kind::of(api_version, name).is_some() => None,
        Some(kind) if !group.contains('.') || Kind::of(api_version, kind.name()).is_some() => {
            Some(format!("Kubernetes has no such type: write `kind: {kind}` and `apiVersion: {}`", kind.api_version()))
        }
        _ if ["apps", "batch"].contains(&group)
            || (group == "policy" && !["Eviction", "PodSecurityPolicy"].contains(&name))
            || !name.chars().all(|one| one.is_ascii_alphanumeric() || one == '-') =>
        {
            Some("Kubernetes has no such kind: check its spelling".into())
        }
        _ => None,
    }
}

/// A controller makes its own objects from another, and a hook's pods are gone once a release is installed.
fn is_judged(kind: Kind, document: &Document) -> bool {
    let metadata = &document.value["metadata"];
    let mut owners = metadata["ownerReferences"].as_array().into_iter().flatten();
    let is_made = (kind == Kind::Pod || Kind::WORKLOADS.contains(&kind))
        && owners.any(|owner| {
            owner["controller"] == true && Kind::of("", owner["kind"].as_str().unwrap_or_default()).is_some()
        });
    let hook = ["helm.sh/hook", "argocd.argoproj.io/hook"].iter().find_map(|key| metadata["annotations"][key].as_str());
    let stays = |events: &str| {
        !matches!(kind, Kind::Job | Kind::Pod)
            && ["install", "upgrade", "Sync"].iter().any(|event| events.contains(event))
    };
    !IGNORED_KINDS.contains(&kind) && !is_made && hook.is_none_or(stays)
}

/// The pointer to the spec of the pods, in a kind that has one.
fn pod_spec(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Pod => Some("/spec"),
        Kind::CronJob => Some("/spec/jobTemplate/spec/template/spec"),
        _ => Kind::WORKLOADS.contains(&kind).then_some("/spec/template/spec"),
    }
}

fn lacks_containers(kind: Kind, object: &Value) -> bool {
    let Some(spec) = pod_spec(kind) else { return false };
    object.pointer(&format!("{spec}/containers")).and_then(Value::as_array).is_none_or(Vec::is_empty)
}

/// The API server makes an emptyDir of a volume that has no source, as when a chart renders `emptyDir:` with no value.
fn default_volumes(kind: Kind, object: &mut Value) {
    let Some(spec) = pod_spec(kind) else { return };
    let Some(volumes) = object.pointer_mut(&format!("{spec}/volumes")).and_then(Value::as_array_mut) else { return };
    for volume in volumes.iter_mut().filter_map(Value::as_object_mut) {
        if volume.iter().all(|(key, source)| key == "name" || source.is_null()) {
            volume.insert("emptyDir".into(), json!({}));
        }
    }
}

/// The workload that a HorizontalPodAutoscaler or KEDA's ScaledObject scales. One that may go to zero is judged awake.
fn scale_target(document: &Document, namespace: &str) -> Option<(Subject, ReplicaRange)> {
    let [min, max] = match document.text_at("/kind") {
        "HorizontalPodAutoscaler" => ["minReplicas", "maxReplicas"],
        "ScaledObject" => ["minReplicaCount", "maxReplicaCount"],
        _ => return None,
    };
    let count = |key: &str| document.value["spec"][key].as_i64().and_then(|count| i32::try_from(count).ok());
    let kind =
        Some(document.text_at("/spec/scaleTargetRef/kind")).filter(|kind| !kind.is_empty()).unwrap_or("Deployment");
    let target = Subject::new(kind, namespace, document.text_at("/spec/scaleTargetRef/name"));
    Some((target, ReplicaRange { min: count(min).unwrap_or(1).max(1), max: count(max).unwrap_or(i32::MAX) }))
}
