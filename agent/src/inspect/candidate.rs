//! `--candidate`: the node as it would be with one more manifest, or with one replaced.

use std::{
    fs::{self, File},
    path::Path,
};

use anyhow::{Context, ensure};
use nodewise_host::{
    kubelet,
    static_pods::{self, Candidate},
};
use nodewise_proto::v1::{Finding, Inspection, Observation};

use super::Target;

const USUAL_FOLDER: &str = "/etc/kubernetes/manifests";

/// Keeps the findings that the candidate would cause, and those about its file.
pub(super) fn inspect(mut target: Target, file: &Path, name: Option<&Path>) -> anyhow::Result<Inspection> {
    let candidate = open(file, name)?;
    // Off a node, as in CI, the file is still worth judging on its own.
    if kubelet::find(&target.root, &target.overrides).is_err() {
        target.overrides.static_pod_path = Some(USUAL_FOLDER.into());
    }
    let present = target.observe();
    let kubelet = present.kubelet.as_ref().filter(|kubelet| !kubelet.static_pod_path.is_empty()).context(
        "this kubelet reads no manifest files. Set its staticPodPath, or pass --static-pod-path to check the file anyway",
    )?;
    let proposed =
        static_pods::read_with(&target.root, kubelet, &target.name, target.context.as_ref(), Some(&candidate));
    let path = proposed.manifests.iter().find(|manifest| manifest.candidate).map(|manifest| manifest.path.clone());
    let path = path.with_context(|| format!("{} vanished while it was being read", file.display()))?;

    let mut after = target.judge(Observation { static_pods: Some(proposed), ..present.clone() });
    let before = target.judge(present).findings;
    after.findings.retain(|finding| names(finding, &path) || before.iter().all(|earlier| earlier.id != finding.id));
    Ok(after)
}

fn open(file: &Path, name: Option<&Path>) -> anyhow::Result<Candidate> {
    let cannot_read = || format!("cannot read the candidate {}", file.display());
    let source = fs::canonicalize(file).with_context(cannot_read)?;
    ensure!(source.is_file(), "the candidate {} is not a regular file", file.display());
    File::open(&source).with_context(cannot_read)?;
    let name = name.unwrap_or(file).file_name().context("--as takes a file name, such as etcd.yaml")?;
    ensure!(
        !name.as_encoded_bytes().starts_with(b"."),
        "the kubelet ignores {}, since it starts with a dot. Give the name that it will have with --as",
        name.display()
    );
    Ok(Candidate { name: name.into(), source })
}

fn names(finding: &Finding, path: &str) -> bool {
    finding.subject.as_ref().is_some_and(|subject| subject.name == path)
        || finding.evidence.iter().any(|fact| fact.starts_with(&format!("{path} ")))
}
