//! One object of a change.

use std::collections::HashMap;

use nodewise_autoscalers::find_workload;
use nodewise_model::{Cluster, Kind, Object, Workload, owner, units};
use nodewise_proto::v1::{ManifestObject, ReplicaRange, SourceLocation, Subject};
use serde_json::Value;

use crate::Refusal;

#[derive(Clone, Debug)]
pub(crate) struct Manifest {
    pub object: Object,
    pub subject: Subject,
    pub location: SourceLocation,
    pub replicas: Option<ReplicaRange>,
}

impl Manifest {
    /// The objects that count, and a note for each that a later one replaces.
    pub fn read_all(objects: &[ManifestObject], notes: &mut Vec<String>) -> Result<Vec<Self>, Refusal> {
        let (mut all, mut positions) = (Vec::<Self>::new(), HashMap::new());
        for sent in objects {
            let tree: Value = serde_json::from_str(&sent.json)?;
            let [api_version, kind] = ["apiVersion", "kind"].map(|field| tree[field].as_str().unwrap_or_default());
            let Some(kind) = Kind::of(api_version, kind) else { continue };
            let object = Object::from_json(kind, sent.json.as_bytes())?;
            let subject = owner::subject(kind, object.metadata());
            let position = *positions.entry(subject.clone()).or_insert(all.len());
            let location = sent.location.clone().unwrap_or_default();
            let manifest = Self { object, subject, location, replicas: sent.replicas };
            match all.get_mut(position) {
                Some(earlier) => {
                    if earlier.object != manifest.object {
                        let (subject, first, second) = (&manifest.subject, earlier.place(), manifest.place());
                        notes.push(format!(
                            "{subject} is defined at {first} and again at {second}. Only the later one was judged."
                        ));
                    }
                    *earlier = manifest;
                }
                None => all.push(manifest),
            }
        }
        Ok(all)
    }

    /// The cluster's own copy of the object, if it has one.
    pub fn as_stored(&self, cluster: &Cluster) -> Option<Self> {
        let object = cluster.object(self.kind(), &self.subject.namespace, &self.subject.name)?;
        Some(Self { object, replicas: None, ..self.clone() })
    }

    pub fn kind(&self) -> Kind {
        self.object.kind()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.location.file, self.location.line)
    }

    /// Whether it only brings pods that take room, unlike a DaemonSet, an autoscaler or an object with settings.
    pub fn is_ordinary_load(&self) -> bool {
        let runs_autoscaler = |workload: &Workload| {
            workload.template().spec.containers.iter().any(|one| one.is_cluster_autoscaler() || one.is_karpenter())
        };
        match self.kind() {
            Kind::DaemonSet => false,
            Kind::Pod => true,
            _ => self.object.workload().is_some_and(|workload| !runs_autoscaler(workload)),
        }
    }

    /// `helm template` leaves the namespace out of most charts, and an upgrade would then pass for a new install.
    /// So it would with a mistyped namespace, which has nothing in it.
    pub fn namespace_hint(&self, cluster: &Cluster) -> Option<String> {
        let namespace = &self.subject.namespace;
        let is_in_use =
            cluster.namespaces.named(namespace).is_some() || cluster.pods.in_namespace(namespace).next().is_some();
        if (namespace != "default" && is_in_use) || find_workload(cluster, &self.subject).is_some() {
            return None;
        }
        let table = cluster.workloads(self.kind())?;
        let elsewhere = table.namespaces().filter(|namespace| table.get(namespace, &self.subject.name).is_some());
        let elsewhere = Some(units::list(elsewhere, 3)).filter(|names| !names.is_empty())?;
        Some(format!(
            "{} was judged as new. If it is the one in {elsewhere}, give that namespace with -n.",
            self.subject
        ))
    }
}
