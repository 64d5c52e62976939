use nodewise_findings::{Found, Outcome, fix};
use nodewise_model::{Cluster, DEFAULT_CLASS_ANNOTATION, Kind, StorageClass, Version, owner, units};
use nodewise_placement::translation::Plugin;
use nodewise_proto::Severity;
use serde_json::json;

use super::{
    evidence::UnboundClaim,
    progress::{ClassFault, SETTLED, State, VolumeIndex},
    text::MAX_NAMED,
};
use crate::{Check, Rule, World};

pub static RULE: Rule = Rule {
    id: "claim-class-missing",
    severity: Severity::Warning,
    summary: "A claim names a class that does not exist, or none with no default.",
    explanation: "Nothing provisions such a claim, so it stays Pending unless a volume that was made by hand fits it. \
        From Kubernetes 1.26 a class that becomes the default is also given to claims that already wait, and of several \
        defaults the newest wins. A claim whose class is the empty string never gets the default. A new claim has a \
        minute. It is critical while a pod waits.",
    fix: "Make a class the default, create the class that is named, or make the claim again with one that exists.",
    needs: &[Kind::PersistentVolumeClaim, Kind::StorageClass],
    reads: &[Kind::PersistentVolume, Kind::Pod, Kind::Event, Kind::Node],
    check: Check::Cluster(check),
};

/// From this release a default class is also written into claims that exist already.
const RETROACTIVE_DEFAULT: Version = Version::v1(26, 0);
const MAKE_AGAIN: &str = "A claim's class cannot be changed, so delete the claim and make it again with the right one. \
    It has no data yet. For a StatefulSet or an ephemeral volume, correct the template first and delete the pod too.";

fn check(world: &World, outcome: &mut Outcome) {
    if !world.require_all(Kind::StorageClass, outcome) {
        return;
    }
    let (index, cluster) = (VolumeIndex::of(world), &world.cluster);
    let is_retroactive = nodewise_placement::cluster_version(cluster) >= RETROACTIVE_DEFAULT;
    for unbound in UnboundClaim::all(&index).iter().filter(|one| index.has_lasted(one.progress.since, SETTLED)) {
        let State::NoClass(fault) = unbound.progress.state else { continue };
        let (cause, message) = match fault {
            ClassFault::NotFound(class) => {
                (format!("class {class}"), format!("Claims name the class {class}, which does not exist."))
            }
            ClassFault::NoDefault => ("no default".into(), "Claims name no class, and no class is the default.".into()),
            ClassFault::DefaultNotApplied(_) if is_retroactive => continue,
            ClassFault::DefaultNotApplied(_) => {
                ("before default".into(), "Claims were made before there was a default class, and have none.".into())
            }
            // Such a claim may be waiting on purpose for a volume that someone will make.
            ClassFault::OptedOut if unbound.pod.is_none() => continue,
            ClassFault::OptedOut => {
                ("opted out".into(), "Claims ask for a volume with no class, and none fits.".into())
            }
        };
        let mut found = unbound.found(&index, cause, message, outcome);
        let classes = units::list(cluster.storage_classes.iter().map(|class| &class.metadata.name), 2 * MAX_NAMED);
        found.evidence(if classes.is_empty() {
            "there is no class".into()
        } else {
            format!("the classes are {classes}")
        });
        match fault {
            ClassFault::NotFound(class) => found
                .fix(format!("Create the class {class}, and the claims go on by themselves."))
                .fix(format!("Or use another. {MAKE_AGAIN}")),
            ClassFault::NoDefault => choose_default(cluster, is_retroactive, &mut found),
            ClassFault::DefaultNotApplied(_) => found.fix(MAKE_AGAIN),
            ClassFault::OptedOut => found
                .fix("Create a PersistentVolume with no class that fits, or leave storageClassName out.")
                .fix(MAKE_AGAIN),
        };
    }
}

fn choose_default<'f, 'o>(cluster: &Cluster, is_retroactive: bool, found: &'f mut Found<'o>) -> &'f mut Found<'o> {
    // An in-tree provisioner works only if its CSI driver was installed as well.
    let is_in_tree = |class: &&StorageClass| Plugin::named(&class.provisioner).is_some();
    let Some(class) = cluster.storage_classes.iter().filter(|class| class.provisions()).min_by_key(is_in_tree) else {
        return found
            .fix("Install a storage driver and make its class the default, or create PersistentVolumes by hand.");
    };
    let mark = json!({"metadata": {"annotations": {DEFAULT_CLASS_ANNOTATION: "true"}}});
    found.fix(format!(
        "Make a class the default, such as {}. Every claim that names no class will then get its volume from it.",
        class.metadata.name
    ));
    found.patch(fix::patch(owner::subject(Kind::StorageClass, &class.metadata), "merge", &mark));
    if is_retroactive { found } else { found.fix(MAKE_AGAIN) }
}
