use nodewise_proto::{Severity, all_pages, v1::ListFindingsRequest};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise findings --zone europe-west1-b --severity warning
  nodewise findings -n shop --rule local-storage-blocks-scale-down";

#[derive(Debug, Default, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Only the finding whose id starts with this
    id: Option<String>,
    /// Only findings on this node
    #[arg(long)]
    node: Option<String>,
    /// Only findings in this zone
    #[arg(long)]
    zone: Option<String>,
    /// Only these rules. Repeatable
    #[arg(long, value_delimiter = ',')]
    rule: Vec<String>,
    /// Only findings this bad or worse: critical, warning or info
    #[arg(long)]
    severity: Option<Severity>,
    /// List silenced findings too
    #[arg(long)]
    include_silenced: bool,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let (mut queries, request) = (session.queries(), self.request(session));
        let reply = all_pages(
            async |page_token| queries.list_findings(ListFindingsRequest { page_token, ..request.clone() }).await,
            |reply| &mut reply.next_page_token,
            |whole, page| whole.findings.extend(page.findings),
        );
        let reply = reply.await?;
        session.print(&reply)?;
        Ok(session.exit_for(reply.basis.as_ref()))
    }

    pub fn request(&self, session: &Session) -> ListFindingsRequest {
        ListFindingsRequest {
            id: self.id.clone().unwrap_or_default(),
            node: self.node.clone().unwrap_or_default(),
            zone: self.zone.clone().unwrap_or_default(),
            namespace: session.namespace(),
            rules: self.rule.clone(),
            severity: self.severity.map(|severity| severity.to_string()).unwrap_or_default(),
            node_selector: session.selector(),
            include_silenced: self.include_silenced,
            uncapped: session.is_wide(),
            what_if: None,
            page_token: String::new(),
        }
    }
}
