//! The program `venus-relay`: its flags, and what it prints.
#![forbid(unsafe_code)]

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use lexopt::Arg::{Long, Short};
use venus_relay::{Limits, Relay};

const USAGE: &str = "\
Keeps rooms for online games, and forwards packets between their members.

Usage: venus-relay [OPTIONS]

  --bind ADDR     where to listen [127.0.0.1:7878]; 0.0.0.0:7878 lets other machines in
  --serve DIR     also serve this folder, such as the one that `cargo venus web` built
  --behind-proxy  take each client's address from the header X-Real-IP
  --help          print this

Limits:
";

/// A limit's flag, its line in the help, and its field.
type Flag<T> = (&'static str, &'static str, fn(&mut Limits) -> &mut T);

const COUNTS: [Flag<usize>; 8] = [
    ("message-bytes", "the size of a client's message", |it| &mut it.message_bytes),
    ("messages-per-second", "read from each connection", |it| &mut it.messages_per_second),
    ("bytes-per-second", "read from each connection", |it| &mut it.bytes_per_second),
    ("queue-bytes", "of packets that wait for a member", |it| &mut it.queue_bytes),
    ("rooms", "at once", |it| &mut it.rooms),
    ("connections", "at once", |it| &mut it.connections),
    ("connections-per-address", "at once", |it| &mut it.connections_per_address),
    ("guesses-per-minute", "an address's wrong codes and rooms", |it| &mut it.guesses_per_minute),
];

const TIMES: [Flag<Duration>; 6] = [
    ("hello-timeout", "to send headers, then to say hello", |it| &mut it.hello_timeout),
    ("http-timeout", "a plain HTTP connection's life", |it| &mut it.http_timeout),
    ("idle-timeout", "of silence from a client", |it| &mut it.idle_timeout),
    ("write-timeout", "for a write to a client", |it| &mut it.write_timeout),
    ("empty-room-timeout", "to return to a game that all left", |it| &mut it.empty_room_timeout),
    ("seat-timeout", "to return to a seat that is wanted", |it| &mut it.seat_timeout),
];

struct Options {
    address: SocketAddr,
    folder: Option<PathBuf>,
    is_behind_proxy: bool,
    limits: Limits,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let Some(options) = parse_flags()? else {
        return Ok(io::stdout().write_all(help()?.as_bytes())?);
    };
    options.limits.validate()?;
    let mut relay =
        Relay::bind(options.address)?.limits(options.limits).behind_proxy(options.is_behind_proxy);
    let address = relay.address();
    let mut news = format!("Relaying at ws://{address}\n");
    if let Some(folder) = options.folder {
        writeln!(news, "Serving {} at http://{address}/", folder.display())?;
        relay = relay.serve_folder(folder);
    }
    // A relay whose output is closed must still run.
    _ = io::stdout().write_all(news.as_bytes());
    relay.run()
}

/// Returns `None` for `--help`.
fn parse_flags() -> Result<Option<Options>> {
    let mut options = Options {
        address: (Ipv4Addr::LOCALHOST, 7878).into(),
        folder: None,
        is_behind_proxy: false,
        limits: Limits::default(),
    };
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        let flag = match argument {
            Long("help") | Short('h') => return Ok(None),
            Long(flag) => flag.to_owned(),
            other => bail!("{}: see --help", other.unexpected()),
        };
        if flag == "bind" {
            let expected = "an IP address and a port, such as 0.0.0.0:7878";
            options.address = value(&mut parser, &flag, expected, |text| text.parse().ok())?;
        } else if flag == "serve" {
            let folder = PathBuf::from(parser.value()?);
            ensure!(
                folder.is_dir(),
                "--serve {}: that is not a folder. `cargo venus web` builds one",
                folder.display()
            );
            options.folder = Some(folder);
        } else if flag == "behind-proxy" {
            options.is_behind_proxy = true;
        } else if let Some((.., field)) = COUNTS.iter().find(|(name, ..)| *name == flag) {
            *field(&mut options.limits) =
                value(&mut parser, &flag, "a whole number", |text| text.parse().ok())?;
        } else if let Some((.., field)) = TIMES.iter().find(|(name, ..)| *name == flag) {
            let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
            *field(&mut options.limits) =
                value(&mut parser, &flag, "a number of seconds", seconds)?;
        } else {
            bail!("there is no flag --{flag}: see --help");
        }
    }
    Ok(Some(options))
}

fn value<T>(
    parser: &mut lexopt::Parser,
    flag: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<T> {
    let text = parser.value().ok().with_context(|| format!("--{flag} needs {expected}"))?;
    text.to_str()
        .and_then(parse)
        .with_context(|| format!("--{flag} needs {expected}, not {text:?}"))
}

fn help() -> Result<String> {
    let (mut help, mut defaults) = (USAGE.to_owned(), Limits::default());
    for (flag, meaning, field) in COUNTS {
        writeln!(help, "  --{:<28}{meaning} [{}]", format!("{flag} N"), field(&mut defaults))?;
    }
    for (flag, meaning, field) in TIMES {
        let seconds = field(&mut defaults).as_secs();
        writeln!(help, "  --{:<28}{meaning} [{seconds}]", format!("{flag} SECONDS"))?;
    }
    Ok(help)
}
