use jiff::SignedDuration;
use nodewise_model::parse_duration;
use nodewise_proto::{all_pages, v1::ListEvictionsRequest};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise evictions --since 12h
  nodewise evictions shop/web-7d9f8c6b5-x2k4q
  nodewise evictions shop/web
  nodewise evictions --node worker-3 --cause node-pressure -o wide";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// One pod, which may be gone, or one workload. With its name alone, it is looked for in the namespace of -n, or else in all
    #[arg(value_name = "NS/POD")]
    pod: Option<String>,
    /// Only evictions from this node, which may be gone
    #[arg(long)]
    node: Option<String>,
    /// Only evictions in this zone
    #[arg(long)]
    zone: Option<String>,
    /// Only these causes, such as emptydir-limit, node-pressure or drain. Repeatable
    #[arg(long, value_delimiter = ',')]
    cause: Vec<String>,
    /// Only the last while, such as 90m or 7d
    #[arg(long, value_name = "SPAN", value_parser = parse_duration)]
    since: Option<SignedDuration>,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let (mut queries, request) = (session.queries(), self.request(session)?);
        let reply = all_pages(
            async |page_token| queries.list_evictions(ListEvictionsRequest { page_token, ..request.clone() }).await,
            |reply| &mut reply.next_page_token,
            |whole, page| whole.evictions.extend(page.evictions),
        );
        let reply = reply.await?;
        session.print(&reply)?;
        Ok(if reply.evictions.is_empty() { session.exit_for(reply.basis.as_ref()) } else { Exit::Answered })
    }

    pub fn request(&self, session: &Session) -> anyhow::Result<ListEvictionsRequest> {
        let (namespace, name) = session.pod_named(self.pod.as_deref())?;
        Ok(ListEvictionsRequest {
            namespace,
            name,
            node: self.node.clone().unwrap_or_default(),
            zone: self.zone.clone().unwrap_or_default(),
            causes: self.cause.clone(),
            since_seconds: self.since.map(|span| span.as_secs().saturating_abs()),
            node_selector: session.selector(),
            page_token: String::new(),
        })
    }
}
