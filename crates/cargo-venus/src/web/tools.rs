//! The two things that a build for a browser needs beyond Rust: its target, and wasm-bindgen.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{TARGET, reorder};

/// Returns an error with the command that installs each thing that is missing.
pub fn check(bindgen_version: &str) -> Result<()> {
    let mut missing = Vec::new();
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let library = output(rustc, &["--print", "target-libdir", "--target", TARGET]);
    if !library.is_some_and(|folder| Path::new(&folder).is_dir()) {
        missing.push(format!(
            "Rust can't build for browsers yet. Run:\n\n    rustup target add {TARGET}"
        ));
    }
    let installed = output("wasm-bindgen".into(), &["--version"]);
    let installed = installed.as_deref().and_then(|line| line.split(' ').nth(1));
    if installed != Some(bindgen_version) {
        missing.push(format!(
            "The game needs exactly wasm-bindgen {bindgen_version}, and {} is installed. Run:\n\n    \
             cargo install wasm-bindgen-cli --version {bindgen_version}",
            installed.unwrap_or("none")
        ));
    }
    ensure!(missing.is_empty(), "a tool is missing.\n\n{}", missing.join("\n\n"));
    Ok(())
}

fn output(program: OsString, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Writes `game.js` and `game_bg.wasm` into an emptied `folder`.
pub fn bind(wasm: &Path, folder: &Path) -> Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder)
            .with_context(|| format!("can't empty {}", folder.display()))?;
    }
    let status = Command::new("wasm-bindgen")
        .args(["--target", "web", "--out-name", "game", "--no-typescript"])
        .args(["--remove-producers-section", "--out-dir"])
        .args([folder, wasm])
        .status()
        .context("can't run wasm-bindgen")?;
    ensure!(status.success(), "wasm-bindgen failed, as it says above");
    let bound = folder.join("game_bg.wasm");
    let failure = || format!("can't reorder the functions in {}", bound.display());
    let wasm = reorder::by_name(&std::fs::read(&bound).with_context(failure)?);
    std::fs::write(&bound, wasm.with_context(failure)?).with_context(failure)
}
