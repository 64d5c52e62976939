use nodewise_proto::v1::Kubelet;
use serde::Deserialize;

use super::*;
use crate::{
    fixture::Tree,
    kubelet::{Overrides, find, known::NEWEST_MINOR},
};

const HEAD: &str = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
const K3S_DROP_INS: &str = "/var/lib/rancher/k3s/agent/etc/kubelet.conf.d";

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Answer {
    flags: String,
    fields: String,
    file: Option<String>,
    drop_in: Option<String>,
    refuses: Option<String>,
    since: u32,
}

fn kubelet(files: &[(&str, &str)]) -> Kubelet {
    let tree = Tree::new();
    files.iter().for_each(|(path, contents)| tree.write(path, contents));
    find(&tree.root, &Overrides::default()).unwrap()
}

/// Each as its file and its setting.
fn faults(files: &[(&str, &str)]) -> Vec<String> {
    let faults = kubelet(files).next_start.unwrap().faults;
    faults.iter().map(|fault| format!("{} {}", fault.file, fault.setting)).collect()
}

#[test]
fn exactly_what_real_kubelets_refuse_is_a_fault() {
    let answers: Vec<Answer> = serde_saphyr::from_str(include_str!("answers.yaml")).unwrap();
    for answer in answers {
        let unit = format!("ExecStart=/usr/bin/kubelet --config=/c --config-dir=/d {}", answer.flags);
        let file = answer.file.clone().unwrap_or(format!("{HEAD}{}", answer.fields));
        let drop_in = answer.drop_in.as_deref().unwrap_or(HEAD);
        let next = kubelet(&[("/etc/systemd/system/kubelet.service", &unit), ("/c", &file), ("/d/a.conf", drop_in)]);
        let faults = next.next_start.unwrap().faults;
        let named: Vec<_> = faults.iter().map(|fault| (&fault.setting, fault.since_minor)).collect();
        assert_eq!(named, Vec::from_iter(answer.refuses.as_ref().map(|it| (it, answer.since))), "{answer:?}");
        assert!(faults.iter().all(|fault| !fault.file.is_empty()), "{faults:?}");
    }
}

#[test]
fn a_flag_is_traced_to_its_file_and_no_value_is_quoted() {
    let files = [
        (
            "/lib/systemd/system/kubelet.service",
            "EnvironmentFile=-/a\nEnvironmentFile=/b\nExecStart=/bin/kubelet $A $B",
        ),
        ("/a", "A=\"--config=/c --max_pods=hunter2 --cloud-token hunter2\""),
        ("/b", "# --max-pods=5\nB=--v=2"),
        ("/c", &format!("{HEAD}hairpinMode: hunter2\nmaxOpenFiles: hunter2\nkubeReserved: {{cpu: hunter2}}")),
    ];
    assert_eq!(
        faults(&files),
        ["/a --cloud-token", "/a --max-pods", "/c maxOpenFiles", "/c hairpinMode", "/c kubeReserved"]
    );
    let next = kubelet(&files).next_start.unwrap();
    assert!(!format!("{next:?}").contains("hunter2"), "{next:?}");
    assert_eq!(next.faults[0].until_minor, NEWEST_MINOR, "a later kubelet may have that flag");
}

#[test]
fn flags_that_are_not_the_kubelets_to_refuse_are_no_fault() {
    let unit = |command: &'static str| [("/etc/systemd/system/kubelet.service", command), ("/c", HEAD)];
    assert_eq!(faults(&unit("ExecStart=/bin/docker run --net=host image /kubelet --config=/c")), [""; 0]);

    let escaped =
        "ExecStart=/bin/kubelet --config=/c --eviction-hard=nodefs.available<5%% --kube-reserved=cpu=${UNSEEN}x";
    assert_eq!(faults(&unit(escaped)), [""; 0]);

    let vendors = unit("ExecStart=/bin/wrapper /bin/kubelet --config=/c --vendor-flag");
    assert_eq!(faults(&vendors), ["/etc/systemd/system/kubelet.service --vendor-flag"]);
    let running = [("/proc/7/cmdline", "kubelet\0--config=/c\0--vendor-flag\0")];
    assert_eq!(faults(&[&vendors[..], &running].concat()), [""; 0]);

    let rke2 = "kubelet-arg: [alsologtostderr=true, tls-cipher-suites+=A]\nnode-label: [kubernetes.io/role=a]";
    assert_eq!(faults(&[("/etc/rancher/rke2/config.yaml", rke2)]), ["/etc/rancher/rke2/config.yaml --node-labels"]);
}

