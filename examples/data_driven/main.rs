//! A game with no component type in Rust: `config.json` declares them, `prefabs.json` has the
//! templates, and `level.json` places them. Walkers tire as they go, and drop.
//!
//! `cargo run --example data_driven -- [--ticks N] [--config FILE] [--level FILE] [--save FILE]`

mod walking;

use std::collections::BTreeMap;
use std::process::ExitCode;

use venus_ecs::prelude::*;
use walking::Walking;

fn main() -> ExitCode {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    match run(words) {
        Ok(lines) => println!("{}", lines.join("\n")),
        Err(error) => {
            eprintln!("data_driven: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn run(mut words: impl Iterator<Item = String>) -> Result<Vec<String>> {
    const FLAGS: [&str; 4] = ["--ticks", "--config", "--level", "--save"];
    let mut flags = BTreeMap::new();
    while let Some(flag) = words.next() {
        ensure!(FLAGS.contains(&&*flag), "unknown flag {flag:?}: there are {}", FLAGS.join(", "));
        let value = words.next().ok_or_else(|| anyhow!("{flag} needs a value"))?;
        flags.insert(flag, value);
    }
    let ticks = flags.get("--ticks").map_or("600", String::as_str);
    let ticks: u32 =
        ticks.parse().map_err(|_| anyhow!("--ticks takes a whole number, not {ticks:?}"))?;

    let mut engine = Engine::new();
    match flags.get("--config") {
        Some(file) => engine.load_declarations(file)?,
        None => engine.declare(include_str!("config.json"))?,
    }
    engine.define_prefabs(include_str!("prefabs.json"))?;
    engine.add_subsystem(Walking::new(&engine)?)?;
    let news = engine.subscribe::<String>();
    match flags.get("--level") {
        Some(file) => engine.load(file)?,
        None => engine.deserialize(include_str!("level.json"))?,
    }
    (0..ticks).try_for_each(|_| engine.step(1.0 / 64.0))?;
    if let Some(file) = flags.get("--save") {
        engine.save(file)?;
    }
    let left = engine.ids().filter_map(|id| engine.entity(id)).map(|entity| format!("{entity:?}"));
    Ok(news.try_iter().chain(left).collect())
}

#[test]
fn the_runner_drops_and_takes_the_hat() {
    let lines = run(["--ticks", "448"].map(String::from).into_iter()).unwrap();
    assert_eq!(
        lines[..3],
        ["tick 213: bo is marked", "tick 426: bo's hat is gone", "tick 426: bo is gone"]
    );
    assert_eq!(
        lines[3],
        "0v1 \"ada\" on layer 0: [Appearance { x: 14.0, y: 0.0, z: 0.0 }, \
         Health { health: 86.0 }, Motion { dx: 2.0, dy: 0.0 }]"
    );
    assert_eq!(lines.len(), 5);
}
