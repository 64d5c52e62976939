use super::*;
use crate::evictions::{Evictions, workload_names::owner_of};

fn disrupted(reason: &str) -> Value {
    let condition =
        json!({"type": "DisruptionTarget", "status": "True", "reason": reason, "lastTransitionTime": ago(60)});
    pod(&json!({"metadata": {"deletionTimestamp": ago(-30)}, "status": {"conditions": [condition]}}))
}

fn node(spec: &Value) -> Value {
    json!({"kind": "Node", "metadata": {"name": "a"}, "spec": spec})
}

#[test]
fn each_message_of_the_kubelet_gives_its_cause() {
    let secret = r#"Usage of EmptyDir volume "secret-token" exceeds the limit "1500M". "#;
    let container = r#"Container auth exceeded its local ephemeral storage limit "1Gi". "#;
    let of_pod = "Pod ephemeral local storage usage exceeds the total limit of containers 20Mi. ";
    for (reason, message, cause, detail) in [
        ("Evicted", secret, "emptydir-limit", "emptyDir secret-token passed its sizeLimit of 1500M"),
        ("Evicted", container, "container-ephemeral-limit", "container auth passed its ephemeral-storage limit of 1Gi"),
        ("Evicted", of_pod, "pod-ephemeral-limit", "limit of 20Mi"),
        ("Evicted", "The node was low on resource: pids. ", "node-pressure", "short of pids"),
        (
            "Evicted",
            "Pod was rejected: The node had condition: [DiskPressure]. ",
            "refused-under-pressure",
            "DiskPressure",
        ),
        ("Evicted", "Pod The node had condition: [MemoryPressure]. ", "refused-under-pressure", "MemoryPressure"),
        ("Preempting", "Preempted in order to admit critical pod", "kubelet-preemption", "critical pod"),
        ("Terminated", "Pod was terminated in response to imminent node shutdown.", "node-shutdown", "shutting down"),
        ("Evicted", "Some later wording", "unknown", "does not know"),
    ] {
        let eviction = only(&[failed(reason, message)]);
        assert!(eviction.cause == cause && eviction.summary.contains(detail), "{eviction:?}");
    }
}

#[test]
fn the_kubelets_own_figures_are_read_in_each_form() {
    let figures = |object: Value| -> Vec<(String, u64)> {
        only(&[object]).usage.iter().map(|usage| (usage.holder(), usage.used_bytes >> 20)).collect()
    };
    let older = "The node was low on resource: memory. Container a was using 1024Ki, which exceeds its request of 0. \
        Container b was using 1.5Gi, which exceeds its request of 1Gi. ";
    assert_eq!(figures(failed("Evicted", older)), [("memory of b".into(), 1536), ("memory of a".into(), 1)]);
    let newer = "The node was low on resource: ephemeral-storage. Threshold quantity: 2139512454, available: 17672Ki. \
        Container a was using 4096Ki, request is 0, has larger consumption of ephemeral-storage. ";
    assert_eq!(figures(failed("Evicted", newer)), [("writable layer and logs of a".into(), 4)]);
    let annotations =
        json!({"starved_resource": "memory", "offending_containers": "a,b", "offending_containers_usage": "2Mi,1Mi"});
    let reworded = merged(event("kubelet", "Evicted", "…"), &json!({"metadata": {"annotations": annotations}}));
    assert_eq!(figures(reworded), [("memory of a".into(), 2), ("memory of b".into(), 1)]);
}

#[test]
fn the_node_tells_who_called_the_eviction_api() {
    let cordoned = |seconds_ago| {
        let taint = json!({"key": "node.kubernetes.io/unschedulable", "timeAdded": ago(seconds_ago)});
        json!({"unschedulable": true, "taints": [taint]})
    };
    for (spec, cause) in [
        (json!({}), "api-eviction"),
        (cordoned(59), "drain"),
        (cordoned(5), "api-eviction"),
        (json!({"unschedulable": true, "taints": [{"key": "ToBeDeletedByClusterAutoscaler"}]}), "autoscaler"),
        (json!({"taints": [{"key": "karpenter.sh/disrupted"}]}), "autoscaler"),
    ] {
        assert_eq!(only(&[disrupted("EvictionByEvictionAPI"), node(&spec)]).cause, cause, "{spec}");
    }
}

#[test]
fn an_autoscaler_that_takes_a_drained_node_does_not_get_the_blame() {
    let seen_on = |spec| only(&[disrupted("EvictionByEvictionAPI"), node(&spec)]);
    let taken = seen_on(json!({"taints": [{"key": "karpenter.sh/disrupted"}]}));
    for first in [seen_on(json!({"unschedulable": true})), seen_on(json!({}))] {
        let joined = Evictions::from_iter([first.clone(), taken.clone()]);
        assert_eq!(joined.iter().collect::<Vec<_>>(), [&first]);
    }
}

