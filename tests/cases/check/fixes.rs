//! Adding the printed YAML to a manifest clears its finding.

use nodewise_tests::{of_rule, rules_found};

use super::*;

/// Adds YAML as the manual says: maps merge, list items merge by name, and any other list is replaced.
fn add(manifest: &mut Value, added: Value) {
    let name = |item: &Value| item.get("name").or(item.pointer("/metadata/name")).cloned();
    match (manifest, added) {
        (Value::Object(fields), Value::Object(added)) => {
            added.into_iter().for_each(|(key, value)| add(fields.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(items), Value::Array(added)) if added.iter().all(|item| name(item).is_some()) => {
            for item in added {
                add(items.iter_mut().find(|own| name(own) == name(&item)).unwrap(), item);
            }
        }
        (field, value) => *field = value,
    }
}

/// The finding must be about the first manifest, at a line with these words.
#[track_caller]
fn assert_mended(cluster: &[Value], mut manifests: Vec<Value>, rule: &str, at_line: &str) {
    let answer = check(cluster, &manifests);
    let [finding] = of_rule(&answer["findings"], rule)[..] else { panic!("not one {rule} in {answer:#}") };
    let line =
        yaml(&manifests).lines().nth(finding["location"]["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned();
    assert!(line.contains(at_line), "{rule} is at `{line}`");

    let fix = text(&finding["fix"]);
    assert!(!fix.contains("kubectl") && finding["patches"] == json!([]), "{fix}");
    let printed: Vec<&str> = fix.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    add(&mut manifests[0], serde_saphyr::from_str(&printed.join("\n")).unwrap());
    let mended = check(cluster, &manifests);
    assert!(!rules_found(&mended).contains(&rule) && warnings(&mended).is_empty(), "after\n{fix}\nthere is {mended:#}");
}

#[test]
fn pods_that_would_hold_their_nodes() {
    let annotated = |key: &str, value: &str| {
        let annotations = json!({format!("cluster-autoscaler.kubernetes.io/{key}"): value});
        with(web(json!({})), json!({"spec": {"template": {"metadata": {"annotations": annotations}}}}))
    };
    let misplaced = json!({"metadata": {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "true"}}});
    let on_delete = json!({"spec": {"updateStrategy": {"type": "OnDelete"}}});
    let host_path = json!({"volumes": [{"name": "socket", "hostPath": {"path": "/run"}}]});
    let bare = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare"}, "spec": {"containers": [{"name": "a"}]}});
    for cluster in [cluster(), Vec::new()] {
        for (manifest, rule, line) in [
            (web(empty_dirs(&["cache", "spool"])), LOCAL_STORAGE, "emptyDir"),
            (with(web(host_path.clone()), on_delete.clone()), LOCAL_STORAGE, "hostPath"),
            (workload("Job", "batch", empty_dirs(&["work"])), LOCAL_STORAGE, "emptyDir"),
            (workload("CronJob", "batch", empty_dirs(&["work"])), LOCAL_STORAGE, "emptyDir"),
            (annotated("safe-to-evict", "false"), "pod-blocks-scale-down", "safe-to-evict"),
            (bare.clone(), "pod-blocks-scale-down", "metadata"),
            (annotated("safe_to_evict", "True"), "eviction-annotation-ineffective", "safe_to_evict"),
            (with(web(json!({})), misplaced.clone()), "eviction-annotation-ineffective", "metadata"),
        ] {
            assert_mended(&cluster, vec![manifest], rule, line);
        }
    }
}

#[test]
fn tolerations_and_memory_volumes() {
    let tolerant = json!({"tolerations": [{"key": "gpu", "operator": "Exists"}, {"operator": "Exists"}]});
    let limited =
        json!([{"name": "main", "resources": {"limits": {"memory": "1Gi"}}, "volumeMounts": [{"name": "shm"}]}]);
    let in_memory = json!({"containers": limited, "volumes": [{"name": "other", "secret": {}}, {"name": "shm", "emptyDir": {"medium": "Memory"}}]});
    for cluster in [cluster(), Vec::new()] {
        assert_mended(&cluster, vec![web(tolerant.clone())], "pod-tolerates-cordon", "tolerations");
        assert_mended(&cluster, vec![web(in_memory.clone())], "emptydir-fills-memory", "emptyDir");
    }
}

#[test]
fn budgets_of_zero() {
    assert_mended(&cluster(), vec![budget("web", json!({"minAvailable": 2}))], BUDGET, "minAvailable: 2");
    assert_mended(&[], vec![budget("web", json!({"minAvailable": "100%"})), web(json!({}))], BUDGET, "100%");
    assert_mended(&[], vec![budget("elsewhere", json!({"maxUnavailable": 0}))], BUDGET, "maxUnavailable: 0");
    assert_mended(&cluster(), vec![budget("web", json!({}))], BUDGET, "spec:");
}

#[test]
fn classes_and_claims() {
    let zone_b = json!([{"matchLabelExpressions": [{"key": "topology.kubernetes.io/zone", "values": ["b"]}]}]);
    assert_mended(
        &cluster(),
        vec![class("fast", json!({"parameters": {"zone": "b", "type": "ssd"}}))],
        CLASS_ZONE,
        "zone: b",
    );
    assert_mended(
        &cluster(),
        vec![class("fast", json!({"allowedTopologies": zone_b}))],
        CLASS_ZONE,
        "allowedTopologies",
    );

    let claim =
        json!({"metadata": {"name": "data"}, "spec": {"storageClassName": "gp3", "accessModes": ["ReadWriteOnce"]}});
    let set = with(
        workload("StatefulSet", "db", json!({})),
        json!({"spec": {"replicas": 2, "volumeClaimTemplates": [claim]}}),
    );
    assert_mended(&cluster(), vec![set], "claim-class-missing", "gp3");
    let claim = with(claim, json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim"}));
    assert_mended(&cluster(), vec![claim], "claim-class-missing", "gp3");
}

#[test]
fn daemon_sets_that_grow_or_are_new() {
    for rule in [OVERHEAD_GREW, OVERHEAD_BLOCKS] {
        assert_mended(&cluster(), vec![workload("DaemonSet", "logs", requesting("1100m"))], rule, "1100m");
    }
    let by_limit = json!({"containers": [{"name": "main", "resources": {"limits": {"cpu": "1", "memory": "5Gi"}}}]});
    assert_mended(&cluster(), vec![workload("DaemonSet", "agent", by_limit)], OVERHEAD_BLOCKS, "resources");
}

#[test]
fn a_replica_on_every_node() {
    let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "apart"}}});
    let apart = json!({"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}});
    let manifest = with(workload("Deployment", "apart", apart), json!({"spec": {"replicas": 12}}));
    assert_mended(&cluster(), vec![manifest], "placement-blocks-scale-down", "requiredDuringScheduling");
}
