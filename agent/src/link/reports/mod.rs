//! Judges the node whenever what is known of it changes, and keeps the latest report that differs.

use std::time::Duration;

use jiff::Timestamp;
use nodewise_findings::Gap;
use nodewise_proto::{
    AgentTask,
    ingest::{MAX_BODY_BYTES, MAX_MESSAGE_BYTES},
    v1::{NodeContext, Observation, Report},
};
use nodewise_tasks::{TaskEvent, supervise};
use prost::Message;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use crate::node::Node;

/// After this long the first report goes out without a scan that has not finished, whose rules are then not checked.
const FIRST_SCANS_TIMEOUT: Duration = Duration::from_secs(10);
/// The outcome of some rules changes with time alone, so they run at least this often.
const MAX_INTERVAL: Duration = Duration::from_secs(60);
/// Changes that come within this long of each other make one report.
const DEBOUNCE: Duration = Duration::from_millis(250);

pub async fn run(node: &Node, latest: &watch::Sender<Option<Report>>) {
    supervise(AgentTask::Reports.name(), || keep_current(node, latest), |event| on_event(node, latest, event)).await;
}

/// Heartbeats go on while this task is down, so the last report would look current if it were not replaced.
fn on_event(node: &Node, latest: &watch::Sender<Option<Report>>, event: TaskEvent) {
    node.health.record(AgentTask::Reports, event);
    if event == TaskEvent::Crashed {
        let observation = node.health.subscribe().borrow().apply_to(Observation::default());
        publish(node, latest, judge(&node.name, observation, None));
    }
}

async fn keep_current(node: &Node, latest: &watch::Sender<Option<Report>>) {
    let (mut observations, mut contexts) = (node.observation.subscribe(), node.context.subscribe());
    node.health.mark_current(AgentTask::Reports);
    let mut health = node.health.subscribe();
    let _ = timeout(FIRST_SCANS_TIMEOUT, observations.wait_for(is_scanned)).await;
    loop {
        // A task publishes before it is marked as current, so reading in this order never passes off an old part as new.
        let task_states = health.borrow_and_update().clone();
        let observation = task_states.apply_to(observations.borrow_and_update().clone());
        let context = contexts.borrow_and_update().clone();
        publish(node, latest, within_limit(judge(&node.name, observation, context.as_deref())));
        // Each heartbeat renews the context's time, and would have to copy a context that is still held.
        drop(context);
        tokio::select! {
            _ = observations.changed() => {}
            _ = contexts.changed() => {}
            _ = health.changed() => {}
            () = sleep(MAX_INTERVAL) => {}
        }
        sleep(DEBOUNCE).await;
    }
}

fn judge(node: &str, observation: Observation, context: Option<&NodeContext>) -> Report {
    nodewise_host_rules::judge(node, observation, context, Timestamp::now())
}

fn publish(node: &Node, latest: &watch::Sender<Option<Report>>, report: Report) {
    let report = Report { agent_version: env!("CARGO_PKG_VERSION").into(), boot_id: node.boot_id.clone(), ..report };
    log_new_panics(latest.borrow().as_ref(), &report);
    latest.send_if_modified(|latest| replace_if_different(latest, report));
}

fn log_new_panics(before: Option<&Report>, report: &Report) {
    let known = before.map_or(&[][..], |before| &before.not_checked);
    for gap in report.not_checked.iter().filter(|gap| gap.cause == Gap::RulePanicked.cause() && !known.contains(gap)) {
        tracing::error!(rule = gap.rule, "a rule panicked, and is reported as not checked");
    }
}

fn is_scanned(observation: &Observation) -> bool {
    let Observation { kubelet_problem, static_pods, storage, shutdown, .. } = observation;
    !kubelet_problem.is_empty() || (static_pods.is_some() && storage.is_some() && shutdown.is_some())
}

/// The aggregator would end the stream over a larger report, and shutdown records would go unheard with it.
fn within_limit(report: Report) -> Report {
    if report.encoded_len() <= MAX_BODY_BYTES {
        return report;
    }
    let kubelet_problem = format!(
        "the node's report is over the limit of {} KiB: run `nodewise-agent inspect` in its agent's pod",
        MAX_MESSAGE_BYTES >> 10
    );
    let agent_health = report.observation.and_then(|observation| observation.agent_health);
    judge(&report.node, Observation { kubelet_problem, agent_health, ..Observation::default() }, None)
}

fn replace_if_different(latest: &mut Option<Report>, report: Report) -> bool {
    let (sequence, last_time) = latest.as_ref().map_or((0, None), |last| (last.sequence, last.time));
    let time = report.time;
    let report = Report { sequence, time: last_time, ..report };
    let differs = latest.as_ref() != Some(&report);
    if differs {
        *latest = Some(Report { sequence: sequence + 1, time, ..report });
    }
    differs
}

#[cfg(test)]
mod tests;
