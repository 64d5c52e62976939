//! Adds what came of a run to the forecast.

use std::collections::BTreeSet;

use nodewise_model::Pod;
use nodewise_placement::without;

use super::{Run, State};
use crate::{
    Forecast, Outage, Stall, Stranded, Unplaced, WhyUnplaced,
    controllers::pinned_node,
    forecast::{Observations, pod_name, workload_name},
    is_evicted_by_drain, volumes,
    workloads::is_serving,
};

impl<'a> Run<'_, 'a> {
    pub fn record(mut self, forecast: &mut Forecast<'a>) {
        let run = forecast.runs;
        self.record_stalls(forecast);
        self.record_outages(forecast);
        self.record_replacements(forecast);
        for (pod, preemption) in &self.preemptions {
            for &victim in &preemption.victims {
                forecast.preempted.record(run, pod_name(victim), || (victim, pod, preemption.clone()));
            }
        }
        for &(pod, node) in &self.returned {
            forecast.returned.record(run, pod_name(pod), || (pod, node));
        }
        forecast.removed_nodes.extend(&self.removed_nodes);
        let mut groups = self.scene.new_nodes.groups.iter().zip(&self.autoscaled);
        forecast.ran_out_of_new_nodes |= groups.any(|(group, added)| {
            added.iter().sum::<usize>() < group.headroom
                && group.zones.iter().zip(added).any(|(all, added)| all.len() == *added)
        });
        forecast.autoscaled_nodes = forecast.autoscaled_nodes.max(self.autoscaled.iter().flatten().sum());
        let (shortest, longest) = forecast.seconds.take().map_or((self.now, self.now), |span| span.into_inner());
        forecast.seconds = Some(shortest.min(self.now)..=longest.max(self.now));
        forecast.longest_node_seconds = forecast.longest_node_seconds.max(self.longest_node_seconds);
    }

    fn record_stalls(&self, forecast: &mut Forecast<'a>) {
        let (run, mut nodes) = (forecast.runs, BTreeSet::new());
        // A pod that was refused can still be preempted, or deleted by its failing Job.
        for (pod, node, obstacle) in
            self.stuck.iter().filter(|(pod, node, why)| why.is_after_eviction() || self.is_on(pod, *node))
        {
            let new = || Stall { obstacle: obstacle.clone(), pods: Observations::default() };
            let stall = forecast.stalls.record(run, obstacle.key(pod, self.scene.node(*node).name()), new);
            stall.pods.record(run, pod_name(pod), || (pod, *node));
            nodes.insert(*node);
        }
        forecast.stalled_runs += usize::from(!nodes.is_empty());
        forecast.most_stalled_nodes = forecast.most_stalled_nodes.max(nodes.len());
        forecast.stalled_nodes.extend(nodes);
    }

    fn record_outages(&self, forecast: &mut Forecast<'a>) {
        for (position, availability) in &self.availability {
            let workload = &self.workloads.all[*position];
            let Some(seconds) = availability.longest_down else {
                if workload.pods.iter().filter(|pod| is_serving(pod) && self.replica(pod).deletions > 0).count() > 1 {
                    forecast.replaced_in_turn.insert(workload_name(&workload.subject), workload.subject.clone());
                }
                continue;
            };
            let outage = forecast.outages.record(forecast.runs, workload_name(&workload.subject), || Outage {
                workload: workload.subject.clone(),
                pods: workload.pods.iter().copied().filter(|pod| is_serving(pod)).collect(),
                seconds,
                lasting_runs: 0,
                is_preempted: availability.is_preempted,
            });
            outage.seconds = outage.seconds.max(seconds);
            outage.lasting_runs += usize::from(availability.down_since.is_some());
        }
    }

    fn record_replacements(&mut self, forecast: &mut Forecast<'a>) {
        let (run, cluster) = (forecast.runs, self.scene.cluster);
        let open_nodes = without(without(self.plan.nodes().clone(), self.plan.cordoned()), &self.lost_nodes);
        let mut first_seen = BTreeSet::new();
        for replica in self.replicas.clone().into_iter().filter(|replica| replica.is_disrupted) {
            let pod = replica.pod;
            if pod.is_finished() {
                continue;
            }
            forecast.deleted.extend((!pod.node_name.is_empty()).then(|| (pod_name(pod), pod)));
            match replica.state {
                State::Pending => {
                    let workload = self.workloads.of(pod).subject.clone();
                    let name = workload_name(&workload);
                    let unplaced = forecast.unplaced.record(run, name.clone(), || {
                        first_seen.insert(name.clone());
                        Unplaced { workload, pods: Vec::new(), why: self.why_unplaced(pod) }
                    });
                    unplaced.pods.extend(first_seen.contains(&name).then_some(pod));
                }
                State::NotReplaced(why) | State::Lost(why) if is_evicted_by_drain(pod) => {
                    forecast.not_replaced.record(run, pod_name(pod), || (pod, why));
                }
                _ => {}
            }
            if matches!(replica.state, State::On(_)) && replica.volumes_free_at.is_some() {
                continue;
            }
            let attached = volumes::one_writer_volume(cluster, pod).filter(|_| replica.volumes_free_at.is_none());
            for volume in volumes::bound_volumes(cluster, pod) {
                let is_out_of_reach = volumes::reach(self.scene.scheduler, volume).is_disjoint(&open_nodes);
                if is_out_of_reach || attached.is_some_and(|attached| std::ptr::eq(attached, volume)) {
                    let stranded = || Stranded { volume, pod, stays_attached: !is_out_of_reach };
                    forecast.stranded.record(run, &volume.metadata.name, stranded);
                }
            }
        }
    }

    fn why_unplaced(&mut self, pod: &'a Pod) -> WhyUnplaced<'a> {
        if let Some(node) = pinned_node(self.scene.cluster, pod) {
            return WhyUnplaced::PinnedNodeGone(node);
        }
        let diagnosis = self.plan.explain(pod, &self.scene.scheduler.nodes().all());
        match diagnosis.doubts.first() {
            _ if diagnosis.feasible.is_clear() => WhyUnplaced::Filters(diagnosis.ruled_out()),
            Some(doubt) => WhyUnplaced::Doubt(doubt.clone()),
            None => WhyUnplaced::UnknownScheduler,
        }
    }
}
