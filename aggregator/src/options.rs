//! The aggregator's command line.

use std::net::SocketAddr;

use clap::Parser;
use nodewise_logging::Logging;
use nodewise_rules::{Silence, WorldOptions};

use crate::{history, instance_types, publish, queries, tls};

#[derive(Debug, Parser)]
#[command(version, about)]
pub struct Options {
    /// Where agents report, over TLS. [::] is every address of IPv4 and IPv6, whichever the host has
    #[arg(long, value_name = "ADDRESS", default_value = "[::]:7443")]
    pub ingest_address: SocketAddr,
    /// Where queries and pages are served without a token. It must be on loopback
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7070", value_parser = parse_loopback)]
    pub query_address: SocketAddr,
    /// Serve them here too, over TLS, to bearer tokens that may get the non-resource URL /nodewise/query
    #[arg(long, value_name = "ADDRESS")]
    pub exposed_query_address: Option<SocketAddr>,
    /// Where /metrics, /healthz and /readyz are served
    #[arg(long, value_name = "ADDRESS", default_value = "[::]:9090")]
    pub metrics_address: SocketAddr,
    /// The namespace of the agents, the CA and the history backup [default: that of the kube context]
    #[arg(long, env = "POD_NAMESPACE", value_name = "NAME")]
    pub namespace: Option<String>,
    /// The only ServiceAccount that may report
    #[arg(long, value_name = "NAME", default_value = "nodewise-agent")]
    pub agent_service_account: String,
    /// Expect no agents, so that their absence is neither a finding nor missing evidence
    #[arg(long)]
    pub no_agents: bool,
    /// Take reports without TLS or tokens, so that anyone can speak for any node. For development only
    #[arg(long, conflicts_with_all = ["exposed_query_address", "tls_cert_file"])]
    pub insecure_plaintext: bool,
    #[command(flatten)]
    pub tls: tls::Options,
    /// Hide findings and still count them, as in "rule=RULE,namespace=NAME,reason=WHY"; repeatable
    #[arg(long, value_name = "SILENCE")]
    silence: Vec<Silence>,
    /// Judge as if the autoscaler had this flag; repeatable
    #[arg(long, value_name = "FLAG=VALUE", allow_hyphen_values = true, value_parser = nodewise_autoscalers::parse_override)]
    autoscaler_flag: Vec<(String, String)>,
    #[command(flatten)]
    pub instance_types: instance_types::Options,
    #[command(flatten)]
    pub queries: queries::Options,
    #[command(flatten)]
    pub history: history::Options,
    #[command(flatten)]
    pub publish: publish::Options,
    #[command(flatten)]
    pub logging: Logging,
}

impl Options {
    pub fn namespace<'a>(&'a self, client: &'a kube::Client) -> &'a str {
        self.namespace.as_deref().unwrap_or(client.default_namespace())
    }

    pub fn for_rules(&self) -> WorldOptions {
        WorldOptions {
            autoscaler_flags: self.autoscaler_flag.clone(),
            silences: self.silence.clone(),
            ..WorldOptions::default()
        }
    }
}

fn parse_loopback(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.parse::<SocketAddr>().ok().filter(|address| address.ip().is_loopback());
    address.ok_or("expected a loopback address such as 127.0.0.1:7070; for any other, use --exposed-query-address")
}
