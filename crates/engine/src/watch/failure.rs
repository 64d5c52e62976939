//! Why a kind could not be listed, and what that means for answers.

use std::error::Error;

use kube::runtime::watcher;
use nodewise_model::{Coverage, Kind};

use crate::engine::State;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// The cluster has no such kind, and so no such objects.
    NotServed,
    Denied,
    Unauthenticated,
    /// With the root cause.
    Unreachable(String),
}

impl From<watcher::Error> for Failure {
    fn from(error: watcher::Error) -> Self {
        use watcher::Error::{InitialListFailed, WatchStartFailed};
        match &error {
            InitialListFailed(kube::Error::Api(status)) | WatchStartFailed(kube::Error::Api(status)) => {
                match status.code {
                    401 => Self::Unauthenticated,
                    403 => Self::Denied,
                    404 => Self::NotServed,
                    code => Self::Unreachable(format!("status {code}")),
                }
            }
            _ => {
                let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
                Self::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
            }
        }
    }
}

impl Failure {
    pub fn record(&self, kind: Kind, state: &mut State) {
        let cluster = &mut state.world.cluster;
        let reason = match self {
            Self::NotServed => return cluster.set_coverage(kind, Coverage::Complete),
            Self::Denied => {
                let plural = kind.plural();
                format!("permission to list and watch {plural} is denied: grant both, cluster-wide, in a ClusterRole")
            }
            Self::Unauthenticated => "the API server rejects the credentials: log in again, or check the token".into(),
            Self::Unreachable(cause) => format!("the API server cannot be read ({cause}): check it and the way to it"),
        };
        // What was known is still the best evidence during an outage, which is when it is wanted most.
        let is_news = if matches!(self, Self::Unreachable(_)) && cluster.knows(kind) {
            let caveat = format!("{reason}; until then, answers rest on the objects last seen");
            state.provenance.caveats.insert(kind.name().into(), caveat).is_none()
        } else {
            let coverage = Coverage::Unavailable(reason.clone());
            let differs = *cluster.coverage(kind) != coverage;
            cluster.set_coverage(kind, coverage);
            differs
        };
        if is_news {
            tracing::warn!(%kind, reason, "cannot watch");
        }
    }
}
