//! The command line.

use arena::level;
use lexopt::{Arg, Parser};
use venus_2d::prelude::*;

pub const USAGE: &str = "usage: arena [FLAG...]
  --level FILE        start in a Tiled map, a level or a save
  --bot               let the computer play
  --save FILE         what F5 writes and F9 reads; with no window, it is written at the end
  --headless          open no window: run, and print a checksum
  --ticks N           with no window, run this many ticks (600 if not given)
  --screenshot FILE   with no window, paint the last frame as a PNG
with `--features editor`:
  --edit DIR          serve the level editor for this folder, and print its URL
  --attach DIR        play in the window, with the editor attached; FILEs are then within DIR
  --port N            the editor's port
with `--features net`:
  --bind ADDR         this side's address, such as 127.0.0.1:7000
  --player N          this side's number, from 0
  --peer ADDR         once for each other player, in the order of their numbers
  --spectator ADDR    once for each spectator that this side hosts
  --watch PLAYERS     watch a game of this many players, through the one --peer";

#[derive(Default)]
pub struct Flags {
    pub help: bool,
    pub level: String,
    pub bot: bool,
    pub save: Option<String>,
    headless: bool,
    ticks: Option<u64>,
    pub screenshot: Option<String>,
    pub edit: Option<String>,
    pub attach: Option<String>,
    pub port: u16,
    pub bind: Option<String>,
    pub player: Option<u8>,
    pub peers: Vec<String>,
    pub spectators: Vec<String>,
    pub watch: Option<u8>,
}

impl Flags {
    pub fn parse(arguments: Vec<String>) -> Result<Self> {
        let mut flags = Self { level: level::FIRST.to_owned(), ..Self::default() };
        let mut parser = Parser::from_args(arguments);
        while let Some(argument) = parser.next()? {
            let flag = match argument {
                Arg::Long(name) => format!("--{name}"),
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Value(value) => bail!("unexpected argument {value:?}: see --help"),
            };
            let mut value = || next_value(&mut parser, &flag);
            match flag.as_str() {
                "--help" | "-h" => flags.help = true,
                "--level" => flags.level = value()?,
                "--bot" => flags.bot = true,
                "--save" => flags.save = Some(value()?),
                "--headless" => flags.headless = true,
                "--ticks" => flags.ticks = Some(number(&flag, &value()?)?),
                "--screenshot" => flags.screenshot = Some(value()?),
                "--edit" | "--attach" | "--port" if !cfg!(feature = "editor") => {
                    bail!("{flag} needs a build with `--features editor`")
                }
                "--edit" => flags.edit = Some(value()?),
                "--attach" => flags.attach = Some(value()?),
                "--port" => flags.port = number(&flag, &value()?)?,
                "--bind" | "--player" | "--peer" | "--spectator" | "--watch"
                    if !cfg!(feature = "net") =>
                {
                    bail!("{flag} needs a build with `--features net`")
                }
                "--bind" => flags.bind = Some(value()?),
                "--player" => flags.player = Some(number(&flag, &value()?)?),
                "--peer" => flags.peers.push(value()?),
                "--spectator" => flags.spectators.push(value()?),
                "--watch" => flags.watch = Some(number(&flag, &value()?)?),
                _ => bail!("unknown flag {flag}: see --help"),
            }
        }
        ensure!(flags.attach.is_none() || !flags.is_headless(), "--attach needs the window");
        ensure!(
            !flags.is_networked() || flags.edit.as_ref().or(flags.attach.as_ref()).is_none(),
            "the editor can't change a game over the network: drop --edit and --attach"
        );
        Ok(flags)
    }

    pub fn is_networked(&self) -> bool {
        self.bind.is_some()
            || self.player.or(self.watch).is_some()
            || self.peers.len() + self.spectators.len() > 0
    }

    pub fn tick_count(&self) -> u64 {
        self.ticks.unwrap_or(600)
    }

    pub fn is_headless(&self) -> bool {
        self.headless || self.ticks.is_some() || self.screenshot.is_some()
    }
}

/// Returns the flag's value. Another flag in its place means that the value was forgotten.
fn next_value(parser: &mut Parser, flag: &str) -> Result<String> {
    match parser.value().map(|value| value.to_string_lossy().into_owned()) {
        Ok(value) if !value.starts_with("--") => Ok(value),
        _ => bail!("{flag} needs a value: see --help"),
    }
}

fn number<N: std::str::FromStr>(flag: &str, word: &str) -> Result<N> {
    word.parse().map_err(|_| anyhow!("{flag} takes a whole number, not {word:?}"))
}
