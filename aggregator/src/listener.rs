//! Accepts connections for a router, with or without TLS.
//!
//! A connection is closed unless its caller keeps sending requests or messages that are accepted. That one deadline
//! covers callers that never authenticate, fall silent, vanish in a partition or never read.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::Context;
use axum::Router;
use hyper_util::{
    rt::{TokioExecutor, TokioIo},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use nix::errno::Errno;
use rustls::InvalidMessage;
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Notify,
    time::{sleep, timeout},
};
use tower::ServiceExt;
use tracing::{debug, info, warn};

use crate::{
    connections::{Connections, Limits, Slot},
    metrics::Metrics,
    refusal::{Refusal, Refusals},
    tls::ServerTls,
};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than a token can wait for its review.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(45);
/// Room for the agents that reconnect together after a restart.
const BACKLOG: u32 = 4096;
/// Tokens are a kilobyte or two.
const MAX_HEADER_BYTES: u32 = 16 << 10;
/// HTTP/2's flow-control window: how much a caller can send that has not been read yet.
pub const WINDOW_BYTES: u32 = 64 << 10;

/// The window of a stream on a port that has thousands. h2 reads into 8 KiB and rustls into 4 KiB, and either keeps twice
/// that after a larger frame. A report then takes a few round trips, and its connection a quarter less memory.
pub const SMALL_WINDOW_BYTES: u32 = 4000;

/// The other end of a connection, in each request's extensions.
#[derive(Clone, Debug)]
pub struct Peer {
    pub address: IpAddr,
    alive: Arc<Notify>,
    slot: Arc<Slot>,
}

impl Peer {
    /// Says that the caller has proved who it is, so that its connection is never closed to make room for another.
    pub fn admit(&self) {
        self.slot.admit();
        self.keep_open();
    }

    /// Gives the connection another [`PortSettings::idle`].
    pub fn keep_open(&self) {
        self.alive.notify_one();
    }
}

/// How a port treats its connections.
#[derive(Debug)]
pub struct PortSettings {
    /// `None` for plain text.
    pub tls: Option<ServerTls>,
    pub limits: Limits,
    pub max_streams: u32,
    pub stream_window_bytes: u32,
    pub idle: Duration,
    pub refusals: Arc<Refusals>,
}

