//! A game with no component types in Rust. `config.json` declares them, `prefabs.json` defines the
//! prefabs, and `level.json` places those. Walkers lose health as they move, and then die.
//!
//! `cargo run --example data_driven -- [--ticks N] [--config FILE] [--level FILE] [--save FILE]`

mod walking;

use std::path::PathBuf;
use std::process::ExitCode;

use lexopt::{Arg, Parser};
use venus_ecs::prelude::*;
use walking::Walking;

fn main() -> ExitCode {
    match run(Parser::from_env()) {
        Ok(lines) => println!("{}", lines.join("\n")),
        Err(error) => {
            eprintln!("data_driven: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn run(mut parser: Parser) -> Result<Vec<String>> {
    let mut ticks: u32 = 600;
    let (mut config, mut level, mut save) = (None, None, None);
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Long("ticks") => {
                let value = parser.value()?;
                let number = value.to_string_lossy().parse();
                ticks =
                    number.map_err(|_| anyhow!("--ticks takes a whole number, not {value:?}"))?;
            }
            Arg::Long("config") => config = Some(PathBuf::from(parser.value()?)),
            Arg::Long("level") => level = Some(PathBuf::from(parser.value()?)),
            Arg::Long("save") => save = Some(PathBuf::from(parser.value()?)),
            _ => bail!(
                "{}: the flags are --ticks, --config, --level and --save",
                argument.unexpected()
            ),
        }
    }

    let mut engine = Engine::new();
    match config {
        Some(file) => engine.load_declarations(file)?,
        None => engine.declare(include_str!("config.json"))?,
    }
    engine.define_prefabs(include_str!("prefabs.json"))?;
    engine.add_subsystem(Walking::new(&engine)?)?;
    let messages = engine.subscribe::<String>();
    match level {
        Some(file) => engine.load(file)?,
        None => engine.deserialize(include_str!("level.json"))?,
    }
    for _ in 0..ticks {
        engine.step(1.0 / 64.0)?;
    }
    if let Some(file) = save {
        engine.save(file)?;
    }
    let survivors =
        engine.ids().filter_map(|id| engine.entity(id)).map(|entity| format!("{entity:?}"));
    Ok(messages.try_iter().chain(survivors).collect())
}

#[test]
fn the_runner_drops_and_takes_the_hat() {
    let lines = run(Parser::from_args(["--ticks", "448"])).unwrap();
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
