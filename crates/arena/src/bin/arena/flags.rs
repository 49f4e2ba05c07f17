//! The command line.

use arena::level;
use venus_2d::prelude::*;

pub const USAGE: &str = "usage: arena [FLAG...]
  --level FILE        start in a Tiled map, a level or a save
  --bot               let the computer play
  --save FILE         what F5 writes and F9 reads; with no window, it is written at the end
  --headless          open no window: run, and print a checksum
  --ticks N           with no window, run this many ticks (600 if not given)
  --screenshot FILE   with no window, paint the last frame as a PNG";

#[derive(Default)]
pub struct Flags {
    pub help: bool,
    pub level: String,
    pub bot: bool,
    pub save: Option<String>,
    headless: bool,
    pub ticks: Option<u64>,
    pub screenshot: Option<String>,
}

impl Flags {
    pub fn parse(words: Vec<String>) -> Result<Self> {
        let (mut flags, mut words) =
            (Self { level: level::FIRST.to_owned(), ..Self::default() }, words.into_iter());
        while let Some(flag) = words.next() {
            let mut value = || {
                words
                    .next()
                    .filter(|word| !word.starts_with("--"))
                    .ok_or_else(|| anyhow!("{flag} needs a value\n{USAGE}"))
            };
            match flag.as_str() {
                "--help" | "-h" => flags.help = true,
                "--level" => flags.level = value()?,
                "--bot" => flags.bot = true,
                "--save" => flags.save = Some(value()?),
                "--headless" => flags.headless = true,
                "--ticks" => flags.ticks = Some(number(&flag, &value()?)?),
                "--screenshot" => flags.screenshot = Some(value()?),
                _ => bail!("unknown flag {flag}\n{USAGE}"),
            }
        }
        Ok(flags)
    }

    pub fn is_headless(&self) -> bool {
        self.headless || self.ticks.is_some() || self.screenshot.is_some()
    }
}

fn number<N: std::str::FromStr>(flag: &str, word: &str) -> Result<N> {
    word.parse().map_err(|_| anyhow!("{flag} takes a whole number, not {word:?}"))
}
