//! The certificate that the aggregator serves: one from its own CA, or a given one. Either is replaced without a
//! restart, and open connections carry on.

mod authority;
mod given;
mod own;

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use rustls::{
    ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer},
    server::NoServerSessionStorage,
};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Serve this PEM certificate chain, and keep no CA. It is read again when it changes
    #[arg(long, value_name = "FILE", requires = "tls_key_file")]
    tls_cert_file: Option<PathBuf>,
    /// The PEM key of --tls-cert-file
    #[arg(long, value_name = "FILE", requires = "tls_cert_file")]
    tls_key_file: Option<PathBuf>,
    /// A name or address by which callers reach the aggregator; repeatable [default: nodewise-aggregator.NAMESPACE.svc]
    #[arg(long, value_name = "NAME")]
    pub tls_name: Vec<String>,
    /// The Secret that holds the aggregator's CA, and the ConfigMap that gives it to agents
    #[arg(long, value_name = "NAME", default_value = "nodewise-ca")]
    ca_name: String,
    /// How long each CA lasts. The next is made after two thirds of that
    #[arg(long, value_name = "DURATION", default_value = "8760h", value_parser = authority::parse_lifetime)]
    ca_lifetime: Duration,
}

/// Follows the current certificate.
#[derive(Clone, Debug)]
pub struct Acceptors(watch::Receiver<Option<Arc<ServerConfig>>>);

type Publisher = watch::Sender<Option<Arc<ServerConfig>>>;

impl Acceptors {
    /// Fails only on given files that are unusable. The own CA needs the API server, and waits for it.
    pub fn start(options: &Options, client: kube::Client, namespace: &str) -> anyhow::Result<Self> {
        let (publisher, current) = watch::channel(None);
        if let (Some(certificate), Some(key)) = (&options.tls_cert_file, &options.tls_key_file) {
            given::follow(certificate.clone(), key.clone(), publisher)?;
        } else {
            tokio::spawn(own::Keeper::new(options, client, namespace).run(publisher));
        }
        Ok(Self(current))
    }

    /// Waits until there is a certificate.
    pub async fn current(&self) -> io::Result<TlsAcceptor> {
        let config = self.0.clone().wait_for(Option::is_some).await.ok().and_then(|config| config.clone());
        config.map(TlsAcceptor::from).ok_or_else(|| io::Error::other("there is no certificate"))
    }
}

fn server_config(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> Result<Arc<ServerConfig>, rustls::Error> {
    let mut config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    // Connections last for days, so resuming one saves nothing.
    config.session_storage = Arc::new(NoServerSessionStorage {});
    config.send_tls13_tickets = 0;
    Ok(Arc::new(config))
}
