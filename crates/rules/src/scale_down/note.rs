//! What a verdict says beside its blockers.

use nodewise_model::Pod;
use nodewise_proto::v1::Caveat;

pub(super) enum Note<'a> {
    MayBeReplaced,
    /// The autoscaler plans to evict this pod whatever its budgets say.
    EvictionRefused(&'a Pod),
}

impl Note<'_> {
    /// docs/api.md lists the causes.
    pub fn into_caveat(self) -> Caveat {
        let (cause, message) = match self {
            Self::MayBeReplaced => (
                "may-be-replaced",
                "Karpenter removes it only if its pods fit on other nodes, or on one cheaper new node.".into(),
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
