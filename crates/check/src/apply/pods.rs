//! Stores workloads, and makes their pods from their templates as the controllers would.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use nodewise_autoscalers::find_workload;
use nodewise_model::{
    ClaimSource, Cluster, Kind, Meta, Object, OwnerReference, Pod, PodSpec, PodTemplate, Volume, Workload,
    WorkloadStatus, owner,
};
use nodewise_placement::Nodes;
use nodewise_proto::v1::Subject;
use nodewise_rules::scale_down::from_template;

use super::{Draft, objects::merged_metadata, scheduling};
use crate::{Refusal, manifest::Manifest};

/// How many replicas one change may add. It bounds the memory that a query can take.
pub(crate) const MAX_NEW_PODS: usize = 50_000;

#[derive(Default)]
pub(super) struct Made {
    /// Pods that are not in the cluster yet. One that replaces another names that one's node.
    pub to_schedule: Vec<Pod>,
    /// A pod for each template that has none for now, as a CronJob's between its runs.
    pub occasional: Vec<Pod>,
    /// The namespace and name of every other pod of the manifests.
    pub names: Vec<(String, String)>,
}

pub(super) fn make(draft: &mut Draft, before: &Cluster, manifests: &[Manifest]) -> Result<Made, Refusal> {
    let namespaces: BTreeSet<&str> = manifests.iter().map(|manifest| &*manifest.subject.namespace).collect();
    let mut running: HashMap<Subject, Vec<&Pod>> = HashMap::new();
    for pod in namespaces.into_iter().flat_map(|namespace| before.pods.in_namespace(namespace)) {
        if !pod.is_finished() && !pod.is_terminating() {
            running.entry(owner::workload_of(before, pod)).or_default().push(pod);
        }
    }
    let mut controllers = Controllers {
        draft,
        before,
        nodes: Nodes::of(before),
        made: Made::default(),
        replicas_added: 0,
        names_given: HashSet::new(),
    };
    for manifest in manifests {
        nodewise_model::cancellation::check();
        match (&manifest.object, manifest.object.workload()) {
            (_, Some(workload)) => {
                controllers.reconcile(manifest, workload, running.remove(&manifest.subject).unwrap_or_default())?;
            }
            (Object::Pod(pod), _) if manifest.as_stored(before).is_none() => controllers.create_bare(pod),
            _ => {}
        }
    }
    Ok(controllers.made)
}

struct Controllers<'a> {
    draft: &'a mut Draft,
    before: &'a Cluster,
    nodes: Nodes,
    made: Made,
    replicas_added: usize,
    /// By namespace and name. Workloads of different kinds can have one name, and their pods must not.
    names_given: HashSet<(String, String)>,
}

