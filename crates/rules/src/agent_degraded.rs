use nodewise_findings::{Gap, Outcome, fix::quote};
use nodewise_host_rules::shutdown;
use nodewise_model::{Kind, Node};
use nodewise_proto::{
    AgentTask, FaultKind, Severity, time,
    v1::{Subject, TaskFault},
};

use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "agent-degraded",
    severity: Severity::Warning,
    summary: "An agent reports, but one of its tasks has crashed, is stuck or is denied.",
    explanation: "The agent restarts a task that crashes, with back-off, and the finding stays until the task has run \
        for 30 seconds. A task is stuck when a read of the node's files takes over 90 seconds. In both cases the rules \
        that depend on the task are not checked until it has read the node again. A task is denied when the node \
        refuses it the system bus or a call to logind, as the runtime's default AppArmor profile does on Ubuntu: the \
        agent then hears of no shutdown. That is info where graceful shutdown is not configured.",
    fix: "Read the agent's log and report a crash. Check the node's disks if a task is stuck. If it is denied, set the \
        chart value agent.appArmorProfile or agent.seLinuxOptions.",
    needs: &[Kind::Node],
    reads: &[Kind::Pod],
    check: Check::Node(check),
};

fn check(world: &World, node: &Node, outcome: &mut Outcome) {
    let health = world.report(node.name()).map(|report| report.observation.as_ref()?.agent_health.as_ref());
    match health {
        Ok(Some(health)) => health.faults.iter().for_each(|fault| describe(world, node.name(), fault, outcome)),
        _ if !world.expects_report(node) => {}
        Ok(None) => outcome.not_checked(Gap::AgentLacksRule),
        Err(gap) => outcome.not_checked(gap),
    }
}

fn describe(world: &World, node: &str, fault: &TaskFault, outcome: &mut Outcome) {
    let kind = FaultKind::named(&fault.kind);
    let state = match kind {
        Some(FaultKind::Crashed) => "has crashed",
        Some(FaultKind::Stuck) => "is stuck in a read",
        Some(FaultKind::Denied) => "is denied the system bus",
        None => "does not work",
    };
    let effect = AgentTask::named(&fault.task).map_or("some checks may be missing", effect_of);
    let message = format!("The agent's {} task {state}: until it works again, {effect}.", fault.task);
    let subject = Subject::new("DaemonSet", "", "nodewise-agent");
    let mut found = outcome.found(format!("{} {}", fault.task, fault.kind), subject, message);
    let since = time::from_proto(fault.since).unwrap_or_default();
    found.evidence(format!("{node}: {} since {since:.0}", fault.kind));
    match kind {
        Some(FaultKind::Denied) => {
            if world.with_host(node, |host| shutdown::plan(host).configured) == Ok(Some(false)) {
                found.severity(Severity::Info);
            }
            found
                .fix(
                    "Set the chart value agent.appArmorProfile.type=Unconfined under AppArmor, or \
                     agent.seLinuxOptions.type=spc_t under SELinux. If neither is in force, a policy in the node's \
                     /etc/dbus-1/system.d denies user 65534 what logind allows everyone. The refusal is quoted after \
                     \"Not asked\" in:",
                )
                .read_only_command(format!("nodewise node {}", quote(node)))
        }
        Some(FaultKind::Stuck) => found
            .fix("A disk of the node does not answer. On the node, look for I/O errors and blocked tasks:")
            .read_only_command("journalctl -k -p warning -n 50"),
        Some(FaultKind::Crashed) | None => found
            .fix("The agent restarts the task by itself. A crash is a bug in nodewise, so please report it with the log:")
            .read_only_command(log_command(world, node)),
    };
}

fn effect_of(task: AgentTask) -> &'static str {
    match task {
        AgentTask::KubeletScan | AgentTask::Reports => "none of the node's own rules is checked",
        AgentTask::StorageScan => "the node's emptyDirs and mounts are not checked",
        AgentTask::Logind | AgentTask::Witness => "a shutdown of the node would not be watched",
        AgentTask::Link => "the node's reports arrive late",
        AgentTask::PodList => "the pod list that the agent keeps for a restart grows old",
    }
}

