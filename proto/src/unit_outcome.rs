/// How a systemd unit fared when the host stopped. On the wire it is a plain string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitOutcome {
    TimedOut,
    /// The journal ends while it is being stopped.
    Unfinished,
    Failed,
    Stopped,
}

impl UnitOutcome {
    /// The worst first.
    pub const ALL: [Self; 4] = [Self::TimedOut, Self::Unfinished, Self::Failed, Self::Stopped];
    /// A stop that takes this long is reported. It is two thirds of systemd's usual timeout.
    pub const SLOW_SECONDS: i64 = 60;

    pub fn as_str(self) -> &'static str {
        match self {
            Self::TimedOut => "timed-out",
            Self::Unfinished => "unfinished",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }

    /// The outcome in a message. One that a later release added counts as unfinished.
    pub fn of(text: &str) -> Self {
        Self::ALL.into_iter().find(|outcome| outcome.as_str() == text).unwrap_or(Self::Unfinished)
    }
}
