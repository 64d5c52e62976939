use nodewise_proto::{all_pages, v1::ExplainPendingRequest};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise pending
  nodewise pending shop/db-0
  nodewise pending -n shop -l app=db -o wide";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// One pod. With its name alone, it is looked for in the namespace of -n, or else in all
    #[arg(value_name = "NS/POD")]
    pod: Option<String>,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let (mut queries, request) = (session.queries(), self.request(session)?);
        let reply = all_pages(
            async |page_token| queries.explain_pending(ExplainPendingRequest { page_token, ..request.clone() }).await,
            |reply| &mut reply.next_page_token,
            |whole, page| {
                whole.pods.extend(page.pods);
                whole.starting_pods.extend(page.starting_pods);
            },
        );
        session.print(&reply.await?)?;
        Ok(Exit::Answered)
    }

    pub fn request(&self, session: &Session) -> anyhow::Result<ExplainPendingRequest> {
        let (namespace, name) = session.pod_named(self.pod.as_deref())?;
        Ok(ExplainPendingRequest {
            namespace,
            name,
            pod_selector: session.selector(),
            uncapped: session.is_wide(),
            page_token: String::new(),
        })
    }
}
