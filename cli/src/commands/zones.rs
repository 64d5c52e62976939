use nodewise_proto::v1::ListZonesRequest;

use crate::{exit::Exit, session::Session};

#[derive(Debug, clap::Args)]
pub struct Options {}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let request = ListZonesRequest { node_selector: session.selector(), namespace: session.namespace() };
        let reply = session.queries().list_zones(request).await?.into_inner();
        session.require_narrowed(&reply.basis)?;
        session.print(&reply)?;
        Ok(Exit::Answered)
    }
}
