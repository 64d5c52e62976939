//! A node's files. An input is a whole tree, in the form of `crates/host/recorded`: each file follows `==> PATH <==`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path},
    time::{Duration, Instant},
};

use nodewise_fuzz::{Format, fuzz, samples};
use nodewise_host::{
    HostRoot,
    cgroups::{self, Names},
    mounts::{self, Mount},
    storage::{HangDetector, Survey},
};
use nodewise_proto::v1::Kubelet;
use nodewise_testing::NOW;
use serde_json::Value;
use tempfile::TempDir;

#[rustfmt::skip]
const KUBELET_TOKENS: &[&str] = &[
    "--", "=", "\\\n", "$A", "${A}", "${", "%%", "Environment=A=", "EnvironmentFile=-/etc/default/kubelet\n", "ExecStart=\n",
    "ExecStart=/usr/bin/kubelet ", " --config ", " --config-dir=/etc ", " --eviction-hard=memory.available<", " --feature-gates=",
    " --kube-reserved=cpu=", " --shutdown-grace-period=", " --kubelet-arg=", "shutdownGracePeriod: 30s\n", "evictionSoft: {a: 1%}\n",
    "shutdownGracePeriodByPodPriority: [{priority: 1, shutdownGracePeriodSeconds: 1}]\n", "InhibitDelayMaxSec=1y\n", "infinity",
    "&a ", "*a", "[", "{", "- ", ": ", "null", "---\n", "%", "h", "Ei",
];
#[rustfmt::skip]
const MOUNT_TOKENS: &[&str] = &[
    " - ", "\\040", "\\377", "\\4", ":", ",", "/", "//deleted", "shared:", "master:1", "nfs4", "cifs", "ceph", "fuse.sshfs", "overlay",
    "tmpfs", "addr=", "mon_addr=[::1]:6789/", "upperdir=", "size=", "k", "kubernetes.io~csi", "volume-subpaths", "globalmount",
    "/var/lib/kubelet/plugins/kubernetes.io/csi/", ".slice", ".scope", "-pod", "xprt:", "udp",
];
/// More files would only test the file system.
const MAX_FILES: usize = 100;

fn entry(path: &str, contents: &[u8]) -> Vec<u8> {
    [format!("==> {path} <==\n").as_bytes(), contents, b"\n"].concat()
}

/// Writes an input's files. It makes no links and takes no `..`, so nothing is written outside the new folder.
fn unpack(input: &[u8]) -> (TempDir, HostRoot) {
    let (mut files, mut path) = (BTreeMap::<_, Vec<u8>>::new(), None);
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        match line.strip_prefix(b"==> /").and_then(|rest| rest.strip_suffix(b" <==\n")) {
            Some(name) => drop(files.entry(path.insert(String::from_utf8_lossy(name)).clone()).or_default()),
            None => path.iter().for_each(|path| files.entry(path.clone()).or_default().extend(line)),
        }
    }
    let folder = TempDir::new().unwrap();
    let is_plain =
        |name: &str| name.len() < 500 && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    for (name, contents) in files.into_iter().filter(|(name, _)| is_plain(name)).take(MAX_FILES) {
        // A changed name may be no valid one, and then the tree lacks that file.
        let parent = name.rsplit_once('/').map_or("", |(parent, _)| parent);
        let _ = fs::create_dir_all(folder.path().join(parent))
            .and_then(|()| fs::write(folder.path().join(&*name), contents));
    }
    let root = HostRoot::new(folder.path());
    (folder, root)
}

/// Each distribution's files, with its kubelet running and not.
fn distributions() -> Vec<Vec<u8>> {
    let trees = samples::files_below("crates/host/src/kubelet/fixtures").into_iter().flat_map(|path| {
        let fixture: Value = serde_saphyr::from_slice(&samples::read(path)).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let files = fixture["files"].as_object().unwrap().iter();
        let stopped: Vec<u8> = files.flat_map(|(path, contents)| entry(path, text(contents).as_bytes())).collect();
        let name = entry("/proc/7/comm", text(&fixture["process"]["comm"]).as_bytes());
        let words = entry("/proc/7/cmdline", text(&fixture["process"]["cmdline"]).replace(' ', "\0").as_bytes());
        [[&stopped[..], &name, &words].concat(), stopped]
    });
    trees.collect()
}

/// The trees of the recorded cases, which have static pods and logind's files too.
fn recorded_nodes() -> Vec<Vec<u8>> {
    let mut trees = BTreeMap::<String, Vec<u8>>::new();
    for file in samples::files_below("tests/cases/node") {
        let Some((case, below)) = file.to_str().unwrap().split_once("/input/hosts/") else { continue };
        let contents = samples::read(&file);
        let settings = contents.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"#"));
        let path = &below[below.find('/').unwrap()..];
        trees.entry(case.into()).or_default().extend(entry(path, &settings.collect::<Vec<_>>().concat()));
    }
    trees.into_values().collect()
}

/// Flags, units, environment files, configuration files, static pods and logind's settings, and the rules on them.
#[test]
fn fuzz_kubelet() {
    fuzz(100, |fuzzer| {
        fuzzer.run(Format::Text, KUBELET_TOKENS, &[distributions(), recorded_nodes()].concat(), |input| {
            let (_folder, root) = unpack(input);
            let observation = nodewise_host::observe(&root, "a", &Default::default(), None);
            let is_understood = observation.kubelet.as_ref().is_some_and(|kubelet| kubelet.config_problem.is_empty());
            nodewise_host_rules::judge("a", observation, None, NOW);
            is_understood
        });
    });
}

/// The mount table, the NFS counters and the cgroups of a real node.
#[test]
fn fuzz_mounts() {
    fuzz(60, |fuzzer| {
        let recorded =
            |name: &str| String::from_utf8(samples::read(format!("crates/host/recorded/{name}.txt"))).unwrap();
        let node = format!("\n{}", recorded("node"));
        let is_wanted = |file: &&str| file.contains("mountinfo") || file.contains("3f396fbe");
        let files = node.split("\n==> ").filter(is_wanted).filter(|file| !file.contains(" -> "));
        let node: String = files.map(|file| format!("==> {file}\n")).collect();
        let samples = [format!("{node}{}", recorded("nfs-stopped")).into_bytes(), node.into_bytes()];
        let kubelet =
            Kubelet { root_dir: "/var/lib/kubelet".into(), pod_logs_dir: "/var/log/pods".into(), ..Kubelet::default() };
        fuzzer.run(Format::Text, MOUNT_TOKENS, &samples, |input| {
            // A bad line never costs another.
            let lines = input.split(|byte| *byte == b'\n');
            let (expected, mut found) =
                (Vec::from_iter(lines.filter_map(|line| Mount::parse(line.trim_ascii_end()))), Vec::new());
            mounts::for_each(input, |mount| found.push(mount.clone())).unwrap();
            assert_eq!(found, expected);

            let (_folder, root) = unpack(input);
            let _ = cgroups::members(&root, &Names::read(&root, &kubelet));
            let (watched, mut detector) = (Survey::take(&root, &kubelet, None).watched, HangDetector::default());
            for minute in 0..2 {
                detector.check(&root, &kubelet, &watched, Instant::now() + Duration::from_mins(minute));
            }
            mounts::volumes(&root, &kubelet).is_ok_and(|volumes| !volumes.is_empty())
        });
    });
}
