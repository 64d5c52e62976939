//! Runs `kubectl drain`, and records what became of the pods.

use std::fs;

use nodewise_model::Kind;
use nodewise_tests::{Lab, drain_record::DrainRecord, text};
use serde_json::json;

use super::{
    cluster::Cluster,
    pods::{Pod, Pods},
};

/// Cordons all the nodes, and then drains them in turn.
pub fn drain(lab: &Lab, cluster: &mut Cluster) -> DrainRecord {
    let (scenario, before) = (cluster.scenario, cluster.pods.clone());
    cluster.went_down.clear();
    scenario.drained.iter().for_each(|node| cluster.cordon(node, true));
    cluster.stand_in.slow_to_stop.clear();
    let awaited: Vec<Pod> = scenario.drained.iter().flat_map(|node| drain_node(lab, cluster, node)).collect();
    cluster.wait_until_settled();
    record(cluster, &before, &awaited)
}

/// kubectl has no timeout. It is ended once waiting cannot help, which is what a long enough timeout would do.
/// Returns the pods that it then still waited for.
fn drain_node(lab: &Lab, cluster: &mut Cluster, node: &str) -> Vec<Pod> {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = lab.command("kubectl");
    command.args(["drain", node, "--ignore-daemonsets", "--delete-emptydir-data", "--force"]);
    let file = log.reopen().unwrap();
    let mut kubectl = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
    let (mut last_judged, mut has_ended) = (None, false);
    cluster.follow_until("the drain", |cluster| {
        if let Some(status) = kubectl.try_wait().unwrap() {
            let said = fs::read_to_string(&log).unwrap();
            assert!(status.success() || said.contains("more than one PodDisruptionBudget"), "{said}");
            has_ended = true;
            return true;
        }
        let awaited = |cluster: &Cluster| awaited_by_kubectl(cluster, node, &fs::read_to_string(&log).unwrap());
        // A settled state in which some eviction would pass lasts until kubectl tries again, so it is judged only once.
        if awaited(cluster).is_empty() || last_judged == Some(cluster.changed) || !cluster.is_settled() {
            return false;
        }
        let is_stalled = awaited(cluster).iter().all(|pod| pod.is_terminating || is_refused(cluster, pod));
        last_judged = (!is_stalled).then_some(cluster.changed);
        // An eviction of kubectl's that has just spent a budget causes a refusal too, and unsettles the cluster.
        is_stalled && cluster.are_budgets_current() && cluster.is_watch_current()
    });
    let _ = kubectl.kill();
    kubectl.wait().unwrap();
    if has_ended { Vec::new() } else { awaited_by_kubectl(cluster, node, &fs::read_to_string(&log).unwrap()) }
}

fn awaited_by_kubectl(cluster: &Cluster, node: &str, log: &str) -> Vec<Pod> {
    let is_awaited = |pod: &&Pod| {
        log.contains(&format!("evicting pod {}/{}\n", cluster.scenario.namespace, pod.name))
            && !log.contains(&format!("pod/{} evicted", pod.name))
    };
    cluster.pods.values().filter(|pod| pod.is_drained_from(node)).filter(is_awaited).cloned().collect()
}

fn is_refused(cluster: &Cluster, pod: &Pod) -> bool {
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}});
    let path = format!("{}/{}/eviction?dryRun=All", cluster.path(Kind::Pod), pod.name);
    cluster.api.try_call("POST", &path, &eviction).is_err_and(|status| {
        // A busy API server refuses calls too.
        ["disruption budget", "PodDisruptionBudget"].iter().any(|words| text(&status["message"]).contains(words))
    })
}

fn record(cluster: &Cluster, before: &Pods, awaited: &[Pod]) -> DrainRecord {
    let scenario = cluster.scenario;
    let qualified = |pod: &Pod| format!("{}/{}", scenario.namespace, pod.name);
    let drained = || before.values().filter(|pod| scenario.drained.iter().any(|node| pod.is_drained_from(node)));
    // A StatefulSet's replacement that tolerates the cordon can be stuck on a later node, under the same name.
    let is_left = |pod: &&Pod| {
        let namesakes = awaited.iter().filter(|other| other.name == pod.name);
        namesakes.chain([*pod]).any(|one| cluster.pods.contains_key(&one.uid))
    };
    let mut record = DrainRecord {
        nodes: scenario.drained.clone(),
        stuck_pods: drained().filter(is_left).map(qualified).collect(),
        ..DrainRecord::default()
    };
    for (index, budget) in scenario.budgets.iter().enumerate() {
        let charged = || drained().filter(|pod| budget.covers(&pod.app) && pod.is_ready());
        if charged().any(|pod| !cluster.pods.get(&pod.uid).is_some_and(Pod::is_active)) {
            record.budget_of_pod.extend(charged().map(|pod| (qualified(pod), format!("budget-{index}"))));
        }
    }
    let is_replacement = |pod: &&Pod| !before.contains_key(&pod.uid);
    let unplaced = cluster.pods.values().filter(|pod| pod.is_unplaced()).filter(is_replacement);
    record.unplaced = unplaced.map(|pod| cluster.workload_of(pod)).collect();

    let is_replaced = |old: &&Pod| cluster.pods.values().any(|pod| pod.name == old.name && pod.is_active());
    let of_sets = before.values().filter(|pod| pod.owner_kind == "StatefulSet" && !is_replaced(pod));
    record.not_replaced = of_sets.map(|pod| cluster.workload_of(pod)).collect();

    let were_up = before.values().filter(|pod| pod.is_ready()).map(|pod| cluster.workload_of(pod));
    record.outages = were_up.filter(|workload| cluster.went_down.contains(workload)).collect();
    record
}
