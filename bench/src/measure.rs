//! What a process costs, as the kernel counts it.

use std::{
    fmt::{self, Display},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use nodewise_model::units;
use procfs::{
    FromRead,
    process::{Process, Stat, Status},
};

pub fn report(what: &str, figure: impl Display) {
    println!("{what:<44} {figure}");
}

/// A running process at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub resident: u64,
    pub peak: u64,
    pub cpu: Duration,
    pub threads: u64,
    pub descriptors: usize,
}

impl Usage {
    pub fn of(pid: u32) -> anyhow::Result<Self> {
        let process = Process::new(pid.try_into()?)?;
        let usage =
            Self::new(&process.status()?, &process.stat()?).with_context(|| format!("process {pid} has ended"))?;
        Ok(Self { descriptors: process.fd_count().unwrap_or(0), ..usage })
    }

    /// From the texts of `/proc/PID/status` and `/proc/PID/stat`.
    pub fn parse(status: &str, stat: &str) -> Option<Self> {
        Self::new(&Status::from_read(status.as_bytes()).ok()?, &Stat::from_read(stat.as_bytes()).ok()?)
    }

    fn new(status: &Status, stat: &Stat) -> Option<Self> {
        Some(Self {
            resident: status.vmrss? << 10,
            peak: status.vmhwm? << 10,
            cpu: Duration::from_millis((stat.utime + stat.stime) * 1000 / procfs::ticks_per_second()),
            threads: status.threads,
            descriptors: 0,
        })
    }
}

impl Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} resident, {} at the peak", units::bytes(self.resident), units::bytes(self.peak))
    }
}

/// A command from start to end.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak: u64,
}

impl Run {
    /// The run with the median CPU time of three, measured by GNU time.
    pub fn of(command: &Command) -> anyhow::Result<Self> {
        let mut runs = [Self::once(command)?, Self::once(command)?, Self::once(command)?];
        runs.sort_by_key(|run| run.cpu);
        Ok(runs[1])
    }

    /// Runs the two commands in turn nine times, because the machine's speed drifts. Returns the pair with the median
    /// ratio of CPU time.
    pub fn in_turn(ours: &Command, theirs: &Command) -> anyhow::Result<(Self, Self)> {
        let pairs = (0..9).map(|_| Ok((Self::once(ours)?, Self::once(theirs)?)));
        let mut pairs = pairs.collect::<anyhow::Result<Vec<_>>>()?;
        let ratio = |(ours, theirs): &(Self, Self)| ours.cpu.div_duration_f64(theirs.cpu);
        pairs.sort_by(|one, other| ratio(one).total_cmp(&ratio(other)));
        Ok(pairs[pairs.len() / 2])
    }

    /// Each figure divided by that of `other`.
    pub fn ratio(self, other: Self) -> String {
        let [wall, cpu] = [self.wall.div_duration_f64(other.wall), self.cpu.div_duration_f64(other.cpu)];
        format!("{wall:.2} of the time, {cpu:.2} of the CPU, {:.3} of the memory", self.peak as f64 / other.peak as f64)
    }

    fn once(command: &Command) -> anyhow::Result<Self> {
        let mut timed = Command::new("time");
        timed.args(["-f", "%U %S %M"]).arg(command.get_program()).args(command.get_args()).stdout(Stdio::null());
        let started = Instant::now();
        let output = timed.output().context("GNU time is needed: install Debian's `time`")?;
        let (wall, stderr) = (started.elapsed(), String::from_utf8_lossy(&output.stderr));
        // A drain that stalls, or may, is an answer too.
        ensure!(matches!(output.status.code(), Some(0 | 1 | 3)), "{command:?} failed: {stderr}");
        let figures: Vec<f64> =
            stderr.lines().last().unwrap_or_default().split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [user, system, kibibytes] = figures[..] else { anyhow::bail!("time printed {stderr}") };
        Ok(Self { wall, cpu: Duration::from_secs_f64(user + system), peak: (kibibytes as u64) << 10 })
    }
}

impl Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2?}, {:.2?} of CPU, {}", self.wall, self.cpu, units::bytes(self.peak))
    }
}

/// The median, 99th percentile and worst of some times.
pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| {
        times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or_default()
    };
    format!("p50 {:.1?}, p99 {:.1?}, worst {:.1?} of {}", at(50), at(99), at(100), times.len())
}

pub fn share_of_core(cpu: Duration, wall: Duration) -> String {
    format!("{:.3}% of a core", 100.0 * cpu.div_duration_f64(wall))
}
