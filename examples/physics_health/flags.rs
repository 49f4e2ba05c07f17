//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use venus_ecs::prelude::*;

pub const HELP: &str = "\
Cars and planes crash: live in a terminal, or with only a summary when piped.

  --entities N   cars and planes in a new game (120)
  --seed S       scatters a new game (1)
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
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Self> {
        let mut flags =
            Self { entities: 120, seed: 1, ticks: 1200, load: None, save: None, help: false };
        let mut for_new_game = None;
        while let Some(word) = words.next() {
            let word = word.to_string_lossy();
            let (flag, attached) =
                word.split_once('=').map_or((&*word, None), |(f, v)| (f, Some(v)));
            let mut value = || {
                let value = attached.map(OsString::from).or_else(|| words.next());
                let value = value.filter(|value| !value.to_string_lossy().starts_with("--"));
                value.ok_or_else(|| anyhow!("{flag} needs a value: see --help"))
            };
            match flag {
                "--entities" => flags.entities = number(flag, value()?, 10_000_000)? as u32,
                "--seed" => flags.seed = number(flag, value()?, u64::MAX)?,
                "--ticks" => flags.ticks = number(flag, value()?, u32::MAX.into())? as u32,
                "--load" => flags.load = Some(value()?.into()),
                "--save" => flags.save = Some(value()?.into()),
                "--help" | "-h" => flags.help = true,
                _ => bail!("unknown flag {flag:?}: see --help"),
            }
            if matches!(flag, "--entities" | "--seed") {
                for_new_game = Some(flag.to_owned());
            }
        }
        if let (Some(flag), Some(_)) = (for_new_game, &flags.load) {
            eprintln!("physics_health: {flag} has no effect with --load");
        }
        Ok(flags)
    }
}

fn number(flag: &str, value: OsString, most: u64) -> Result<u64> {
    let number = value.to_str().and_then(|text| text.parse().ok()).filter(|&number| number <= most);
    number.ok_or_else(|| anyhow!("{flag} takes a whole number from 0 to {most}, not {value:?}"))
}
