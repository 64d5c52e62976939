use nodewise_testing::{NOW, cluster_of};
use serde_json::{Value, json};

use crate::{Autoscalers, Autoscaling, NodeTemplates, ScaleUpObstacle};

type Answer = (Option<bool>, Option<bool>, Option<ScaleUpObstacle>);

/// For the only group, whether a new node fits a pod of two cores, whether the group grows, and what is in the way.
fn answer(objects: &[Value], flags: &[(&str, &str)]) -> Answer {
    let container = json!({"image": "cluster-autoscaler:v1.36.0"});
    let requests = json!([{"resources": {"requests": {"cpu": "2"}}}]);
    let own = [
        json!({"kind": "Deployment", "metadata": {"name": "ca"}, "spec": {"template": {"spec": {"containers": [container]}}}}),
        json!({"kind": "Pod", "metadata": {"name": "web", "creationTimestamp": NOW}, "spec": {"containers": requests}}),
    ];
    let cluster = cluster_of(&[&own, objects].concat());
    let flags: Vec<_> = flags.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let autoscaling = Autoscaling::discover(&cluster, &flags, NOW);
    let autoscalers = Autoscalers::new(&autoscaling, &cluster, NOW);
    let templates = NodeTemplates::of(autoscalers);
    let option =
        autoscalers.scale_up_simulators(&templates)[0].options(cluster.pods.get("default", "web").unwrap()).remove(0);
    (option.fits, option.scales_up(), option.obstacle)
}

fn status(target: u32, unregistered: u32, scale_up: Value) -> Value {
    let health = json!({"cloudProviderTarget": target, "maxSize": 5, "nodeCounts": {"longUnregistered": unregistered}});
    let status = json!({"nodeGroups": [{"name": "workers", "health": health, "scaleUp": scale_up}]});
    json!({"kind": "ConfigMap", "metadata": {"name": "cluster-autoscaler-status"}, "data": {"status": status.to_string()}})
}

fn tagged(cpu: &str) -> [(&str, &str); 2] {
    [("node-template", cpu), ("node-template", "workers:k8s.io_cluster-autoscaler_node-template_resources_memory=8Gi")]
}

const FOUR_CORES: &str = "workers:k8s.io/cluster-autoscaler/node-template/resources/cpu=4";

#[test]
fn an_empty_cloud_group_is_unknown_until_its_tags_are_given() {
    let empty = [status(0, 0, json!({}))];
    assert_eq!(answer(&empty, &[]), (None, None, None));
    assert_eq!(answer(&empty, &tagged(FOUR_CORES)), (Some(true), Some(true), None));
    // The autoscaler's kube-proxy takes a tenth of a core.
    assert_eq!(answer(&empty, &tagged("workers:resources/cpu=2")).0, Some(false));
    let tainted = [&tagged(FOUR_CORES)[..], &[("node-template", "workers:taint/batch=true:NoSchedule")]].concat();
    assert_eq!(answer(&empty, &tainted).0, Some(false));
    assert!(super::parse_override("node-template=workers:resources/cpu=four").is_err());
}

#[test]
fn the_status_shows_a_back_off_and_nodes_that_are_coming_or_never_come() {
    let with = |status| answer(&[status], &tagged(FOUR_CORES));
    let backoff = json!({"status": "Backoff", "backoffInfo": {"errorCode": "QUOTA", "errorMessage": "no cores left"}});
    let backed_off = ScaleUpObstacle::BackedOff("QUOTA: no cores left".into());
    assert_eq!(with(status(0, 0, backoff)), (Some(true), Some(false), Some(backed_off)));
    let (growing, on_its_way) = (json!({"status": "InProgress"}), ScaleUpObstacle::NodeOnItsWay("workers".into()));
    assert_eq!(with(status(1, 0, growing.clone())), (Some(true), Some(false), Some(on_its_way)));
    assert_eq!(with(status(1, 1, growing)), (Some(true), Some(true), Some(ScaleUpObstacle::NodesNeverRegister(1))));
}

#[test]
fn flags_hold_a_scale_up_back() {
    let obstacle =
        |flag| answer(&[status(0, 0, json!({}))], &[&tagged(FOUR_CORES)[..], &[flag]].concat()).2.map(|one| one.name());
    assert_eq!(obstacle(("memory-total", "0:8")), None);
    assert_eq!(obstacle(("memory-total", "0:7")), Some("LimitReached"));
    assert_eq!(obstacle(("new-pod-scale-up-delay", "1m")), Some("PodIsNew"));
    assert_eq!(obstacle(("scheduler-config-file", "custom.yaml")), Some("UnmirroredFlag"));
}

#[test]
fn an_empty_machine_set_is_described_by_its_annotations_or_its_machine_template() {
    let set = |annotations: Value| {
        let spec = json!({"replicas": 0, "template": {"spec": {"infrastructureRef": {"name": "large"}}}});
        let mut set =
            json!({"kind": "MachineSet", "metadata": {"name": "workers", "annotations": annotations}, "spec": spec});
        set["metadata"]["annotations"]["machine.openshift.io/cluster-api-autoscaler-node-group-max-size"] = "3".into();
        set
    };
    let template = |status| json!({"kind": "AWSMachineTemplate", "metadata": {"name": "large"}, "status": status});
    let sized = template(json!({"capacity": {"cpu": "4", "memory": "8Gi"}}));
    assert_eq!(answer(&[set(json!({})), sized.clone()], &[]), (Some(true), Some(true), None));
    assert_eq!(answer(&[set(json!({"machine.openshift.io/vCPU": "1"})), sized], &[]).0, Some(false));
    assert_eq!(answer(&[set(json!({})), template(json!({}))], &[]).1, Some(false));
    assert_eq!(answer(&[set(json!({}))], &[]).1, None);
}
