//! What `check` reads, and what it refuses.

use super::*;

const CLOSED: &str = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec:\n  selector: {}\n  maxUnavailable: 0\n";

#[test]
fn input_that_is_not_manifests_is_refused_with_its_place() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
    let huge = yaml(&[with(web(json!({})), json!({"spec": {"replicas": i32::MAX}}))]);
    for (text, said) in [
        ("", "standard input, line 1: it is empty"),
        ("---\n# Source: a/b.yaml\n---\n", "line 1: it is empty"),
        ("{\"kind\": \"List\", \"items\": []}", "line 1: it is empty"),
        ("\n\nError: chart not found\n", "line 3: this is not a Kubernetes object"),
        ("kind: Deployment\nreplicaCount: 2\n", "line 1: this is not a Kubernetes object"),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n\tname: a\n", "line 4: this is not valid YAML"),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n", "line 4: this is a template"),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "kubectl kustomize"),
        (&CLOSED.replace("PodDisruptionBudget", "poddisruptionbudget"), "write `kind: PodDisruptionBudget`"),
        (&patch.replace("apps/v1", "extensions/v1beta1"), "and `apiVersion: apps/v1`"),
        (&patch.replace("Deployment", "Deploymnet"), "line 1: Kubernetes has no such kind"),
        (&CLOSED.replace("Budget", "Buget"), "line 1: Kubernetes has no such kind"),
        (&CLOSED.replace(": 0", ": [0]"), "line 1: PodDisruptionBudget default/web could not be read"),
        (patch, "line 1: Deployment default/web has no containers"),
        ("\0\x01", "line 1: this is not text"),
        (&huge, "standard input:2: the replicas of the manifests add up to more than the limit"),
    ] {
        let outcome = check_text(&[], text, &[]);
        assert!(
            outcome.code == Some(2) && outcome.stdout.is_empty() && outcome.stderr.contains(said),
            "{text}: {outcome}"
        );
    }
}

#[test]
fn a_bad_document_fails_the_check_and_the_others_are_still_judged() {
    let outcome = check_text(&[], &format!("a: [\n---\n{CLOSED}"), &["-o", "json"]);
    let answer = outcome.try_json().unwrap();
    assert_eq!((outcome.code, warnings(&answer)), (Some(2), vec![BUDGET]));
    assert_eq!(
        (&answer["unreadable"][0]["location"]["line"], &answer["findings"][0]["location"]["line"]),
        (&json!(1), &json!(8))
    );
}

#[test]
fn a_folder_may_hold_what_goes_with_manifests() {
    let kustomization =
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\npatches: [{path: more.yaml}]\n";
    let folder = folder_of(&[
        ("app/Chart.yaml", "apiVersion: v2\nname: app\n"),
        ("app/values.yaml", "kind: Deployment\nreplicas: {{ broken\n"),
        ("app/README.md", "apiVersion: kind: metadata:"),
        ("app/empty.yaml", ""),
        ("app/kustomization.yaml", kustomization),
        ("app/more.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"),
        ("app/crd.json", r#"{"apiVersion": "example.com/v1", "kind": "Deployment", "metadata": {"name": "a"}}"#),
        ("app/deep/budget.yml", CLOSED),
        ("app/deep/budget.yml.orig", "a: ["),
        ("other/values.yaml", "replicas: 2\n"),
    ]);
    let outcome = check_in(&folder, &["app", "-o", "json"]);
    let answer = outcome.try_json().unwrap();
    assert_eq!(
        (outcome.code, &answer["judgedCount"], &answer["ignoredCount"]),
        (Some(1), &json!(1), &json!(1)),
        "{outcome}"
    );
    assert_eq!(answer["findings"][0]["location"]["file"], "app/deep/budget.yml");

    for (path, said) in [
        ("other", "other: it holds no manifests"),
        ("other/values.yaml", "values.yaml, line 1"),
        ("gone", "gone: No such file"),
    ] {
        let outcome = check_in(&folder, &[path]);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(said), "{outcome}");
    }
}

#[test]
fn nothing_of_a_secret_or_an_environment_is_printed() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: hunter2\n";
    let container = json!({"name": "main", "args": ["--token=hunter2"], "env": [{"name": "A", "value": "hunter2"}]});
    let holder = yaml(&[web(with(json!({"containers": [container]}), empty_dirs(&["cache"])))]);
    let broken = ["password: \"hunter2", "password: *hunter2", "password: !!int hunter2", "hunter2"]
        .map(|line| secret.replace("password: hunter2", line));
    let mistyped = holder.replace("replicas: 2", "replicas: hunter2");
    for format in ["wide", "json", "sarif", "github"] {
        let outcome =
            check_text(&[], &[secret, &holder, &mistyped, &broken.join("---\n")].join("---\n"), &["-o", format]);
        assert!(outcome.stdout.contains("cache") && !outcome.to_string().contains("hunter2"), "{outcome}");
    }
}

#[test]
fn only_a_missing_kubeconfig_or_the_flag_leaves_the_cluster_out() {
    let folder = folder_of(&[("budget.yaml", CLOSED), ("kubeconfig", "current-context: gone\n")]);
    let with_context = |flags: &[&str]| {
        run(nodewise_command()
            .current_dir(&folder)
            .env("KUBECONFIG", "kubeconfig")
            .args(["check", "budget.yaml"])
            .args(flags))
    };
    for alone in [check_in(&folder, &["budget.yaml"]), with_context(&["--no-cluster"])] {
        assert!(
            alone.code == Some(1) && alone.stdout.contains("alone, with no cluster") && alone.stderr.is_empty(),
            "{alone}"
        );
    }
    let broken = with_context(&[]);
    assert!(broken.code == Some(2) && broken.stderr.contains("--no-cluster"), "{broken}");
    assert_eq!(check_in(&folder, &["budget.yaml", "--context", "named"]).code, Some(2));
}
