use jiff::SignedDuration;
use nodewise_model::parse_duration;
use nodewise_proto::{all_pages, v1::ListDecisionsRequest};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise decisions --since 2h
  nodewise decisions --node worker-3 -o wide
  nodewise decisions --group spot --kind ScaleUpFailed,ScaleUpBackoff";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Only decisions about this node, which may be gone
    #[arg(long)]
    node: Option<String>,
    /// Only decisions in this zone
    #[arg(long)]
    zone: Option<String>,
    /// Only decisions about this node group
    #[arg(long, visible_alias = "node-group")]
    group: Option<String>,
    /// Only these kinds, such as ScaleDown or TriggeredScaleUp. Repeatable
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Only the last while, such as 90m or 7d
    #[arg(long, value_name = "SPAN", value_parser = parse_duration)]
    since: Option<SignedDuration>,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        anyhow::ensure!(
            session.selector().is_empty(),
            "decisions outlive nodes and their labels: use --group or --zone, not -l"
        );
        let mut queries = session.queries();
        let request = ListDecisionsRequest {
            node: self.node.clone().unwrap_or_default(),
            zone: self.zone.clone().unwrap_or_default(),
            node_group: self.group.clone().unwrap_or_default(),
            namespace: session.namespace(),
            kinds: self.kind.clone(),
            since_seconds: self.since.map(|span| span.as_secs().abs()),
            with_steps: session.is_wide(),
            page_token: String::new(),
        };
        let reply = all_pages(
            async |page_token| queries.list_decisions(ListDecisionsRequest { page_token, ..request.clone() }).await,
            |reply| &mut reply.next_page_token,
            |whole, page| whole.decisions.extend(page.decisions),
        );
        let reply = reply.await?;
        session.require_narrowed(&reply.basis)?;
        session.print(&reply)?;
        Ok(session.exit_for(reply.basis.as_ref()))
    }
}
