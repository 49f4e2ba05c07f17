//! Runs a workload's entrants in turn, checks that they agree, and prints ratios.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub const VENUS: &str = "venus";
pub const HECS: &str = "hecs";
pub const BEVY: &str = "bevy_ecs";
pub const SHIPYARD: &str = "shipyard";
pub const SPARSEY: &str = "sparsey";
pub const VEC: &str = "Vec";
pub const PEERS: &[&str] = &[HECS, BEVY, SHIPYARD, SPARSEY];

trait Case {
    fn sample(&mut self) -> Duration;
    fn digest(&mut self) -> u64;
}

struct Closures<S, P, R, D> {
    state: S,
    prepare: P,
    run: R,
    digest: D,
}

impl<S, P: FnMut(&mut S), R: FnMut(&mut S), D: FnMut(&mut S) -> u64> Case for Closures<S, P, R, D> {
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

/// One library doing a workload in one way.
pub struct Entrant {
    who: &'static str,
    form: &'static str,
    case: Box<dyn Case>,
}

/// Only `run` is timed. `digest` sums up the state, and must come out equal for all entrants.
pub fn entrant<S: 'static>(
    label: (&'static str, &'static str),
    state: S,
    run: impl FnMut(&mut S) + 'static,
    digest: impl FnMut(&mut S) -> u64 + 'static,
) -> Entrant {
    prepared(label, state, |_| {}, run, digest)
}

/// Like `entrant`, with untimed work before each run.
pub fn prepared<S: 'static>(
    (who, form): (&'static str, &'static str),
    state: S,
    prepare: impl FnMut(&mut S) + 'static,
    run: impl FnMut(&mut S) + 'static,
    digest: impl FnMut(&mut S) -> u64 + 'static,
) -> Entrant {
    Entrant { who, form, case: Box::new(Closures { state, prepare, run, digest }) }
}

/// A line of the table: one of our forms against the best of some others.
pub struct Row {
    pub label: &'static str,
    pub ours: &'static str,
    pub against: &'static [&'static str],
    /// Only forms that start with this count.
    pub their_form: &'static str,
    pub target: Option<f64>,
}

pub fn row(
    label: &'static str,
    ours: &'static str,
    against: &'static [&'static str],
    target: f64,
) -> Row {
    Row { label, ours, against, their_form: "", target: Some(target) }
}

pub struct Workload {
    pub name: &'static str,
    pub entrants: fn() -> Vec<Entrant>,
    pub samples: usize,
    pub rows: Vec<Row>,
}

pub struct Measured {
    workload: Workload,
    times: Vec<Time>,
}

#[derive(Clone, Copy)]
pub struct Time {
    who: &'static str,
    form: &'static str,
    pub best: Duration,
}

/// Where a world's memory happens to lie changes its speed, so each is built several times.
const BUILDS: usize = 5;

/// The least time of each entrant. They take turns, so that the machine's moods hit all alike.
pub fn race(mut build: impl FnMut() -> Vec<Entrant>, samples: usize, quick: bool) -> Vec<Time> {
    let (builds, samples) = if quick { (1, 1) } else { (BUILDS, samples) };
    let mut times = Vec::new();
    for _ in 0..builds {
        let mut entrants = build();
        if times.is_empty() {
            let unset = |&Entrant { who, form, .. }| Time { who, form, best: Duration::MAX };
            times = entrants.iter().map(unset).collect();
        }
        for _ in 0..samples {
            for (entrant, time) in entrants.iter_mut().zip(&mut times) {
                // Twice, so that the second finds its own data in the cache.
                time.best = time.best.min(entrant.case.sample()).min(entrant.case.sample());
            }
        }
        let expected = entrants[0].case.digest();
        for Entrant { who, form, case } in &mut entrants {
            assert_eq!(case.digest(), expected, "{who} ({form}) computed another result");
        }
    }
    times
}

impl Workload {
    pub fn measure(self, quick: bool) -> Measured {
        eprintln!("{}", self.name);
        Measured { times: race(self.entrants, self.samples, quick), workload: self }
    }
}

pub const FRAME: Duration = Duration::from_micros(16_667);

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn shown(time: Duration) -> String {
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
        for Row { label, ours, against, their_form, target } in &workload.rows {
            let is_ours = |time: &&Time| time.who == VENUS && time.form == *ours;
            let ours = times.iter().find(is_ours).expect("a row names one of our forms");
            let rivals = times.iter().filter(|time| {
                against.contains(&time.who) && time.form.starts_with(their_form) && !is_ours(time)
            });
            let Time { who, form, best } = *rivals.min_by_key(|time| time.best).expect("a rival");
            let ratio = best.as_secs_f64() / ours.best.as_secs_f64();
            let verdict = target.map_or(String::new(), |target| {
                format!("{target}{}", if ratio < target { ", **missed**" } else { "" })
            });
            let (ours, theirs) = (shown(ours.best), shown(best));
            println!("| {label} | {ours} | {who}, {form} | {theirs} | {ratio:.2} | {verdict} |");
        }
    }
    println!("\nEvery entrant:\n");
    for Measured { workload, times } in all {
        let each =
            times.iter().map(|time| format!("{} {} {}", time.who, time.form, shown(time.best)));
        println!("- {}: {}", workload.name, each.collect::<Vec<_>>().join("; "));
    }
}
