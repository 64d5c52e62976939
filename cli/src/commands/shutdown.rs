use std::time::Duration;

use anyhow::bail;
use nodewise_proto::Verdict;
use nodewise_proto::{
    QueryClient,
    v1::{ListFindingsRequest, PlanShutdownRequest, ShutdownVerification, VerifyShutdownRequest},
};
use tokio::time;

use super::fleet::{ListOptions, StatusOptions};
use crate::{exit::Exit, session::Session, stderr::warn};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A connection to a node that has powered off is never closed, only silent.
const CALL_TIMEOUT: Duration = Duration::from_secs(15);

const VERIFY_HELP: &str = "\
Exit status: 0 passed, 1 failed, 3 unknown.

Examples:
  nodewise shutdown verify worker-3
  nodewise shutdown verify worker-3 --wait --timeout 10m & ssh worker-3 systemctl reboot; wait $!";

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// The order in which the kubelet will stop the node's pods, and whether it will be given the time
    #[command(after_help = "Example:\n  nodewise shutdown plan worker-3")]
    Plan { node: String },
    /// The node's last shutdown, judged against its plan
    #[command(after_help = VERIFY_HELP)]
    Verify(Verify),
    /// Every node: armed or not, its plan's faults and its last verdict. With --since, the verdict on a roll
    Status(StatusOptions),
    /// Earlier shutdowns, each with its boot and verdict
    List(ListOptions),
}

#[derive(Debug, clap::Args)]
struct Verify {
    node: String,
    /// Wait until the node has shut down and booted again, and judge that shutdown
    #[arg(long)]
    wait: bool,
    /// How long --wait waits, such as 90s or 10m. It then judges as much as was recorded
    #[arg(long, requires = "wait", default_value = "30m", value_parser = timeout, value_name = "DURATION")]
    timeout: Duration,
    /// Judge the shutdown that ends this boot (the Node's status.nodeInfo.bootID)
    #[arg(long, value_name = "ID")]
    boot_id: Option<String>,
}

fn timeout(text: &str) -> anyhow::Result<Duration> {
    Ok(nodewise_model::parse_duration(text)?.try_into()?)
}

impl Options {
    /// Narrows `all` to the findings that `--fail-on` judges.
    pub fn fail_on_scope(&self, all: ListFindingsRequest) -> ListFindingsRequest {
        match &self.command {
            Command::Plan { node } | Command::Verify(Verify { node, .. }) => {
                ListFindingsRequest { node: node.clone(), ..all }
            }
            Command::Status(status) => status.fail_on_scope(all),
            Command::List(_) => all,
        }
    }

    pub fn is_roll(&self) -> bool {
        matches!(&self.command, Command::Status(status) if status.is_roll())
    }

    /// `-n` shortens the lists of pods. The stages' times and the verdict remain those of the whole node.
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        match &self.command {
            Command::Plan { node } => {
                let mut plan =
                    session.queries().plan_shutdown(PlanShutdownRequest { node: node.clone() }).await?.into_inner();
                let pods = plan.stages.iter().flat_map(|stage| &stage.pods);
                session.require_namespace(&Vec::from_iter(pods.map(|pod| pod.namespace.as_str()))).await?;
                for stage in &mut plan.stages {
                    stage.pods.retain(|pod| session.wants_namespace(&pod.namespace));
                }
                session.print(&plan)?;
                Ok(Exit::Answered)
            }
            Command::Verify(verify) => verify.run(session).await,
            Command::Status(status) => status.run(session).await,
            Command::List(list) => list.run(session).await,
        }
    }
}

impl Verify {
    async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let request =
            VerifyShutdownRequest { node: self.node.clone(), boot_id: self.boot_id.clone().unwrap_or_default() };
        let mut verification = session.queries().verify_shutdown(request).await?.into_inner();
        let pods = verification.exits.iter().chain(&verification.still_running);
        session.require_namespace(&Vec::from_iter(pods.map(|pod| pod.namespace.as_str()))).await?;
        if self.wait {
            verification = self.wait_for_next(session.queries(), verification).await?;
        }
        for pods in [&mut verification.exits, &mut verification.still_running] {
            pods.retain(|pod| session.wants_namespace(&pod.namespace));
        }
        let printed = session.print(&verification);
        // A closed pipe must not turn a failure into success.
        Ok(match Verdict::of(&verification.verdict) {
            Verdict::Passed => printed.map(|()| Exit::Answered)?,
            Verdict::Failed => Exit::Failed,
            Verdict::Unknown => Exit::NoEvidence,
        })
    }

    /// Polls by boot ID, because an agent that sends old records to a new store must not look like a new shutdown.
    async fn wait_for_next(
        &self,
        mut queries: QueryClient,
        last: ShutdownVerification,
    ) -> anyhow::Result<ShutdownVerification> {
        if last.basis.as_ref().is_some_and(|basis| basis.source != "aggregator") {
            bail!("--wait needs the aggregator, since only it receives records: install nodewise, or use --server");
        }
        let current_boot_id = last.current_boot_id;
        let (node, boot_id) = (self.node.clone(), self.boot_id.clone().unwrap_or_else(|| current_boot_id.clone()));
        if boot_id.is_empty() {
            bail!("the boot that {node} is in is not known: give it with --boot-id");
        }
        warn(&format!("waiting for {node} to end boot {boot_id} and boot again"));
        // A soft reboot keeps the boot ID, so the record of one that is already over must not end the wait.
        let earlier = last.record.filter(|record| record.soft_reboot && record.next_boot_id == current_boot_id);
        let is_new = |reply: &ShutdownVerification| earlier.is_none() || reply.record != earlier;
        let mut latest = None;
        let request = VerifyShutdownRequest { node, boot_id };
        let poll = async {
            loop {
                // The aggregator may be on the node that reboots, so a failure only means asking again.
                if let Ok(Ok(reply)) = time::timeout(CALL_TIMEOUT, queries.verify_shutdown(request.clone())).await
                    && is_new(reply.get_ref())
                    && latest.insert(reply.into_inner()).complete
                {
                    return;
                }
                time::sleep(POLL_INTERVAL).await;
            }
        };
        if time::timeout(self.timeout, poll).await.is_err() {
            warn("--timeout passed before the record was complete");
        }
        let why = match earlier {
            Some(_) => "no shutdown has been recorded since the node's last soft reboot",
            None => "the aggregator stopped answering",
        };
        Ok(latest.ok_or_else(|| tonic::Status::failed_precondition(why))?)
    }
}
