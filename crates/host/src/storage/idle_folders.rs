//! Pod folders that may be orphans.

use std::fs;

use jiff::Timestamp;
use nodewise_proto::{time, v1::IdlePodFolder};

use super::{survey::Site, table::Table};

const MOST_FOLDERS: usize = 25;
const MOST_MOUNTS_EACH: usize = 3;

pub(super) fn find(site: &Site, table: &Table) -> Vec<IdlePodFolder> {
    let idle = site.pod_uids.iter().filter(|uid| site.api_pod(uid).is_none() && site.is_running(uid) != Some(true));
    idle.filter_map(|uid| describe(site, table, uid)).take(MOST_FOLDERS).collect()
}

fn describe(site: &Site, table: &Table, uid: &str) -> Option<IdlePodFolder> {
    let folder = format!("pods/{uid}/");
    let metadata = fs::metadata(site.root.resolve(site.path(&folder)).ok()?).ok()?;
    let modified = metadata.modified().ok().and_then(|modified| Timestamp::try_from(modified).ok());
    let mounts = table.in_pods.range(folder.clone()..).take_while(|path| path.starts_with(&folder));
    let (namespace, pod) = site.name_of(uid);
    // Where the pods' folder is a file system of its own, it has a `lost+found`.
    (metadata.is_dir() && uid != "lost+found").then(|| IdlePodFolder {
        pod_uid: uid.into(),
        namespace,
        pod,
        modified_time: modified.filter(|_| site.root.is_live()).map(time::to_proto),
        mounts: mounts.take(MOST_MOUNTS_EACH).map(|path| site.path(path)).collect(),
    })
}
