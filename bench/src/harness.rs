//! Times each case of a workload, checks that all compute the same result, and prints the ratios.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub const VENUS: &str = "venus";
pub const HECS: &str = "hecs";
pub const BEVY: &str = "bevy_ecs";
pub const SHIPYARD: &str = "shipyard";
pub const SPARSEY: &str = "sparsey";
pub const VEC: &str = "Vec";
pub const PEERS: &[&str] = &[HECS, BEVY, SHIPYARD, SPARSEY];

trait Sampler {
    fn sample(&mut self) -> Duration;
    fn digest(&mut self) -> u64;
}

struct Closures<S, P, R, D> {
    state: S,
    prepare: P,
    run: R,
    digest: D,
}

impl<S, P: FnMut(&mut S), R: FnMut(&mut S), D: FnMut(&mut S) -> u64> Sampler
    for Closures<S, P, R, D>
{
    fn sample(&mut self) -> Duration {
        (self.prepare)(&mut self.state);
        let start = Instant::now();
        (self.run)(black_box(&mut self.state));
        start.elapsed()
    }

    fn digest(&mut self) -> u64 {
        (self.digest)(&mut self.state)
    }
}

/// One library's implementation of a workload. A library can have several variants.
pub struct Case {
    library: &'static str,
    variant: &'static str,
    sampler: Box<dyn Sampler>,
}

/// Creates a case that times `run`. `digest` returns a checksum, which must be equal for all cases.
pub fn case<S: 'static>(
    label: (&'static str, &'static str),
    state: S,
    run: impl FnMut(&mut S) + 'static,
    digest: impl FnMut(&mut S) -> u64 + 'static,
) -> Case {
    case_with_setup(label, state, |_| {}, run, digest)
}

/// Creates a case that calls `prepare`, untimed, before each run.
pub fn case_with_setup<S: 'static>(
    (library, variant): (&'static str, &'static str),
    state: S,
    prepare: impl FnMut(&mut S) + 'static,
    run: impl FnMut(&mut S) + 'static,
    digest: impl FnMut(&mut S) -> u64 + 'static,
) -> Case {
    Case { library, variant, sampler: Box::new(Closures { state, prepare, run, digest }) }
}

/// A row of the results, which compares one of our variants with the fastest of some libraries.
pub struct Row {
    pub label: &'static str,
    pub ours: &'static str,
    pub against: &'static [&'static str],
    /// Only their variants whose names start with this are compared.
    pub their_variant: &'static str,
    /// The minimum ratio that we aim for.
    pub target: Option<f64>,
}

pub fn row(
    label: &'static str,
    ours: &'static str,
    against: &'static [&'static str],
    target: f64,
) -> Row {
    Row { label, ours, against, their_variant: "", target: Some(target) }
}

pub struct Workload {
    pub name: &'static str,
    pub cases: fn() -> Vec<Case>,
    pub samples: usize,
    pub rows: Vec<Row>,
}

pub struct Measured {
    workload: Workload,
    times: Vec<Time>,
}

#[derive(Clone, Copy)]
pub struct Time {
    library: &'static str,
    variant: &'static str,
    pub best: Duration,
}

/// A world's speed depends on where its memory is allocated, so each is built several times.
const BUILDS: usize = 5;

/// Returns each case's minimum time. The cases take turns, so that noise affects them equally.
pub fn measure_cases(
    mut build: impl FnMut() -> Vec<Case>,
    samples: usize,
    quick: bool,
) -> Vec<Time> {
    let (builds, samples) = if quick { (1, 1) } else { (BUILDS, samples) };
    let mut times = Vec::new();
    for _ in 0..builds {
        let mut cases = build();
        if times.is_empty() {
            let unset =
                |&Case { library, variant, .. }| Time { library, variant, best: Duration::MAX };
            times = cases.iter().map(unset).collect();
        }
        for _ in 0..samples {
            for (case, time) in cases.iter_mut().zip(&mut times) {
                // Sample twice, so that the second run has a warm cache.
                time.best = time.best.min(case.sampler.sample()).min(case.sampler.sample());
            }
        }
        let expected = cases[0].sampler.digest();
        for Case { library, variant, sampler } in &mut cases {
            assert_eq!(
                sampler.digest(),
                expected,
                "{library} ({variant}) computed a different result"
            );
        }
    }
    times
}

impl Workload {
    pub fn measure(self, quick: bool) -> Measured {
        eprintln!("{}", self.name);
        Measured { times: measure_cases(self.cases, self.samples, quick), workload: self }
    }
}

/// One frame at 60 Hz.
const FRAME: Duration = Duration::from_micros(16_667);

/// Returns the target column for work that should fit in one frame.
pub fn frame_target(slowest: Duration) -> String {
    let verdict = if slowest > FRAME { ", **missed**" } else { "" };
    format!("{}{verdict}", format_time(FRAME))
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn format_time(time: Duration) -> String {
    match time.as_secs_f64() * 1e6 {
        micros @ ..1.0 => format!("{:.0} ns", micros * 1e3),
        micros @ ..100.0 => format!("{micros:.1} µs"),
        micros @ ..1000.0 => format!("{micros:.0} µs"),
        micros => format!("{:.2} ms", micros / 1e3),
    }
}

pub fn print_tables(all: &[Measured]) {
    if all.is_empty() {
        return;
    }
    println!("| workload | ours | against | theirs | ratio | target |\n|---|--:|---|--:|--:|---|");
    for Measured { workload, times } in all {
        for Row { label, ours, against, their_variant, target } in &workload.rows {
            let is_ours = |time: &&Time| time.library == VENUS && time.variant == *ours;
            let ours = times.iter().find(is_ours).expect("a row must name one of our variants");
            let competitors = times.iter().filter(|time| {
                against.contains(&time.library)
                    && time.variant.starts_with(their_variant)
                    && !is_ours(time)
            });
            let Time { library, variant, best } = *competitors
                .min_by_key(|time| time.best)
                .expect("a row must match a competing case");
            let ratio = best.as_secs_f64() / ours.best.as_secs_f64();
            let verdict = match *target {
                Some(target) if ratio < target => format!("{target}, **missed**"),
                Some(target) => target.to_string(),
                None => String::new(),
            };
            let (ours, theirs) = (format_time(ours.best), format_time(best));
            println!(
                "| {label} | {ours} | {library}, {variant} | {theirs} | {ratio:.2} | {verdict} |"
            );
        }
    }
    println!(
        "\nThe ratio is their time divided by ours, and the target is the minimum that we aim for. \
         Ratios vary by 5% to 15% between runs, so a row near its target can fall on either side."
    );
    println!("\nAll cases:\n");
    for Measured { workload, times } in all {
        let each = times
            .iter()
            .map(|time| format!("{} {} {}", time.library, time.variant, format_time(time.best)));
        println!("- {}: {}", workload.name, each.collect::<Vec<_>>().join("; "));
    }
}
