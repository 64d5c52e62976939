//! logind, over the node's system bus. It is only read.
//!
//! Nothing is cached, because logind announces no change of the properties that matter here.

use std::{io, os::unix::net::UnixStream, time::Duration};

use anyhow::Context;
use futures::{Stream, StreamExt};
use nodewise_host::{HostRoot, kubelet, shutdown::is_kubelet_lock};
use nodewise_proto::v1::ShutdownState;
use nodewise_tasks::blocking;
use tokio::time::timeout;
use zbus::{connection::Builder, fdo, proxy, proxy::CacheProperties};

const SOCKET: &str = "/run/dbus/system_bus_socket";
const CALL_TIMEOUT: Duration = Duration::from_secs(2);

/// What, who, why, mode, user ID and process ID.
type Inhibitor = (String, String, String, String, u32, u32);

#[proxy(
    interface = "org.freedesktop.login1.Manager",
    default_service = "org.freedesktop.login1",
    default_path = "/org/freedesktop/login1"
)]
trait LoginManager {
    fn list_inhibitors(&self) -> zbus::Result<Vec<Inhibitor>>;

    #[zbus(property(emits_changed_signal = "false"))]
    fn preparing_for_shutdown(&self) -> zbus::Result<bool>;

    #[zbus(property(emits_changed_signal = "false"), name = "InhibitDelayMaxUSec")]
    fn inhibit_delay_max_micros(&self) -> zbus::Result<u64>;

    #[zbus(signal)]
    fn prepare_for_shutdown(&self, start: bool) -> zbus::Result<()>;
}

#[proxy(
    interface = "org.freedesktop.systemd1.Manager",
    default_service = "org.freedesktop.systemd1",
    default_path = "/org/freedesktop/systemd1"
)]
trait SystemdManager {
    #[zbus(property(emits_changed_signal = "false"))]
    fn version(&self) -> zbus::Result<String>;
}

#[derive(Clone, Debug)]
pub struct Logind {
    login: LoginManagerProxy<'static>,
    systemd: SystemdManagerProxy<'static>,
}

impl Logind {
    pub async fn connect(root: &HostRoot) -> anyhow::Result<Self> {
        let unreachable = || format!("the system bus at {SOCKET} cannot be reached");
        let root = root.clone();
        // This has no timeout, since each new attempt on a hung disk would leave one more thread stuck.
        let (is_talos, path) = blocking(move || (kubelet::is_talos(&root), root.resolve(SOCKET))).await;
        // Talos's socket serves one client at a time. A second would take the kubelet's place as that restarts, and
        // the kubelet would then hear of no shutdown.
        anyhow::ensure!(!is_talos, "Talos has no logind, and its bus is for the kubelet alone");
        let path = path.with_context(unreachable)?;
        let connect = async {
            let socket: UnixStream = tokio::net::UnixStream::connect(path).await?.into_std()?;
            let bus = Builder::unix_stream(socket).method_timeout(CALL_TIMEOUT).build().await?;
            anyhow::Ok(Self {
                login: LoginManagerProxy::builder(&bus).cache_properties(CacheProperties::No).build().await?,
                systemd: SystemdManagerProxy::builder(&bus).cache_properties(CacheProperties::No).build().await?,
            })
        };
        timeout(CALL_TIMEOUT, connect).await.unwrap_or_else(|late| Err(late.into())).with_context(unreachable)
    }

    /// For each `PrepareForShutdown`, whether a shutdown begins or is called off. It ends when the bus is lost.
    pub async fn announcements(&self) -> anyhow::Result<impl Stream<Item = Option<bool>> + use<>> {
        let signals = timeout(CALL_TIMEOUT, self.login.receive_prepare_for_shutdown()).await??;
        Ok(signals.map(|signal| Some(signal.args().ok()?.start)))
    }

    pub async fn is_preparing_for_shutdown(&self) -> zbus::Result<bool> {
        self.login.preparing_for_shutdown().await
    }

