use std::collections::{BTreeMap, HashMap};

use nodewise_findings::{Gap, Outcome, fix};
use nodewise_model::{Cluster, Kind, Pod, PodSpec, SignedDuration, Timestamp, Workload, owner, requests, units};
use nodewise_proto::{Severity, time::from_proto, v1::Subject};

use super::severity;
use crate::{Check, Rule, World};

/// A rise that is older than this has become the normal state.
const NEWS_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A rise of less than this part of the smallest node is only info.
const NOTABLE_SHARE: f64 = 0.02;

pub static RULE: Rule = Rule {
    id: "daemonset-overhead-grew",
    severity: Severity::Warning,
    summary: "The requests of a DaemonSet or a mirror pod rose.",
    explanation: "What a DaemonSet requests is taken from every node, and counts toward the scale-down threshold, so an \
        upgrade that raises it can keep idle nodes with no change to any workload. The rule names each DaemonSet whose \
        CPU or memory request rose in the last 30 days, with before, after and when, from the aggregator's history or \
        from ControllerRevisions. With --baseline DUMP it compares DaemonSets and mirror pods with that dump instead. A \
        rise of under 2% of the smallest node is info.\n\
        It is info on a cluster with one node, or where nothing shows that an autoscaler removes nodes.",
    fix: "Check that the new requests are needed, or have the autoscaler ignore DaemonSets' utilization.",
    needs: &[Kind::DaemonSet],
    reads: &[Kind::ControllerRevision],
    check: Check::Cluster(|world, outcome| {
        check(world, outcome);
        severity::lower_for_cluster(world, outcome);
    }),
};

/// What each pod requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Amounts {
    cpu_millis: i64,
    memory_bytes: i64,
}

impl Amounts {
    fn of(spec: &PodSpec) -> Self {
        let [cpu, memory] = ["cpu", "memory"].map(|resource| requests::of_template(spec, resource));
        Self { cpu_millis: cpu.millis(), memory_bytes: memory.units() }
    }

    fn exceeds(self, other: Self) -> bool {
        self.cpu_millis > other.cpu_millis || self.memory_bytes > other.memory_bytes
    }
}

struct Rise {
    before: Amounts,
    after: Amounts,
    /// When the requests rose, and the source that shows it.
    when: String,
}

/// What was requested from each time on, oldest first.
type Series = Vec<(Timestamp, Amounts)>;

fn check(world: &World, outcome: &mut Outcome) {
    let cluster = &world.cluster;
    let rises = match &world.options.baseline {
        Some(baseline) => since_baseline(cluster, baseline),
        None => over_time(world),
    };
    if world.options.baseline.is_none() && world.past.since.is_none() && !cluster.knows(Kind::ControllerRevision) {
        outcome.not_checked(Gap::NoEarlierRequests);
    }
    for (subject, rise) in rises {
        report(cluster, subject, &rise, outcome);
    }
}

fn over_time(world: &World) -> Vec<(Subject, Rise)> {
    let mut revisions: Vec<_> = world.cluster.revisions.iter().collect();
    revisions.sort_by_key(|revision| revision.revision);
    let (mut revised, mut recorded) = (HashMap::<_, Series>::new(), HashMap::<_, Series>::new());
    for revision in revisions {
        let metadata = &revision.metadata;
        let (Some(owner), Some(created)) = (metadata.controller(), metadata.creation_timestamp) else { continue };
        let series = revised.entry((&metadata.namespace, &owner.name)).or_default();
        // A rollback gives an old ControllerRevision a new number and keeps its creation time.
        let time = series.last().map_or(created, |(last, _)| created.max(*last));
        series.push((time, Amounts::of(&revision.data.template().spec)));
    }
    for record in world.past.daemon_set_requests.iter() {
        let amounts = Amounts { cpu_millis: record.cpu_millis, memory_bytes: record.memory_bytes };
        recorded
            .entry((&record.namespace, &record.name))
            .or_default()
            .extend(from_proto(record.time).map(|time| (time, amounts)));
    }
    let rise_of = |daemon_set: &Workload| {
        let key = (&daemon_set.metadata.namespace, &daemon_set.metadata.name);
        let after = Amounts::of(&daemon_set.template().spec);
        let in_series = |all: &HashMap<_, Series>, source| last_rise(all.get(&key)?, after, world.now, source);
        in_series(&revised, "ControllerRevisions").or_else(|| in_series(&recorded, "history")).or_else(|| {
            let is_news = |created: &Timestamp| world.now.duration_since(*created) < NEWS_FOR;
            let created =
                daemon_set.metadata.creation_timestamp.filter(is_news).filter(|_| after != Amounts::default())?;
            let when = format!("at {created:.0}, when it was created");
            (created > world.past.since?).then_some(Rise { before: Amounts::default(), after, when })
        })
    };
    let daemon_sets = world.cluster.daemon_sets.iter();
    daemon_sets.filter_map(|one| Some((owner::subject(Kind::DaemonSet, &one.metadata), rise_of(one)?))).collect()
}

