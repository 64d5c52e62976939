//! Runs a target in a process of its own, under limits.

use std::{
    env, fs,
    os::unix::process::ExitStatusExt,
    panic,
    path::PathBuf,
    process::{self, Command},
    thread,
    time::Duration,
};

use nix::{
    sys::{
        resource::{Resource, Usage, UsageWho, getrlimit, getrusage, setrlimit},
        signal::{SigEvent, SigevNotify, Signal},
        time::TimeValLike,
        timer::{Expiration, Timer, TimerSetTimeFlags},
    },
    time::ClockId,
    unistd::alarm,
};

use crate::Fuzzer;

/// Names the file for each input, and so tells a process that it is the one to run the target.
const INPUT_FILE: &str = "NODEWISE_FUZZ_INPUT_FILE";
/// An allocation past this fails at once, whether or not its pages would be used.
const MAX_ALLOCATED_BYTES: u64 = 2 << 30;
/// Targets are unoptimized, and need over four times the stack of a shipped program, whose threads have 2 MiB.
const STACK_BYTES: usize = 8 << 20;
const PANICKED: i32 = 101;
const USED_TOO_MUCH_MEMORY: i32 = 102;

/// What one input may cost.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub cpu_seconds: u64,
    pub waiting_seconds: u32,
    pub resident_mib: i64,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Panic,
    Spin,
    Wait,
    Memory,
    /// The runtime has said which of the two it was.
    Abort,
    Other(String),
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub cause: Cause,
    pub input: Option<Vec<u8>>,
    pub output: String,
}

impl std::fmt::Display for Cause {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Panic => "a panic",
            Self::Spin => "a hang that used the CPU",
            Self::Wait => "a hang that waited",
            Self::Memory => "too much memory",
            Self::Abort => "an allocation that failed, or a stack overflow",
            Self::Other(status) => status,
        })
    }
}

/// The test harness names each thread after its test.
fn test_name() -> String {
    thread::current().name().expect("a target is a test").into()
}

pub(crate) fn target_name() -> String {
    test_name().rsplit("fuzz_").next().unwrap_or_default().into()
}

/// Starts this test again in a new process, where the same call runs the target and never returns.
pub(crate) fn isolate(short_run: u64, limits: Limits, target: impl FnOnce(Fuzzer)) -> Result<(), Failure> {
    if let Some(input_file) = env::var_os(INPUT_FILE) {
        lower(Resource::RLIMIT_CORE, 0);
        lower(Resource::RLIMIT_DATA, MAX_ALLOCATED_BYTES);
        // A panic counts even on another thread, or where the product would catch it.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            report(panic);
            process::exit(PANICKED)
        }));
        target(Fuzzer::new(PathBuf::from(input_file), short_run, limits));
        process::exit(0);
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let input_file = folder.path().join("input");
    let ended = Command::new(env::current_exe().expect("the test program has a path"))
        .args(["--exact", &test_name(), "--nocapture"])
        .envs([(INPUT_FILE, input_file.as_path()), ("TMPDIR", folder.path())])
        .env("RUST_MIN_STACK", STACK_BYTES.to_string())
        .output()
        .expect("the test program starts");
    let output = String::from_utf8_lossy(&ended.stderr).into_owned();
    let cause = match (ended.status.code(), ended.status.signal().and_then(|signal| signal.try_into().ok())) {
        (Some(0), _) if input_file.exists() => {
            eprint!("{output}");
            return Ok(());
        }
        (Some(PANICKED), _) => Cause::Panic,
        (Some(USED_TOO_MUCH_MEMORY), _) => Cause::Memory,
        (_, Some(Signal::SIGXCPU)) => Cause::Spin,
        (_, Some(Signal::SIGALRM)) => Cause::Wait,
        (_, Some(Signal::SIGABRT)) => Cause::Abort,
        _ => Cause::Other(format!("an end with {}", ended.status)),
    };
    Err(Failure { cause, input: fs::read(input_file).ok(), output })
}

impl Limits {
    /// Ends the process if `work` passes a limit. The kernel keeps the time, so no thread has to watch.
    pub fn enforce<T>(self, work: impl FnOnce() -> T) -> T {
        let peak_kib = usage().max_rss();
        let _timer = end_after_cpu_time(Duration::from_secs(self.cpu_seconds));
        alarm::set(self.waiting_seconds);
        let result = work();
        let grown_mib = (usage().max_rss() - peak_kib) >> 10;
        if grown_mib > self.resident_mib {
            eprintln!("the peak of resident memory grew by {grown_mib} MiB");
            process::exit(USED_TOO_MUCH_MEMORY);
        }
        result
    }
}

/// `RLIMIT_CPU` cannot do this: it counts clock ticks, which on a busy machine drift far from the time that was used.
fn end_after_cpu_time(time: Duration) -> Timer {
    let signal = SigEvent::new(SigevNotify::SigevSignal { signal: Signal::SIGXCPU, si_value: 0 });
    let mut timer = Timer::new(ClockId::CLOCK_PROCESS_CPUTIME_ID, signal).expect("a process can time itself");
    timer.set(Expiration::OneShot(time.into()), TimerSetTimeFlags::empty()).expect("the timer starts");
    timer
}

pub(crate) fn cpu_time() -> Duration {
    let usage = usage();
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().unsigned_abs())
}

fn usage() -> Usage {
    getrusage(UsageWho::RUSAGE_SELF).expect("a process can read its own usage")
}

/// Sets a soft limit, which can be raised again.
fn lower(resource: Resource, limit: u64) {
    let set = getrlimit(resource).and_then(|(_, hard)| setrlimit(resource, limit.min(hard), hard));
    set.expect("a process can set its own soft limits");
}
