use nodewise_findings::Outcome;
use nodewise_model::node_context;
use nodewise_proto::v1::{
    Detection, Kubelet, Manifest, NodeContext, NodePod, Observation, PriorityGrace, ShutdownPlan, ShutdownState,
    StaticPods,
};
use serde_json::{Value, json};

use super::{grace_periods::NODE_CRITICAL, *};
use crate::{Host, testing};

/// A node with stages of 20 and 10 seconds that logind allows.
pub struct TestNode {
    objects: Vec<Value>,
    pub observation: Observation,
}

impl TestNode {
    pub fn new() -> Self {
        let kubelet = Kubelet {
            pid: Some(100),
            shutdown_grace_period_millis: 30_000,
            shutdown_grace_period_critical_pods_millis: 10_000,
            shutdown_config_file: "/var/lib/kubelet/config.yaml".into(),
            ..Kubelet::default()
        };
        let observation = Observation {
            kubelet: Some(kubelet),
            static_pods: Some(StaticPods::default()),
            shutdown: Some(armed_for(30)),
            ..Observation::default()
        };
        Self { objects: Vec::new(), observation }
    }

    /// A DaemonSet's pod.
    pub fn pod(mut self, name: &str, priority: i32, patch: Value) -> Self {
        let owner = json!({"apiVersion": "apps/v1", "kind": "DaemonSet", "name": name, "controller": true});
        let mut pod = json!({
            "kind": "Pod",
            "metadata": {"name": name, "uid": name, "ownerReferences": [owner]},
            "spec": {"nodeName": "node", "priority": priority},
            "status": {"phase": "Running"},
        });
        json_patch::merge(&mut pod, &patch);
        self.objects.push(pod);
        self
    }

    /// The pod `app`, whose volume `data` needs the pod `driver`.
    pub fn volume(self, user: i32, driver: i32) -> Self {
        let flag = "--kubelet-registration-path=/var/lib/kubelet/plugins/csi-nfsplugin/csi.sock";
        self.pod("app", user, json!({"spec": {"volumes": [{"name": "data", "csi": {"driver": "nfs.csi.k8s.io"}}]}}))
            .pod("driver", driver, json!({"spec": {"containers": [{"name": "registrar", "args": [flag]}]}}))
    }

    pub fn witness(self) -> Self {
        let pod = json!({
            "metadata": {"labels": {"app.kubernetes.io/name": "nodewise-agent"}},
            "spec": {"terminationGracePeriodSeconds": 600},
        });
        self.pod("witness", NODE_CRITICAL, pod)
    }

    /// A static pod of the class `system-node-critical`.
    pub fn manifest(mut self, name: &str, priority: Option<i32>) -> Self {
        let pod = NodePod {
            namespace: "default".into(),
            name: format!("{name}-node"),
            priority,
            priority_class_name: "system-node-critical".into(),
            grace_seconds: 30,
            ..NodePod::default()
        };
        let manifest =
            Manifest { path: format!("/{name}.yaml"), pod: Some(pod), in_effect: true, ..Default::default() };
        self.observation.static_pods.as_mut().unwrap().manifests.push(manifest);
        self
    }

    pub(super) fn kubelet(&mut self) -> &mut Kubelet {
        self.observation.kubelet.as_mut().unwrap()
    }

    fn context(&self) -> Option<NodeContext> {
        node_context::build(&nodewise_testing::cluster_of(&self.objects), "node", None, nodewise_testing::NOW)
    }

    pub fn plan(&self) -> ShutdownPlan {
        let context = self.context();
        plan(&Host::new("node", &self.observation, context.as_ref(), nodewise_testing::NOW).unwrap())
    }

    pub(super) fn judge(&self, rule: &'static Rule) -> Outcome {
        testing::judge_host(rule, &self.observation, self.context().as_ref())
    }

    #[track_caller]
    pub(super) fn only(&self, rule: &'static Rule) -> Detection {
        let [found] = &self.judge(rule).detections[..] else { panic!("{:#?}", self.judge(rule).detections) };
        found.clone()
    }

    #[track_caller]
    fn assert_quiet(&self) {
        // The rules about what is on disk need a live node, and have tests of their own.
        for rule in RULES.iter().filter(|rule| !rule.id.starts_with("kubelet-")) {
            let Outcome { detections, gaps, .. } = self.judge(rule);
            assert!(detections.is_empty() && gaps.is_empty(), "{detections:#?} {gaps:?}");
        }
    }

