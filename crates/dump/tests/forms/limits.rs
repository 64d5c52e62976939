//! Input past a limit is refused, or left out if it is one object, with a message that names the limit.

use nodewise_dump::Limit;
use tar::{EntryType, GnuExtSparseHeader, Header};

use super::*;

#[test]
fn each_limit_is_a_refusal_that_names_it() {
    let laughs: String =
        (1..10).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9))).collect();
    let indented: String = (0..200).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    for (bytes, expected) in [
        (format!("{{\"a\": {}", "[".repeat(100_000)).into_bytes(), "limit of 64 levels"),
        (format!("a: {}", "[".repeat(100_000)).into_bytes(), "limit of 64 levels"),
        (indented.into_bytes(), "limit of 64 levels"),
        (format!("l0: &l0 ha\n{laughs}").into_bytes(), "aliases expand past"),
        (format!("{{\"a\": \"{}", "a".repeat(70 << 20)).into_bytes(), "limit of 32 MiB"),
        ([gzip(b"==== START logs for container "), gzip(&[b'a'; 1 << 20]).repeat(4096)].concat(), "400 times its size"),
        (xz("--lzma2=dict=256MiB,mf=hc3", b"kind: Pod"), "limit of 256 MiB of memory"),
    ] {
        let message = refusal(bytes);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_object_with_too_many_entries_is_left_out_in_either_format() {
    let node = objects()[0].to_string();
    let json = |count| {
        format!(
            r#"{{"kind": "Pod", "metadata": {{"name": "a"}}, "spec": {{"containers": [{}{{}}]}}}}"#,
            "{},".repeat(count)
        )
    };
    let yaml = |count| format!("kind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n{}", "  - {}\n".repeat(count));
    for (count, limit) in [(100_000, "limit of 100000 maps and lists"), (500, "limit of 32 times its size")] {
        for pod in [json(count), yaml(count)] {
            let seen = read(format!("{pod}{node}")).unwrap();
            assert!(
                seen[0] == "Node one" && seen[1].contains("Pod a could not") && seen[1].contains(limit),
                "{seen:?}"
            );
        }
    }
}

#[test]
fn aliases_that_are_each_within_the_limit_are_counted_together() {
    let (long, aliases) = ("a".repeat(6400), "*a,".repeat(1000));
    let document = |kind| format!("---\nkind: {kind}\na: &a {long}\nb: [{aliases}]\nmetadata: {{name: one}}\n");
    assert_eq!(read(document("Node").repeat(2)).unwrap(), ["Node one"; 2]);
    let across_items = format!("- &a {long}\n{}", format!("- [{aliases}]\n").repeat(100));
    let files: Vec<_> = (0..100).map(|_| ("a.yaml", document("Node"))).collect();
    for bytes in [
        document("Node").repeat(100).into_bytes(),
        document("Other").repeat(100).into(),
        across_items.into(),
        tar(&files),
    ] {
        let message = refusal(bytes);
        assert!(message.contains("limit of 1000000 values in all"), "{message}");
    }
}

/// A header, and as much of the contents that it announces as it takes to pass the limit.
fn endless_entry(kind: EntryType) -> Vec<u8> {
    let (mut header, mut block) = (Header::new_gnu(), GnuExtSparseHeader::new());
    header.set_entry_type(kind);
    header.set_size(1 << 30);
    header.as_gnu_mut().unwrap().set_is_extended(true);
    header.set_cksum();
    block.set_is_extended(true);
    [header.as_bytes().to_vec(), block.as_bytes().repeat(4096)].concat()
}

#[test]
fn what_describes_an_entry_of_a_tar_file_is_limited_and_its_contents_are_not() {
    let files =
        [("a.log", "a".repeat(2 << 20)), (&*format!("{}/a.json", "a".repeat(4000)), json!(objects()).to_string())];
    let whole = tar(&files);
    assert_eq!(read(&whole).unwrap(), CLEAN);
    for kind in [EntryType::GNULongName, EntryType::GNULongLink, EntryType::XHeader, EntryType::GNUSparse] {
        for before in [&[], &whole[..whole.len() - 1024]] {
            let message = refusal([before, &endless_entry(kind)].concat());
            assert!(message.contains("limit of 1 MiB"), "{kind:?}: {message}");
        }
    }
    let long = [(&*"a".repeat(5000), String::new())];
    assert!([tar(&long), zip(&long)].iter().all(|archive| refusal(archive).contains("limit of 4 KiB")));
}

#[test]
fn a_zip_file_is_refused_by_the_number_of_entries_that_it_states() {
    let archive = zip(&[("a.json", json!(objects()).to_string())]);
    let (entries, end) = archive.split_at(archive.len() - 22);
    let [size, offset] = [12, 16].map(|at| u64::from(u32::from_le_bytes(*end[at..].first_chunk().unwrap())));
    // The same archive in the format for large ones: its own last record, that record's place, and an empty usual one.
    let stating = |count: u64| {
        let numbers = [count, count, size, offset].map(u64::to_le_bytes);
        let record = [b"PK\x06\x06", &44_u64.to_le_bytes()[..], &[45, 0, 45, 0], &[0; 8], numbers.as_flattened()];
        let locator = [b"PK\x06\x07", &[0; 4][..], &(entries.len() as u64).to_le_bytes(), &1_u32.to_le_bytes()];
        [entries, &record.concat(), &locator.concat(), b"PK\x05\x06\0\0\0\0", &[0xff; 12], &[0; 2]].concat()
    };
    assert_eq!(read(stating(1)).unwrap(), CLEAN);
    assert!(refusal(stating(20_000_000)).contains("limit of 1000000 files"));
}

#[test]
fn the_read_ends_once_the_caller_is_full() {
    let pods = vec![json!({"kind": "Pod", "metadata": {"name": "a"}, "padding": "a".repeat(100_000)}); 200];
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, list("List", &pods).to_string()).unwrap();
    let (bytes, mut items) = (std::cell::Cell::new(0), 0);
    let error = nodewise_dump::read_until_full(file.path(), &|more| bytes.update(|sum| sum + more), &mut |_| {
        items += 1;
        Err(Limit::Kept)
    });
    assert!(error.unwrap_err().to_string().contains("MiB of memory"));
    assert!(items == 1 && bytes.get() < 10_000_000, "{items} {bytes:?}");
}
