//! The Secrets that make up the backup. The chart makes one for each part, and its Role names them.

/// How many Secrets the log goes round in.
pub const LOG_SEGMENTS: usize = 13;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Log(usize),
    Decisions,
    Shutdowns,
    Evictions,
    /// The open findings and the DaemonSets' requests. It is written last, so its header marks a complete save.
    State,
}

impl Part {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LOG_SEGMENTS).map(Self::Log).chain([Self::Decisions, Self::Shutdowns, Self::Evictions, Self::State])
    }

    pub fn secret_name(self, prefix: &str) -> String {
        match self {
            Self::Log(index) => format!("{prefix}-log-{index}"),
            Self::Decisions => format!("{prefix}-decisions"),
            Self::Shutdowns => format!("{prefix}-shutdowns"),
            Self::Evictions => format!("{prefix}-evictions"),
            Self::State => format!("{prefix}-state"),
        }
    }
}