fn log_command(world: &World, node: &str) -> String {
    let mut pods = world.cluster.pods_on(node).filter(|pod| !pod.is_finished()).map(|pod| &pod.metadata);
    match pods.find(|pod| pod.label("app.kubernetes.io/name") == Some("nodewise-agent")) {
        Some(pod) => format!("kubectl -n {} logs {}", quote(&pod.namespace), quote(&pod.name)),
        None => "kubectl get pods -A -o wide -l app.kubernetes.io/name=nodewise-agent".into(),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use nodewise_proto::v1::{AgentHealth, Kubelet, Observation, Report};

    use super::*;
    use crate::{Agents, NodeReport, testing};

    const CLUSTER: &str = "
- {kind: Node, metadata: {name: a}}
- {kind: Node, metadata: {name: b}}
- kind: Pod
  metadata: {namespace: tools, name: agent-x, labels: {app.kubernetes.io/name: nodewise-agent}}
  spec: {nodeName: a}
";

    fn report(world: &mut World, node: &str, grace_millis: i64, faults: &[(&str, &str)]) {
        let faults =
            faults.iter().map(|(task, kind)| TaskFault { task: (*task).into(), kind: (*kind).into(), since: None });
        let observation = Observation {
            kubelet: Some(Kubelet { shutdown_grace_period_millis: grace_millis, ..Kubelet::default() }),
            agent_health: Some(AgentHealth { faults: faults.collect(), ..AgentHealth::default() }),
            ..Observation::default()
        };
        let report = Report { node: node.into(), observation: Some(observation), ..Report::default() };
        world.reports.insert("", node, Arc::new(NodeReport::new(report, world.now)));
    }

    #[test]
    fn one_fault_on_two_nodes_is_one_finding_and_a_later_agents_fault_passes_through() {
        let mut world = testing::world(CLUSTER);
        report(&mut world, "a", 0, &[]);
        assert_eq!(testing::findings(&RULE, &world), []);

        report(&mut world, "a", 0, &[("storage-scan", "crashed")]);
        report(&mut world, "b", 0, &[("storage-scan", "crashed"), ("gpu-scan", "melted")]);
        let mut findings = testing::findings(&RULE, &world);
        findings.sort_by_key(|finding| finding.nodes.len());
        let [unknown, known] = &findings[..] else { panic!("{findings:?}") };
        assert!(unknown.message.starts_with("The agent's gpu-scan task does not work"), "{unknown:?}");
        assert!(known.nodes == ["a", "b"] && known.fix.contains("kubectl -n tools logs agent-x"), "{known:?}");
    }

    #[test]
    fn a_denied_bus_is_a_warning_only_where_there_is_a_graceful_shutdown_to_watch() {
        let severities = [30_000, 0].map(|grace_millis| {
            let mut world = testing::world(CLUSTER);
            report(&mut world, "a", grace_millis, &[("logind", "denied")]);
            testing::findings(&RULE, &world).remove(0).severity
        });
        assert_eq!(severities, ["warning", "info"]);
    }

    #[test]
    fn an_agent_that_says_nothing_of_its_health_is_not_checked() {
        let mut world = testing::world(CLUSTER);
        let older = Report { node: "a".into(), observation: Some(Observation::default()), ..Report::default() };
        world.reports.insert("", "a", Arc::new(NodeReport::new(older, world.now)));
        let gaps = |world: &World| {
            ["a", "b"].map(|name| {
                let mut outcome = Outcome::new(&RULE, Some(name));
                check(world, world.cluster.nodes.named(name).unwrap(), &mut outcome);
                outcome.gaps.len()
            })
        };
        assert_eq!(gaps(&world), [0, 0], "a dump has no agents");
        world.agents = Agents::Expected { since: world.now };
        assert_eq!(gaps(&world), [1, 1]);
    }
}
