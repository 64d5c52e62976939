use nodewise_proto::{all_pages, v1::GetStorageRequest};

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
Examples:
  nodewise storage
  nodewise storage worker-3 -o wide
  nodewise storage -n shop -l pool=web -o json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// Only this node, with what fills its disks and the order in which its pods would be evicted
    node: Option<String>,
}

impl Options {
    pub fn node(&self) -> Option<&str> {
        self.node.as_deref()
    }

    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let (mut queries, node) = (session.queries(), self.node.clone().unwrap_or_default());
        let request = GetStorageRequest {
            node,
            namespace: session.namespace(),
            node_selector: session.selector(),
            uncapped: session.is_wide(),
            page_token: String::new(),
        };
        let reply = all_pages(
            async |page_token| queries.get_storage(GetStorageRequest { page_token, ..request.clone() }).await,
            |reply| &mut reply.next_page_token,
            |whole, page| {
                whole.empty_dirs.extend(page.empty_dirs);
                whole.mounts.extend(page.mounts);
                whole.disks.extend(page.disks);
                whole.pods.extend(page.pods);
            },
        );
        let reply = reply.await?;
        session.print(&reply)?;
        Ok(if reply.disks.is_empty() && reply.mounts.is_empty() { Exit::NoEvidence } else { Exit::Answered })
    }
}