impl Controllers<'_> {
    fn create_bare(&mut self, pod: &Pod) {
        let spec = PodSpec { node_name: pod.node_name.to_string(), ..PodSpec::clone(&pod.spec) };
        let template = self.admitted(PodTemplate { metadata: pod.metadata.clone(), spec: Arc::new(spec) });
        let pod = self.new_pod(&pod.metadata.namespace, &template, Arc::default());
        self.add(pod.metadata.name.clone(), pod, &template.spec.node_name);
    }

    fn reconcile(&mut self, manifest: &Manifest, declared: &Workload, mut running: Vec<&Pod>) -> Result<(), Refusal> {
        let (kind, subject) = (manifest.kind(), &manifest.subject);
        let old = find_workload(self.before, subject);
        let is_replicated = !matches!(kind, Kind::DaemonSet | Kind::Job | Kind::CronJob);
        let replicas = is_replicated.then(|| replicas(manifest, declared, old, running.len()));
        let owners = self.store(kind, declared, old, replicas);
        let template = self.admitted(declared.template().clone());
        let new_pod = self.new_pod(&subject.namespace, &template, owners);
        let mut taken: HashSet<&str> = running.iter().map(|pod| &*pod.metadata.name).collect();

        // A count that stays is left alone, since whatever keeps a workload below it would still do so.
        let wanted =
            replicas.filter(|count| running.is_empty() || old.and_then(|old| old.spec.replicas) != Some(*count));
        let wanted = wanted.map_or(running.len(), |count| usize::try_from(count).unwrap_or_default());
        running.sort_by_key(|pod| (pod.metadata.name.len(), &pod.metadata.name));
        for surplus in running.split_off(wanted.min(running.len())) {
            taken.remove(&*surplus.metadata.name);
            self.draft.cluster.remove(Kind::Pod, &subject.namespace, &surplus.metadata.name);
        }
        if kind == Kind::DaemonSet && (running.is_empty() || old.is_some_and(|old| selects_other_nodes(old, &template)))
        {
            self.spread_daemons(&subject.name, &new_pod, &mut running);
        }
        self.update(&running, old, &template, &new_pod);

        let missing = if is_replicated { wanted - running.len() } else { 0 };
        self.replicas_added += missing;
        if self.replicas_added > MAX_NEW_PODS {
            return Err(Refusal::TooManyPods(manifest.place()));
        }
        let infix = if kind == Kind::StatefulSet { "" } else { "new-" };
        let names = (0..).map(|ordinal| format!("{}-{infix}{ordinal}", subject.name));
        let is_free = |name: &String| {
            !taken.contains(name.as_str()) && self.names_given.insert((subject.namespace.clone(), name.clone()))
        };
        let mut names = names.filter(is_free).take(missing.max(1)).collect::<Vec<String>>().into_iter();
        for name in names.by_ref().take(missing) {
            let pod = with_own_claims(new_pod.clone(), &name, declared);
            self.add(name, pod, &template.spec.node_name);
        }
        let runs_now_and_then =
            matches!(kind, Kind::Job | Kind::CronJob) || (kind == Kind::DaemonSet && self.nodes.is_empty());
        if runs_now_and_then && running.is_empty() {
            self.made.occasional.extend(names.next().map(|name| named(new_pod, name)));
        }
        Ok(())
    }

    /// Stores the workload with its rollout over, and returns the owner that its pods will have.
    fn store(
        &mut self,
        kind: Kind,
        declared: &Workload,
        old: Option<&Workload>,
        replicas: Option<i32>,
    ) -> Arc<[OwnerReference]> {
        let mut workload = declared.clone();
        workload.metadata = merged_metadata(&declared.metadata, old.map(|old| &old.metadata), self.draft.created);
        let count = replicas.unwrap_or_default();
        workload.spec.replicas = replicas;
        workload.status = WorkloadStatus {
            observed_generation: workload.metadata.generation,
            replicas: count,
            updated_replicas: count,
            ..WorkloadStatus::default()
        };
        let Meta { name, namespace, .. } = workload.metadata.clone();
        let owners = owned_by(kind, &name);
        let (child_kind, spec) = match (kind, &workload.spec.job_template) {
            (Kind::Deployment, _) => (Kind::ReplicaSet, workload.spec.clone()),
            (Kind::CronJob, Some(job)) => (Kind::Job, job.spec.clone()),
            _ => {
                self.draft.put(as_object(kind, workload));
                return owners;
            }
        };
        let name = format!("{name}-new");
        let metadata = Meta { name: name.clone(), namespace, owner_references: owners, ..Meta::default() };
        self.draft.put(as_object(child_kind, Workload { metadata, spec, status: workload.status.clone() }));
        self.draft.put(as_object(kind, workload));
        owned_by(child_kind, &name)
    }

    /// Gives the running pods the new template. They keep their names, and what webhooks added to them.
    fn update(&mut self, running: &[&Pod], old: Option<&Workload>, template: &PodTemplate, new_pod: &Pod) {
        let mut specs = HashMap::new();
        for pod in running {
            // During a rollout, a pod's own controller has an older template than its Deployment.
            let made_by = owner::controller(self.before, &pod.metadata).or(old);
            let mut updated = from_template(pod, made_by.map(Workload::template), template, &mut specs);
            let Meta { namespace, name, owner_references, creation_timestamp, .. } = &mut updated.metadata;
            *owner_references = Arc::clone(&new_pod.metadata.owner_references);
            *creation_timestamp = (*creation_timestamp).min(Some(self.draft.created));
            self.made.names.push((namespace.clone(), name.clone()));
            if !updated.is_owned_by_daemon_set() && scheduling::may_need_another_node(&pod.spec, &updated.spec) {
                self.draft.cluster.remove(Kind::Pod, &pod.metadata.namespace, &pod.metadata.name);
                self.made.to_schedule.push(updated);
            } else {
                self.draft.put(Object::Pod(Arc::new(updated)));
            }
        }
    }

    /// Gives a DaemonSet a pod on each node that it selects, and takes away those on other nodes.
    fn spread_daemons(&mut self, name: &str, new_pod: &Pod, running: &mut Vec<&Pod>) {
        let mut lacking = scheduling::nodes_for_daemon(&self.nodes, &new_pod.spec);
        running.retain(|pod| {
            let stays = lacking.remove(&*pod.node_name) || pod.node_name.is_empty();
            if !stays {
                self.draft.cluster.remove(Kind::Pod, &pod.metadata.namespace, &pod.metadata.name);
            }
            stays
        });
        for node in lacking {
            self.add(format!("{name}-{node}"), new_pod.clone(), &node);
        }
    }

    fn admitted(&self, mut template: PodTemplate) -> PodTemplate {
        if let Some(class) = self.draft.cluster.priority_classes.named(&template.spec.priority_class_name) {
            Arc::make_mut(&mut template.spec).priority = Some(class.value);
        }
        template
    }

    fn new_pod(&self, namespace: &str, template: &PodTemplate, owner_references: Arc<[OwnerReference]>) -> Pod {
        let (name, creation_timestamp) = (template.metadata.name.clone(), Some(self.draft.created));
        let metadata =
            Meta { name, namespace: namespace.into(), owner_references, creation_timestamp, ..Meta::default() };
        from_template(&Pod { metadata, ..Pod::default() }, None, template, &mut HashMap::new())
    }

    /// A pod that names its `node` does not pass through the scheduler.
    fn add(&mut self, name: String, pod: Pod, node: &str) {
        self.made.names.push((pod.metadata.namespace.clone(), name.clone()));
        let pod = named(pod, name);
        match self.nodes.position(node) {
            Some(_) => self.draft.put(Object::Pod(Arc::new(scheduling::started_on(pod, node)))),
            None => self.made.to_schedule.push(pod),
        }
    }
}

