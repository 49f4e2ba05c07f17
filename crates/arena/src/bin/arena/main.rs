//! `cargo run --release -p arena`; add `-- --help` for the flags.

#[cfg(feature = "editor")]
mod editor;
mod flags;
#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop.rs")]
mod host;
#[cfg(feature = "net")]
mod net;
mod window;

use std::process::ExitCode;

use arena::{DT, Progress, VIEW, bot, level};
use flags::{Flags, USAGE};
use venus_2d::prelude::*;

fn main() -> ExitCode {
    match Flags::parse(host::arguments()).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            host::print_error(&format!("arena: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(flags: Flags) -> Result<()> {
    if flags.help {
        host::print_line(USAGE);
        return Ok(());
    }
    #[cfg(feature = "editor")]
    if let Some(folder) = &flags.edit {
        return editor::run(folder, flags.port);
    }
    let assets = match &flags.attach {
        Some(folder) => arena::assets(folder).confined(),
        None => host::with_saves(arena::assets(".")),
    };
    let mut engine = arena::engine(&assets)?;
    level::begin(&mut engine, &assets, &flags.level, 1)?;
    #[cfg(feature = "net")]
    if flags.is_networked() {
        let session = net::connect(&mut engine, &flags)?;
        if !flags.is_headless() {
            return net::play(engine, session, assets, flags);
        }
        net::run(&mut engine, session, &flags)?;
        return finish(&mut engine, assets, &flags);
    }
    if !flags.is_headless() {
        return window::play(engine, assets, flags);
    }
    for _ in 0..flags.tick_count() {
        if flags.bot {
            bot::input(&engine, 0)?.send(&mut engine, 0);
        }
        engine.step(DT)?;
    }
    finish(&mut engine, assets, &flags)
}

fn finish(engine: &mut Engine, assets: Assets, flags: &Flags) -> Result<()> {
    if let Some(path) = &flags.save {
        host::save(engine, path)?;
    }
    if let Some(path) = &flags.screenshot {
        let mut list = DrawList::new(VIEW);
        engine.draw(&mut list, 0.0)?;
        std::fs::write(path, Painter::new(assets).png(&list, 3.0)?)
            .with_context(|| format!("can't write {path}"))?;
    }
    let Progress { level, score } = engine.resource()?;
    host::print_line(&format!("tick {}, in {level}, score {score}", engine.ticks()));
    host::print_line(&format!("checksum {:016x}", engine.checksum()?));
    Ok(())
}
