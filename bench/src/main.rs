//! `cargo run --release --manifest-path bench/Cargo.toml [-- --quick] [WORD...]`
//!
//! Prints the tables of docs/performance.md. Words pick the sections whose names contain them.
//! `--quick` takes few samples: its times mean little, but it still checks the results.

mod components;
mod counting;
mod editor;
mod harness;
mod history;
mod memory;
mod oracle;
mod physics;
mod rollback;
mod scale;
mod soak;
mod workloads;

use std::process::ExitCode;

fn main() -> ExitCode {
    let (flags, words): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    if let Some(flag) = flags.iter().find(|flag| *flag != "--quick") {
        eprintln!("unknown flag {flag}: the only one is --quick");
        return ExitCode::FAILURE;
    }
    let quick = !flags.is_empty();
    let picked = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));

    let workloads = workloads::all().into_iter().filter(|workload| picked(workload.name));
    let measured: Vec<_> = workloads.map(|workload| workload.measure(quick)).collect();
    let sections = [
        ("scale", scale::report as fn(bool)),
        ("memory", memory::report),
        ("soak", soak::report),
        ("history", history::report),
        ("physics", physics::report),
        ("contacts", oracle::report),
        ("rollback", rollback::report),
        ("editor", editor::report),
    ];
    let sections: Vec<_> = sections.iter().filter(|(name, _)| picked(name)).collect();
    if measured.is_empty() && sections.is_empty() {
        eprintln!("no section's name contains any of {words:?}");
        return ExitCode::FAILURE;
    }
    harness::print_tables(&measured);
    sections.iter().for_each(|(_, report)| report(quick));
    ExitCode::SUCCESS
}
