use crate::{exit::Exit, session::Session};

#[derive(Debug, clap::Args)]
pub struct Options {}

impl Options {
    pub async fn run(&self, _session: &mut Session) -> anyhow::Result<Exit> {
        Ok(Exit::NoEvidence)
    }
}
