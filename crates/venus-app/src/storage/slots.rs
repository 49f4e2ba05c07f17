//! Named save slots.
//!
//! A slot's file is an ordinary save, whose first line is a comment that holds its summary. So the
//! two are replaced together, and a list of slots reads only that line.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::serde_json;

use super::{Store, text};

const MAX_NAME_LENGTH: usize = 64;
const MAX_HEADER_BYTES: usize = 16 << 10;

/// A save slot, as [`Game::slots`](crate::Game::slots) lists it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slot {
    /// The slot's name.
    pub name: String,
    /// What the game's [summary](crate::Game::set_summary) said when it was saved.
    pub summary: String,
    /// The number of ticks that had been played.
    pub ticks: u64,
    /// When it was saved.
    pub saved_at: SystemTime,
}

#[derive(Default, Serialize, Deserialize)]
struct Header {
    summary: String,
    ticks: u64,
    /// Seconds since 1970.
    saved_at: u32,
}

/// The names of a slot's files.
struct Files {
    latest: String,
    previous: String,
    /// A save that couldn't be loaded. It may be a newer version's, so it is set aside, not overwritten.
    unreadable: String,
}

impl Files {
    fn of(slot: &str) -> Result<Self> {
        check_name("slot", slot)?;
        let [latest, previous, unreadable] =
            ["", ".previous", ".unreadable"].map(|kind| format!("slot-{slot}{kind}.json"));
        Ok(Self { latest, previous, unreadable })
    }
}

/// Checks a name that becomes part of a file's name.
pub fn check_name(kind: &str, name: &str) -> Result<()> {
    let is_plain = |character: char| character.is_alphanumeric() || " -_".contains(character);
    ensure!(
        (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_plain),
        "{name:?} can't name a {kind}: use 1 to {MAX_NAME_LENGTH} letters, digits, spaces, - and _"
    );
    Ok(())
}

#[derive(Default)]
pub struct Slots {
    /// The slots whose latest save has failed to load.
    unreadable: BTreeSet<String>,
}

impl Slots {
    pub fn save(
        &mut self,
        store: &mut Store,
        slot: &str,
        engine: &Engine,
        summary: String,
    ) -> Result<()> {
        let files = Files::of(slot)?;
        let now = web_time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let header = Header { summary, ticks: engine.ticks(), saved_at: now.as_secs() as u32 };
        let header = format!("// {}\n", serde_json::to_string(&header)?);
        ensure!(
            header.len() <= MAX_HEADER_BYTES,
            "the summary is too long: keep it under {MAX_HEADER_BYTES} bytes"
        );
        let contents = header + &engine.serialize()?;
        if let Some(old) = store.read(&files.latest)? {
            let is_good = !self.unreadable.contains(slot)
                && body(&old).is_ok_and(|body| serde_json::from_str::<IgnoredAny>(body).is_ok());
            store.write(if is_good { &files.previous } else { &files.unreadable }, &old)?;
        }
        store.write(&files.latest, contents.as_bytes())?;
        self.unreadable.remove(slot);
        Ok(())
    }

    /// Loads the slot. If it had to fall back on the previous copy, it returns a warning.
    pub fn load(
        &mut self,
        store: &Store,
        slot: &str,
        engine: &mut Engine,
    ) -> Result<Option<String>> {
        let files = Files::of(slot)?;
        let mut load = |file: &str| -> Result<bool> {
            let Some(bytes) = store.read(file)? else { return Ok(false) };
            let loaded = body(&bytes).and_then(|body| Ok(engine.deserialize(body)?));
            loaded.with_context(|| store.describe(file))?;
            Ok(true)
        };
        let error = match load(&files.latest) {
            Ok(true) => return Ok(None),
            Ok(false) => {
                let names: Vec<_> = Self::list(store)?.into_iter().map(|slot| slot.name).collect();
                ensure!(
                    names.iter().any(|name| name == slot),
                    "there is no such save, only {names:?}"
                );
                anyhow!("{} is missing", store.describe(&files.latest))
            }
            Err(error) => {
                self.unreadable.insert(slot.to_owned());
                error
            }
        };
        if load(&files.previous).is_ok_and(|is_loaded| is_loaded) {
            return Ok(Some(format!(
                "loaded the previous save of {slot:?}, not the last: {error:#}"
            )));
        }
        Err(error)
    }

    pub fn delete(store: &mut Store, slot: &str) -> Result<()> {
        // The previous copy goes first, so that a failure can't leave the slot at an older save.
        let Files { latest, previous, unreadable } = Files::of(slot)?;
        [unreadable, previous, latest].iter().try_for_each(|file| store.remove(file))
    }

    pub fn list(store: &Store) -> Result<Vec<Slot>> {
        let files = store.names()?;
        let names = files.iter().filter_map(|file| {
            let name = file.strip_prefix("slot-")?.strip_suffix(".json")?;
            Some(name.strip_suffix(".previous").unwrap_or(name))
        });
        let slots = BTreeSet::from_iter(names).into_iter().filter_map(|name| {
            let Files { latest, previous, .. } = Files::of(name).ok()?;
            let header = [latest, previous].iter().find_map(|file| header(store, file));
            let Header { summary, ticks, saved_at } = header.unwrap_or_default();
            let saved_at = SystemTime::UNIX_EPOCH + Duration::from_secs(saved_at.into());
            Some(Slot { name: name.to_owned(), summary, ticks, saved_at })
        });
        Ok(slots.collect())
    }
}

fn header(store: &Store, file: &str) -> Option<Header> {
    let bytes = store.read_start(file, MAX_HEADER_BYTES as u64).ok()??;
    let line = text(bytes.split(|&byte| byte == b'\n').next()?).ok()?;
    serde_json::from_str(line.strip_prefix("//")?).ok()
}

/// Returns the save without its header. The line break stays, so that errors name the right line.
fn body(bytes: &[u8]) -> Result<&str> {
    let text = text(bytes)?;
    let header_end = text.find('\n').filter(|_| text.starts_with("//"));
    Ok(&text[header_end.unwrap_or(0)..])
}
