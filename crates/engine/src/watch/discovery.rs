//! Asks the API server whether it serves a kind at all.
//!
//! The server authorizes a call before it routes it, so a custom resource that is not installed gives 403, not 404, to
//! a user with no rule for it. Discovery tells the two apart, and every user may read it.

use kube::{Client, core::ApiResource};
use nodewise_model::Kind;

/// Whether discovery shows that no version of the resource's group has it. A call that fails shows nothing.
pub(super) async fn is_not_installed(client: &Client, resource: &ApiResource) -> kube::Result<bool> {
    if resource.group.is_empty() {
        return Ok(false);
    }
    let groups = client.list_api_groups().await?.groups;
    for version in groups.iter().filter(|group| group.name == resource.group).flat_map(|group| &group.versions) {
        let served = client.list_api_group_resources(&version.group_version).await?.resources;
        if served.iter().any(|served| served.name == resource.plural) {
            return Ok(false);
        }
    }
    // Every API server has some groups, so an empty answer came from something else.
    Ok(!groups.is_empty())
}

/// The machine templates of this cluster's Cluster API provider, such as `awsmachinetemplates`. Of several, the one
/// with the shortest name is taken, which is the provider's ordinary one.
pub(super) async fn machine_templates(client: &Client) -> kube::Result<Option<ApiResource>> {
    let kind = Kind::MachineTemplate;
    let groups = client.list_api_groups().await?.groups;
    for group in groups.iter().filter(|group| kind.groups().any(|own| own == group.name)) {
        for version in &group.versions {
            let served = client.list_api_group_resources(&version.group_version).await?.resources;
            let templates = served.into_iter().filter(|served| served.name.ends_with(kind.plural()));
            if let Some(served) = templates.min_by_key(|served| served.name.len()) {
                return Ok(Some(resource(&version.group_version, &served.kind, &served.name)));
            }
        }
    }
    Ok(None)
}

pub(super) fn resource(api_version: &str, kind: &str, plural: &str) -> ApiResource {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource {
        group: group.into(),
        version: version.into(),
        api_version: api_version.into(),
        kind: kind.into(),
        plural: plural.into(),
    }
}
