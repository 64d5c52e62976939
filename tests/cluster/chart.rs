//! Installs, upgrades and removes the chart with Helm, and tries its optional parts against a real API server.

use std::{fs, process::Command};

use nodewise_tests::{Lab, PATIENCE, eventually, items, repository, run, run_with_input};
use serde_json::{Value, json};

fn lab() -> Lab {
    Lab::shared(module_path!(), |lab| {
        lab.boot_nodes(&[("node-a", "zone-a")]);
        lab.add_test_image();
    })
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn helm_installs_upgrades_and_uninstalls() {
    let lab = lab();
    let helm = |arguments: &[&str]| {
        run(lab.command("helm").current_dir(repository()).arg("--namespace=nodewise").args(arguments)).text()
    };
    let authority = || lab.get(&["configmap", "nodewise-ca", "-n", "nodewise"])["data"].clone();
    lab.apply(json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "history"},
        "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/var/history"}},
    }));
    lab.node("node-a").exec("install -d -o 65534 /var/history");

    lab.kubectl(&["create", "namespace", "nodewise"]);
    lab.kubectl(&["label", "namespace", "nodewise", "pod-security.kubernetes.io/enforce=privileged"]);
    let values = "--set=image.repository=lab.test/nodewise,image.tag=test";
    helm(&["install", "nodewise", "manifests/chart", values]);
    lab.wait_for_nodewise();
    let (first_authority, before) = (authority(), lab.nodewise_json(&[]));

    let silences = r#"--set-json=silences=[{"rule": "pod-blocks-scale-down", "reason": "known, and wanted"}]"#;
    let flags = "--set=autoscalerFlags.scale-down-utilization-threshold=0.65";
    // The new pod's claim is empty, so its history can come only from the Secrets.
    let claim = "--set=history.persistence.enabled=true";
    let prices = tempfile::NamedTempFile::new().unwrap();
    fs::write(&prices, "\u{feff}Type;Price\r\nm5.large;0,096 €\r\n").unwrap();
    let prices = format!("--set-file=instanceTypes.file={}", prices.path().display());
    helm(&["upgrade", "nodewise", "manifests/chart", "--reuse-values", silences, flags, claim, &prices]);
    lab.wait_for_nodewise();
    assert_eq!(authority(), first_authority, "an upgrade keeps the authority that the agents trust");
    assert!(before["basis"]["historySince"].is_string(), "{before:#}");
    assert_eq!(lab.nodewise_json(&[])["basis"]["historySince"], before["basis"]["historySince"]);
    let verdict = lab.nodewise_json(&["scale-down"]).to_string();
    assert!(verdict.contains("0.65"), "{verdict}");
    lab.wait_for_answer(&["scale-down", "--by-owner"], "the chart's prices", |answer| {
        answer["pricing"]["currency"] == "€"
    });

    let fargate = json!({"kubernetes.io/os": "linux", "eks.amazonaws.com/compute-type": "fargate"});
    for (name, labels) in [("serverless", fargate), ("ordinary", json!({"kubernetes.io/os": "linux"}))] {
        lab.apply(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}}));
    }
    // These nodes have no room, so a pod that is meant for one names it only in its affinity.
    let pods = || lab.get(&["pods", "-n", "nodewise"]).to_string();
    eventually(PATIENCE, "an agent for the later node", || pods().contains("ordinary"));
    assert!(!pods().contains("serverless"));
    lab.kubectl(&["delete", "node", "serverless", "ordinary"]);

    helm(&["upgrade", "nodewise", "manifests/chart", "--reuse-values", "--set=agent.enabled=false"]);
    lab.wait_for_answer(&["findings"], "no agent to be missed", |answer| {
        let gaps = items(&answer["notChecked"]);
        gaps.iter().any(|gap| gap["cause"] == "no-agent") && gaps.iter().all(|gap| gap["missingEvidence"] == false)
    });
    assert_eq!(lab.get(&["daemonsets", "-n", "nodewise"])["items"], json!([]));

    helm(&["uninstall", "nodewise", "--wait", "--cascade=foreground"]);
    let kinds = "all,pvc,secrets,roles,rolebindings,clusterroles,clusterrolebindings";
    // Helm can return while the garbage collector is still at work.
    eventually(PATIENCE, "only the claim to be kept", || {
        let left = lab.get(&[kinds, "-A", "-l", "app.kubernetes.io/part-of=nodewise"]);
        items(&left["items"]).iter().map(|object| &object["metadata"]["name"]).collect::<Vec<_>>()
            == ["nodewise-history"]
    });
}

