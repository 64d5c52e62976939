//! Whether logind would give the kubelet its time, and which ways of powering off go around it.
//!
//! This mirrors `start` in the kubelet's `nodeshutdown` manager. If logind's `InhibitDelayMaxSec` is too low, the
//! kubelet writes [`KUBELET_DROP_IN`] (`OverrideInhibitDelay`). If the limit is then still too low, it takes no
//! inhibitor lock, logs one error, and runs on without graceful shutdown.

use nodewise_findings::Gap;
use nodewise_model::node_layout::Distribution;
use nodewise_proto::v1::{Kubelet, ShutdownState};

pub const KUBELET_DROP_IN: &str = "99-kubelet.conf";

/// The fixed limit of the imitation of logind that Talos gives its kubelet.
pub const TALOS_LIMIT_MILLIS: u64 = 20 * 60 * 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arming {
    /// Talos has no logind, and tells its kubelet itself.
    ArmedByTalos,
    Armed {
        limit_millis: u64,
    },
    /// logind allows enough time, but a kubelet that failed to take its lock would look the same.
    LockNotChecked {
        limit_millis: u64,
    },
    /// logind allows enough time now, but its files would allow only this once it reads them again.
    ArmedUntilReload {
        limit_millis: u64,
        lock_seen: bool,
    },
    TooLittleTime {
        limit_millis: u64,
    },
    NoLock,
    Unknown(Gap),
}

impl Arming {
    pub fn of(kubelet: &Kubelet, logind: &ShutdownState, total_seconds: i64) -> Self {
        let is_short = |limit: &u64| is_short(*limit, total_seconds);
        if Distribution::of(kubelet) == Distribution::Talos {
            let limit_millis = TALOS_LIMIT_MILLIS;
            return if is_short(&limit_millis) { Self::TooLittleTime { limit_millis } } else { Self::ArmedByTalos };
        }
        let overruled = logind.file_limit_millis.filter(is_short).filter(|_| overrules_kubelet(logind));
        let lock = logind.kubelet_holds_lock;
        match (logind.live_limit_millis, logind.file_limit_millis, overruled) {
            (Some(limit_millis), ..) if is_short(&limit_millis) => Self::TooLittleTime { limit_millis },
            (None, _, Some(limit_millis)) => Self::TooLittleTime { limit_millis },
            // A running kubelet has tried to raise the limit already, but a stopped one may still do so.
            (None, Some(limit_millis), _) if is_short(&limit_millis) && logind.file_problem.is_empty() => {
                match kubelet.pid {
                    Some(_) => Self::TooLittleTime { limit_millis },
                    None => Self::Unknown(Gap::LogindLimitNotYetRaised),
                }
            }
            _ if lock == Some(false) => Self::NoLock,
            (Some(_), _, Some(limit_millis)) => Self::ArmedUntilReload { limit_millis, lock_seen: lock.is_some() },
            (None, ..) if !logind.file_problem.is_empty() => Self::Unknown(Gap::unreadable(&logind.file_problem)),
            (Some(limit_millis), ..) | (None, Some(limit_millis), _) => match lock {
                Some(_) => Self::Armed { limit_millis },
                None => Self::LockNotChecked { limit_millis },
            },
            (None, None, _) => Self::Unknown(Gap::NoLogindFiles {
                bus_problem: Some(logind.bus_problem.clone()).filter(|problem| !problem.is_empty()),
            }),
        }
    }

    pub fn is_armed(&self) -> Option<bool> {
        match self {
            Self::ArmedByTalos | Self::Armed { .. } | Self::ArmedUntilReload { lock_seen: true, .. } => Some(true),
            Self::TooLittleTime { .. } | Self::NoLock => Some(false),
            Self::LockNotChecked { .. } | Self::ArmedUntilReload { .. } | Self::Unknown(_) => None,
        }
    }

    pub fn reason(&self, logind: &ShutdownState, total_seconds: i64) -> String {
        let allows = |limit: &u64| format!("{} and the kubelet asks for {total_seconds}s", limit_text(*limit));
        let file = &logind.limit_file;
        match self {
            Self::ArmedByTalos => "Talos tells the kubelet itself, so this goes by the kubelet's settings alone".into(),
            Self::Armed { limit_millis } => {
                format!("logind allows {}, and holds its lock", allows(limit_millis))
            }
            Self::LockNotChecked { limit_millis } => {
                format!("logind allows {}, but {}", allows(limit_millis), Gap::KubeletLockUnseen)
            }
            Self::ArmedUntilReload { limit_millis, .. } => {
                format!("only until logind reads {file}, which allows {}", allows(limit_millis))
            }
            Self::TooLittleTime { limit_millis }
                if file.is_empty() || logind.file_limit_millis != Some(*limit_millis) =>
            {
                format!("logind allows {}", allows(limit_millis))
            }
            Self::TooLittleTime { limit_millis } => format!("{file} allows {}", allows(limit_millis)),
            Self::NoLock => "the kubelet holds no shutdown lock with logind".into(),
            Self::Unknown(gap) => gap.to_string(),
        }
    }
}

pub fn is_short(limit_millis: u64, total_seconds: i64) -> bool {
    i128::from(limit_millis) < i128::from(total_seconds) * 1000
}

/// The name of the file that sets the limit, if that is a drop-in.
pub fn winning_drop_in(logind: &ShutdownState) -> Option<&str> {
    Some(logind.limit_file.split_once("/logind.conf.d/")?.1)
}

/// Whether the limit comes from a drop-in that sorts after the kubelet's, so that the kubelet cannot raise it.
pub fn overrules_kubelet(logind: &ShutdownState) -> bool {
    winning_drop_in(logind).is_some_and(|name| name > KUBELET_DROP_IN)
}

fn limit_text(millis: u64) -> String {
    // logind's "infinity" is the largest number of microseconds.
    if millis >= u64::MAX / 1000 { "any time".into() } else { format!("{}s", millis as f64 / 1000.0) }
}

/// The ways of powering off that do not tell the kubelet.
pub fn bypasses(kubelet: &Kubelet, logind: &ShutdownState) -> Vec<String> {
    if Distribution::of(kubelet) == Distribution::Talos {
        return vec!["a hard stop".into()];
    }
    let commands = "`poweroff`, `reboot`, `halt` and `shutdown now`";
    let mut ways = match logind.systemd_version {
        Some(version @ ..227) => {
            vec![format!(
                "{commands}, and `systemctl poweroff` or `reboot` (systemd {version}); use logind's D-Bus call"
            )]
        }
        Some(version @ ..251) => vec![format!("{commands} (systemd {version}); use `systemctl poweroff` or `reboot`")],
        Some(_) => Vec::new(),
        None => vec![format!("{commands}, if systemd is older than 251 (its version is not known)")],
    };
    if !["", "poweroff", "reboot", "halt", "kexec"].contains(&logind.power_key_action.as_str()) {
        ways.push(format!("the power button, and so a cloud's stop (HandlePowerKey={})", logind.power_key_action));
    }
    ways.push("`--force`, `systemctl start poweroff.target`, Ctrl-Alt-Del, SysRq and a hard stop".into());
    ways
}
