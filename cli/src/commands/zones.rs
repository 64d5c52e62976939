use nodewise_proto::v1::ListZonesRequest;

use crate::{exit::Exit, session::Session};

#[derive(Debug, clap::Args)]
pub struct Options {}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let reply = session.queries().list_zones(ListZonesRequest { node_selector: session.selector() }).await?;
        session.print(reply.get_ref())?;
        Ok(Exit::Answered)
    }
}
