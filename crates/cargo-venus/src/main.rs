//! `cargo venus`: starts a game, and builds it for a browser.
#![forbid(unsafe_code)]

mod files;
mod new;
mod web;

use std::env;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use lexopt::prelude::*;

const USAGE: &str = "usage:
  cargo venus new DIR [FLAG...]     write a small playable game
    --git URL                       depend on this repository, and not on the tool's own checkout

  cargo venus web [FLAG...]         build the game here for a browser, as a folder and a zip
    -p, --package NAME              the game, if the workspace has several
    --bin NAME                      the program, if the package has several
    --example NAME                  one of the package's examples instead
    -F, --features LIST             features to build it with
    --fast                          optimize for speed, and not for the size of the download
    --out DIR                       the folder to write, in place of target/venus-web/NAME
    --serve                         then serve the folder, to this machine only
    --port N                        the port to serve on: 8000 if not given, and 0 for any free one";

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
    let mut arguments: Vec<_> = env::args_os().skip(1).collect();
    // Cargo passes the subcommand's name on.
    if arguments.first().is_some_and(|first| first == "venus") {
        arguments.remove(0);
    }
    if arguments.is_empty() || arguments.iter().any(|word| word == "--help" || word == "-h") {
        println!("{USAGE}");
        return Ok(());
    }
    let mut parser = lexopt::Parser::from_args(arguments);
    match parser.value()?.to_str() {
        Some("new") => new::run(&new_options(parser)?),
        Some("web") => web::run(&web_options(parser)?),
        Some("--version" | "-V") => {
            println!("cargo-venus {}", env!("CARGO_PKG_VERSION"));
            Ok(())
        }
        other => bail!("unknown command {:?}: use `new` or `web`", other.unwrap_or_default()),
    }
}

fn new_options(mut parser: lexopt::Parser) -> Result<new::Options> {
    let (mut folder, mut git) = (None, None);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("git") => git = Some(parser.value()?.string()?),
            Value(value) if folder.is_none() => folder = Some(value.into()),
            other => bail!("{}: see --help", other.unexpected()),
        }
    }
    let folder = folder.context("name the game's folder, as in `cargo venus new my-game`")?;
    Ok(new::Options { folder, git })
}

fn web_options(mut parser: lexopt::Parser) -> Result<web::Options> {
    let mut options = web::Options::default();
    while let Some(argument) = parser.next()? {
        match argument {
            Short('p') | Long("package") => options.package = Some(parser.value()?.string()?),
            Long(kind @ ("bin" | "example")) => {
                options.is_example = kind == "example";
                options.program = Some(parser.value()?.string()?);
            }
            Short('F') | Long("features") => options.features.push(parser.value()?.string()?),
            Long("fast") => options.is_fast = true,
            Long("out") => options.out = Some(parser.value()?.into()),
            Long("serve") => options.port = options.port.or(Some(8000)),
            Long("port") => {
                let port = parser.value()?.parse();
                options.port = Some(port.context("--port takes a number up to 65535")?);
            }
            other => bail!("{}: see --help", other.unexpected()),
        }
    }
    Ok(options)
}