#[test]
fn a_quoted_variable_may_take_several_lines() {
    let unit = "EnvironmentFile=/a\nExecStart=/bin/kubelet $A $B";
    let variables = "A=\"--config=/c --eviction-soft=memory.available<1Gi\n  \
        --eviction-soft-grace-period=memory.available=1m\n\"\nB='--v=2\n--max-pods=many'\n";
    let files = [("/etc/systemd/system/kubelet.service", unit), ("/a", variables), ("/c", HEAD)];
    assert_eq!(faults(&files), ["/a --max-pods"]);
}

#[test]
fn a_later_drop_in_mends_an_earlier_one_but_not_the_main_file() {
    let (bad, good) = (format!("{HEAD}maxPods: many"), format!("{HEAD}maxPods: 9"));
    let process = ("/proc/7/cmdline", "kubelet\0--config=/c\0--config-dir=/d\0");
    assert_eq!(faults(&[process, ("/c", HEAD), ("/d/1.conf", &bad), ("/d/2.conf", &good)]), [""; 0]);
    assert_eq!(faults(&[process, ("/c", &bad), ("/d/2.conf", &good)]), ["/c maxPods"]);
}

#[test]
fn a_file_that_a_copy_lacks_is_a_problem_and_no_fault() {
    let critical = format!("{HEAD}shutdownGracePeriodCriticalPods: 10s");
    let process = ("/proc/7/cmdline", "kubelet\0--config=/c\0--config-dir=/d\0");
    let next = kubelet(&[process, ("/d/1.conf", &critical)]).next_start.unwrap();
    assert!(next.faults.is_empty() && next.problem.contains("/c"), "{next:?}");
}

#[test]
fn k3s_runs_with_its_copies_and_starts_next_with_their_sources() {
    let with_period = |seconds: u32| format!("{HEAD}shutdownGracePeriod: {seconds}s");
    let (defaults, copy) =
        (format!("{K3S_DROP_INS}/00-k3s-defaults.conf"), format!("{K3S_DROP_INS}/20-cli-config-dir/a.conf"));
    let files = [
        ("/etc/rancher/k3s/config.yaml", "kubelet-arg: [config-dir=/etc/mine/]"),
        (&defaults, &format!("{}\nstaticPodPath: /pods", with_period(0))),
        ("/etc/mine/a.conf", &with_period(60)),
        (&copy, &with_period(30)),
    ];
    let periods = |kubelet: Kubelet| {
        assert_eq!(kubelet.static_pod_path, "/pods", "the defaults are read in any case");
        let next = kubelet.next_start.unwrap();
        assert_eq!(next.shutdown_config_file, "/etc/mine/a.conf");
        [kubelet.shutdown_grace_period_millis, next.shutdown_grace_period_millis]
    };
    assert_eq!(periods(kubelet(&files)), [30_000, 60_000]);
    assert_eq!(periods(kubelet(&files[..3])), [60_000, 60_000]);
}

#[test]
fn a_lone_file_is_judged_as_the_whole_configuration() {
    let next = of_lone_file("kubelet.yaml", format!("{HEAD}shutdownGracePeriodCriticalPods: 10s").as_bytes());
    let [fault] = &next.faults[..] else { panic!("{next:?}") };
    assert_eq!((&*fault.file, &*fault.setting), ("kubelet.yaml", "shutdownGracePeriodCriticalPods"));
}

#[test]
fn a_node_is_not_taken_for_talos_by_the_name_of_its_file() {
    let distribution = |os| kubelet(&[("/etc/kubernetes/kubelet.yaml", HEAD), ("/etc/os-release", os)]).distribution;
    assert_eq!(["ID=talos", "", "ID=ubuntu"].map(distribution), ["Talos", "Talos", ""]);
}
