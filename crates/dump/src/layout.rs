//! Recognizes the parts of a folder or an archive by their names.

use std::path::Path;

use nodewise_model::Kind;

/// A folder below `hosts/` is a node's root if it has one of these.
pub(crate) const ROOT_FOLDERS: &[&str] = &["etc", "home", "lib", "opt", "proc", "run", "sys", "usr", "var"];

/// Whether a file in a folder or archive is worth reading. Logs, and the `._` files that macOS adds, are not.
pub(crate) fn is_dump_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".xz");
    let endings = [".json", ".jsonl", ".ndjson", ".yaml", ".yml"];
    !name.starts_with('.') && endings.iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn is_archive(path: &Path) -> bool {
    [".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".zip"].iter().any(|ending| path.to_string_lossy().ends_with(ending))
}

pub(crate) fn is_in_support_bundle(path: &Path) -> bool {
    path.iter().any(|name| name == "cluster-resources")
}

/// The kind that a support bundle keeps in a file such as `nodes.json`, `pods/default.json` or `storage-classes.json`.
pub(crate) fn kind_of_list_file(path: &Path) -> Option<Kind> {
    let stem = path.file_name()?.to_str()?.split('.').next()?;
    let folder = path.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let in_bundle = path.ancestors().nth(2).is_some_and(|above| above.ends_with("cluster-resources"));
    let plural = match folder.filter(|_| in_bundle).unwrap_or(stem) {
        "pvs" => "persistentvolumes".into(),
        "pvcs" => "persistentvolumeclaims".into(),
        name => name.replace('-', ""),
    };
    // When a bundle could not list a kind, it writes the reason to `NAME-errors.json`, which is not a list of objects.
    Kind::ALL.iter().copied().find(|kind| kind.plural() == plural && !stem.ends_with("-errors"))
}

/// The kind of the one object in a file such as `node/NAME.json` or `pod/NAMESPACE/NAME.json`. An Insights archive gives
/// it in no other way.
pub(crate) fn kind_of_object_file(path: &Path, is_namespaced: bool) -> Option<Kind> {
    let folder = path.iter().rev().nth(if is_namespaced { 2 } else { 1 })?.to_str()?;
    let kind = Kind::from_kubectl_name(if folder == "pdbs" { "pdb" } else { folder })?;
    (kind.is_namespaced() == is_namespaced).then_some(kind)
}

/// Whether this is a support bundle's `custom-resources/PLURAL.GROUP…`, of a kind that nodewise does not read.
pub(crate) fn is_other_custom_resource(path: &Path) -> bool {
    let mut below =
        path.iter().skip_while(|name| *name != "cluster-resources").skip(1).filter_map(|name| name.to_str());
    below.next() == Some("custom-resources")
        && below.next().is_some_and(|name| {
            let resource = name.trim_end_matches(".json").trim_end_matches(".yaml");
            resource.contains('.') && Kind::from_kubectl_name(resource).is_none()
        })
}

/// The Insights operator gathers only some pods, mostly unhealthy ones, and only the budgets of OpenShift's namespaces.
pub(crate) fn kind_sampled_by_insights(path: &Path) -> Option<Kind> {
    let folder = path.ancestors().nth(2)?;
    let sampled = [("config/pod", Kind::Pod), ("config/pdbs", Kind::PodDisruptionBudget)];
    sampled.into_iter().find(|(ending, _)| folder.ends_with(ending)).map(|(_, kind)| kind)
}