/// The unbroken run of recent rises that ends in what is requested now.
fn last_rise(series: &Series, after: Amounts, now: Timestamp, source: &str) -> Option<Rise> {
    let mut steps = series.clone();
    steps.dedup_by_key(|(_, amounts)| *amounts);
    let (last, _) = *steps.last().filter(|(_, amounts)| *amounts == after)?;
    let is_rise =
        |pair: &&[(Timestamp, Amounts)]| pair[1].1.exceeds(pair[0].1) && now.duration_since(pair[1].0) < NEWS_FOR;
    let earliest = steps.windows(2).rev().take_while(is_rise).last()?;
    let (before, first) = (earliest[0].1, earliest[1].0);
    let when = if first == last { format!("at {last:.0}") } else { format!("in steps from {first:.0} to {last:.0}") };
    after.exceeds(before).then(|| Rise { before, after, when: format!("{when}, by {source}") })
}

fn since_baseline(cluster: &Cluster, baseline: &Cluster) -> Vec<(Subject, Rise)> {
    let (earlier, shows_all) = (overhead(baseline), !baseline.daemon_sets.is_empty() || !baseline.pods.is_empty());
    let rises = overhead(cluster).into_iter().filter_map(|((kind, namespace, name), after)| {
        let is_comparable = shows_all && (kind == Kind::DaemonSet || !baseline.pods.is_empty());
        let before = earlier.get(&(kind, namespace, name)).copied().or(is_comparable.then(Amounts::default))?;
        let revisions = cluster.revisions.in_namespace(namespace).filter(|revision| {
            revision.metadata.controller().is_some_and(|owner| owner.name == name)
                && Amounts::of(&revision.data.template().spec) == after
        });
        let changed = revisions.filter_map(|revision| revision.metadata.creation_timestamp).min();
        let when = changed.map_or("since the baseline".into(), |time| format!("since the baseline, at {time:.0}"));
        after.exceeds(before).then(|| (Subject::new(kind.name(), namespace, name), Rise { before, after, when }))
    });
    rises.collect()
}

/// Each DaemonSet, by its template or else its pods, and each static pod under the name in its manifest.
fn overhead(cluster: &Cluster) -> BTreeMap<(Kind, &str, &str), Amounts> {
    fn name_of(pod: &Pod) -> Option<(Kind, &str)> {
        if pod.is_mirror() {
            return Some((Kind::Pod, pod.metadata.name.strip_suffix(&*pod.node_name)?.strip_suffix('-')?));
        }
        pod.metadata.controller().filter(|_| pod.is_owned_by_daemon_set()).map(|owner| (Kind::DaemonSet, &*owner.name))
    }
    let mut all = BTreeMap::new();
    for Workload { metadata, spec, .. } in cluster.daemon_sets.iter() {
        all.insert((Kind::DaemonSet, &*metadata.namespace, &*metadata.name), Amounts::of(&spec.template.spec));
    }
    for (pod, (kind, name)) in cluster.pods.iter().filter_map(|pod| Some((pod, name_of(pod)?))) {
        all.entry((kind, &pod.metadata.namespace, name)).or_insert_with(|| Amounts::of(&pod.spec));
    }
    all
}

fn report(cluster: &Cluster, subject: Subject, Rise { before, after, when }: &Rise, outcome: &mut Outcome) {
    let cpu: fn(i64) -> String = units::cpu;
    let bytes: fn(i64) -> String = |amount| units::bytes(amount.unsigned_abs());
    let resources =
        [("cpu", before.cpu_millis, after.cpu_millis, cpu), ("memory", before.memory_bytes, after.memory_bytes, bytes)];
    let risen = || resources.iter().filter(|(_, before, after, _)| after > before);
    let changes: Vec<String> = risen()
        .map(|(name, before, after, show)| format!("{name} from {} to {}", show(*before), show(*after)))
        .collect();
    let share = risen().filter_map(|(name, before, after, _)| {
        let sizes = cluster.nodes.iter().map(|node| requests::amount(&node.status.allocatable, name));
        let smallest = sizes
            .map(|size| if *name == "cpu" { size.millis() } else { size.units() })
            .filter(|size| *size > 0)
            .min()?;
        Some(after.saturating_sub(*before) as f64 / smallest as f64)
    });
    let share = share.reduce(f64::max);

    let message = format!("Its requests on each node rose: {}.", changes.join(", "));
    let history = (subject.kind == "DaemonSet").then(|| fix::kubectl("rollout history", &subject));
    let mut found = outcome.found(subject.to_string(), subject, message);
    found.evidence(format!("they rose {when}"));
    if let Some(share) = share {
        found.evidence(format!("the rise is {} of the smallest node", units::percent(share)));
    }
    if share.is_some_and(|share| share < NOTABLE_SHARE) {
        found.severity(Severity::Info);
    }
    found.fix("Check that the new requests are needed. To see which nodes such pods keep, and what changed:");
    found.read_only_command("nodewise scale-down --set ignore-daemonsets-utilization=true");
    if let Some(history) = history {
        found.read_only_command(history);
    }
}
