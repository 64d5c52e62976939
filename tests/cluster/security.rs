//! The chart's defaults, against the real API server's tokens and the real kernel.

use std::fs;

use nodewise_tests::{Lab, Outcome, PATIENCE, eventually, repository, run};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const AGENTS: &str = "app.kubernetes.io/name=nodewise-agent";
const SERVER_NAME: &str = "nodewise-aggregator.nodewise.svc";

fn lab() -> Lab {
    Lab::shared(module_path!(), |lab| {
        lab.boot_nodes(&[("a", "zone-a")]);
        lab.install_with(&json!({"query": {"expose": true}}));
    })
}

fn agent_pod(lab: &Lab) -> Value {
    lab.wait_for_pods("nodewise", AGENTS, 1).remove(0)
}

fn create_token(lab: &Lab, service_account: &str, flags: &[&str]) -> String {
    lab.kubectl(&[&["-n", "nodewise", "create", "token", service_account], flags].concat()).trim().into()
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    fs::write(&file, text).expect("room for it");
    file
}

fn authority(lab: &Lab) -> NamedTempFile {
    file_with(&lab.kubectl(&["-n", "nodewise", "get", "configmap", "nodewise-ca", "-o", r"jsonpath={.data.ca\.crt}"]))
}

/// Says hello as this node, and hangs up.
fn attach(lab: &Lab, token: &str, node: &str) -> Outcome {
    let (forward, authority) = (lab.forward_aggregator("ingest"), authority(lab));
    let mut grpcurl = lab.command("grpcurl");
    grpcurl.arg("-cacert").arg(authority.path()).args(["-servername", SERVER_NAME]);
    grpcurl.arg("-import-path").arg(repository().join("proto")).args(["-proto", "nodewise/v1/ingest.proto"]);
    grpcurl.args([
        "-H",
        &format!("authorization: Bearer {token}"),
        "-d",
        &json!({"hello": {"node": node}}).to_string(),
    ]);
    run(grpcurl.args([&forward.address, "nodewise.v1.IngestService/Attach"]))
}

#[test]
#[ignore = "needs the lab"]
fn a_real_token_speaks_only_for_the_node_of_its_agent() {
    let lab = lab();
    let pod = format!("--bound-object-name={}", agent_pod(&lab)["metadata"]["name"].as_str().unwrap());
    let bound = ["--audience=nodewise", "--bound-object-kind=Pod", &pod];
    let token = create_token(&lab, "nodewise-agent", &bound);
    assert!(attach(&lab, &token, "a").text().contains("nodewise-aggregator-"), "it is sent its node's pods");

    for (token, node, message) in [
        (token.clone(), "another", "not that of a pod on this node"),
        (create_token(&lab, "nodewise-agent", &bound[..1]), "a", "not that of a pod on this node"),
        (create_token(&lab, "nodewise-agent", &bound[1..]), "a", "another audience"),
        (create_token(&lab, "nodewise-aggregator", &bound[..1]), "a", "may not report"),
        (format!("{token}AAAA"), "a", "does not accept the token"),
    ] {
        let refused = attach(&lab, &token, node);
        assert!(refused.stderr.contains(message) && refused.stdout.is_empty(), "{message}: {}", refused.stderr);
    }
    assert!(lab.metrics().contains(r#"nodewise_refusals_total{reason="wrong_node"} 2"#));
}

#[test]
#[ignore = "needs the lab"]
fn the_agent_runs_as_nobody_with_one_capability() {
    let lab = lab();
    let threads = lab.node("a").exec("cat /proc/$(pidof nodewise-agent)/task/*/status");
    let only_dac_read_search = "0000000000000004";
    for (field, expected) in [
        ("Uid:", "65534"),
        ("Gid:", "65534"),
        ("CapEff:", only_dac_read_search),
        ("CapPrm:", only_dac_read_search),
        ("NoNewPrivs:", "1"),
    ] {
        let values: Vec<_> =
            threads.lines().filter_map(|line| line.strip_prefix(field)).flat_map(str::split_whitespace).collect();
        assert!(!values.is_empty() && values.iter().all(|value| *value == expected), "{field} {values:?}");
    }
    let owners = lab.node("a").exec("stat -c '%u %a' /var/lib/nodewise; stat -c %u /var/lib/nodewise/context.v1.pb");
    assert_eq!(owners, "65534 700\n65534\n");
    println!("{}", lab.kubectl(&["-n", "nodewise", "logs", "--tail=-1", "-l", "app.kubernetes.io/part-of=nodewise"]));
}

#[test]
#[ignore = "needs the lab"]
fn neither_account_can_read_secrets_or_reach_a_kubelet() {
    let lab = lab();
    let can = |account: &str, action: &str| {
        let user = format!("--as=system:serviceaccount:nodewise:{account}");
        let arguments: Vec<_> = ["auth", "can-i", &user].into_iter().chain(action.split(' ')).collect();
        lab.try_kubectl(&arguments).stdout.starts_with("yes")
    };
    assert!(can("nodewise-aggregator", "get secret/nodewise-ca -n nodewise"));
    for action in ["get secret/other -n nodewise", "list secrets -n nodewise", "get nodes --subresource=proxy"] {
        assert!(!can("nodewise-aggregator", action), "{action}");
    }
    for action in ["get secret/nodewise-ca -n nodewise", "list pods -n nodewise", "get nodes"] {
        assert!(!can("nodewise-agent", action), "{action}");
    }
}

#[test]
#[ignore = "needs the lab"]
fn exposed_queries_follow_rbac() {
    let lab = lab();
    lab.kubectl(&["-n", "nodewise", "create", "serviceaccount", "reader"]);
    let (forward, authority) = (lab.forward_aggregator("7444"), authority(&lab));
    let token = file_with(&create_token(&lab, "reader", &["--audience=nodewise"]));
    let server = format!("--server=https://{}", forward.address);
    let authority = format!("--certificate-authority={}", authority.path().display());
    let token = format!("--token-file={}", token.path().display());
    let ask = || lab.nodewise(&[&server, &authority, &token, "--tls-server-name", SERVER_NAME, "-o", "json"]);

    let refused = ask();
    assert!(refused.stderr.contains("bind the ClusterRole nodewise-viewer"), "{refused}");
    let binding = ["--clusterrole=nodewise-viewer", "--serviceaccount=nodewise:reader"];
    lab.kubectl(&[&["create", "clusterrolebinding", "reader"], &binding[..]].concat());
    assert_eq!(eventually(PATIENCE, "the binding to count", || ask().try_json())["inspectedNodeCount"], 1);
}

#[test]
#[ignore = "needs the lab"]
fn the_query_port_serves_health_and_reflection() {
    let lab = lab();
    let forward = lab.forward_aggregator("query");
    let grpcurl = |argument| run(lab.command("grpcurl").args(["-plaintext", &forward.address, argument]));
    assert_eq!(grpcurl("list").text(), "grpc.health.v1.Health\nnodewise.v1.QueryService\n");
    assert_eq!(grpcurl("grpc.health.v1.Health/Check").json()["status"], "SERVING");
}
