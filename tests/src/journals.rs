//! The real journals in `tests/journals`, whose README says how each boot ended.

use std::{fs, io, path::Path};

use flate2::read::GzDecoder;

use crate::repository;

/// The boots of the recording `six-boots`, in order.
pub const CLEAN: &str = "017f9a80-8b9f-4142-b874-e974b07c6a50";
pub const FAULTS: &str = "38c4d001-7e0a-49a6-86e9-00fe9740186b";
pub const POWER_CUT: &str = "2c3fb071-b35f-4651-b75c-ce8b659652c1";
pub const JSON: &str = "dcf93abb-cfd6-4ca1-966e-bca279292004";
pub const QUIET: &str = "4b00071f-e5b6-4f43-ad3d-7104a01f241f";
pub const BYPASS: &str = "ebffe6af-0d91-424f-9097-86c4651830cc";
/// The one boot of the recording `soft-reboot`.
pub const SOFT: &str = "d352beb7-a9f0-4b2c-9654-1f112f370ee8";

/// Gives a host's tree the files of a recording as its persistent journal.
pub fn unpack(recording: &str, host: &Path) {
    let folder = host.join("var/log/journal/ef441b8ef29f751ab02e4544df001348");
    let copy = || -> io::Result<()> {
        fs::create_dir_all(&folder)?;
        for file in fs::read_dir(repository().join("tests/journals").join(recording))? {
            let path = file?.path();
            let mut unpacked = fs::File::create(folder.join(path.file_stem().unwrap_or_default()))?;
            io::copy(&mut GzDecoder::new(fs::File::open(&path)?), &mut unpacked)?;
        }
        Ok(())
    };
    copy().expect("the recording unpacks");
}
