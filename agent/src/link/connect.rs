//! Reaching the aggregator, with the CA and the token as they are on disk now.

use std::{fs, time::Duration};

use anyhow::{Context, anyhow};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Uri};

use super::Options;

const TIMEOUT: Duration = Duration::from_secs(10);

pub fn parse_url(text: &str) -> Result<Uri, &'static str> {
    let url = text.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or("expected a URL such as https://nodewise-aggregator.nodewise.svc:7443")
}

pub async fn channel(url: &Uri, options: &Options) -> anyhow::Result<Channel> {
    let mut endpoint = Channel::builder(url.clone()).connect_timeout(TIMEOUT);
    if is_tls(url) {
        let path = &options.certificate_authority;
        let unusable = || format!("cannot use the CA in {}; mount the ConfigMap nodewise-ca there", path.display());
        let authority = Certificate::from_pem(fs::read(path).with_context(unusable)?);
        let tls = ClientTlsConfig::new().ca_certificate(authority).timeout(TIMEOUT);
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
pub fn token(url: &Uri, options: &Options) -> anyhow::Result<Option<String>> {
    let path = &options.token_file;
    let unreadable = || format!("cannot read {}; mount a projected token with the audience nodewise", path.display());
    is_tls(url).then(|| Ok(fs::read_to_string(path).with_context(unreadable)?.trim().to_owned())).transpose()
}

fn is_tls(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}
