use nodewise_findings::Outcome;
use nodewise_model::Kind;
use nodewise_proto::{Severity, v1::Subject};

use crate::{Agents, Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "agent-silent",
    severity: Severity::Warning,
    summary: "A Ready node's agent has stopped reporting.",
    explanation: "Without its agent, nothing is known about a node's static pods, mounts and emptyDirs, and its next \
        shutdown has no witness. The node's own checks are listed as not checked until the agent is back. A node has \
        90 seconds from its agent's last word, from becoming Ready, or from the aggregator's start. Windows, Fargate \
        and virtual nodes run no agent and are left out, as are all nodes if the chart value agent.enabled is false.",
    fix: "Find out why the agent's pod on that node is not running, or read its log for why it cannot connect.",
    needs: &[Kind::Node],
    reads: &[],
    check: Check::Cluster(check),
};

fn check(world: &World, outcome: &mut Outcome) {
    let Agents::Expected { since } = world.agents else { return };
    for node in world.cluster.nodes.iter().filter(|node| node.is_ready() && world.expects_report(node)) {
        let heard = world.heard.named(node.name()).copied();
        let ready_since = node.condition("Ready").and_then(|ready| ready.last_transition_time);
        let waiting_since = heard.max(ready_since).map_or(since, |time| time.max(since));
        if !world.is_long_ago(&waiting_since) {
            continue;
        }
        let last_report = heard.map_or("never reported".into(), |time| format!("last reported at {time:.0}"));
        outcome
            .found("silent", Subject::new("DaemonSet", "", "nodewise-agent"), "Ready nodes have no reporting agent.")
            .node(node.name())
            .evidence(format!("{}: {last_report}", node.name()))
            .fix("See whether the agent runs on these nodes, then read its log:")
            .read_only_command("kubectl get pods -A -o wide -l app.kubernetes.io/name=nodewise-agent");
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use jiff::SignedDuration;

    use super::*;
    use crate::testing;

    #[test]
    fn only_ready_linux_nodes_that_have_had_their_time_are_named() {
        let mut world = testing::world(
            "
- {kind: Node, metadata: {name: heard}, status: &ready {conditions: [{type: Ready, status: 'True'}]}}
- {kind: Node, metadata: {name: never}, status: *ready}
- {kind: Node, metadata: {name: stopped}, status: *ready}
- {kind: Node, metadata: {name: windows, labels: {kubernetes.io/os: windows}}, status: *ready}
- {kind: Node, metadata: {name: fargate, labels: {eks.amazonaws.com/compute-type: fargate}}, status: *ready}
- {kind: Node, metadata: {name: virtual, labels: {type: virtual-kubelet}}, status: *ready}
- {kind: Node, metadata: {name: tainted}, spec: {taints: [{key: virtual-kubelet.io/provider}]}, status: *ready}
- {kind: Node, metadata: {name: down}}
",
        );
        let ago = |seconds| nodewise_testing::NOW - SignedDuration::from_secs(seconds);
        world.heard.insert("", "heard", Arc::new(ago(89)));
        world.heard.insert("", "stopped", Arc::new(ago(91)));

        world.agents = Agents::Expected { since: ago(60) };
        assert!(testing::findings(&RULE, &world).is_empty(), "the aggregator has only just started");
        world.agents = Agents::Expected { since: ago(600) };
        assert_eq!(testing::findings(&RULE, &world)[0].nodes, ["never", "stopped"]);
    }
}
