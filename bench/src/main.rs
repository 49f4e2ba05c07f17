//! `cargo run --release --manifest-path bench/Cargo.toml [-- --quick] [WORD...]`
//!
//! Prints the figures for docs/performance.md, each with its target if it has one, and marks the
//! targets that were missed. Words select the sections whose names contain them. `--quick` takes
//! few samples, so its times mean little, but it still checks the results.

mod components;
mod counting;
mod editor;
mod growth;
mod harness;
mod history;
mod levels;
mod memory;
mod oracle;
mod physics;
mod rigid_bodies;
mod rollback;
mod scale;
mod soak;
mod workloads;

use std::process::ExitCode;

use lexopt::prelude::*;

#[derive(Default)]
struct Args {
    quick: bool,
    words: Vec<String>,
}

fn parse_args() -> Result<Args, lexopt::Error> {
    let (mut args, mut parser) = (Args::default(), lexopt::Parser::from_env());
    while let Some(arg) = parser.next()? {
        match arg {
            Long("quick") => args.quick = true,
            Value(word) => args.words.push(word.string()?),
            _ => return Err(arg.unexpected()),
        }
    }
    Ok(args)
}

fn main() -> ExitCode {
    let Args { quick, words } = match parse_args() {
        Ok(args) => args,
        Err(error) => {
            eprintln!("{error}\nusage: venus-bench [--quick] [WORD...]");
            return ExitCode::FAILURE;
        }
    };
    let is_selected = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));

    let workloads = workloads::all().into_iter().filter(|workload| is_selected(workload.name));
    let measured: Vec<_> = workloads.map(|workload| workload.measure(quick)).collect();
    let sections = [
        ("scale", scale::report as fn(bool)),
        ("memory", memory::report),
        ("soak", soak::report),
        ("history", history::report),
        ("levels", levels::report),
        ("growth", growth::report),
        ("physics", physics::report),
        ("rigid bodies", rigid_bodies::report),
        ("contacts", oracle::report),
        ("rollback", rollback::report),
        ("editor", editor::report),
    ];
    let sections: Vec<_> = sections.iter().filter(|(name, _)| is_selected(name)).collect();
    if measured.is_empty() && sections.is_empty() {
        eprintln!("no section's name contains any of {words:?}");
        return ExitCode::FAILURE;
    }
    harness::print_tables(&measured);
    for (_, report) in sections {
        report(quick);
    }
    ExitCode::SUCCESS
}