#[test]
fn a_pod_and_its_event_are_one_eviction_and_either_alone_gives_the_cause() {
    let api = || disrupted("EvictionByEvictionAPI");
    let marked = event("taint-eviction-controller", "TaintManagerEviction", "Marking for deletion Pod default/web");
    let without_uid = merged(marked, &json!({"involvedObject": {"uid": null}}));
    let preempted = event("default-scheduler", "Preempted", "Preempted by pod 1 on node a");
    for (pod, event, cause) in [
        (failed("Evicted", FULL_CACHE), event("kubelet", "Evicted", FULL_CACHE), "emptydir-limit"),
        (disrupted("PreemptionByScheduler"), preempted, "scheduler-preemption"),
        (disrupted("DeletionByTaintManager"), without_uid, "taint"),
        (api(), event("cluster-autoscaler", "ScaleDown", "deleting pod for node scale down"), "autoscaler"),
        (api(), event("karpenter", "Evicted", "Evicted pod: Underutilized"), "autoscaler"),
        (api(), event("vpa-updater", "EvictedByVPA", "Pod was evicted by VPA Updater"), "api-eviction"),
        (api(), event("sigs.k8s.io.descheduler", "LowNodeUtilization", "pod eviction from a node"), "api-eviction"),
    ] {
        let (both, alone) = (only(&[pod, event.clone()]), only(&[event, deployment(&spec())]));
        assert_eq!((&*both.cause, &*both.node, both.time_is_estimated), (cause, "a", false));
        assert_eq!((&*alone.cause, &alone.workload, &alone.evicted_by), (cause, &both.workload, &both.evicted_by));
    }
}

#[test]
fn what_only_looks_like_an_eviction_is_none() {
    let scale_down = event("cluster-autoscaler", "ScaleDown", "deleting pod for node scale down");
    let not_deleted = merged(disrupted("PreemptionByScheduler"), &json!({"metadata": {"deletionTimestamp": null}}));
    let mut completed = merged(disrupted("EvictionByEvictionAPI"), &json!({"status": {"phase": "Succeeded"}}));
    let unready = json!({"type": "Ready", "status": "False", "lastTransitionTime": ago(3600)});
    completed["status"]["conditions"].as_array_mut().unwrap().push(unready);
    for objects in [
        vec![pod(&json!({})), scale_down.clone()],
        vec![scale_down, event("cluster-autoscaler", "ScaleDownFailed", "failed to delete pod for ScaleDown")],
        vec![event("taint-eviction-controller", "TaintManagerEviction", "Cancelling deletion of Pod default/web")],
        vec![event("default-scheduler", "Preempted", "Preempted by pod 1 on node a (in kube-scheduler memory).")],
        vec![failed("DeadlineExceeded", "Pod was active on the node longer than the specified deadline")],
        vec![not_deleted],
        vec![completed],
    ] {
        assert_eq!(evictions(&objects), [], "{objects:?}");
    }
}

#[test]
fn a_replacement_of_the_same_name_is_another_eviction_and_lends_nothing_to_the_first() {
    let replacement =
        merged(failed("Preempting", ""), &json!({"metadata": {"uid": "next"}, "spec": {"nodeName": "b"}}));
    let both = evictions(&[replacement, event("kubelet", "Evicted", FULL_CACHE)]);
    let brief: Vec<_> = both.iter().map(|eviction| (&*eviction.cause, &*eviction.node)).collect();
    assert_eq!(brief, [("kubelet-preemption", "b"), ("emptydir-limit", "a")]);
    assert_ne!(both[0].id, both[1].id);
}

#[test]
fn a_pods_name_leads_only_to_a_workload_that_could_have_made_it() {
    let cluster = nodewise_testing::cluster(
        "[{kind: Deployment, metadata: {name: web}}, {kind: StatefulSet, metadata: {name: db}},
          {kind: CronJob, metadata: {name: report}}, {kind: DaemonSet, metadata: {name: logs}}]",
    );
    let pods = [POD, "db-12", "report-29312340-bq7xz", "logs-bq7xz", "logs-debug", "web-canary-bq7xz", "web-0"];
    let kinds = pods.map(|pod| owner_of(&cluster, "default", pod).unwrap_or_default().kind);
    assert_eq!(kinds, ["Deployment", "StatefulSet", "CronJob", "DaemonSet", "", "", ""]);
}
