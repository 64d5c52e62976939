//! A program that runs beside a test. It ends with the test, and its log is printed if the test fails.

use std::{
    fs,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{PATIENCE, eventually};

pub struct Process {
    name: String,
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_printing_to(command, Stdio::null())
    }

    pub fn spawn_printing_to(command: &mut Command, stdout: impl Into<Stdio>) -> Self {
        let log = NamedTempFile::new().expect("a temporary file");
        let stderr = log.reopen().expect("the log opens");
        let child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
        let name = format!("{command:?}");
        Self { child: child.unwrap_or_else(|error| panic!("cannot start {name}: {error}")), name, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).expect("the log")).into()
    }

    /// Waits for a line that holds this text, and returns it as JSON. Fails at once if the program has ended without.
    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) -> Value {
        eventually(PATIENCE, &format!("a log line with {text}"), || {
            let ended = self.exit_status();
            let line = self.log().lines().filter(|line| line.contains(text)).find_map(|line| line.parse().ok());
            assert!(line.is_some() || ended.is_none(), "it ended with {ended:?} and never logged {text}");
            line
        })
    }

    /// `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().expect("a child to wait for")
    }

    /// Sends SIGTERM, and waits for the end.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        assert_eq!(self.exit_status(), None, "it has ended already");
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGTERM).expect("a child to signal");
        eventually(PATIENCE, "the end after SIGTERM", || self.exit_status())
    }

    /// Sends SIGKILL, and waits for the end.
    pub fn kill(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).expect("a child to kill");
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("=== the log of {}\n{}", self.name, self.log());
        } else {
            // A supervisor restarts what panics, so a test could otherwise pass without noticing.
            let log = self.log();
            let panic = log.lines().find(|line| line.contains("a panic, which") && !line.contains("injected_crash.rs"));
            assert_eq!(panic, None, "in the log of {}", self.name);
        }
    }
}
