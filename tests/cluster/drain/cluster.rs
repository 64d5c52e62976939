//! One scenario in the lab: builds it, follows its pods, dumps it and removes it.

use std::{
    collections::BTreeSet,
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use nodewise_model::Kind;
use nodewise_tests::{PATIENCE, eventually, items, text};
use serde_json::{Value, json};

use super::{
    kubelet::StandIn,
    manifests::CLUSTER_LABEL,
    pods::{FINALIZER, Pod, Pods},
    scenario::{Fault, Scenario},
};
use crate::api::{self, Api, Watch};

pub struct Cluster<'a> {
    pub api: &'a Api,
    pub scenario: &'a Scenario,
    pub pods: Pods,
    pub changed: Instant,
    pub stand_in: StandIn<'a>,
    /// The workloads that have lost their last ready pod at some moment.
    pub went_down: BTreeSet<String>,
    watch: Watch,
}

impl<'a> Cluster<'a> {
    /// Returns once the cluster has settled.
    pub fn build(api: &'a Api, scenario: &'a Scenario) -> Self {
        let namespace = &scenario.namespace;
        api.create(&scenario.object(Kind::Namespace, namespace, &json!({})));
        let account = format!("/api/v1/namespaces/{namespace}/serviceaccounts/default");
        eventually(PATIENCE, "a service account", || api.try_call("GET", &account, &Value::Null));
        let mut cluster = Self {
            api,
            scenario,
            pods: Pods::new(),
            changed: Instant::now(),
            stand_in: StandIn::new(api, namespace),
            went_down: BTreeSet::new(),
            watch: api.watch(&api::path(Kind::Pod, namespace)),
        };
        cluster.add_nodes(false);
        scenario.workloads.iter().flat_map(|one| scenario.workload_objects(one)).for_each(|one| drop(api.create(&one)));
        eventually(PATIENCE, "claims to be bound", || {
            cluster.list(Kind::PersistentVolumeClaim).iter().all(|claim| claim["status"]["phase"] == "Bound")
        });
        cluster.wait_until_placed();

        cluster.add_nodes(true);
        scenario
            .workloads
            .iter()
            .for_each(|one| one.fault.into_iter().for_each(|fault| cluster.harm(&one.name, fault)));
        scenario
            .budgets
            .iter()
            .enumerate()
            .for_each(|(index, one)| drop(api.create(&scenario.budget_object(index, one))));
        cluster.wait_until_settled();
        cluster
    }

    fn add_nodes(&self, spare: bool) {
        let scenario = self.scenario;
        for node in scenario.nodes.iter().filter(|node| node.is_spare == spare && !scenario.has_kubelets()) {
            scenario.node_objects(node).iter().for_each(|object| drop(self.api.create(object)));
        }
        eventually(PATIENCE, "nodes to take pods", || {
            let is_lasting = |taint: &Value| taint["key"] == "dedicated";
            self.list(Kind::Node).iter().all(|node| items(&node["spec"]["taints"]).iter().all(is_lasting))
        });
    }

    /// Prefers a pod that the drain will meet.
    fn harm(&mut self, app: &str, fault: Fault) {
        let candidates = self.pods.values().filter(|pod| pod.app == app && pod.is_ready());
        let Some(pod) = candidates.max_by_key(|pod| (self.scenario.drained.contains(&pod.node), &pod.name)) else {
            return;
        };
        let path = format!("{}/{}", self.path(Kind::Pod), pod.name);
        // The pod may have been preempted just now, and then the workload stays healthy.
        match fault {
            Fault::Unready | Fault::NeverStarts => self.stand_in.make_unhealthy(pod, fault),
            Fault::Finished => self.stand_in.finish(pod),
            Fault::Finalizer => {
                drop(self.api.try_call("PATCH", &path, &json!({"metadata": {"finalizers": [FINALIZER]}})))
            }
            Fault::Terminating => {
                self.stand_in.slow_to_stop.insert(pod.uid.clone());
                let _ = self.api.try_call("DELETE", &path, &json!({"gracePeriodSeconds": 600}));
            }
        }
    }