    /// Gives the kubelet the settings that a fix prints, and logind the time for them.
    fn apply_config(&mut self, found: &Detection) {
        let step = found.fix_steps.iter().find(|step| !step.host_settings.is_empty());
        let config: Value = serde_saphyr::from_str(&step.unwrap().text).unwrap();
        let millis = |key: &str| nodewise_model::parse_go_duration(config[key].as_str().unwrap()).unwrap().as_millis();
        let periods =
            config["shutdownGracePeriodByPodPriority"].as_array().into_iter().flatten().map(|period| PriorityGrace {
                priority: period["priority"].as_i64().unwrap() as i32,
                grace_seconds: period["shutdownGracePeriodSeconds"].as_i64().unwrap(),
            });
        self.kubelet().shutdown_grace_period_millis = millis("shutdownGracePeriod") as i64;
        self.kubelet().shutdown_grace_period_critical_pods_millis = millis("shutdownGracePeriodCriticalPods") as i64;
        self.kubelet().shutdown_grace_period_by_pod_priority = periods.collect();
        self.observation.shutdown = Some(armed_for(3600));
    }
}

fn armed_for(seconds: u64) -> ShutdownState {
    ShutdownState { kubelet_holds_lock: Some(true), ..limited_by("99-kubelet.conf", seconds) }
}

pub(super) fn limited_by(drop_in: &str, seconds: u64) -> ShutdownState {
    let limit_file = format!("/etc/systemd/logind.conf.d/{drop_in}");
    ShutdownState { file_limit_millis: Some(seconds * 1000), limit_file, ..ShutdownState::default() }
}

#[test]
fn a_class_without_its_number_stops_etcd_too_early_until_the_number_is_added() {
    let node = |priority| TestNode::new().witness().pod("web", 0, json!({})).manifest("etcd", priority);
    assert_eq!(node(None).plan().dependencies[0].too_early_for, ["default/web"]);
    assert!(
        node(None)
            .only(&dependency_inverted::RULE)
            .fix
            .contains("/etcd.yaml:\n    spec:\n      priority: 2000001000\n")
    );
    node(Some(NODE_CRITICAL)).volume(0, NODE_CRITICAL).assert_quiet();
}

#[test]
fn an_applications_own_etcd_is_an_ordinary_pod() {
    let etcd = json!({"spec": {"containers": [{"name": "etcd"}]}});
    TestNode::new().pod("etcd", 0, etcd).pod("dns", NODE_CRITICAL, json!({})).assert_quiet();
}

