//! An aggregator at a given address.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use nodewise_proto::{Bearer, QueryClient, query_client};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Ask the aggregator at this address, such as http://127.0.0.1:7070
    #[arg(long, global = true, value_name = "URL")]
    server: Option<String>,
    /// A file with the bearer token for an https server
    #[arg(long, global = true, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
    /// The CA of an https server, in PEM
    #[arg(long, global = true, value_name = "FILE", requires = "server")]
    certificate_authority: Option<PathBuf>,
    /// The name in an https server's certificate, where it differs from the one in the URL
    #[arg(long, global = true, value_name = "NAME", requires = "server")]
    tls_server_name: Option<String>,
}

impl Options {
    pub fn is_named(&self) -> bool {
        self.server.is_some()
    }

    /// `None` without `--server`.
    pub async fn connect(&self) -> anyhow::Result<Option<QueryClient>> {
        let Some(address) = &self.server else { return Ok(None) };
        let url = if address.contains("://") { address.clone() } else { format!("http://{address}") };
        let mut endpoint =
            with_timeouts(Endpoint::from_shared(url.clone()).with_context(|| format!("{url} is not a URL"))?);
        if url.starts_with("https://") {
            let tls = self.tls(endpoint.uri().host().unwrap_or_default())?;
            endpoint = endpoint.tls_config(tls).context("the certificate authority cannot be used")?;
        } else {
            ensure!(self.token_file.is_none(), "a token is never sent in plain text: use an https:// address");
        }
        let bearer = match &self.token_file {
            Some(path) => Bearer::new(read(path)?.trim()).context("the token file does not hold one token")?,
            None => Bearer::default(),
        };
        let channel = endpoint.connect().await.with_context(|| {
            format!(
                "cannot reach an aggregator at {url}: check the address, or leave --server out to use the kube context"
            )
        })?;
        Ok(Some(query_client(channel, bearer)))
    }

    fn tls(&self, host: &str) -> anyhow::Result<ClientTlsConfig> {
        let authority = self.certificate_authority.as_ref().context("an https server needs --certificate-authority")?;
        let config = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(authority)?));
        // tonic would look for an IPv6 address in the certificate with the URL's brackets around it.
        Ok(config.domain_name(self.tls_server_name.as_deref().unwrap_or(host.trim_matches(['[', ']']))))
    }
}

/// Keep-alive pings notice a dead peer. Calls have no deadline, because an answer about a large cluster can take long.
pub(super) fn with_timeouts(endpoint: Endpoint) -> Endpoint {
    let limit = Duration::from_secs(10);
    endpoint.connect_timeout(limit).http2_keep_alive_interval(limit).keep_alive_timeout(limit)
}

fn read(path: &Path) -> anyhow::Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
