use std::{hint::black_box, panic::catch_unwind, thread};

use crate::{
    Format, LIMITS,
    mutation::Mutator,
    process::{Cause, Limits, isolate},
};

/// Fuzzes a parser that has this fault for one token, which is in no sample.
fn cause_of(limits: Limits, fault: fn()) -> Cause {
    let has_token = |input: &[u8]| input.windows(5).any(|word| word == b"fault");
    let result = isolate(1000, limits, |fuzzer| {
        fuzzer.run(Format::Text, &["fault"], &[b"a: 1\n".into()], |input| {
            if has_token(input) {
                fault();
            }
            true
        });
    });
    let failure = result.unwrap_err();
    assert!(has_token(failure.input.as_ref().unwrap()), "{failure:?}");
    failure.cause
}

#[test]
fn an_overflow_is_caught() {
    assert_eq!(cause_of(LIMITS, || _ = black_box(black_box(u8::MAX) + 1)), Cause::Panic);
}

#[test]
fn a_panic_is_caught_even_if_the_parser_survives_it() {
    assert_eq!(cause_of(LIMITS, || drop(catch_unwind(|| panic!("hidden")))), Cause::Panic);
}

#[test]
fn an_endless_loop_is_caught() {
    let spin = || (0..u64::MAX).for_each(|round: u64| _ = black_box(round));
    assert_eq!(cause_of(Limits { cpu_seconds: 1, ..LIMITS }, spin), Cause::Spin);
}

#[test]
fn an_endless_wait_is_caught() {
    let wait = |_: &[u8]| loop {
        thread::park();
    };
    let limits = Limits { waiting_seconds: 1, ..LIMITS };
    let result = isolate(1, limits, |fuzzer| fuzzer.run(Format::Text, &[], &[Vec::new()], wait));
    assert_eq!(result.unwrap_err().cause, Cause::Wait);
}

#[test]
fn memory_that_is_filled_is_caught() {
    let fill = || drop(black_box(vec![1_u8; 128 << 20]));
    assert_eq!(cause_of(Limits { resident_mib: 32, ..LIMITS }, fill), Cause::Memory);
}

#[test]
fn memory_that_is_only_reserved_is_caught() {
    assert_eq!(cause_of(LIMITS, || drop(black_box(Vec::<u8>::with_capacity(u32::MAX as usize)))), Cause::Abort);
}

#[test]
fn a_target_whose_parser_refuses_everything_fails() {
    let failure = isolate(10, LIMITS, |fuzzer| fuzzer.run(Format::Text, &[], &[Vec::new()], |_| false)).unwrap_err();
    assert!(failure.input.is_none() && failure.output.contains("refused every input"), "{failure:?}");
}

#[test]
fn the_seed_decides_the_inputs() {
    let samples = [br#"{"at": "2026-01-01T00:00:00Z", "count": 1}"#.to_vec()];
    let inputs = |seed| {
        let random = fastrand::Rng::with_seed(seed);
        let mut mutator = Mutator { random, format: Format::Text, tokens: &[], samples: &samples };
        (0..100).map(|_| mutator.mutate(&samples[0])).collect::<Vec<_>>()
    };
    assert!(inputs(1) == inputs(1) && inputs(1) != inputs(2));
}
