//! Stands in for the kubelets of API-only nodes: it starts and stops their pods.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use nodewise_model::Kind;
use serde_json::{Value, json};

use super::{
    pods::{Pod, Pods},
    scenario::Fault,
};
use crate::api::{self, Api};

/// Pods stop, and then start, only once nothing has changed for this long. So a replacement is never ready before the
/// evictions that kubectl sends together have all arrived, however busy the machine is.
const STOP_AFTER: Duration = Duration::from_millis(300);
const START_AFTER: Duration = Duration::from_millis(900);

pub struct StandIn<'a> {
    api: &'a Api,
    pods_path: String,
    /// By UID, the pods that never become ready.
    unhealthy: BTreeMap<String, Fault>,
    /// The UIDs of terminating pods that are not to stop yet.
    pub slow_to_stop: BTreeSet<String>,
    /// The unhealthy pods whose fault a replacement has yet to inherit.
    not_replaced: Vec<Pod>,
    started: BTreeSet<String>,
    stopped: BTreeSet<String>,
}

impl<'a> StandIn<'a> {
    pub fn new(api: &'a Api, namespace: &str) -> Self {
        Self {
            api,
            pods_path: api::path(Kind::Pod, namespace),
            unhealthy: BTreeMap::new(),
            slow_to_stop: BTreeSet::new(),
            not_replaced: Vec::new(),
            started: BTreeSet::new(),
            stopped: BTreeSet::new(),
        }
    }

    pub fn act(&mut self, pods: &Pods, quiet_for: Duration) {
        for pod in pods.values().filter(|pod| !pod.node.is_empty()) {
            let may_stop = pod.is_terminating && !self.slow_to_stop.contains(&pod.uid) && quiet_for >= STOP_AFTER;
            if may_stop && self.stopped.insert(pod.uid.clone()) {
                self.finish(pod);
                let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid}});
                self.call("DELETE", &pod.name, &options);
            } else if pod.is_active() && quiet_for >= START_AFTER && self.started.insert(pod.uid.clone()) {
                self.start(pod);
            }
        }
    }

    /// A replacement is as healthy as the pod before it. `pods` does not hold the new one yet.
    pub fn see_new(&mut self, new: &Pod, pods: &Pods) {
        let is_replaced = |old: &Pod| match &*new.owner_kind {
            "StatefulSet" => old.name == new.name,
            _ => old.app == new.app && !pods.get(&old.uid).is_some_and(Pod::is_active),
        };
        if let Some(old) = self.not_replaced.iter_mut().find(|old| is_replaced(old)) {
            self.unhealthy.insert(new.uid.clone(), self.unhealthy[&old.uid]);
            *old = new.clone();
        }
    }

    pub fn is_unhealthy(&self, pod: &Pod) -> bool {
        self.unhealthy.contains_key(&pod.uid)
    }

    pub fn make_unhealthy(&mut self, pod: &Pod, fault: Fault) {
        self.unhealthy.insert(pod.uid.clone(), fault);
        self.not_replaced.push(pod.clone());
        self.start(pod);
    }

    pub fn finish(&self, pod: &Pod) {
        self.report(pod, "Failed", "False");
    }

    fn start(&self, pod: &Pod) {
        match self.unhealthy.get(&pod.uid) {
            None => self.report(pod, "Running", "True"),
            Some(Fault::NeverStarts) => self.report(pod, "Pending", "False"),
            Some(_) => self.report(pod, "Running", "False"),
        }
    }

    fn report(&self, pod: &Pod, phase: &str, ready: &str) {
        let now = jiff::Timestamp::now().to_string();
        let conditions = json!([{"type": "Ready", "status": ready, "lastTransitionTime": now}]);
        let status = json!({"phase": phase, "startTime": now, "conditions": conditions});
        self.call("PATCH", &format!("{}/status", pod.name), &json!({"metadata": {"uid": pod.uid}, "status": status}));
    }

    /// The pod may have gone meanwhile, or have given its name to another.
    fn call(&self, method: &str, path: &str, body: &Value) {
        if let Err(status) = self.api.try_call(method, &format!("{}/{path}", self.pods_path), body) {
            assert!([404, 409, 422].iter().any(|code| status["code"] == *code), "{method} {path}: {status}");
        }
    }
}
