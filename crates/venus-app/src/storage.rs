//! What a game keeps between runs: its save slots and its settings.

mod settings;
mod slots;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

pub use settings::Settings;
pub use slots::{Slot, Slots, check_name};
use venus_ecs::prelude::*;

use crate::host::Place;

/// A flat set of small files. A write either replaces a whole file, or leaves it as it was.
pub enum Store {
    Lasting(Place),
    /// For a run without a window, which must leave the player's own saves alone.
    Memory(BTreeMap<String, Vec<u8>>),
}

impl Store {
    pub fn describe(&self, name: &str) -> String {
        match self {
            Self::Lasting(place) => place.describe(name),
            Self::Memory(_) => name.to_owned(),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.read_start(name, u64::MAX)
    }

    /// Returns at least the first `limit` bytes of the file.
    fn read_start(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Lasting(place) => place.read(name, limit),
            Self::Memory(files) => Ok(files.get(name).cloned()),
        }
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Lasting(place) => place.write(name, bytes)?,
            Self::Memory(files) => {
                files.insert(name.to_owned(), bytes.to_vec());
            }
        }
        Ok(())
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        match self {
            Self::Lasting(place) => place.remove(name)?,
            Self::Memory(files) => {
                files.remove(name);
            }
        }
        Ok(())
    }

    fn names(&self) -> Result<Vec<String>> {
        match self {
            Self::Lasting(place) => place.names(),
            Self::Memory(files) => Ok(files.keys().cloned().collect()),
        }
    }
}

/// Returns a number that tells contents apart within one run.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

fn text(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).ok().context("it isn't UTF-8 text: save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}'))
}
