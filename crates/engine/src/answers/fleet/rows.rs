//! One node's line.

use std::collections::{BTreeSet, HashMap};

use nodewise_findings::Gap;
use nodewise_host_rules::Host;
use nodewise_proto::{
    Verdict,
    v1::{NodeShutdownStatus, ShutdownSummary},
};
use nodewise_rules::{
    World,
    shutdown::{NodePast, Shutdown, judges_plan},
};

use super::selection::zone_of;
use crate::View;

pub struct Row {
    pub status: NodeShutdownStatus,
    /// Whether the verdict is unknown only because the node never booted again.
    pub is_replaced_cleanly: bool,
    /// Whether a shutdown of it would go unseen, as on Windows or Fargate.
    pub runs_no_agent: bool,
}

/// The rules that find fault with each node's plan.
pub struct PlanFaults<'a>(HashMap<&'a str, BTreeSet<&'a str>>);

impl<'a> PlanFaults<'a> {
    pub fn of(view: &'a View) -> Self {
        let mut by_node: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for finding in
            view.findings().filter(|finding| finding.silenced_reason.is_empty() && judges_plan(&finding.rule))
        {
            for node in &finding.nodes {
                by_node.entry(node).or_default().insert(&finding.rule);
            }
        }
        Self(by_node)
    }
}

impl Row {
    /// In a roll every shutdown counts, so that a clean reboot does not hide a failure before it.
    pub fn of(world: &World, node: &NodePast, faults: &PlanFaults, is_roll: bool) -> Self {
        let runs_no_agent = match world.past.since {
            Some(_) => {
                world.past.boots.named(node.name).is_none()
                    && world.cluster.nodes.named(node.name).is_some_and(|node| !world.expects_report(node))
            }
            // Such a source expects no report from any node, so only the kind of node tells.
            None => matches!(world.report(node.name), Err(Gap::NodeRunsNoAgent)),
        };
        let judged = node.shutdowns.iter().rev().take(if is_roll { usize::MAX } else { 1 }).map(Shutdown::judge);
        let worst = judged.min_by_key(|shutdown| (Verdict::of(&shutdown.verdict), shutdown.replaced_cleanly));
        let shutdown = worst.unwrap_or_else(|| no_shutdown(world, node, is_roll, runs_no_agent));
        let (armed, arming, armed_reason) = arming(world, node);
        let state = match node {
            NodePast { is_gone: true, .. } => "gone",
            NodePast { is_down: true, .. } => "down",
            _ => "up",
        };
        let status = NodeShutdownStatus {
            name: node.name.into(),
            zone: zone_of(world, node).unwrap_or_default(),
            state: state.into(),
            armed,
            arming: arming.into(),
            armed_reason,
            plan_faults: faults.0.get(node.name).into_iter().flatten().map(|rule| (*rule).into()).collect(),
            verdict: shutdown.verdict,
            time: shutdown.time,
            time_is_estimated: shutdown.time_is_estimated,
            boot_id: shutdown.boot_id,
            summary: shutdown.summary,
            causes: shutdown.causes,
            shutdown_count: node.shutdowns.len() as u32,
        };
        Self { status, is_replaced_cleanly: shutdown.replaced_cleanly, runs_no_agent }
    }
}

fn no_shutdown(world: &World, node: &NodePast, is_roll: bool, runs_no_agent: bool) -> ShutdownSummary {
    let unknown = Verdict::Unknown.as_str();
    let (verdict, cause, summary) = match is_roll {
        _ if runs_no_agent => (unknown, "runs-no-agent", "No agent can run on this node."),
        _ if world.past.since.is_none() => (unknown, "no-history", "This source keeps no shutdown records."),
        true if node.is_down => ("", "down-before", "The node went down before that time, and has not come back."),
        true => ("", "stayed-up", "The node was not seen to go down in that time."),
        false => (unknown, "none-recorded", "No shutdown of this node has been recorded."),
    };
    ShutdownSummary {
        verdict: verdict.into(),
        causes: vec![cause.into()],
        summary: summary.into(),
        ..Default::default()
    }
}

/// Whether a shutdown is armed does not depend on the node's pods, so the plan is made without them, which is far quicker.
fn arming(world: &World, node: &NodePast) -> (Option<bool>, &'static str, String) {
    let host = match world.observation(node.name) {
        _ if node.is_gone => return (None, "", String::new()),
        Ok(observation) => Host::new(node.name, observation, None, world.now),
        Err(gap) => return (None, "unknown", gap.to_string()),
    };
    let plan = host.as_ref().map(nodewise_host_rules::shutdown::plan).unwrap_or_default();
    let arming = match (plan.configured, plan.armed) {
        (Some(false), _) => "off",
        (_, Some(true)) => "armed",
        (_, Some(false)) => "not-armed",
        (Some(true), None) => "configured",
        (None, None) => "unknown",
    };
    (plan.armed, arming, plan.armed_reason)
}
