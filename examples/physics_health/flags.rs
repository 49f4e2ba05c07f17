//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::{Arg, Parser};
use venus_ecs::prelude::*;

pub const HELP: &str = "\
Cars and planes crash: live in a terminal, or with only a summary when piped.

  --entities N   cars and planes in a new game (120)
  --seed S       the random seed of a new game (1)
  --ticks N      how long to run, at 60 a second (1200)
  --load FILE    start from a save or a level, such as examples/physics_health/level.json
  --save FILE    save at the end";

pub struct Flags {
    pub entities: u32,
    pub seed: u64,
    pub ticks: u32,
    pub load: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub help: bool,
}

impl Flags {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut flags =
            Self { entities: 120, seed: 1, ticks: 1200, load: None, save: None, help: false };
        let mut for_new_game = None;
        let mut parser = Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            let flag = match argument {
                Arg::Long(name) => format!("--{name}"),
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Value(value) => bail!("unexpected argument {value:?}: see --help"),
            };
            match flag.as_str() {
                "--entities" => flags.entities = number(&mut parser, &flag, 10_000_000)? as u32,
                "--seed" => flags.seed = number(&mut parser, &flag, u64::MAX)?,
                "--ticks" => flags.ticks = number(&mut parser, &flag, u32::MAX.into())? as u32,
                "--load" => flags.load = Some(value(&mut parser, &flag)?.into()),
                "--save" => flags.save = Some(value(&mut parser, &flag)?.into()),
                "--help" | "-h" => flags.help = true,
                _ => bail!("unknown flag {flag:?}: see --help"),
            }
            if flag == "--entities" || flag == "--seed" {
                for_new_game = Some(flag);
            }
        }
        if let (Some(flag), Some(_)) = (for_new_game, &flags.load) {
            eprintln!("physics_health: {flag} has no effect with --load");
        }
        Ok(flags)
    }
}

/// Returns the flag's value. Another flag in its place means that the value was forgotten.
fn value(parser: &mut Parser, flag: &str) -> Result<OsString> {
    match parser.value() {
        Ok(value) if !value.to_string_lossy().starts_with("--") => Ok(value),
        _ => bail!("{flag} needs a value: see --help"),
    }
}

fn number(parser: &mut Parser, flag: &str, max: u64) -> Result<u64> {
    let value = value(parser, flag)?;
    let number = value.to_str().and_then(|text| text.parse().ok()).filter(|&number| number <= max);
    number.ok_or_else(|| anyhow!("{flag} takes a whole number from 0 to {max}, not {value:?}"))
}
