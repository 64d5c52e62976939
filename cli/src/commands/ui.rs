use std::net::Ipv4Addr;

use anyhow::Context;
use nodewise_pages::Scope;
use tokio::net::TcpListener;

use crate::{exit::Exit, session::Session};

const EXAMPLES: &str = "\
The pages have no login, so they are served on loopback only. -n and -l narrow every page.

Examples:
  nodewise ui
  nodewise ui -n shop -l pool=web
  nodewise ui --from must-gather.tar.gz --port 0";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// The port on 127.0.0.1, or 0 for any that is free
    #[arg(long, default_value_t = 7071)]
    port: u16,
}

impl Options {
    pub async fn run(&self, session: &mut Session) -> anyhow::Result<Exit> {
        let scope = Scope { namespace: session.namespace(), node_selector: session.selector() };
        if scope != Scope::default() {
            // An -n or -l that is mistyped, or that the aggregator ignores, is refused here, and not on every page.
            session.summary().await?;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).await;
        let listener =
            listener.with_context(|| format!("cannot listen on port {}: choose another with --port", self.port))?;
        session.output.write(format!("Open http://{}/ and stop with Ctrl-C.\n", listener.local_addr()?).as_bytes())?;
        axum::serve(listener, nodewise_pages::router(session.queries(), scope, Vec::new())).await?;
        Ok(Exit::Answered)
    }
}
