//! A seeded fuzzer for stable Rust.
//!
//! A target is a test named `fuzz_NAME` that calls [`fuzz`]. The test runs again in a process of its own, which writes
//! each input to a file before it tries it. So the input is known however that process ends: by a panic, a stack
//! overflow, or a limit on time or memory.

mod fuzzer;
mod mutation;
mod process;
pub mod samples;
#[cfg(test)]
mod tests;

use std::{env, fs, path::PathBuf};

pub use fuzzer::Fuzzer;
pub use mutation::Format;
use process::{Failure, Limits};

/// A debug build needs a few milliseconds and megabytes for most inputs, so a busy machine comes nowhere near these.
const LIMITS: Limits = Limits { cpu_seconds: 20, waiting_seconds: 600, resident_mib: 256 };

/// Runs a target. Under `cargo test` it tries `short_run` inputs, which are the same each time.
pub fn fuzz(short_run: u64, target: impl FnOnce(Fuzzer)) {
    let Err(Failure { cause, input, output }) = process::isolate(short_run, LIMITS, target) else { return };
    let name = process::target_name();
    let Some(input) = input else { panic!("{output}\n{name}: {cause} before the first input") };
    let mut checksum = flate2::Crc::new();
    checksum.update(&input);
    let folder =
        env::var_os("NODEWISE_FUZZ_FAILURES").map_or(samples::repository().join("target/fuzz/failures"), PathBuf::from);
    let path = folder.join(format!("{name}-{:08x}", checksum.sum()));
    fs::create_dir_all(folder).and_then(|()| fs::write(&path, input)).expect("the input can be saved");
    panic!("{output}\n{name}: {cause}. To try that input again:\n  scripts/fuzz --replay '{}' {name}", path.display());
}
