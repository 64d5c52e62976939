//! Pods that have not started. Replicas that wait for the same reasons are shown once.

use std::{collections::HashMap, hash::Hash};

use nodewise_model::units;
use nodewise_proto::v1::{ExplainPendingResponse, NewNode, NodeSet, PendingPod, PodEvent, Subject};

use crate::{Render, Screen, Span, Tone};

mod starting;
mod volumes;

/// With more causes than this, each gets only its summary, unless `-o wide` asks for everything.
const MAX_DETAILED: usize = 3;
const WAITS_FOR_VOLUME: &str = "WAITS FOR VOLUME";

impl Render for ExplainPendingResponse {
    fn render(&self, screen: &mut Screen) {
        let alike = group_alike(&self.pods);
        let starting = starting::group_alike(&self.starting_pods);
        let is_detailed = alike.len() + starting.len() <= MAX_DETAILED || screen.is_wide();
        for pods in &alike {
            screen.pending_summary(pods);
            match is_detailed {
                true => screen.pending_details(pods[0]),
                false => screen.first_volume_error(&pods[0].volumes),
            }
        }
        starting.iter().for_each(|pods| screen.starting_pods(pods, is_detailed));
        screen.blank();
        let stuck = self.pods.iter().filter(|pod| pod.schedulable == Some(false)).count();
        screen.line([match self.pods.len() {
            0 => Tone::Good.on("No pod is waiting for a node."),
            count => Tone::Strong.on(format!(
                "{} without a node, {stuck} unschedulable, by the filters of Kubernetes {}.",
                units::count(count, "pod"),
                self.scheduler_version
            )),
        }]);
        screen.starting_total(&self.starting_pods);
        if !is_detailed {
            screen.line([Tone::Dim.on("For every reason and event: nodewise pending NS/POD, or -o wide.")]);
        }
        screen.basis(self.basis.as_ref());
    }
}

/// Groups the pods of one workload that wait for the same reasons, in order of first appearance. No group is empty.
fn group_alike(pods: &[PendingPod]) -> Vec<Vec<&PendingPod>> {
    group_by(pods, |pod| {
        (
            pod.workload.as_ref().map(ToString::to_string),
            &pod.cause,
            &pod.reasons,
            &pod.new_node_advice,
            &pod.scale_up_advice,
        )
    })
}

