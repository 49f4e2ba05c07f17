//! Arguments, output and saves, outside a browser.

use std::io::Write;

use venus_2d::prelude::*;

pub fn arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn print_line(line: &str) {
    // Ignore a closed pipe, as when the output goes to `head`.
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn print_error(line: &str) {
    eprintln!("{line}");
}

/// Saves are files here, which the assets can already read.
pub fn with_saves(assets: Assets) -> Assets {
    assets
}

pub fn save(engine: &Engine, path: &str) -> Result<()> {
    Ok(engine.save(path)?)
}

pub fn load(engine: &mut Engine, path: &str) -> Result<()> {
    Ok(engine.load(path)?)
}
