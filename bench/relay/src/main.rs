//! `cargo run --release -p relay-bench [-- --quick | ROOMS...]`
//!
//! Prints the figures for docs/relay.md. Each row starts a relay in a process of its own on one core,
//! and this process plays every room on another. It needs four open files for each room. `--quick` runs
//! a few rooms briefly, so its times mean little, but it still checks that every packet arrives.

mod load;
mod player;
mod relay;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use load::Load;
use relay::RelayProcess;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let is_quick = arguments == ["--quick"];
    let counts: Vec<usize> = match arguments.as_slice() {
        [flag] if flag == relay::FLAG => return relay::serve(),
        _ if is_quick => vec![10],
        [] => vec![25, 50, 100, 150, 200, 250, 300, 400],
        counts => counts
            .iter()
            .map(|count| count.parse().ok().filter(|&count| count > 0))
            .collect::<Option<_>>()
            .context("the arguments must be --quick, or numbers of rooms")?,
    };
    let duration = Duration::from_secs(if is_quick { 1 } else { 10 });
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let pin = |core: Option<&_>| core.is_some_and(|&core| core_affinity::set_for_current(core));

    println!(
        "| rooms | relay's CPU | delivered | median | 99th percentile | memory a room | generator's CPU | offered |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|");
    for rooms in counts {
        // The relay inherits the first core.
        let is_relay_pinned = pin(cores.first());
        let mut relay = RelayProcess::start()?;
        if !(is_relay_pinned && pin(cores.get(1))) {
            eprintln!("warning: the relay and the generator don't have a core each");
        }

        let empty = relay.usage()?;
        let mut load = Load::connect(&relay.url, rooms)?;
        load.play(duration / 5)?;
        let before = relay.usage()?;
        let result = load.play(duration)?;
        let after = relay.usage()?;

        let percent = |time: Duration| 100.0 * time.div_duration_f64(duration);
        println!(
            "| {rooms} | {:.0}% | {:.2}% | {:.2} ms | {:.2} ms | {:.0} KiB | {:.0}% | {:.1}% |",
            percent(after.cpu - before.cpu),
            100.0 * result.received as f64 / result.sent as f64,
            result.latency(0.5).as_secs_f64() * 1e3,
            result.latency(0.99).as_secs_f64() * 1e3,
            after.resident.saturating_sub(empty.resident) as f64 / 1024.0 / rooms as f64,
            percent(result.busy),
            100.0 * result.sent as f64 / result.planned as f64,
        );
        ensure!(!is_quick || result.received == result.sent, "the relay lost packets");
    }
    Ok(())
}
