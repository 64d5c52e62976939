//! The release could make a namespace that the chart now refuses.

use nodewise_tests::{Lab, repository, run};

use crate::release::released;

#[test]
#[ignore = "needs the lab and the release: tests/upgrade/run"]
fn a_system_namespace_that_helm_made_is_kept_by_the_changelogs_step() {
    let lab = Lab::up();
    let helm = |arguments: &[&str]| {
        run(lab.command("helm").current_dir(repository()).arg("--namespace=kube-nodewise").args(arguments))
    };
    let chart = released("source/manifests/chart");
    helm(&["install", "nodewise", chart.to_str().unwrap(), "--create-namespace", "--set=namespace.create=true"]).text();
    let upgrade = ["upgrade", "nodewise", "manifests/chart", "--reuse-values"];
    let refusal = helm(&upgrade);
    assert!(!refusal.succeeded() && refusal.stderr.contains("system namespace"), "{refusal}");

    lab.kubectl(&["annotate", "namespace", "kube-nodewise", "helm.sh/resource-policy=keep"]);
    helm(&[&upgrade[..], &["--set=namespace.create=false"]].concat()).text();
    let namespace = lab.get(&["namespace", "kube-nodewise"]);
    assert_eq!(namespace["status"]["phase"], "Active");
    assert_eq!(namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"], "privileged");
}
