//! The web pages, from `nodewise ui` and from the aggregator, over HTTP.

use std::fs;

use nodewise_tests::{
    Agent, Aggregator, EXAMPLE, FakeApi, PATIENCE, Ui, eventually, http_get, items, nodewise_command, run,
};
use serde_json::json;

/// Would add an element, and run a script, wherever it were not escaped.
pub const MARKUP: &str = r#""'><b id=injected><script>document.title="run"</script>&amp;"#;

/// `nodewise ui` on a source and one more node, all of whose names are markup.
fn ui_on(source: &str) -> Ui {
    let labels = json!({"topology.kubernetes.io/zone": MARKUP, "kops.k8s.io/instancegroup": MARKUP});
    let status =
        json!({"allocatable": {"cpu": "4", "memory": "4Gi"}, "conditions": [{"type": "Ready", "status": "True"}]});
    let objects = json!([
        {"kind": "Node", "metadata": {"name": MARKUP, "labels": labels}, "status": status},
        {"kind": "Pod", "metadata": {"name": MARKUP, "namespace": MARKUP}, "spec": {
            "nodeName": MARKUP, "containers": [{"name": MARKUP}], "volumes": [{"name": MARKUP, "emptyDir": {}}],
        }},
        {"kind": "Event", "metadata": {"name": "event"}, "involvedObject": {"kind": "Node", "name": MARKUP},
         "source": {"component": "cluster-autoscaler"}, "reason": "ScaleDownFailed", "message": MARKUP,
         "lastTimestamp": "2026-01-01T00:00:00Z"},
    ]);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, objects.to_string()).unwrap();
    Ui::start(&["--from", file.path().to_str().unwrap(), "--from", source])
}

#[test]
fn every_link_leads_to_a_page_of_this_server() {
    let ui = ui_on(EXAMPLE);
    let (mut waiting, mut seen) = (vec!["/".to_owned()], Vec::new());
    while let Some(path) = waiting.pop() {
        let page = http_get(ui.address, "localhost", &path);
        assert!(page.starts_with("HTTP/1.0 200") && page.contains("default-src 'none'"), "{path}: {page}");
        assert!(!page.contains("<b id=injected>"), "{path}");
        seen.push(path);
        for link in ["href=\"", "src=\""].iter().flat_map(|attribute| page.split(attribute).skip(1)) {
            let link = link
                .split("#entry")
                .next()
                .unwrap()
                .split('"')
                .next()
                .unwrap()
                .replace("&amp;", "&")
                .replace("&#38;", "&");
            // Each click on the Drain page leads to one more choice of nodes, and a space parts their names.
            let is_longer_drain = link.starts_with("/drain?nodes=") && link.contains("%20");
            if !link.starts_with(['#', 'd']) && !is_longer_drain && !seen.contains(&link) && !waiting.contains(&link) {
                assert!(link.starts_with('/') && !link.starts_with("//"), "{link} leads elsewhere");
                waiting.push(link);
            }
        }
    }
    assert!(seen.contains(&"/shutdown?name=control-plane".into()) && seen.len() > 30, "{seen:?}");
}

