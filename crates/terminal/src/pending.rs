//! Pods that have not started.

use nodewise_proto::v1::{
    ExplainPendingResponse, NewNode, NodeSet, PendingPod, PendingVolume, PodEvent, StartingPod, Subject,
};
use nodewise_wording::{Facts, pending};

use crate::{Render, Screen, Span, Tone};

/// With more causes than this, each gets only its summary, unless `-o wide` asks for everything.
const MAX_DETAILED: usize = 3;

impl Render for ExplainPendingResponse {
    fn render(&self, screen: &mut Screen) {
        let alike = pending::group_alike(&self.pods);
        let starting = pending::group_starting(&self.starting_pods);
        let is_detailed = alike.len() + starting.len() <= MAX_DETAILED || screen.is_wide();
        alike.iter().for_each(|pods| screen.pending_pods(pods, is_detailed));
        starting.iter().for_each(|pods| screen.starting_pods(pods, is_detailed));
        screen.blank();
        screen.line([pending::total(self)]);
        pending::starting_total(&self.starting_pods).into_iter().for_each(|total| screen.line([total]));
        if self.starting_pods.iter().any(|pod| pod.waits_for_volume == Some(true)) {
            screen.line([Tone::Dim.on("Once a wait is overdue, nodewise findings has the fix.")]);
        }
        if !is_detailed {
            screen.line([Tone::Dim.on("For every reason and event: nodewise pending NS/POD, or -o wide.")]);
        }
        screen.basis(self.basis.as_ref());
    }
}

impl Screen {
    /// `pods` are alike, and there is at least one.
    fn pending_pods(&mut self, pods: &[&PendingPod], is_detailed: bool) {
        let pod = pods[0];
        let names: Vec<String> = pods.iter().map(|pod| pod.name.clone()).collect();
        self.pod_heading(pending::verdict(pod), &pod.namespace, &names, pod.workload.as_ref());
        self.aligned("  ", "Likewise: ".len(), pending::facts(pod));
        self.pending_volumes(&pod.volumes, is_detailed);
        if is_detailed {
            self.pending_part("Nodes", &pod.node_sets, pod.node_set_count, Self::node_set);
            self.pending_part("New nodes", &pod.new_nodes, pod.new_node_count, Self::new_node);
            self.pod_events(&pod.events);
        }
    }

    /// `pods` are alike, and there is at least one.
    fn starting_pods(&mut self, pods: &[&StartingPod], is_detailed: bool) {
        let pod = pods[0];
        let names: Vec<String> = pods.iter().map(|pod| pod.name.clone()).collect();
        self.pod_heading(pending::starting_verdict(pod), &pod.namespace, &names, pod.workload.as_ref());
        self.aligned("  ", "Likewise: ".len(), pending::starting_facts(pod));
        self.pending_volumes(&pod.volumes, is_detailed);
        if is_detailed {
            self.pod_events(&pod.events);
        }
    }

    /// Facts whose values start in one column, whichever of them are present.
    fn aligned(&mut self, indent: &str, width: usize, facts: Facts) {
        for (name, value) in facts.into_iter().filter(|(_, value)| !value.text.is_empty()) {
            self.paragraph(&format!("{indent}{:width$}", format!("{name}:")), value);
        }
    }

    /// A summary has only the first error.
    fn pending_volumes(&mut self, volumes: &[PendingVolume], is_detailed: bool) {
        if is_detailed {
            self.pending_part("Volumes", volumes, volumes.len() as u32, Self::pending_volume);
        } else if let Some(error) = volumes.iter().find_map(|volume| volume.last_error.as_ref()) {
            self.paragraph("  Error:    ", &error.message);
        }
    }

    fn pending_volume(&mut self, volume: &PendingVolume) {
        self.paragraph("    ", pending::volume_name(volume));
        self.aligned("      ", "forced detach: ".len(), pending::volume_facts(volume));
        if let Some(holder) = &volume.holder {
            holder.facts.iter().for_each(|fact| self.paragraph("        - ", fact));
            self.paragraph("      forced detach: ", pending::forced_detach(holder));
        }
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
        let (count, names) = (pending::node_set(set, self.detail()), self.names(&set.nodes, set.node_count));
        self.paragraph("    ", format!("{count}: {names}"));
        pending::node_set_reasons(set).into_iter().for_each(|reason| self.paragraph("      - ", reason));
    }

    fn new_node(&mut self, node: &NewNode) {
        let (place, verdict) = pending::new_node(node);
        self.line([format!("    {place}: ").into(), verdict]);
        pending::new_node_reasons(node).into_iter().for_each(|reason| self.paragraph("      - ", reason));
    }
}