#[test]
fn a_network_agent_may_share_a_stage_but_not_precede_one() {
    let cni = || json!({"spec": {"volumes": [{"name": "cni", "hostPath": {"path": "/etc/cni/net.d"}}]}});
    let node = TestNode::new().witness().pod("cni", 0, cni()).pod("web", 0, json!({}));
    node.assert_quiet();
    let found = node.pod("dns", NODE_CRITICAL, json!({})).only(&dependency_inverted::RULE);
    assert_eq!(found.patches[0].body, r#"{"spec":{"template":{"spec":{"priorityClassName":"system-node-critical"}}}}"#);
}

#[test]
fn a_driver_that_shares_the_last_stage_with_its_user_gets_a_stage_of_its_own() {
    let mut node = TestNode::new().volume(2_000_000_000, NODE_CRITICAL);
    assert!(node.plan().volumes[0].at_risk);
    let found = node.only(&dependency_inverted::RULE);
    node.apply_config(&found);
    node.assert_quiet();
}

#[test]
fn a_server_is_found_by_its_pods_address_and_by_its_services_name_or_address() {
    for (server, is_local) in
        [("10.1.0.5", true), ("10.96.0.9", true), ("nfs.default.svc.cluster.local", true), ("10.1.0.6", false)]
    {
        let mut node = TestNode::new()
            .pod("app", 0, json!({"spec": {"volumes": [{"name": "data", "nfs": {"server": server}}]}}))
            .pod("nfs", 0, json!({"metadata": {"labels": {"app": "nfs"}}, "status": {"podIP": "10.1.0.5"}}));
        let spec = json!({"selector": {"app": "nfs"}, "clusterIPs": ["10.96.0.9"]});
        node.objects.push(json!({"kind": "Service", "metadata": {"name": "nfs"}, "spec": spec}));
        assert_eq!(node.plan().volumes[0].at_risk, is_local, "{server}");
    }
}

#[test]
fn a_driver_whose_pod_is_not_recognised_is_a_gap() {
    let volumes = json!({"spec": {"volumes": [{"name": "data", "csi": {"driver": "disk.example"}}]}});
    assert!(
        TestNode::new().pod("app", 0, volumes).judge(&dependency_inverted::RULE).gaps[0]
            .gap
            .to_string()
            .contains("disk.example")
    );
}

#[test]
fn one_fix_gives_every_truncated_pod_its_time() {
    let hook = json!({"spec": {"containers": [{"name": "main", "lifecycle": {"preStop": {}}}]}});
    let mut node = TestNode::new().witness().pod("plain", 0, json!({})).pod("hook", NODE_CRITICAL, hook).pod(
        "slow",
        0,
        json!({"spec": {"terminationGracePeriodSeconds": 90}}),
    );
    let found = node.judge(&grace_truncated::RULE).detections;
    assert_eq!(
        found.iter().map(|one| &one.cause).collect::<Vec<_>>(),
        ["DaemonSet default/slow", "DaemonSet default/hook"]
    );
    node.apply_config(&found[0]);
    node.assert_quiet();
}

#[test]
fn the_fix_that_turns_shutdown_on_comes_with_a_drop_in_where_one_would_defeat_it() {
    let mut node = TestNode::new().witness();
    *node.kubelet() = Kubelet::default();
    node.observation.shutdown = Some(limited_by("zzz.conf", 30));
    let found = node.only(&not_configured::RULE);
    assert!(
        found.fix.contains(r"InhibitDelayMaxSec=45\n' >> /etc/systemd/logind.conf.d/zzz_kubelet.conf"),
        "{}",
        found.fix
    );
    let settings = found.fix_steps.iter().flat_map(|step| &step.host_settings);
    assert_eq!(
        settings.map(|one| (&*one.file, &*one.setting, &*one.value)).collect::<Vec<_>>(),
        [
            ("", "apiVersion", r#""kubelet.config.k8s.io/v1beta1""#),
            ("", "kind", r#""KubeletConfiguration""#),
            ("", "shutdownGracePeriod", r#""45s""#),
            ("", "shutdownGracePeriodCriticalPods", r#""15s""#),
            ("/etc/systemd/logind.conf.d/zzz_kubelet.conf", "Login.InhibitDelayMaxSec", "45"),
        ]
    );
    node.apply_config(&found);
    node.assert_quiet();
}

#[test]
fn the_running_logind_counts_before_its_files() {
    let live = |seconds: u64, lock, files| ShutdownState {
        live_limit_millis: Some(seconds * 1000),
        kubelet_holds_lock: lock,
        ..files
    };
    let (enough, overruled) = (|| limited_by("99-kubelet.conf", 30), || limited_by("vendor.conf", 29));
    for (logind, armed, fires) in [
        (live(30, Some(true), enough()), Some(true), false),
        (live(30, Some(false), enough()), Some(false), true),
        (live(5, Some(true), enough()), Some(false), true),
        (live(30, Some(true), overruled()), Some(true), true),
        (live(1200, None, ShutdownState::default()), None, false),
        (enough(), None, false),
        (overruled(), Some(false), true),
        (ShutdownState::default(), None, false),
    ] {
        let mut node = TestNode::new();
        node.observation.shutdown = Some(logind.clone());
        let outcome = node.judge(&not_armed::RULE);
        assert_eq!((node.plan().armed, !outcome.detections.is_empty()), (armed, fires), "{logind:?}");
        assert_eq!(outcome.gaps.is_empty(), armed.is_some());
    }
}

#[test]
fn the_commands_that_bypass_logind_follow_the_systemd_version() {
    let ways = |version| {
        arming::bypasses(&Kubelet::default(), &ShutdownState { systemd_version: Some(version), ..Default::default() })
    };
    assert!(ways(219)[0].contains("and `systemctl poweroff`"));
    assert!(ways(250)[0].contains("use `systemctl poweroff`"));
    assert_eq!(ways(251).len(), 1);
}

#[test]
fn the_fix_for_a_json_configuration_is_json() {
    let mut node = TestNode::new();
    *node.kubelet() = Kubelet {
        shutdown_config_file: "/etc/kubelet/config".into(),
        shutdown_config_json: true,
        ..Kubelet::default()
    };
    let fix = node.only(&not_configured::RULE).fix;
    assert!(fix.contains("    \"shutdownGracePeriod\": \"45s\",\n"), "{fix}");
}

#[test]
fn every_finding_on_a_node_asks_for_the_same_periods_and_for_time_enough_from_logind() {
    let slow = json!({"spec": {"terminationGracePeriodSeconds": 90}});
    let node = || {
        let mut node = TestNode::new().volume(2_000_000_000, NODE_CRITICAL).pod("slow", 0, slow.clone());
        node.observation.shutdown = Some(limited_by("vendor.conf", 10));
        node
    };
    for rule in [&grace_truncated::RULE, &dependency_inverted::RULE] {
        let (mut node, found) = (node(), node().only(rule));
        node.apply_config(&found);
        node.assert_quiet();
    }
    for rule in [&grace_truncated::RULE, &dependency_inverted::RULE, &not_armed::RULE] {
        assert!(node().only(rule).fix.contains("InhibitDelayMaxSec=110"), "{}", node().only(rule).fix);
    }
}

#[test]
fn a_pod_that_is_moved_to_a_shorter_stage_keeps_its_time() {
    let cni = json!({"spec": {
        "terminationGracePeriodSeconds": 15,
        "containers": [{"name": "main", "lifecycle": {"preStop": {}}}],
        "volumes": [{"name": "cni", "hostPath": {"path": "/etc/cni/net.d"}}],
    }});
    let node = |priority| TestNode::new().pod("cni", priority, cni.clone()).pod("dns", NODE_CRITICAL, json!({}));
    let mut fixed = node(NODE_CRITICAL);
    fixed.apply_config(&node(0).only(&dependency_inverted::RULE));
    fixed.assert_quiet();
}