fn group_by<'a, Pod, Key: Eq + Hash>(pods: &'a [Pod], key: impl Fn(&'a Pod) -> Key) -> Vec<Vec<&'a Pod>> {
    let (mut lists, mut known) = (Vec::<Vec<_>>::new(), HashMap::new());
    for pod in pods {
        let list = *known.entry(key(pod)).or_insert(lists.len());
        lists.resize_with(known.len(), Vec::new);
        lists[list].push(pod);
    }
    lists
}

impl Screen {
    fn pending_summary(&mut self, pods: &[&PendingPod]) {
        let pod = pods[0];
        let verdict = match pod.schedulable {
            Some(true) if pod.volumes.iter().any(|volume| !volume.step.is_empty()) => Tone::Warn.on(WAITS_FOR_VOLUME),
            Some(true) => Tone::Good.on("SCHEDULABLE"),
            Some(false) => Tone::Bad.on("UNSCHEDULABLE"),
            None => Tone::Warn.on("UNKNOWN"),
        };
        let names: Vec<String> = pods.iter().map(|pod| pod.name.clone()).collect();
        self.pod_heading(verdict, &pod.namespace, &names, pod.workload.as_ref());
        self.paragraph("  Cause:    ", &pod.cause);
        let outlook = pod.preemption.iter().map(|preemption| &preemption.message).chain([&pod.with_new_claims]);
        outlook.filter(|text| !text.is_empty()).for_each(|text| self.paragraph("  Next:     ", text));
        if pod.schedulable != Some(true) {
            let tone = if pod.useless_scale_up { Tone::Warn } else { Tone::Plain };
            self.paragraph("  New node: ", tone.on(&pod.new_node_advice));
            if !pod.scale_up_advice.is_empty() {
                self.paragraph("  Scale-up: ", &pod.scale_up_advice);
            }
        }
        pod.caveats.iter().for_each(|caveat| self.paragraph("  Note:     ", Tone::Warn.on(caveat)));
    }

    fn pending_details(&mut self, pod: &PendingPod) {
        self.pending_part("Volumes", &pod.volumes, pod.volumes.len() as u32, Self::pending_volume);
        self.pending_part("Nodes", &pod.node_sets, pod.node_set_count, Self::node_set);
        self.pending_part("New nodes", &pod.new_nodes, pod.new_node_count, Self::new_node);
        self.pod_events(&pod.events);
    }

    /// `names` are those of pods that are alike, and there is at least one.
    fn pod_heading(&mut self, verdict: Span, namespace: &str, names: &[String], workload: Option<&Subject>) {
        let workload = workload.filter(|workload| workload.kind != "Pod");
        let workload = workload.map(|workload| Tone::Dim.on(format!("  {} {}", workload.kind, workload.name)));
        self.blank();
        self.line([verdict, Tone::Strong.on(format!("  {namespace}/{}", names[0]))].into_iter().chain(workload));
        if let others @ [_, ..] = &names[1..] {
            self.paragraph("  Likewise: ", self.names(others, others.len() as u32));
        }
    }

    fn pod_events(&mut self, events: &[PodEvent]) {
        self.pending_part("Events", events, events.len() as u32, |screen, event| {
            let time = Screen::time(event.time);
            screen.line([
                Span::from(format!("    {}", event.reason)),
                Tone::Dim.on(format!("  {}  {time}", event.source)),
            ]);
            screen.paragraph("      ", &event.message);
        });
    }

    fn pending_part<T>(&mut self, title: &str, items: &[T], total: u32, show: impl Fn(&mut Self, &T)) {
        if !items.is_empty() {
            self.line([Tone::Strong.on(format!("  {title}"))]);
        }
        items.iter().for_each(|item| show(self, item));
        if let more @ 1.. = (total as usize).saturating_sub(items.len()) {
            self.line([Tone::Dim.on(format!("    and {more} more"))]);
        }
    }

    fn node_set(&mut self, set: &NodeSet) {
        let max_shown = if self.is_wide() { usize::MAX } else { 3 };
        let within = [(" in ", &set.zones), (" of ", &set.node_groups)];
        let within = within.iter().filter(|(_, names)| !names.is_empty());
        let within: String = within.map(|(word, names)| format!("{word}{}", units::list(*names, max_shown))).collect();
        let count = units::count(set.node_count as usize, "node");
        self.paragraph("    ", format!("{count}{within}: {}", self.names(&set.nodes, set.node_count)));
        set.reasons.iter().for_each(|reason| self.paragraph("      - ", reason));
        if set.reasons.is_empty() {
            self.paragraph("      - ", Tone::Good.on("fits"));
        }
    }

    fn new_node(&mut self, node: &NewNode) {
        let group = if node.node_group.is_empty() { "no named group" } else { &node.node_group };
        let zone = if node.zone.is_empty() { String::new() } else { format!(" in {}", node.zone) };
        let verdict = match (node.fits, node.autoscaler_expects_fit) {
            (Some(true), Some(false)) => Tone::Warn.on("would fit, though the autoscaler does not think so"),
            (Some(true), _) => Tone::Good.on("would fit"),
            (Some(false), Some(true)) => Tone::Bad.on("would not fit, though the autoscaler thinks so"),
            (Some(false), _) => "would not fit".into(),
            (None, _) => Tone::Warn.on("unknown"),
        };
        self.line([format!("    {group}{zone}: ").into(), verdict]);
        let obstacle = Some(&node.obstacle).filter(|obstacle| !obstacle.is_empty() && node.fits != Some(false));
        node.reasons.iter().chain(obstacle).for_each(|reason| self.paragraph("      - ", reason));
    }
}
