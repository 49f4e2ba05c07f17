//! Named save slots.
//!
//! A slot's file is an ordinary save, whose first line is a comment that holds its summary. So the
//! two are replaced together, and a list of slots reads only that line.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use venus_ecs::serde_json;

use super::{Store, fingerprint, text};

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
}

impl Files {
    fn of(store: &Store, slot: &str) -> Result<Self> {
        check_name("slot", slot)?;
        Ok(Self::named(find(&names(store)?, slot).unwrap_or(slot)))
    }

    fn named(slot: &str) -> Self {
        Self { latest: format!("slot-{slot}.json"), previous: format!("slot-{slot}.previous.json") }
    }
}

/// Checks a name that becomes part of a file's name.
pub fn check_name(kind: &str, name: &str) -> Result<()> {
    let is_plain = |character: char| character.is_alphanumeric() || " -_".contains(character);
    ensure!(
        (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_plain),
        "{name:?} can't name a {kind}: use letters, digits, spaces, - and _, of 1 to {MAX_NAME_LENGTH} bytes"
    );
    Ok(())
}

#[derive(Default)]
pub struct Slots {
    /// The files that have failed to load.
    unreadable: BTreeSet<String>,
    /// The fingerprint of each file, as this run last read or wrote it.
    seen: BTreeMap<String, u64>,
}

impl Slots {
    /// Stores the text of a save. If it had to set an unreadable one aside, it returns a warning.
    pub fn save(
        &mut self,
        store: &mut Store,
        slot: &str,
        save: &str,
        (summary, ticks): (String, u64),
    ) -> Result<Option<String>> {
        let files = Files::of(store, slot)?;
        let now = web_time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let header = Header { summary, ticks, saved_at: now.as_secs() as u32 };
        let header = format!("// {}\n", serde_json::to_string(&header)?);
        ensure!(
            header.len() <= MAX_HEADER_BYTES,
            "the summary is too long: keep it under {MAX_HEADER_BYTES} bytes"
        );
        let mut warning = None;
        if let Some(old) = store.read(&files.latest)? {
            let is_good = !self.unreadable.contains(&files.latest)
                && body(&old).is_ok_and(|body| serde_json::from_str::<IgnoredAny>(body).is_ok());
            if is_good {
                store.write(&files.previous, &old)?;
            } else {
                let aside = Self::set_aside(store, slot, "unreadable")?;
                warning =
                    Some(format!("the save that couldn't be loaded is now the slot {aside:?}"));
            }
        }
        let contents = header + save;
        store.write(&files.latest, contents.as_bytes())?;
        self.unreadable.remove(&files.latest);
        self.seen.insert(files.latest, fingerprint(contents.as_bytes()));
        Ok(warning)
    }

    /// Loads the slot. If it had to fall back on the previous copy, it returns a warning.
    pub fn load(
        &mut self,
        store: &Store,
        slot: &str,
        engine: &mut Engine,
    ) -> Result<Option<String>> {
        let files = Files::of(store, slot)?;
        let mut load = |file: &str| -> Result<bool> {
            let Some(bytes) = store.read(file)? else { return Ok(false) };
            self.seen.insert(file.to_owned(), fingerprint(&bytes));
            let loaded = body(&bytes).and_then(|body| Ok(engine.deserialize(body)?));
            loaded.with_context(|| store.describe(file))?;
            Ok(true)
        };
        let error = match load(&files.latest) {
            Ok(true) => {
                self.unreadable.remove(&files.latest);
                return Ok(None);
            }
            Ok(false) => {
                let names = names(store)?;
                ensure!(find(&names, slot).is_some(), "there is no such save, only {names:?}");
                anyhow!("{} is missing", store.describe(&files.latest))
            }
            Err(error) => {
                self.unreadable.insert(files.latest);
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

    /// Notes what the slot holds, as a load would.
    pub fn look_at(&mut self, store: &Store, slot: &str) -> Result<()> {
        let file = Files::of(store, slot)?.latest;
        self.seen.extend(store.read(&file)?.map(|bytes| (file, fingerprint(&bytes))));
        Ok(())
    }

    /// Returns whether the slot holds a save that this run has neither read nor written.
    pub fn is_foreign(&self, store: &Store, slot: &str) -> Result<bool> {
        let file = Files::of(store, slot)?.latest;
        Ok(store
            .read(&file)?
            .is_some_and(|bytes| self.seen.get(&file) != Some(&fingerprint(&bytes))))
    }

    /// Copies a slot to a [free name](Self::free_name), which it returns.
    pub fn set_aside(store: &mut Store, slot: &str, kind: &str) -> Result<String> {
        let name = Self::free_name(store, slot, kind)?;
        let (from, to) = (Files::of(store, slot)?, Files::named(&name));
        for (from, to) in [(from.latest, to.latest), (from.previous, to.previous)] {
            if let Some(bytes) = store.read(&from)? {
                store.write(&to, &bytes)?;
            }
        }
        Ok(name)
    }

    pub fn exists(store: &Store, slot: &str) -> Result<bool> {
        Ok(find(&names(store)?, slot).is_some())
    }

    /// Returns a free name such as `"auto copy 1"`.
    pub fn free_name(store: &Store, slot: &str, kind: &str) -> Result<String> {
        let start = slot.char_indices().take_while(|&(at, _)| at < MAX_NAME_LENGTH / 2);
        let start: String = start.map(|(_, character)| character).collect();
        let (names, mut number) = (names(store)?, 1);
        while find(&names, &format!("{start} {kind} {number}")).is_some() {
            number += 1;
        }
        Ok(format!("{start} {kind} {number}"))
    }

    pub fn delete(store: &mut Store, slot: &str) -> Result<()> {
        // The previous copy goes first, so that a failure can't leave the slot at an older save.
        let Files { latest, previous } = Files::of(store, slot)?;
        [previous, latest].iter().try_for_each(|file| store.remove(file))
    }

    pub fn list(store: &Store) -> Result<Vec<Slot>> {
        let slots = names(store)?.into_iter().map(|name| {
            let Files { latest, previous } = Files::named(&name);
            let header = [latest, previous].iter().find_map(|file| header(store, file));
            let Header { summary, ticks, saved_at } = header.unwrap_or_default();
            let saved_at = SystemTime::UNIX_EPOCH + Duration::from_secs(saved_at.into());
            Slot { name, summary, ticks, saved_at }
        });
        Ok(slots.collect())
    }
}

/// Returns the slots' names in order.
fn names(store: &Store) -> Result<Vec<String>> {
    let files = store.names()?;
    let names = files.iter().filter_map(|file| {
        let name = file.strip_prefix("slot-")?.strip_suffix(".json")?;
        Some(name.strip_suffix(".previous").unwrap_or(name))
    });
    let names = BTreeSet::from_iter(names.filter(|name| check_name("slot", name).is_ok()));
    Ok(names.into_iter().map(str::to_owned).collect())
}

/// Returns a slot's name as it was first spelt. Some file systems ignore case, so slots do everywhere.
fn find<'a>(names: &'a [String], slot: &str) -> Option<&'a str> {
    let same = names.iter().filter(|name| name.to_lowercase() == slot.to_lowercase());
    same.map(String::as_str).min_by_key(|&name| name != slot)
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
