//! Static pods and kubelet configuration, as an image build has them.

use nodewise_tests::lines_to_copy;

use super::*;

const ETCD: &str = "apiVersion: v1
kind: Pod
metadata: {name: etcd, namespace: kube-system}
spec:
  priorityClassName: system-node-critical
  containers: [{name: etcd, image: etcd}]
";
const KUBELET: &str = "apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
shutdownGracePeriod: 30s
shutdownGracePeriodCriticalPods: 45s
";

fn judged(files: &[(&str, &str)], arguments: &[&str]) -> Value {
    check_in(&folder_of(files), &[arguments, &["-o", "json"]].concat()).try_json().unwrap()
}

#[test]
fn a_static_pod_is_told_by_its_contents_and_its_fix_clears_it() {
    let answer = judged(&[("etcd.yaml", ETCD)], &["etcd.yaml"]);
    let finding = &answer["findings"][0];
    assert_eq!((warnings(&answer), &finding["location"]["line"]), (vec!["static-pod-priority-unset"], &json!(5)));
    let mended = ETCD.replace("spec:", &lines_to_copy(finding).join("\n"));
    assert_no_difference(&judged(&[("etcd.yaml", &mended)], &["etcd.yaml"]));
    assert_eq!(warnings(&judged(&[("etcd.yaml", ETCD)], &["etcd.yaml", "--as", "objects"])), ["pod-blocks-scale-down"]);
}

#[test]
fn every_file_of_a_kubelets_folder_counts() {
    let good = ETCD.replace("spec:", "spec:\n  priority: 2000001000");
    let files = [("etcd.yaml", &*good), ("etcd.yaml.bak", &good), ("notes.txt", "Do not edit."), (".hidden", "a")];
    for (folder, flags) in [("image/etc/kubernetes/manifests", &[][..]), ("image/pods", &["--as", "static-pod"])] {
        let paths = files.map(|(name, _)| format!("{folder}/{name}"));
        let files: Vec<_> = paths.iter().zip(files).map(|(path, (_, text))| (&**path, text)).collect();
        assert_eq!(
            warnings(&judged(&files, &[&["image"], flags].concat())),
            ["static-pod-duplicate", "static-pod-invalid"]
        );
    }
}

#[test]
fn a_static_pods_priority_is_held_against_the_clusters_classes() {
    let class = json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "storage"}, "value": 7});
    let pod = ETCD.replace("system-node-critical", "storage\n  priority: 8");
    let answer =
        |cluster: &[Value]| check_text(cluster, &pod, &["--as", "static-pod", "-o", "json"]).try_json().unwrap();
    assert_eq!(lines_to_copy(&answer(&[class])["findings"][0]), ["spec:", "  priority: 7"]);
    assert_eq!(answer(&[])["notChecked"][0]["cause"], "needs-cluster");
}

#[test]
fn a_configuration_that_the_kubelet_refuses_is_found_and_its_fix_clears_it() {
    let answer = judged(&[("image/config.yaml", KUBELET)], &["image"]);
    let finding = &answer["findings"][0];
    assert_eq!((warnings(&answer), &finding["location"]["line"]), (vec!["kubelet-config-invalid"], &json!(4)));
    let head: Vec<&str> = KUBELET.lines().take(2).collect();
    let mended = [head, lines_to_copy(finding)].concat().join("\n");
    assert!(
        mended.contains("shutdownGracePeriodCriticalPods") && !text(&finding["fix"]).contains("systemctl"),
        "{finding}"
    );
    assert_no_difference(&judged(&[("config.yaml", &mended)], &["config.yaml"]));

    let for_kubeadm = format!("apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n---\n{KUBELET}");
    assert_eq!(judged(&[("kubeadm.yaml", &for_kubeadm)], &["kubeadm.yaml"])["findings"][0]["location"]["line"], 7);

    let drop_in = KUBELET.replace("shutdownGracePeriodCriticalPods: 45s", "maxPods: many");
    let answer = judged(&[("image/config.d/10-pods.conf", &drop_in), ("image/other.conf", "[Service]")], &["image"]);
    let finding = &answer["findings"][0];
    assert!(finding["location"]["line"] == 4 && text(&finding["fix"]).contains("maxPods"), "{answer:#}");
}
