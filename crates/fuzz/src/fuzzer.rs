//! Chooses the inputs of a run.

use std::{
    env,
    fs::{self, File},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    time::Duration,
};

use fastrand::Rng;

use crate::{
    Format,
    mutation::Mutator,
    process::{Limits, cpu_time, target_name},
    samples,
};

/// How many accepted inputs are kept to be changed further.
const MAX_KEPT: usize = 256;
const SAMPLES_OF_SHORT_RUN: usize = 4;

enum Run {
    Short { inputs: u64 },
    Long { cpu_time: Duration },
    Replay(PathBuf),
}

pub struct Fuzzer {
    input_file: PathBuf,
    limits: Limits,
    run: Run,
    seed: u64,
}

impl Fuzzer {
    pub(crate) fn new(input_file: PathBuf, short_run: u64, limits: Limits) -> Self {
        let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
        let run = match (env::var_os("NODEWISE_FUZZ_REPLAY"), number("NODEWISE_FUZZ_SECONDS")) {
            (Some(file), _) => Run::Replay(file.into()),
            (None, Some(seconds)) => Run::Long { cpu_time: Duration::from_secs(seconds) },
            (None, None) => Run::Short { inputs: short_run },
        };
        Self { input_file, limits, run, seed: number("NODEWISE_FUZZ_SEED").unwrap_or(1) }
    }

    /// Holds the input that is being tried, for parsers that take a path.
    pub fn input_file(&self) -> &Path {
        &self.input_file
    }

    /// All of these in a long run, and otherwise a few, since making a sample can cost more than trying it.
    pub fn some_of<T>(&self, all: Vec<T>) -> Vec<T> {
        assert!(!all.is_empty(), "the samples have moved");
        let step = if let Run::Long { .. } = self.run { 1 } else { all.len().div_ceil(SAMPLES_OF_SHORT_RUN) };
        all.into_iter().step_by(step).collect()
    }

    /// Tries the inputs that once failed, and then changed samples. `check` panics at a fault, and otherwise says whether
    /// the parser accepted the input. Accepted inputs are changed further, which leads deeper than one change could.
    pub fn run(&self, format: Format, tokens: &[&str], samples: &[Vec<u8>], mut check: impl FnMut(&[u8]) -> bool) {
        let name = target_name();
        let regressions = samples::regressions(&name);
        let file = File::create(&self.input_file).expect("the input's file can be made");
        let mut try_input = |input: &[u8]| {
            file.write_all_at(input, 0).and_then(|()| file.set_len(input.len() as u64)).expect("the input is written");
            self.limits.enforce(|| check(input))
        };
        if let Run::Replay(path) = &self.run {
            let is_accepted = try_input(&fs::read(path).expect("the file to replay can be read"));
            return eprintln!("{name}: the input is {}", if is_accepted { "accepted" } else { "refused" });
        }
        for input in &regressions {
            try_input(input);
        }

        let mut mutator = Mutator { random: Rng::with_seed(self.seed), format, tokens, samples };
        let (started, longest_sample) = (cpu_time(), samples.iter().map(Vec::len).max().expect("there are samples"));
        let (mut tried, mut accepted, mut kept) = (0, 0, Vec::<Vec<u8>>::new());
        while match self.run {
            Run::Short { inputs } => tried < inputs,
            Run::Long { cpu_time: wanted } => cpu_time() - started < wanted,
            Run::Replay(_) => false,
        } {
            let parents = if kept.is_empty() || mutator.random.bool() { samples } else { &kept };
            let parent = &parents[mutator.random.usize(..parents.len())];
            let input = mutator.mutate(parent);
            tried += 1;
            if try_input(&input) {
                accepted += 1;
                if input.len() <= 2 * longest_sample {
                    if kept.len() == MAX_KEPT {
                        kept.swap_remove(mutator.random.usize(..MAX_KEPT));
                    }
                    kept.push(input);
                }
            }
        }
        let seconds = (cpu_time() - started).as_secs_f64();
        eprintln!("{name}: {tried} inputs, {accepted} accepted, {seconds:.1} s of CPU, seed {}", self.seed);
        if accepted == 0 {
            fs::remove_file(&self.input_file).expect("the input's file is there");
            panic!("the parser refused every input, so this target tests next to nothing");
        }
    }
}
