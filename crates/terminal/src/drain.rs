//! A drain's rehearsal, worst first. Each part shows only its first few entries, unless `-o wide` asks for all.

use nodewise_model::{local_data, units};
use nodewise_proto::v1::{
    AffectedPod, AffectedWorkload, DrainRehearsal, DrainStall, DrainingNode, FixStep, StrandedVolume,
};

use crate::{Render, Screen, Span, Tone};

const MAX_SHOWN: usize = 4;

/// One entry of any part.
struct Entry<'a> {
    title: String,
    is_certain: bool,
    message: String,
    fix: &'a [FixStep],
}

impl Render for DrainRehearsal {
    fn render(&self, screen: &mut Screen) {
        screen.drain_verdict(self);
        screen.drains_under_way(&self.under_way);
        screen.drain_part("Stalls", self.stalls.iter().map(|stall| of_stall(screen, stall)).collect());
        let mut outages: Vec<_> = self.outages.iter().collect();
        outages.sort_by_key(|outage| !outage.lasting);
        screen.drain_part("Workloads that go down", outages.into_iter().map(of_workload).collect());
        screen.drain_part("Replacements that find no node", self.unplaced.iter().map(of_workload).collect());
        screen.drain_part("Stranded volumes", self.stranded_volumes.iter().map(of_volume).collect());
        screen.drain_part("Pods that are not replaced", self.not_replaced.iter().map(of_pod).collect());
        screen.drain_part("Pods that are preempted", self.preempted.iter().map(of_pod).collect());
        screen.drain_part("Pods that come back", self.returned.iter().map(of_pod).collect());
        screen.lost_data(self);
        for (index, alternative) in self.alternatives.iter().enumerate() {
            screen.heading(if index == 0 { "A better way" } else { "Better still" });
            screen.paragraph("  ", &alternative.message);
            screen.steps("  ", "", &alternative.steps);
        }
        if !self.steps.is_empty() {
            screen.heading("To drain");
            screen.steps("  ", "", &self.steps);
        }
        if !self.caveats.is_empty() {
            screen.blank();
        }
        self.caveats.iter().for_each(|caveat| screen.paragraph("Note: ", Tone::Warn.on(&caveat.message)));
        screen.basis(self.basis.as_ref());
    }
}

fn of_stall<'a>(screen: &Screen, stall: &'a DrainStall) -> Entry<'a> {
    let subject = stall.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    let message = format!("{} Held: {}.", stall.message, screen.names(&stall.pods, stall.pod_count));
    Entry { title: subject, is_certain: stall.certain, message, fix: &stall.fix_steps }
}

fn of_workload(workload: &AffectedWorkload) -> Entry<'_> {
    let title = format!("{} {}/{}", workload.kind, workload.namespace, workload.name);
    Entry { title, is_certain: workload.certain, message: workload.message.clone(), fix: &workload.fix_steps }
}

fn of_pod(pod: &AffectedPod) -> Entry<'_> {
    let title = format!("Pod {}/{}", pod.namespace, pod.name);
    Entry { title, is_certain: pod.certain, message: pod.message.clone(), fix: &pod.fix_steps }
}

fn of_volume(volume: &StrandedVolume) -> Entry<'_> {
    let title = format!("{} of claim {}/{}", volume.volume, volume.namespace, volume.claim);
    Entry { title, is_certain: volume.certain, message: volume.message.clone(), fix: &volume.fix_steps }
}

impl Screen {
    fn max_shown(&self) -> usize {
        if self.is_wide() { usize::MAX } else { MAX_SHOWN }
    }

    fn and_more(&mut self, indent: &str, total: usize) {
        if let more @ 1.. = total.saturating_sub(self.max_shown()) {
            self.line([Tone::Dim.on(format!("{indent}and {more} more, which -o wide lists"))]);
        }
    }

