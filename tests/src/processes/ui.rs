//! `nodewise ui`, on a free port.

use std::{fs, net::SocketAddr};

use tempfile::NamedTempFile;

use super::Process;
use crate::{PATIENCE, eventually, loopback::http_get, nodewise_command, repository};

pub struct Ui {
    pub address: SocketAddr,
    _process: Process,
}

impl Ui {
    /// The arguments name its source, and paths are taken from the top of the repository.
    pub fn start(arguments: &[&str]) -> Self {
        let stdout = NamedTempFile::new().expect("a temporary file");
        let mut command = nodewise_command();
        command.current_dir(repository()).args(["ui", "--port", "0"]).args(arguments);
        let mut process = Process::spawn_printing_to(&mut command, stdout.reopen().expect("the file opens"));
        let address = eventually(PATIENCE, "the pages' address", || {
            assert_eq!(process.exit_status(), None, "{}", process.log());
            let greeting = fs::read_to_string(&stdout).ok().filter(|text| text.ends_with('\n'))?;
            greeting.split('/').nth(2)?.parse().ok()
        });
        Self { address, _process: process }
    }

    /// The reply for a page, with its headers.
    pub fn page(&self, path: &str) -> String {
        http_get(self.address, "localhost", path)
    }
}
