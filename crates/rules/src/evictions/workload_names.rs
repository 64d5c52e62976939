//! Finds the workload of a pod that is gone, of which an Event gives only the name.

use nodewise_model::{Cluster, Kind, owner};
use nodewise_proto::v1::Subject;

/// The characters of a generated suffix (`k8s.io/apimachinery/pkg/util/rand`). They spell no words.
const GENERATED: &str = "bcdfghjklmnpqrstvwxz2456789";

/// The workload that exists and would give a pod this name.
pub fn owner_of(cluster: &Cluster, namespace: &str, pod: &str) -> Option<Subject> {
    let top_owner = |kind, name: &str| {
        let metadata = &cluster.workloads(kind)?.get(namespace, name)?.metadata;
        let controller = metadata.controller().filter(|_| matches!(kind, Kind::ReplicaSet | Kind::Job));
        Some(
            controller
                .map_or_else(|| owner::subject(kind, metadata), |top| Subject::new(&top.kind, namespace, &top.name)),
        )
    };
    let (prefix, suffix) = pod.rsplit_once('-')?;
    if let Some(set) = top_owner(Kind::StatefulSet, prefix).filter(|_| is_number(suffix)) {
        return Some(set);
    }
    if suffix.len() != 5 || !is_generated(suffix) {
        return None;
    }
    let direct = [Kind::ReplicaSet, Kind::Job, Kind::DaemonSet, Kind::ReplicationController];
    direct.into_iter().find_map(|kind| top_owner(kind, prefix)).or_else(|| {
        // The ReplicaSet or the Job may be gone too. An indexed Job's pods have their index in this place.
        let (name, middle) = prefix.rsplit_once('-')?;
        let numbered = [Kind::Job, Kind::CronJob].into_iter().filter(|_| is_number(middle));
        numbered.chain(is_generated(middle).then_some(Kind::Deployment)).find_map(|kind| top_owner(kind, name))
    })
}

fn is_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

fn is_generated(text: &str) -> bool {
    text.chars().all(|character| GENERATED.contains(character))
}
