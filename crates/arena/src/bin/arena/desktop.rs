//! Arguments, output and saves, outside a browser.

use std::io::Write;

use venus_2d::prelude::*;

pub fn arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

pub fn say(line: &str) {
    // A reader such as `head` may have gone.
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn complain(line: &str) {
    eprintln!("{line}");
}

/// Saves are files, which the assets reach already.
pub fn with_saves(assets: Assets) -> Assets {
    assets
}

pub fn save(engine: &Engine, path: &str) -> Result<()> {
    Ok(engine.save(path)?)
}

pub fn load(engine: &mut Engine, path: &str) -> Result<()> {
    Ok(engine.load(path)?)
}
