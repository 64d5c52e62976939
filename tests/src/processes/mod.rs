//! The real agent and aggregator on loopback, with TLS and tokens, against a [`FakeApi`](crate::FakeApi).

mod agent;
mod aggregator;
mod forward_proxy;
mod history;
mod process;
mod proxy;
mod stream;
mod ui;

pub use agent::Agent;
pub use aggregator::Aggregator;
pub use forward_proxy::ForwardProxy;
pub use process::Process;
pub use proxy::Proxy;
pub use stream::AgentStream;
pub use ui::Ui;
