//! Arguments, output and saves, through the functions that `web/arena.js` provides.

use venus_2d::prelude::*;
use venus_2d::window::macroquad::logging;

use crate::window::SAVE;

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Copies up to `capacity` bytes of the string under `key`, and returns its full length, or -1
    /// if there is none. The empty key stands for the page's arguments.
    fn arena_read(key: *const u8, key_length: usize, into: *mut u8, capacity: usize) -> isize;
    /// Stores a string in local storage, and returns whether that succeeded.
    fn arena_write(key: *const u8, key_length: usize, text: *const u8, length: usize) -> bool;
}

fn read(key: &str) -> Option<String> {
    // SAFETY: the page reads `key`, and writes at most `into.len()` bytes.
    let copy = |into: &mut [u8]| unsafe {
        arena_read(key.as_ptr(), key.len(), into.as_mut_ptr(), into.len())
    };
    let mut bytes = vec![0; copy(&mut []).try_into().ok()?];
    copy(&mut bytes);
    String::from_utf8(bytes).ok()
}

pub fn arguments() -> Vec<String> {
    std::panic::set_hook(Box::new(|panic| print_error(&panic.to_string())));
    read("").unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn print_line(line: &str) {
    logging::info!("{}", line);
}

pub fn print_error(line: &str) {
    logging::error!("{}", line);
}

/// Adds the stored save to the assets, so that `?level=arena-save.json` starts from it.
pub fn with_saves(assets: Assets) -> Assets {
    match read(SAVE) {
        Some(text) => assets.with(SAVE, text.into_bytes()),
        None => assets,
    }
}

pub fn save(engine: &Engine, key: &str) -> Result<()> {
    let text = engine.serialize()?;
    // SAFETY: the page only reads the two slices.
    let is_stored = unsafe { arena_write(key.as_ptr(), key.len(), text.as_ptr(), text.len()) };
    ensure!(is_stored, "local storage is full, or switched off");
    Ok(())
}

pub fn load(engine: &mut Engine, key: &str) -> Result<()> {
    Ok(engine.deserialize(&read(key).ok_or_else(|| anyhow!("there is no save yet: press F5"))?)?)
}