    /// Adds what only the running logind knows.
    pub async fn add_live_state(&self, state: &mut ShutdownState) -> anyhow::Result<()> {
        let limit_micros = self.login.inhibit_delay_max_micros().await.context("logind did not answer")?;
        state.live_limit_millis = Some(limit_micros / 1000);
        if state.systemd_version.is_none() {
            state.systemd_version = self.systemd.version().await.ok().as_deref().and_then(major_version);
        }
        let locks = self.login.list_inhibitors().await.context("logind did not list its locks")?;
        state.kubelet_holds_lock = Some(locks.iter().any(|(what, who, _, mode, ..)| is_kubelet_lock(what, who, mode)));
        Ok(())
    }
}

/// From `systemd 219`, `v245.4-4ubuntu3` or the like.
fn major_version(version: &str) -> Option<u32> {
    version.split(|character: char| !character.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

/// Whether the node has a bus and refuses it to the agent. SELinux refuses the socket, and AppArmor the calls.
pub fn is_denied(error: &anyhow::Error) -> bool {
    let is_refusal = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    match error.downcast_ref() {
        Some(zbus::Error::FDO(error)) => matches!(**error, fdo::Error::AccessDenied(_)),
        Some(zbus::Error::MethodError(name, ..)) => *name == "org.freedesktop.DBus.Error.AccessDenied",
        Some(zbus::Error::InputOutput(error)) => is_refusal(error),
        _ => error.downcast_ref().is_some_and(is_refusal),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::UnixListener,
    };

    use super::*;

    /// A bus that accepts the agent's credentials and then refuses its `Hello`, as dbus-daemon does under AppArmor.
    async fn refuse_hello(listener: UnixListener) {
        let (mut socket, _) = listener.accept().await.unwrap();
        let (mut received, mut answered) = (Vec::new(), 0);
        let serial = loop {
            assert_ne!(socket.read_buf(&mut received).await.unwrap(), 0);
            let after = |word: &[u8]| Some(received.windows(word.len()).position(|it| it == word)? + word.len());
            let replies =
                [("AUTH", "OK 0123456789abcdef0123456789abcdef\r\n"), ("NEGOTIATE_UNIX_FD", "AGREE_UNIX_FD\r\n")];
            for (_, reply) in replies.iter().skip(answered).take_while(|(word, _)| after(word.as_bytes()).is_some()) {
                socket.write_all(reply.as_bytes()).await.unwrap();
                answered += 1;
            }
            // A message's serial number is in its bytes 8 to 11.
            if let Some(serial) = after(b"BEGIN\r\n").and_then(|hello| received.get(hello + 8..hello + 12)) {
                break u32::from_ne_bytes(serial.try_into().unwrap());
            }
        };
        let hello = zbus::Message::method_call("/", "Hello").serial(serial.try_into().unwrap()).build(&()).unwrap();
        let refusal = zbus::Message::error(&hello.header(), "org.freedesktop.DBus.Error.AccessDenied");
        socket.write_all(refusal.build(&"An AppArmor policy prevents this").unwrap().data()).await.unwrap();
    }

    #[tokio::test]
    async fn a_bus_that_refuses_the_agent_is_denied_and_a_missing_one_is_not() {
        let tree = tempfile::tempdir().unwrap();
        let root = HostRoot::new(tree.path());
        assert!(!is_denied(&Logind::connect(&root).await.unwrap_err()));

        fs::create_dir_all(tree.path().join("run/dbus")).unwrap();
        let listener = UnixListener::bind(tree.path().join(&SOCKET[1..])).unwrap();
        let error = tokio::join!(Logind::connect(&root), refuse_hello(listener)).0.unwrap_err();
        assert!(is_denied(&error), "{error:#}");
    }

    #[tokio::test]
    async fn the_bus_of_talos_is_never_connected_to() {
        let tree = tempfile::tempdir().unwrap();
        for folder in ["etc", "run/dbus"] {
            fs::create_dir_all(tree.path().join(folder)).unwrap();
        }
        fs::write(tree.path().join("etc/os-release"), "NAME=\"Talos\"\nID=talos\n").unwrap();
        let listener = std::os::unix::net::UnixListener::bind(tree.path().join(&SOCKET[1..])).unwrap();
        listener.set_nonblocking(true).unwrap();

        let error = Logind::connect(&HostRoot::new(tree.path())).await.unwrap_err();
        assert!(!is_denied(&error), "{error:#}");
        assert_eq!(listener.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }
}