/// `flag` is the option that gave the address.
pub fn bind(flag: &str, address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let (socket, address) = socket_for(address, TcpSocket::new_v6)?;
        socket.set_reuseaddr(true)?;
        socket.set_nodelay(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let listener = listen().with_context(|| format!("cannot listen on {address}: choose another {flag}"))?;
    info!(flag, address = %listener.local_addr()?, "listening");
    Ok(listener)
}

/// `[::]` stands for every address of both families, and so for `0.0.0.0` on a kernel without IPv6.
fn socket_for(address: SocketAddr, new_v6: fn() -> io::Result<TcpSocket>) -> io::Result<(TcpSocket, SocketAddr)> {
    if address.is_ipv4() {
        return Ok((TcpSocket::new_v4()?, address));
    }
    match new_v6() {
        Err(error) if address.ip().is_unspecified() && error.raw_os_error() == Some(Errno::EAFNOSUPPORT as i32) => {
            Ok((TcpSocket::new_v4()?, (Ipv4Addr::UNSPECIFIED, address.port()).into()))
        }
        socket => {
            let socket = socket?;
            // Otherwise the sysctl net.ipv6.bindv6only would decide.
            SockRef::from(&socket).set_only_v6(false)?;
            Ok((socket, address))
        }
    }
}

/// Serves a port for ever. Each connection and each HTTP/2 stream is a task of its own, so a panic ends only that one.
pub fn spawn(task: &'static str, listener: TcpListener, router: Router, settings: PortSettings, metrics: &Metrics) {
    let (metrics, connections, settings) = (metrics.clone(), Connections::new(settings.limits), Arc::new(settings));
    tokio::spawn(async move { metrics.supervise(task, || accept(&listener, &router, &connections, &settings)).await });
}

async fn accept(listener: &TcpListener, router: &Router, connections: &Arc<Connections>, settings: &Arc<PortSettings>) {
    loop {
        let (socket, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                warn!(%error, "cannot accept a connection: check the limit on open files");
                sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        let address = from.ip().to_canonical();
        let Some(slot) = connections.enter(address).map(Arc::new) else {
            settings.refusals.refuse(address, &Refusal::Overloaded);
            continue;
        };
        let peer = Peer { address, alive: Arc::default(), slot: Arc::clone(&slot) };
        let (settings, router) = (Arc::clone(settings), router.clone());
        tokio::spawn(async move {
            tokio::select! {
                () = slot.evicted() => drop(settings.refusals.refuse(address, &Refusal::Overloaded)),
                ended = settings.serve_connection(socket, router, peer) => {
                    ended.unwrap_or_else(|error| debug!(%from, %error, "a connection ended"));
                }
            }
        });
    }
}

trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

impl PortSettings {
    async fn serve_connection(&self, socket: TcpStream, router: Router, peer: Peer) -> Result<(), tower::BoxError> {
        // Boxed, or its state would stay part of every connection for as long as that lasts.
        let transport = Box::pin(timeout(HANDSHAKE_TIMEOUT, self.handshake(socket, peer.address))).await??;
        let alive = Arc::clone(&peer.alive);
        let service = TowerToHyperService::new(router.map_request(move |mut request: http::Request<_>| {
            request.extensions_mut().insert(peer.clone());
            request
        }));
        let mut http = Builder::new(TokioExecutor::new());
        http.http2()
            .max_concurrent_streams(self.max_streams)
            .max_header_list_size(MAX_HEADER_BYTES)
            .initial_stream_window_size(self.stream_window_bytes)
            .initial_connection_window_size(WINDOW_BYTES);
        tokio::select! {
            result = http.serve_connection(TokioIo::new(transport), service) => result,
            () = until_idle(&alive, self.idle) => Err("it was idle".into()),
        }
    }

    async fn handshake(&self, socket: TcpStream, peer: IpAddr) -> io::Result<Box<dyn Transport>> {
        let Some(tls) = &self.tls else { return Ok(Box::new(socket)) };
        let secured = tls.current().await?.accept(socket).await.inspect_err(|error| {
            if is_plaintext(error) {
                self.refusals.refuse(peer, &Refusal::Plaintext);
            }
        })?;
        Ok(Box::new(secured))
    }
}

async fn until_idle(alive: &Notify, idle: Duration) {
    let mut max_wait = FIRST_REQUEST_TIMEOUT;
    while timeout(max_wait, alive.notified()).await.is_ok() {
        max_wait = idle;
    }
}

fn is_plaintext(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidMessage(InvalidMessage::InvalidContentType)))
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    /// When a connection is closed, if its caller is heard from this many times, 30 seconds apart.
    async fn closed_after(requests: usize) -> u64 {
        let (alive, start) = (Notify::new(), Instant::now());
        let caller = async {
            for _ in 0..requests {
                sleep(Duration::from_secs(30)).await;
                alive.notify_one();
            }
        };
        tokio::join!(until_idle(&alive, Duration::from_secs(90)), caller);
        start.elapsed().as_secs()
    }

    #[test]
    fn a_kernel_without_ipv6_turns_only_the_wildcard_into_ipv4() {
        let chosen = |address: &str| {
            let socket = socket_for(address.parse().unwrap(), || Err(Errno::EAFNOSUPPORT.into()));
            socket.ok().map(|(_, address)| address.to_string())
        };
        assert_eq!([chosen("[::]:7443"), chosen("[::1]:7443")], [Some("0.0.0.0:7443".into()), None]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_connection_stays_only_while_its_caller_is_heard_from() {
        assert_eq!([closed_after(0).await, closed_after(10).await], [45, 300 + 90]);
    }
}