    /// Takes the changes of the next moment, and lets the stand-in act on them.
    pub fn follow(&mut self) {
        loop {
            match self.watch.events.recv_timeout(Duration::from_millis(100)) {
                Ok(event) if event["type"] == "ERROR" => panic!("{event}"),
                Ok(event) => self.apply(text(&event["type"]), Pod::of(&event["object"])),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => panic!("the watch of {} ended", self.scenario.namespace),
            }
        }
        if !self.scenario.has_kubelets() {
            self.stand_in.act(&self.pods, self.changed.elapsed());
        }
    }

    fn apply(&mut self, change: &str, pod: Pod) {
        if change == "ADDED" {
            self.stand_in.see_new(&pod, &self.pods);
        }
        let old = if change == "DELETED" {
            self.pods.remove(&pod.uid)
        } else {
            self.pods.insert(pod.uid.clone(), pod.clone())
        };
        if change == "DELETED" || old.as_ref() != Some(&pod) {
            self.changed = Instant::now();
        }
        let workload = self.workload_of(&pod);
        let is_up = self.pods.values().any(|other| other.is_ready() && self.workload_of(other) == workload);
        if old.is_some_and(|old| old.is_ready()) && !is_up {
            self.went_down.insert(workload);
        }
    }

    /// `NAMESPACE/KIND/NAME`. A pod with no controller is its own workload.
    pub fn workload_of(&self, pod: &Pod) -> String {
        let workload = self.scenario.workloads.iter().find(|workload| workload.name == pod.app).unwrap();
        let name = if workload.kind == Kind::Pod { &pod.name } else { &pod.app };
        format!("{}/{}/{name}", self.scenario.namespace, workload.kind)
    }

    pub fn path(&self, kind: Kind) -> String {
        api::path(kind, &self.scenario.namespace)
    }

    /// The path of the objects that belong to this cluster.
    fn own(&self, kind: Kind) -> String {
        match kind {
            Kind::Namespace => format!("{}?fieldSelector=metadata.name={}", self.path(kind), self.scenario.namespace),
            Kind::Node | Kind::CSINode | Kind::PersistentVolume => {
                format!("{}?labelSelector={CLUSTER_LABEL}={}", self.path(kind), self.scenario.node_set)
            }
            _ => self.path(kind),
        }
    }

    pub fn list(&self, kind: Kind) -> Vec<Value> {
        items(&self.api.call("GET", &self.own(kind), &Value::Null)["items"]).to_vec()
    }

    /// One list of each kind, as if the lab held only this cluster.
    pub fn dump(&self) -> Vec<Value> {
        let is_left_out =
            |kind: &&Kind| kind.is_custom() || [Kind::Event, Kind::ConfigMap, Kind::ControllerRevision].contains(kind);
        let list = |kind: &Kind| {
            let mut list = self.api.call("GET", &self.own(*kind), &Value::Null);
            for object in list["items"].as_array_mut().into_iter().flatten() {
                object["metadata"].as_object_mut().unwrap().remove("managedFields");
            }
            list
        };
        Kind::ALL.iter().filter(|kind| !is_left_out(kind)).map(list).collect()
    }

    pub fn cordon(&self, node: &str, is_cordoned: bool) {
        let path = format!("{}/{node}", self.path(Kind::Node));
        self.api.call("PATCH", &path, &json!({"spec": {"unschedulable": is_cordoned}}));
        // The taint comes from a controller, which gives the scheduler time to see the cordon too.
        eventually(PATIENCE, "the cordon's taint to follow", || {
            let node = self.api.call("GET", &path, &Value::Null);
            items(&node["spec"]["taints"]).iter().any(|taint| taint["key"] == "node.kubernetes.io/unschedulable")
                == is_cordoned
        });
    }

    /// Pods that stayed pending would keep the scheduler busy. Deleting the namespace would cost far more calls.
    pub fn remove(self) {
        let kinds: BTreeSet<Kind> = self.scenario.workloads.iter().map(|workload| workload.kind).collect();
        for kind in kinds {
            self.api.call("DELETE", &self.own(kind), &json!({"propagationPolicy": "Background"}));
        }
        if self.scenario.has_kubelets() {
            eventually(PATIENCE, "the pods to stop", || self.list(Kind::Pod).is_empty());
            self.scenario.drained.iter().for_each(|node| self.cordon(node, false));
        } else {
            self.api.call("DELETE", &self.own(Kind::Node), &Value::Null);
        }
    }
}
