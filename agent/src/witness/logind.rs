//! logind, over the node's system bus. It is only read, and nothing is cached: it announces no change of the
//! properties that matter here.

use std::{os::unix::net::UnixStream, time::Duration};

use anyhow::Context;
use nodewise_host::{HostRoot, shutdown::is_kubelet_lock};
use nodewise_proto::v1::ShutdownState;
use tokio::time::timeout;
use zbus::{Connection, MatchRule, MessageStream, OwnedVariant, connection::Builder, message};

const SOCKET: &str = "/run/dbus/system_bus_socket";
const SERVICE: &str = "org.freedesktop.login1";
const PATH: &str = "/org/freedesktop/login1";
const MANAGER: &str = "org.freedesktop.login1.Manager";
const CALL_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Logind(Connection);

impl Logind {
    pub async fn connect(root: &HostRoot) -> anyhow::Result<Self> {
        let connect = async {
            let socket: UnixStream = tokio::net::UnixStream::connect(root.resolve(SOCKET)?).await?.into_std()?;
            anyhow::Ok(Builder::unix_stream(socket).method_timeout(CALL_TIMEOUT).build().await?)
        };
        let connection = timeout(CALL_TIMEOUT, connect).await.unwrap_or_else(|late| Err(late.into()));
        connection.map(Self).with_context(|| format!("the system bus at {SOCKET} cannot be reached"))
    }

    /// Each `PrepareForShutdown`, whose body says whether a shutdown begins or is called off.
    pub async fn announcements(&self) -> zbus::Result<MessageStream> {
        let signals = MatchRule::builder().msg_type(message::Type::Signal).sender(SERVICE).path(PATH);
        MessageStream::for_match_rule(signals.interface(MANAGER).member("PrepareForShutdown").build()?, &self.0, None)
            .await
    }

    pub async fn is_preparing_for_shutdown(&self) -> anyhow::Result<bool> {
        Ok(self.property(SERVICE, PATH, MANAGER, "PreparingForShutdown").await?.try_into()?)
    }

    /// Adds what only the running logind knows. Talos's imitation of it lists no locks.
    pub async fn complete(&self, state: &mut ShutdownState) {
        match self.limit_micros().await {
            Ok(micros) => state.live_limit_millis = Some(micros / 1000),
            Err(error) => return state.bus_problem = format!("logind did not answer: {error}"),
        }
        state.kubelet_holds_lock = self.kubelet_holds_lock().await.ok().or(state.kubelet_holds_lock);
        if state.systemd_version.is_none() {
            state.systemd_version = self.systemd_version().await;
        }
    }

    async fn limit_micros(&self) -> anyhow::Result<u64> {
        Ok(self.property(SERVICE, PATH, MANAGER, "InhibitDelayMaxUSec").await?.try_into()?)
    }

    async fn kubelet_holds_lock(&self) -> anyhow::Result<bool> {
        let reply = self.0.call_method(Some(SERVICE), PATH, Some(MANAGER), "ListInhibitors", &()).await?;
        let body = reply.body();
        let locks: Vec<(&str, &str, &str, &str, u32, u32)> = body.deserialize()?;
        Ok(locks.iter().any(|(what, who, _, mode, ..)| is_kubelet_lock(what, who, mode)))
    }

    /// From `systemd 219`, `v245.4-4ubuntu3` or the like.
    async fn systemd_version(&self) -> Option<u32> {
        let (service, path) = ("org.freedesktop.systemd1", "/org/freedesktop/systemd1");
        let version = self.property(service, path, "org.freedesktop.systemd1.Manager", "Version").await.ok()?;
        let version = String::try_from(version).ok()?;
        version.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok())
    }

    async fn property(&self, service: &str, path: &str, interface: &str, name: &str) -> anyhow::Result<OwnedVariant> {
        let properties = Some("org.freedesktop.DBus.Properties");
        Ok(self
            .0
            .call_method(Some(service), path, properties, "Get", &(interface, name))
            .await?
            .body()
            .deserialize()?)
    }
}
