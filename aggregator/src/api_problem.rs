//! A failed call to the API server, worded with its cause and the next step.

/// `action` reads as RBAC has it, such as "create tokenreviews".
pub fn describe(action: &str, error: kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.is_forbidden() => {
            format!("the aggregator may not {action}: apply the roles and bindings from nodewise's manifests")
        }
        kube::Error::Api(status) => format!("the API server would not {action}: {}", status.message),
        error => format!(
            "cannot reach the API server to {action}: {}. Check that it is up and that no NetworkPolicy blocks it",
            anyhow::Error::new(error).root_cause()
        ),
    }
}
