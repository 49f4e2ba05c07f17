//! Compares a library's public API with its listing from the last release. `.ci/api.sh` runs it.

mod listing;
mod rustdoc_json;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.as_slice() {
        [json, released] => check(&listing::list(Path::new(json))?, released),
        [json, released, flag] if flag == "--renew" => {
            Ok(fs::write(released, listing::list(Path::new(json))?.join("\n") + "\n")?)
        }
        _ => bail!("usage: venus-api RUSTDOC_JSON LISTING [--renew]"),
    }
}

fn check(current: &[String], path: &str) -> Result<()> {
    let text = fs::read_to_string(path).with_context(|| format!("can't read {path}"))?;
    let released: BTreeSet<&str> = text.lines().collect();
    let current: BTreeSet<&str> = current.iter().map(String::as_str).collect();
    ensure!(!released.is_empty(), "{path} is empty");

    let in_prelude = |line: &&str| line.starts_with(rustdoc_json::PRELUDE);
    let had_prelude = released.iter().any(in_prelude);
    let lost: Vec<_> = released.difference(&current).collect();
    let added: Vec<_> = current.difference(&released).copied().collect();
    if lost.is_empty() && !(had_prelude && added.iter().any(in_prelude)) {
        println!("{path}: all {} lines hold, and {} are new", released.len(), added.len());
        return Ok(());
    }
    for line in lost {
        println!("- {line}");
    }
    for line in added {
        println!("+ {line}");
    }
    bail!(
        "the API breaks {path}: restore each line marked -, and remove each prelude line marked +"
    )
}
