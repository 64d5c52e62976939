//! The kubectl commands that carry out a procedure.

use nodewise_autoscalers::find_workload;
use nodewise_drain::{Forecast, Method, Procedure};
use nodewise_findings::fix::{self, Risk, advice, command, quote, read_only_command};
use nodewise_model::Cluster;
use nodewise_proto::v1::{FixStep, Subject, data_at_risk::Kind};

use super::{Rehearsed, data};

/// The flags that a rehearsal stands for, apart from `--timeout`.
pub(super) const FLAGS: &str = "--ignore-daemonsets --delete-emptydir-data --force";
/// With more nodes than this, commands are too long to read.
const MAX_NODES: usize = 10;
const MIN_TIMEOUT_MINUTES: i64 = 10;

pub(super) fn of(rehearsed: &Rehearsed, procedure: &Procedure, forecast: &Forecast) -> Vec<FixStep> {
    let names = rehearsed.node_names(&procedure.nodes);
    let names: Vec<_> = names.iter().map(|name| quote(name)).collect();
    let timeout = format!("--timeout={}m", MIN_TIMEOUT_MINUTES.max(forecast.longest_node_seconds / 30 + 1));
    let drain = |node: &str| command(&format!("kubectl drain {node} {FLAGS} {timeout}"));
    // Waiting matters only to a workload that loses more than one pod.
    let waited_for =
        forecast.replaced_in_turn.values().filter(|one| procedure.waits_between_nodes && !forecast.is_unplaced(one));
    let waits = || waited_for.clone().map(|workload| wait_for(&rehearsed.world.cluster, workload, &timeout));
    let mut steps = Vec::new();
    match procedure.method {
        Method::Drain | Method::InPlace { .. } if names.len() > MAX_NODES => {
            steps.push(advice("The nodes are too many to print commands for. -o json lists them under `order`."));
        }
        Method::Drain if procedure.waits_between_nodes => {
            steps.push(command(&format!("kubectl cordon {}", names.join(" "))));
            steps.extend(names.iter().flat_map(|node| [drain(node)].into_iter().chain(waits())));
        }
        // Given several nodes, kubectl cordons them all and then empties them in this order.
        Method::Drain => steps.push(drain(&names.join(" "))),
        Method::InPlace { max_unavailable: 1 } => {
            for node in &names {
                steps.extend([
                    drain(node),
                    advice("Do the work on the node, and then:"),
                    command(&format!("kubectl uncordon {node}")),
                ]);
                steps.extend(waits());
            }
        }
        _ => return steps,
    }
    // The answer lists the emptyDirs, and losing them is what these flags are for.
    let mut lasting = data::lost(rehearsed, forecast);
    lasting.retain(|data| data.kind() != Kind::EmptyDir);
    Risk::of(&lasting).guard(&steps)
}

fn wait_for(cluster: &Cluster, subject: &Subject, timeout: &str) -> FixStep {
    // `kubectl rollout status` knows only these kinds, and refuses a StatefulSet that does not roll by itself.
    let has_status = matches!(&*subject.kind, "Deployment" | "StatefulSet")
        && find_workload(cluster, subject).is_none_or(|workload| workload.spec.update_strategy.r#type != "OnDelete");
    match has_status {
        true => read_only_command(&fix::kubectl(&format!("rollout status {timeout}"), subject)),
        false => advice(&format!("Wait until the pods of {subject} are ready.")),
    }
}
