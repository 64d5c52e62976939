//! Names the problem behind a failed list or watch.

use std::error::Error;

use nodewise_model::{ApiProblem, Kind};

pub(super) fn of_error(error: &kube::Error, kind: Kind) -> ApiProblem {
    if let kube::Error::Api(status) = error {
        // The server is behind the version that was asked for, as after a restore of etcd, and answers 504.
        let mut causes = status.details.iter().flat_map(|details| &details.causes);
        if causes.any(|cause| cause.reason == "ResourceVersionTooLarge") {
            return ApiProblem::WatchExpired;
        }
        // kube takes the code from the body, where a proxy may give only the reason.
        let code = match (status.code, status.reason.as_str()) {
            (0, "Unauthorized") => 401,
            (0, "Forbidden") => 403,
            (0, "NotFound") => 404,
            (code, _) => code,
        };
        return of_status(code, kind);
    }
    // The outer errors only say which layer of the client failed.
    let root_cause = std::iter::successors(Some(error as &dyn Error), |error| (*error).source()).last();
    ApiProblem::Other(root_cause.map(ToString::to_string).unwrap_or_default())
}

pub(super) fn is_throttled(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 429)
}

fn of_status(code: u16, kind: Kind) -> ApiProblem {
    match code {
        401 => ApiProblem::Unauthenticated,
        403 => ApiProblem::Denied(kind),
        404 => ApiProblem::NotFound,
        410 => ApiProblem::WatchExpired,
        code => ApiProblem::Other(format!("status {code}")),
    }
}
