//! Keeps 100,000 particles alive with hooks, a pooled trail and a bit-set tag, and counts what a
//! steady tick allocates: `cargo run --release --example particles -- --ticks 600`.

mod bit_set;
mod fountain;

use std::process::ExitCode;

use fountain::{Counts, Fading, Fountain, LIFETIME, Trail};
use lexopt::{Arg, Parser};
use venus_ecs::prelude::*;

/// During these ticks the command queue, the pool and the bit set are still growing.
const WARM_UP_TICKS: u32 = 5;

fn main() -> ExitCode {
    match ticks_from_flags().and_then(|ticks| run(100_000, ticks)) {
        Ok(report) => println!("{report}"),
        Err(error) => {
            eprintln!("particles: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn ticks_from_flags() -> Result<u32> {
    let mut ticks = 600;
    let mut parser = Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Long("ticks") => {
                let value = parser.value()?;
                let number = value.to_string_lossy().parse();
                ticks =
                    number.map_err(|_| anyhow!("--ticks takes a whole number, not {value:?}"))?;
            }
            _ => bail!("{}: the only flag is --ticks N", argument.unexpected()),
        }
    }
    Ok(ticks)
}

fn run(particles: u32, ticks: u32) -> Result<String> {
    let mut engine = Engine::new();
    engine.insert_resource(Counts::default());
    engine.add_subsystem(Fountain)?;
    for number in 0..particles {
        let trail: Trail = engine.fresh();
        engine.spawn((fountain::particle(number.into(), number % LIFETIME), trail));
    }

    let mut max_allocations = None;
    for tick in 0..ticks {
        let mut stepped = Ok(());
        let counted = allocation_counter::measure(|| stepped = engine.step(1.0 / 60.0));
        stepped?;
        if tick >= WARM_UP_TICKS {
            max_allocations = max_allocations.max(Some(counted.count_total));
        }
    }

    let Counts { entered, exited } = engine.resource()?;
    let (alive, fading) = (engine.len(), engine.query::<&Fading>().count());
    let max_allocations = max_allocations
        .map_or(format!("not measured before tick {}", WARM_UP_TICKS + 1), |max_allocations| {
            max_allocations.to_string()
        });
    Ok(format!(
        "tick {ticks}: {alive} alive, {fading} fading, {entered} entered, {exited} exited\n\
         allocations for each steady tick: {max_allocations}"
    ))
}

#[test]
fn the_count_holds_and_a_steady_tick_allocates_nothing() {
    assert_eq!(
        run(5000, 200).unwrap(),
        "tick 200: 5000 alive, 1000 fading, 25000 entered, 20000 exited\n\
         allocations for each steady tick: 0"
    );
}
