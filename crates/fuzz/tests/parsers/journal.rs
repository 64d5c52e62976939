//! The systemd journal. Its files are too large to copy for each input, so an input is a list of changes to a recording.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    os::unix::fs::FileExt,
};

use nodewise_fuzz::{Format, fuzz, samples};
use nodewise_host::{HostRoot, journal};
use tempfile::TempDir;

const RECORDINGS: [&str; 3] = ["six-boots", "soft-reboot", "virtual-machine"];
const FOLDER: &str = "var/log/journal/0123456789abcdef0123456789abcdef";
const CHANGE_BYTES: usize = 8;
const MAX_CHANGES: usize = 500;

struct JournalFile {
    file: File,
    bytes: Vec<u8>,
    /// The offsets of the header and of the objects of each type, so that rare types are changed as often as others.
    objects: Vec<Vec<usize>>,
}

impl JournalFile {
    fn new(file: File, bytes: Vec<u8>) -> Self {
        file.write_all_at(&bytes, 0).unwrap();
        let (mut objects, mut offset) = (BTreeMap::from([(0, vec![0])]), word(&bytes, 88) as usize);
        while word(&bytes, offset + 8) > 0 {
            objects.entry(bytes[offset]).or_default().push(offset);
            offset += (word(&bytes, offset + 8) as usize).next_multiple_of(8);
        }
        Self { file, bytes, objects: objects.into_values().collect() }
    }

    /// The offset of one word of an object, and a new value for it. The reader starts at the end, so that is favoured.
    fn change(&self, [_, kind, far, near, field, how, high, low]: [u8; CHANGE_BYTES]) -> (usize, u64) {
        let of_kind = &self.objects[usize::from(kind) % self.objects.len()];
        let from_end = |distance: u16| of_kind[of_kind.len() - 1 - usize::from(distance) % of_kind.len()];
        let object = from_end(u16::from_be_bytes([far, near]) >> (far % 12));
        let offset = object + 8 * usize::from(field % if object == 0 { 34 } else { 16 });
        let (old, other) = (word(&self.bytes, offset), from_end(u16::from_be_bytes([high, low])));
        let value = match how % 8 {
            0 => 0,
            1 => u64::MAX >> (low % 64),
            2 => old ^ (1 << (low % 64)),
            3 => old.wrapping_add_signed(low.cast_signed().into()),
            4 => object as u64,
            5 => other as u64,
            _ => word(&self.bytes, other + offset - object),
        };
        (offset, value)
    }
}

fn word(bytes: &[u8], offset: usize) -> u64 {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |word| u64::from_le_bytes(*word))
}

fn unpack(recording: &str) -> (TempDir, Vec<JournalFile>) {
    let root = TempDir::new().unwrap();
    let folder = root.path().join(FOLDER);
    fs::create_dir_all(&folder).unwrap();
    let files = samples::files_below(format!("tests/journals/{recording}")).into_iter().map(|path| {
        JournalFile::new(File::create(folder.join(path.file_stem().unwrap())).unwrap(), samples::read(&path))
    });
    let files = files.collect();
    (root, files)
}

#[test]
fn fuzz_journal() {
    fuzz(20, |fuzzer| {
        let mut recordings = BTreeMap::new();
        let mut random = fastrand::Rng::with_seed(1);
        let samples: Vec<Vec<u8>> = (0..200).map(|index| (0..9 + 4 * index).map(|_| random.u8(..)).collect()).collect();
        fuzzer.run(Format::Binary, &[], &samples, |input| {
            let Some((first, changes)) = input.split_first() else { return false };
            let name = RECORDINGS[usize::from(*first) % RECORDINGS.len()];
            let (root, files) = &*recordings.entry(name).or_insert_with(|| unpack(name));
            let changes = changes.as_chunks::<CHANGE_BYTES>().0.iter().take(MAX_CHANGES).map(|change| {
                let file = &files[usize::from(change[0]) % files.len()];
                (file, file.change(*change))
            });
            let write = |file: &JournalFile, offset: usize, value: u64| {
                file.file.write_all_at(&value.to_le_bytes(), offset as u64).unwrap();
            };
            changes.clone().for_each(|(file, (offset, value))| write(file, offset, value));
            let record = journal::last_shutdown(&HostRoot::new(root.path()), "a", None);
            changes.for_each(|(file, (offset, _))| write(file, offset, word(&file.bytes, offset)));
            record.is_ok()
        });
    });
}
