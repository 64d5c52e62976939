//! Reaching the aggregator, with the CA and the token as they are on disk now.

use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::fs;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Uri};

use super::options::Options;

const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn channel(url: &Uri, options: &Options) -> anyhow::Result<Channel> {
    let mut endpoint = Channel::builder(url.clone()).connect_timeout(TIMEOUT);
    if is_tls(url) {
        let path = &options.certificate_authority;
        let unusable = || format!("cannot use the CA in {}; mount the ConfigMap nodewise-ca there", path.display());
        let authority = Certificate::from_pem(fs::read(path).await.with_context(unusable)?);
        // tonic would look for an IPv6 address in the certificate with the URL's brackets around it.
        let name = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let tls = ClientTlsConfig::new().ca_certificate(authority).domain_name(name).timeout(TIMEOUT);
        endpoint = endpoint.tls_config(tls).with_context(unusable)?;
    }
    endpoint.connect().await.map_err(|error| {
        anyhow!(
            "cannot connect: {}. Check that the aggregator runs, that no NetworkPolicy blocks it, and that \
             --certificate-authority is its CA",
            anyhow::Error::new(error).root_cause()
        )
    })
}

/// `None` without TLS, since a token must never cross the network in the clear.
pub async fn token(url: &Uri, options: &Options) -> anyhow::Result<Option<String>> {
    if !is_tls(url) {
        return Ok(None);
    }
    let path = &options.token_file;
    let unreadable = || format!("cannot read {}; mount a projected token with the audience nodewise", path.display());
    Ok(Some(fs::read_to_string(path).await.with_context(unreadable)?.trim().to_owned()))
}

fn is_tls(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}