    fn drain_verdict(&mut self, answer: &DrainRehearsal) {
        let is_outage = answer.method == "lose";
        let is_harmless = answer.outages.is_empty() && answer.unplaced.is_empty() && answer.omitted_count == 0;
        let verdict = match answer.completes {
            Some(true) => (if is_harmless { Tone::Good } else { Tone::Warn }).on("COMPLETES"),
            Some(false) => Tone::Bad.on("STALLS"),
            None if answer.missing_evidence => Tone::Warn.on("UNKNOWN"),
            None if is_outage && is_harmless => Tone::Good.on("NO OUTAGE"),
            None if is_outage => Tone::Bad.on("DISRUPTS"),
            None => Tone::Warn.on("MAY STALL"),
        };
        self.line([verdict, Tone::Strong.on(format!("  {}", answer.description))]);
        if answer.nodes.len() > 1 {
            self.paragraph("  Nodes: ", self.names(&answer.nodes, answer.nodes.len() as u32));
        }
        let counts = [
            (answer.outages.len(), "outage"),
            (answer.unplaced.len(), "unplaced workload"),
            (answer.stranded_volumes.len(), "stranded volume"),
            (answer.added_node_count as usize, "node"),
        ];
        let [outages, unplaced, stranded, added] =
            counts.map(|(count, noun)| (count > 0).then(|| units::count(count, noun)));
        let counts: Vec<String> =
            [outages, unplaced, stranded, added.map(|nodes| nodes + " added")].into_iter().flatten().collect();
        let [shortest, longest] =
            [answer.shortest_seconds, answer.longest_seconds].map(|seconds| units::span(seconds.into()));
        let span = if shortest == longest { shortest } else { format!("{shortest} to {longest}") };
        let time = match answer.completes {
            _ if is_outage => format!("The cluster settles after about {span}."),
            Some(true) => format!("It takes about {span}."),
            _ => format!("It takes about {span}, plus kubectl's timeout for each node that stalls."),
        };
        let at_most = if answer.outages.iter().chain(&answer.unplaced).all(|one| one.certain) { "" } else { "up to " };
        match (counts.is_empty(), answer.missing_evidence || answer.omitted_count > 0) {
            (true, true) => {}
            (true, false) => {
                self.paragraph("  ", format!("No workload goes down, and every replacement finds a node. {time}"))
            }
            (false, _) => self.paragraph("  ", format!("Expect {at_most}{}. {time}", counts.join(", "))),
        }
    }

    fn drains_under_way(&mut self, nodes: &[DrainingNode]) {
        if !nodes.is_empty() {
            self.heading("Under way");
        }
        let mut nodes: Vec<_> = nodes.iter().collect();
        nodes.sort_by_key(|node| node.waits.is_empty());
        for node in nodes.iter().take(self.max_shown()) {
            let left =
                if node.waits.is_empty() { "nothing is left".into() } else { format!("{} left", node.waits.len()) };
            self.line([Span::from(format!("  {} {}: ", node.name, node.state)), Tone::Strong.on(left)]);
            node.waits.iter().take(self.max_shown()).for_each(|wait| self.paragraph("    - ", &wait.message));
            self.and_more("    ", node.waits.len());
        }
        self.and_more("  ", nodes.len());
    }

    fn drain_part(&mut self, title: &str, mut entries: Vec<Entry>) {
        if !entries.is_empty() {
            self.heading(title);
        }
        entries.sort_by_key(|entry| !entry.is_certain);
        let shown = &entries[..entries.len().min(self.max_shown())];
        for (index, entry) in shown.iter().enumerate() {
            let may = Tone::Warn.on(if entry.is_certain { "" } else { "  (may)" });
            self.line([Span::from(format!("  {}", entry.title)), may]);
            self.paragraph("    ", &entry.message);
            // Neighbours with the same fix show it once.
            if shown.get(index + 1).is_none_or(|next| next.fix != entry.fix) {
                self.fix("    ", entry.fix);
            }
        }
        self.and_more("  ", entries.len());
    }

    fn lost_data(&mut self, answer: &DrainRehearsal) {
        let volumes = answer.data_lost.len();
        let total = match answer.unmeasured_count as usize {
            _ if volumes == 0 => return,
            0 => format!("{} in {}", units::bytes(answer.lost_bytes), units::count(volumes, "volume")),
            unmeasured if unmeasured == volumes => format!("{}, not measured", units::count(volumes, "volume")),
            _ => format!("at least {} in {}", units::bytes(answer.lost_bytes), units::count(volumes, "volume")),
        };
        self.heading(format!("Data that is lost: {total}"));
        answer
            .data_lost
            .iter()
            .take(self.max_shown())
            .for_each(|data| self.paragraph("  - ", local_data::describe(data)));
        self.and_more("  ", volumes);
        self.fix("  ", &answer.data_fix_steps);
    }
}
