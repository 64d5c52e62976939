//! A failed call to the API server, worded with its cause and the next step.

use kube::core::Status;

/// `action` reads as RBAC has it, such as "create tokenreviews".
pub fn describe(action: &str, error: kube::Error) -> String {
    match error {
        // A quota, an admission policy and a namespace that is being deleted all answer 403, as RBAC does.
        kube::Error::Api(status) if status.is_forbidden() && !is_namespace_terminating(&status) => format!(
            "the aggregator may not {action}: apply the roles and bindings from nodewise's manifests, unless the API \
             server names another cause ({})",
            status.message
        ),
        kube::Error::Api(status) => format!("the API server would not {action}: {}", status.message),
        error => format!(
            "cannot reach the API server to {action}: {}. Check that it is up and that no NetworkPolicy blocks it",
            anyhow::Error::new(error).root_cause()
        ),
    }
}

/// Whether a create was refused only because its namespace is being deleted.
pub fn is_namespace_terminating(status: &Status) -> bool {
    status.details.iter().flat_map(|details| &details.causes).any(|cause| cause.reason == "NamespaceTerminating")
}