#[test]
#[ignore = "needs the lab: tests/cluster/run"]
fn the_api_server_accepts_every_optional_part() {
    let lab = lab();
    lab.kubectl(&["create", "namespace", "trial"]);
    let mut render = lab.command("helm");
    render.current_dir(repository()).args(["template", "manifests/chart", "--namespace=trial"]);
    // The lab has neither OpenShift's kinds nor the Prometheus Operator's.
    let served =
        "--set=openShift.enabled=false,monitoring.serviceMonitor.enabled=false,monitoring.prometheusRule.enabled=false";
    let manifests = run(render.args(["--values=manifests/chart/ci/everything-values.yaml", served])).text();

    let mut apply = lab.command("kubectl");
    let accepted = run_with_input(apply.args(["apply", "--dry-run=server", "--validate=strict", "-f", "-"]), manifests);
    let accepted = accepted.text();
    for part in ["networkpolicy", "resourcequota", "persistentvolumeclaim", "service/nodewise-query"] {
        assert!(accepted.contains(part), "{part} is not in:\n{accepted}");
    }
}

#[test]
#[ignore = "needs helm: tests/cluster/run"]
fn values_that_would_do_harm_are_refused() {
    let lab = lab();
    let render = |flags: &str| {
        run(lab.command("helm").current_dir(repository()).args(["template", "manifests/chart"]).args(flags.split(' ')))
    };
    for (flags, cause) in [
        ("--set=namespace.create=true", "system namespace"),
        ("--set=namespace.create=true --namespace=kube-system", "system namespace"),
        ("--set=history.retention.size=2Gi", "does not fit"),
        ("--set=history.retention.size=1G,history.persistence.enabled=true", "does not fit"),
        ("--set=history.volumeSize=0.05Gi", "does not fit"),
        ("--set=instanceTypes.existingConfigMap=prices,instanceTypes.url=http://karpenter", "takes one of"),
        ("--set=history.retention.size=500Ki", "at least 1Mi"),
    ] {
        let refusal = render(flags);
        assert!(!refusal.succeeded() && refusal.stderr.contains(cause), "{flags}: {refusal}");
    }
    render("--set=history.retention.size=8Gi,history.persistence.enabled=true,history.persistence.existingClaim=mine")
        .text();
    let with_claim = render("--set=history.persistence.enabled=true").text();
    assert!(with_claim.contains("Prune=false") && with_claim.contains("--retention-size=256Mi"), "{with_claim}");
}

#[test]
#[ignore = "needs helm: tests/cluster/run"]
fn the_agent_gets_its_security_profiles_in_the_form_that_each_version_takes() {
    const KEY: &str = "container.apparmor.security.beta.kubernetes.io/agent";
    let lab = lab();
    let local = "--set=agent.appArmorProfile.type=Localhost,agent.appArmorProfile.localhostProfile=own";
    let annotated = format!(r#"--set-json=agent.podAnnotations={{"{KEY}":"runtime/default"}}"#);
    for (flags, expected) in [
        ("--kube-version=1.25.3", json!(["unconfined", null, null])),
        ("--kube-version=v1.30.0-eks-1", json!([null, {"type": "Unconfined"}, null])),
        (&format!("--kube-version=1.29.4 {local}"), json!(["localhost/own", null, null])),
        (&format!("--kube-version=1.34.3 {annotated}"), json!(["runtime/default", null, null])),
        ("--set=openShift.enabled=true", json!([null, null, {"type": "spc_t"}])),
    ] {
        let mut render = lab.command("helm");
        render.current_dir(repository()).args(["template", "manifests/chart", "--show-only=templates/agent.yaml"]);
        let objects: Vec<Value> = serde_saphyr::from_multiple(&run(render.args(flags.split(' '))).text()).unwrap();
        let pod = &objects.iter().find(|object| object["kind"] == "DaemonSet").unwrap()["spec"]["template"];
        let security = &pod["spec"]["containers"][0]["securityContext"];
        let given =
            json!([pod["metadata"]["annotations"][KEY], security["appArmorProfile"], security["seLinuxOptions"]]);
        assert_eq!(given, expected, "{flags}");
    }
}

/// `helm upgrade --reuse-values` renders the new templates with the old chart's values, and none of the new defaults.
#[test]
#[ignore = "needs helm: tests/cluster/run"]
fn the_released_values_alone_render_a_chart_that_keeps_history_and_its_agents() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart");
    run(Command::new("cp").arg("-r").arg(repository().join("manifests/chart")).arg(&chart)).text();
    fs::copy(repository().join("tests/cases/released/pins/values.yaml"), chart.join("values.yaml")).unwrap();

    for flags in [&[][..], &["--values=manifests/chart/ci/everything-values.yaml"]] {
        let mut render = lab().command("helm");
        render.current_dir(repository()).args(["template", "--namespace=nodewise"]).arg(&chart).args(flags);
        let manifests = run(&mut render).text();
        assert!(!manifests.contains("--no-agents"), "{manifests}");
        for part in
            ["--backup-secrets=nodewise-history", "name: nodewise-history-state", "kind: DaemonSet", "Unconfined"]
        {
            assert!(manifests.contains(part), "{part} is not in:\n{manifests}");
        }
    }
}
