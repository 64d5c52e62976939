//! Real evictions by the kubelet, the scheduler, the API server and the taint controller, and the fix for the kubelet's.

use std::collections::BTreeSet;

use nodewise_tests::{Lab, items, of_rule, run, run_with_input, text};
use serde_json::{Value, json};

use super::{
    Proof,
    harness::commands_of,
    manifests::{container, merged, pod, workload},
};

const RULE: &str = "pod-evicted-for-storage";

pub const PROOFS: &[Proof] = &[(&[RULE], each_eviction_has_its_cause_and_a_raised_limit_holds)];

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn each_eviction_has_its_cause_and_a_raised_limit_holds() {
    let lab = Lab::up();
    let node = lab.add_node("a", "topology.kubernetes.io/zone=zone-a");
    node.configure_kubelet(&json!({"volumeStatsAggPeriod": "2s"}));
    node.boot();
    lab.install();

    let volumes = json!({"spec": {"volumes": [{"name": "cache", "emptyDir": {"sizeLimit": "4Mi"}}]}});
    lab.apply(writer("cache", &json!({"volumeMounts": [{"name": "cache", "mountPath": "/data"}]}), &volumes));
    lab.apply(writer("layer", &json!({"resources": {"limits": {"ephemeral-storage": "4Mi"}}}), &json!({})));
    evict_through_the_control_plane(&lab);

    let expected = [
        ("asked", "api-eviction"),
        ("cache", "emptydir-limit"),
        ("drained", "drain"),
        ("layer", "pod-ephemeral-limit"),
        ("low", "scheduler-preemption"),
        ("urgent", "taint"),
    ];
    let evictions = lab.wait_for_answer(&["evictions", "-n", "default"], "every cause", |answer| {
        let seen = items(&answer["evictions"]).iter().map(|one| (text(&one["workload"]["name"]), text(&one["cause"])));
        (seen.collect::<BTreeSet<_>>() == expected.into()).then(|| items(&answer["evictions"]).to_vec())
    });
    let pods: BTreeSet<_> = evictions.iter().map(|eviction| text(&eviction["name"])).collect();
    assert_eq!(pods.len(), evictions.len(), "an eviction is listed twice: {evictions:#?}");
    assert!(evictions.iter().any(|eviction| eviction["evictedBy"] == "pod default/urgent"), "{evictions:#?}");
    println!("{}", lab.nodewise(&["evictions", "-o", "wide"]).text());

    let findings = lab.wait_for_answer(&["findings"], "both workloads", |answer| {
        (of_rule(&answer["findings"], RULE).len() == 2).then(|| answer["findings"].clone())
    });
    for command in of_rule(&findings, RULE).into_iter().flat_map(commands_of) {
        run(lab.command("sh").args(["-c", command])).text();
    }
    lab.wait_until_clear(RULE);
    for name in ["deployment/cache", "deployment/layer"] {
        lab.kubectl(&["rollout", "status", name, "--timeout=60s"]);
    }
}

/// A Deployment whose pod writes 5 MiB below `/data`.
fn writer(name: &str, of_container: &Value, of_pod: &Value) -> Value {
    let script = "mkdir -p /data; dd if=/dev/zero of=/data/file bs=1M count=5; trap exit TERM; sleep 86400 & wait";
    let main = container(&merged(json!({"command": ["sh", "-c", script]}), of_container));
    workload("Deployment", name, &merged(json!({"spec": {"nodeName": "a", "containers": [main]}}), of_pod))
}

/// The pods have no grace period, so each is gone within a moment.
fn evict_through_the_control_plane(lab: &Lab) {
    let kept_free = json!({"key": "no-kubelet", "effect": "NoSchedule"});
    lab.add_api_node("spare", &json!({"spec": {"taints": [kept_free]}}));
    lab.kubectl(&["create", "priorityclass", "urgent", "--value=1000"]);
    let on = |node: &str, cpu: &str| {
        let containers = [container(&json!({"resources": {"requests": {"cpu": cpu}}}))];
        json!({"spec": {
            "nodeSelector": {"kubernetes.io/hostname": node}, "tolerations": [kept_free],
            "containers": containers, "terminationGracePeriodSeconds": 0,
        }})
    };
    let wait_for_node = |name: &str| lab.kubectl(&["wait", "--for=condition=PodScheduled", "pod", name]);

    lab.apply(pod("low", &on("spare", "3")));
    wait_for_node("low");
    lab.apply(pod("urgent", &merged(on("spare", "3"), &json!({"spec": {"priorityClassName": "urgent"}}))));
    wait_for_node("urgent");
    lab.kubectl(&["taint", "node", "spare", "broken:NoExecute"]);

    ["asked", "drained"].into_iter().for_each(|name| lab.apply(pod(name, &on("a", "0"))));
    lab.wait_for_pods("default", "app in (asked,drained)", 2);
    let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "asked"}});
    let path = "/api/v1/namespaces/default/pods/asked/eviction";
    run_with_input(lab.command("kubectl").args(["create", "--raw", path, "-f", "-"]), eviction.to_string()).text();
    lab.wait_for_answer(&["evictions", "asked"], "its eviction", |answer| !items(&answer["evictions"]).is_empty());
    lab.kubectl(&["drain", "a", "--pod-selector=app=drained", "--force"]);
    lab.kubectl(&["uncordon", "a"]);
}
