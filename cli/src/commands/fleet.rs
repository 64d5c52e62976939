//! `shutdown status` and `shutdown list`.

use jiff::{SignedDuration, Timestamp};
use nodewise_model::{parse_duration, units};
use nodewise_proto::{
    Severity, Verdict, all_pages,
    time::to_proto,
    v1::{
        GetShutdownStatusRequest, ListFindingsRequest, ListShutdownsRequest, NodeShutdownStatus, ShutdownFilter,
        ShutdownStatus,
    },
};
use nodewise_terminal::Format;

use crate::{exit::Exit, session::Session, stderr::warn};

const STATUS_HELP: &str = "\
With --since and --fail-on, the exit status is 1 if any node that went down in that time failed, else 3 if any has no
evidence or history does not cover the time, else 0.

Examples:
  nodewise shutdown status -l pool=web
  start=$(date -u +%FT%TZ); ./roll-the-nodes; nodewise shutdown status --since \"$start\" --fail-on";

const LIST_HELP: &str = "\
Examples:
  nodewise shutdown list worker-3
  nodewise shutdown list --since 12h -o wide";

#[derive(Debug, clap::Args)]
struct Filter {
    /// Only the shutdowns of the last while, such as 90m, or from a time on, such as 2026-06-01T22:00:00Z
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,
    /// Only the nodes that are or were in this zone
    #[arg(long)]
    zone: Option<String>,
}

/// A span is sent as it is, so that it counts back from the source's clock, or from a snapshot's time.
#[derive(Clone, Copy, Debug)]
enum Since {
    Span(SignedDuration),
    Time(Timestamp),
}

fn since(text: &str) -> Result<Since, &'static str> {
    let since = parse_duration(text).map(Since::Span).or_else(|_| text.parse().map(Since::Time));
    since.map_err(|_| "write a span such as 90m or 7d, or a time with its zone, such as 2026-06-01T22:00:00Z")
}

impl Filter {
    fn to_proto(&self, node: Option<&str>, session: &Session) -> ShutdownFilter {
        let (since, since_seconds) = match self.since {
            Some(Since::Time(time)) => (Some(to_proto(time)), None),
            Some(Since::Span(span)) => (None, Some(span.as_secs().saturating_abs())),
            None => (None, None),
        };
        ShutdownFilter {
            node: node.unwrap_or_default().into(),
            zone: self.zone.clone().unwrap_or_default(),
            node_selector: session.selector(),
            namespace: session.namespace(),
            since,
            since_seconds,
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(after_help = STATUS_HELP)]
pub struct StatusOptions {
    #[command(flatten)]
    filter: Filter,
    // This takes the place of the global flag, whose value is required. Clap passes it on to that one, by its id.
    /// With --since, exit with the roll's verdict, whatever the severity. Without, judge the shutdown rules' findings [default: warning]
    #[arg(long, value_name = "SEVERITY", num_args = 0..=1, default_missing_value = "warning")]
    fail_on: Option<Severity>,
    /// Let the roll pass with nodes that were deleted after their order, deadlines and unmounts had passed
    #[arg(long, requires = "since")]
    accept_replaced: bool,
}

impl StatusOptions {
    pub fn is_roll(&self) -> bool {
        self.filter.since.is_some()
    }

    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let mut queries = session.queries();
        let request = GetShutdownStatusRequest {
            filter: Some(self.filter.to_proto(None, session)),
            uncapped: session.is_wide(),
            accept_replaced: self.accept_replaced,
            page_token: String::new(),
        };
        let reply = all_pages(
            async |page_token| {
                queries.get_shutdown_status(GetShutdownStatusRequest { page_token, ..request.clone() }).await
            },
            |reply| &mut reply.next_page_token,
            |whole, page| whole.nodes.extend(page.nodes),
        );
        let reply = reply.await?;
        let printed = session.print(&reply);
        // A closed pipe must not turn a failure into success.
        if let Some(roll) = reply.roll.as_ref().filter(|_| session.fail_on().is_some()) {
            let exit = match Verdict::of(&roll.verdict) {
                Verdict::Passed => return Ok(printed.map(|()| Exit::Answered)?),
                Verdict::Failed => Exit::Failed,
                Verdict::Unknown => Exit::NoEvidence,
            };
            if !matches!(session.output.format(), Format::Table | Format::Wide) {
                let reasons = [&roll.summary].into_iter().chain(roll.gaps.iter().map(|gap| &gap.message));
                warn(&format!(
                    "the roll's verdict is {}. {}",
                    roll.verdict,
                    Vec::from_iter(reasons.cloned()).join(" ")
                ));
            }
            return Ok(exit);
        }
        let unknown = Vec::from_iter(reply.nodes.iter().filter(|node| lacks_plan(node)).map(|node| &node.name));
        let is_left_to_gate = session.fail_on().is_some() && !unknown.is_empty();
        if is_left_to_gate {
            let nodes = units::list(unknown, 5);
            session.missing_evidence.push(format!("it is not known how these nodes will shut down: {nodes}"));
        }
        printed?;
        Ok(if is_left_to_gate || self.has_evidence(&reply) { Exit::Answered } else { Exit::NoEvidence })
    }

    fn has_evidence(&self, reply: &ShutdownStatus) -> bool {
        let has_history = reply.basis.as_ref().is_some_and(|basis| basis.history_since.is_some());
        let has_plans = reply.nodes.iter().any(|node| node.arming != "unknown");
        has_history || (has_plans && !self.is_roll())
    }

    /// The findings that `--fail-on` judges where there is no roll.
    pub fn fail_on_scope(&self, all: ListFindingsRequest) -> ListFindingsRequest {
        let rules = nodewise_rules::shutdown::rules().map(String::from).collect();
        ListFindingsRequest { zone: self.filter.zone.clone().unwrap_or_default(), rules, ..all }
    }
}

/// Whether a node that could have a shutdown plan has none that is known.
fn lacks_plan(node: &NodeShutdownStatus) -> bool {
    node.arming == "unknown" && !node.causes.iter().any(|cause| cause == "runs-no-agent")
}

#[derive(Debug, clap::Args)]
#[command(after_help = LIST_HELP)]
pub struct ListOptions {
    /// Only this node, which may be gone
    node: Option<String>,
    #[command(flatten)]
    filter: Filter,
}

impl ListOptions {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        anyhow::ensure!(
            session.fail_on().is_none(),
            "a list has no gate: use `shutdown status --since WHEN --fail-on`"
        );
        let (mut queries, filter) = (session.queries(), Some(self.filter.to_proto(self.node.as_deref(), session)));
        let reply = all_pages(
            async |page_token| {
                queries.list_shutdowns(ListShutdownsRequest { page_token, filter: filter.clone() }).await
            },
            |reply| &mut reply.next_page_token,
            |whole, page| whole.shutdowns.extend(page.shutdowns),
        );
        session.print(&reply.await?)?;
        Ok(Exit::Answered)
    }
}
