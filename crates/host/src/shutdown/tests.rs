use std::fs;

use tempfile::TempDir;

use super::*;

fn tree(files: &[(&str, &str)]) -> (TempDir, HostRoot) {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let root = HostRoot::new(folder.path());
    (folder, root)
}

fn limit(root: &HostRoot) -> (Option<u64>, String) {
    let state = read(root);
    (state.file_limit_millis, state.limit_file)
}

#[test]
fn drop_ins_go_by_name_across_folders_and_etc_hides_an_equal_name() {
    let (_folder, root) = tree(&[
        ("etc/systemd/logind.conf", "[Login]\nInhibitDelayMaxSec=1"),
        ("etc/systemd/logind.conf.d/99-kubelet.conf", "[Login]\nInhibitDelayMaxSec=60"),
        ("usr/lib/systemd/logind.conf.d/unattended.conf", "\u{feff}[Login]\r\n InhibitDelayMaxSec = 30\r\n"),
        ("usr/lib/systemd/logind.conf.d/vendor.conf", "[Login]\nInhibitDelayMaxSec=2"),
        ("etc/systemd/logind.conf.d/vendor.conf", "[Login]\n#InhibitDelayMaxSec=3\nInhibitDelayMaxSec=soon"),
        ("etc/systemd/logind.conf.d/wrong-section.conf", "InhibitDelayMaxSec=4\n[Manager]\nInhibitDelayMaxSec=4"),
        ("etc/systemd/logind.conf.d/zz.conf.disabled", "[Login]\nInhibitDelayMaxSec=5"),
    ]);
    assert_eq!(limit(&root), (Some(30_000), "/usr/lib/systemd/logind.conf.d/unattended.conf".into()));

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("/dev/null", root.path().join("etc/systemd/logind.conf.d/unattended.conf")).unwrap();
        assert_eq!(limit(&root), (Some(60_000), "/etc/systemd/logind.conf.d/99-kubelet.conf".into()));
    }
}

#[test]
fn the_default_limit_is_assumed_only_where_logind_has_files() {
    assert_eq!(limit(&tree(&[]).1), (None, String::new()));
    assert_eq!(limit(&tree(&[("etc/systemd/logind.conf", "[Login]")]).1), (Some(5000), String::new()));
}

#[test]
fn time_spans_are_read_as_systemd_reads_them() {
    for (text, millis) in [("30", 30_000), ("2min", 120_000), ("1min 30s", 90_000), ("1.5 h", 5_400_000)] {
        assert_eq!(time_span::millis(text), Some(millis), "{text}");
    }
    assert_eq!(time_span::millis("infinity"), Some(u64::MAX));
    for text in ["", "-5", "s", "30 # enough", "1fortnight"] {
        assert_eq!(time_span::millis(text), None, "{text}");
    }
}

#[test]
fn the_systemd_version_comes_from_its_library() {
    let (_folder, root) = tree(&[("usr/lib64/systemd/libsystemd-shared-252-46.el9.so", "")]);
    assert_eq!(read(&root).systemd_version, Some(252));
}

#[test]
fn a_zero_end_time_means_cut_short() {
    let (_folder, root) = tree(&[
        ("cut", r#"{"startTime":"2026-06-01T02:00:00.5+02:00","endTime":"0001-01-01T00:00:00Z"}"#),
        ("empty", ""),
    ]);
    let start_time = "2026-06-01T00:00:00.5Z".parse().unwrap();
    assert_eq!(read_kubelet_state(&root, "/cut").unwrap(), Some(KubeletShutdown { start_time, end_time: None }));
    assert_eq!(read_kubelet_state(&root, "/absent").unwrap(), None);
    assert!(read_kubelet_state(&root, "/empty").is_err());
}