/// A count that a manifest leaves out stays as it is. An autoscaler of pods has the last word in either case.
fn replicas(manifest: &Manifest, declared: &Workload, old: Option<&Workload>, running: usize) -> i32 {
    let present = old.and_then(|old| old.spec.replicas).or(i32::try_from(running).ok().filter(|count| *count > 0));
    match manifest.replicas {
        Some(range) => present.unwrap_or(range.min).min(range.max).max(range.min),
        None => declared.spec.replicas.or(present).unwrap_or(1),
    }
}

fn selects_other_nodes(old: &Workload, new: &PodTemplate) -> bool {
    let (old, new) = (&old.template().spec, &new.spec);
    (&old.node_selector, &old.affinity.node_affinity, &old.tolerations)
        != (&new.node_selector, &new.affinity.node_affinity, &new.tolerations)
}

fn named(mut pod: Pod, name: String) -> Pod {
    // An ephemeral claim belongs to its pod by UID.
    pod.metadata.uid = format!("{}/{name}", pod.metadata.namespace);
    pod.metadata.name = name;
    pod
}

/// Adds a volume for each of a StatefulSet's claim templates.
fn with_own_claims(mut pod: Pod, name: &str, set: &Workload) -> Pod {
    for template in &set.spec.volume_claim_templates {
        let mut volume = Volume::default();
        volume.name.clone_from(&template.metadata.name);
        volume.persistent_volume_claim =
            Some(ClaimSource { claim_name: format!("{}-{name}", volume.name), read_only: false });
        let volumes = &mut Arc::make_mut(&mut pod.spec).volumes;
        volumes.retain(|other| other.name != volume.name);
        volumes.push(volume);
    }
    pod
}

fn owned_by(kind: Kind, name: &str) -> Arc<[OwnerReference]> {
    let (api_version, kind, name) = (kind.api_version().into(), kind.name().into(), name.into());
    [OwnerReference { api_version, kind, name, controller: true, block_owner_deletion: true, uid: String::new() }]
        .into()
}

fn as_object(kind: Kind, workload: Workload) -> Object {
    let workload = Arc::new(workload);
    match kind {
        Kind::ReplicationController => Object::ReplicationController(workload),
        Kind::ReplicaSet => Object::ReplicaSet(workload),
        Kind::StatefulSet => Object::StatefulSet(workload),
        Kind::DaemonSet => Object::DaemonSet(workload),
        Kind::Job => Object::Job(workload),
        Kind::CronJob => Object::CronJob(workload),
        _ => Object::Deployment(workload),
    }
}
