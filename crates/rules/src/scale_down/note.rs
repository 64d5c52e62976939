//! What a verdict says beside its blockers.

use nodewise_autoscalers::karpenter;
use nodewise_model::{Pod, units};
use nodewise_proto::v1::Caveat;

pub(super) enum Note<'a> {
    /// The autoscaler plans to evict this pod whatever its budgets say.
    EvictionRefused(&'a Pod),
    Karpenter(karpenter::Note),
    /// The message of a blocker that is likely, where the verdict is absent.
    MayBeHeld(String),
    /// The message of Karpenter's Unconsolidatable Event.
    Unconsolidatable(&'a str),
    GoesTogether {
        others: &'a [String],
        replacement: Option<&'a String>,
    },
}

impl Note<'_> {
    /// docs/api.md lists the causes.
    pub fn into_caveat(self) -> Caveat {
        let (cause, message) = match self {
            Self::Karpenter(note) => (note.cause(), note.to_string()),
            Self::MayBeHeld(message) => ("may-be-held", message),
            Self::Unconsolidatable(message) => ("may-be-held", format!("Karpenter's last Event on it says: {message}")),
            Self::GoesTogether { others, replacement } => (
                "goes-together",
                format!(
                    "It stays when judged alone, but Karpenter would remove it together with {}{}.",
                    units::list(others, 3),
                    replacement.map(|name| format!(", and launch one {name}")).unwrap_or_default()
                ),
            ),
            Self::EvictionRefused(pod) => (
                "eviction-refused",
                format!(
                    "The autoscaler will try to evict {}, and the Eviction API will refuse because of its budgets.",
                    pod.metadata.qualified_name()
                ),
            ),
        };
        Caveat { cause: cause.into(), message, kinds: vec![] }
    }
}