#[test]
fn the_pages_show_the_incidents_and_filter_them() {
    let ui = ui_on(EXAMPLE);
    let page = |path: &str| http_get(ui.address, "127.0.0.1", path);
    assert!(page("/").contains("--used:60%;--daemons:60%;--threshold:50%"));
    assert!(page("/node?name=general-b").contains("proxy-config,proxy-logs"));
    assert!(page("/node?name=general-b").contains("Changes Deployment shop/checkout"));
    assert!(page("/node?name=control-plane").contains("On the node, in /etc/kubernetes/manifests/etcd.yaml"));
    assert!(page("/fixes").contains("ignore-daemonsets-utilization=true"));
    assert_eq!(page("/shutdown?name=control-plane").matches(r#"<tr class="violation">"#).count(), 2);
    let filtered = page("/findings?node=control-plane&rule=&severity=warning");
    assert!(filtered.contains("etcd.yaml") && !filtered.contains("pinned-hdd"));
    let missing = page("/node?name=genral-b");
    assert!(missing.starts_with("HTTP/1.0 404") && missing.contains("did you mean"), "{missing}");
}

#[test]
fn a_recorded_shutdown_is_charted_with_its_violations() {
    let ui = ui_on("tests/cases/fixtures/snapshot-v1.json.gz");
    let page = http_get(ui.address, "localhost", "/shutdown?name=worker");
    assert_eq!(page.matches("exited too early, at 0.6 s").count(), 2, "{page}");
    assert_eq!(page.matches(r#"<i class="observed">"#).count(), 5, "{page}");
}

#[test]
fn a_foreign_host_is_refused_by_both_servers() {
    let (ui, api) = (ui_on(EXAMPLE), FakeApi::with_nodes(&["a"]));
    let aggregator = Aggregator::start(&api, &[]);
    for address in [ui.address, aggregator.query] {
        assert!(http_get(address, &format!("localhost:{}", address.port()), "/findings").starts_with("HTTP/1.0 200"));
        for host in ["rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example:80", ""] {
            assert!(http_get(address, host, "/findings").starts_with("HTTP/1.0 403"), "{host}");
        }
    }
}

#[test]
fn a_nodes_page_and_command_show_its_os_kernel_memory_and_boot_time() {
    let api = FakeApi::with_nodes(&["a"]);
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    agent.write("host/etc/os-release", "PRETTY_NAME=\"Flatcar 4081.2.1\"\n");
    agent.restart();
    aggregator.wait_for_answer(&["node", "a"], "the OS", |node| {
        node["observation"]["system"]["osImage"] == "Flatcar 4081.2.1"
    });

    // The agent's tree is a copy, so the running kernel's figures are added to a snapshot of its report.
    let server = format!("http://{}", aggregator.query);
    let snapshot = run(nodewise_command().args(["snapshot", "--server", &server])).text();
    let mut documents: Vec<serde_json::Value> = snapshot.lines().map(|line| line.parse().unwrap()).collect();
    let report = documents.iter_mut().find(|document| document["kind"] == "Report").unwrap();
    let system = &mut report["message"]["observation"]["system"];
    system["kernelVersion"] = json!("6.6.65");
    system["memoryBytes"] = json!("17179869184");
    system["bootTime"] = json!("2025-03-04T05:06:07Z");
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, json!(documents).to_string()).unwrap();

    let ui = ui_on(file.path().to_str().unwrap());
    let printed = run(nodewise_command().args(["node", "a", "--from"]).arg(file.path())).text();
    for shown in [http_get(ui.address, "localhost", "/node?name=a"), printed] {
        let facts = ["Flatcar 4081.2.1", "6.6.65", "16.0 GiB", "2025-03-04"];
        assert!(facts.iter().all(|fact| shown.contains(fact)), "{shown}");
    }
}

#[test]
fn the_aggregator_charts_an_empty_dir_as_it_fills() {
    let api = FakeApi::with_nodes(&["a"]);
    api.add_pod("shop", "web", "a");
    let aggregator = Aggregator::start(&api, &[]);
    let mut agent = Agent::start(&api, aggregator.ingest, "a");
    for (samples, size) in [(1, 1 << 20), (2, 3 << 20)] {
        agent.write("host/var/lib/kubelet/pods/uid-web/volumes/kubernetes.io~empty-dir/cache/data", vec![1; size]);
        agent.restart();
        aggregator.wait_for_answer(&["node", "a"], "a sample", |node| {
            items(&node["usage"]["series"][0]["usedBytes"]).len() >= samples
        });
    }
    eventually(PATIENCE, "the chart", || {
        http_get(aggregator.query, "localhost", "/node?name=a").contains("up to 3.0 MiB")
    });
}
