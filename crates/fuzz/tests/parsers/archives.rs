//! Dumps in tar, zip, gzip and xz files.

use std::{
    fs,
    io::{Cursor, Write},
};

use flate2::{Compression, write::GzEncoder};
use nodewise_fuzz::{Format, fuzz, samples};
use tar::{Builder, EntryType, Header};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::dumps::objects_in;

/// Entry types, sizes in octal, and parts of names.
#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "0", "1", "2", "5", "K", "L", "S", "x", "g", "77777777777", "00000000000", "00000001000", "ustar\x0000", "hosts/a/etc/",
    ".json\0", ".yaml\0", ".gz\0", "/", "20 size=99999999999\n", "PK\x01\x02", "PK\x03\x04", "PK\x06\x06",
];
const NODE: &[u8] = br#"{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}}"#;
const BLOCK: usize = 512;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The layouts of a plain folder, a support bundle and must-gather, and a node's tree.
fn entries() -> Vec<(String, Vec<u8>)> {
    vec![
        ("nodes.json".into(), NODE.into()),
        ("bundle/cluster-resources/pods/shop.json".into(), br#"{"items": [{"metadata": {"name": "a"}}]}"#.into()),
        (format!("{}/cluster-scoped-resources/core/nodes/b.yaml", "long".repeat(30)), b"metadata:\n  name: b\n".into()),
        ("more/nodes.json.gz".into(), gzip(NODE)),
        ("hosts/a/etc/hostname".into(), b"a\n".into()),
    ]
}

fn tar(new_header: fn() -> Header) -> Vec<u8> {
    let mut builder = Builder::new(Vec::new());
    builder.append_pax_extensions([("path", &b"renamed.json"[..])]).unwrap();
    for (name, contents) in entries() {
        let mut header = new_header();
        header.set_size(contents.len() as u64);
        header.set_mode(0o644);
        builder.append_data(&mut header, name, &contents[..]).unwrap();
    }
    let mut link = new_header();
    link.set_entry_type(EntryType::Symlink);
    link.set_size(0);
    builder.append_link(&mut link, "hosts/a/etc/link", "hostname").unwrap();
    builder.into_inner().unwrap()
}

fn zip(method: CompressionMethod, is_zip64: bool) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in entries() {
        writer.start_file(name, SimpleFileOptions::default().compression_method(method).large_file(is_zip64)).unwrap();
        writer.write_all(&contents).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Gives each tar header its right checksum, so that the reader believes what was changed in it.
fn mended(input: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for block in bytes.as_chunks_mut::<BLOCK>().0.iter_mut().filter(|block| block[257..].starts_with(b"ustar")) {
        let mut header = Header::from_byte_slice(block).clone();
        header.set_cksum();
        *block = *header.as_bytes();
    }
    bytes
}

#[test]
fn fuzz_archives() {
    fuzz(200, |fuzzer| {
        let samples = [
            tar(Header::new_gnu),
            tar(Header::new_ustar),
            gzip(&tar(Header::new_gnu)),
            zip(CompressionMethod::Stored, true),
            zip(CompressionMethod::Deflated, false),
            samples::read("tests/cases/faults/xz-archive/input/must-gather.tar.xz"),
        ];
        let file = fuzzer.input_file().with_extension("mended");
        fuzzer.run(Format::Binary, TOKENS, &samples, |input| {
            fs::write(&file, mended(input)).unwrap();
            objects_in(&file).is_ok()
        });
    });
}
