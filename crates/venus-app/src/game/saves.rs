//! A game's save slots.

use venus_2d::prelude::*;

use super::Game;
use super::autosave::Autosave;
use crate::assets;
use crate::host;
use crate::overlay::Notices;
use crate::storage::{Settings, Slot, Slots, Store};

const IN_ROOM: &str = "a game in a room can't load a save: leave the room first";

type Summary = Box<dyn Fn(&Engine) -> Result<String>>;

pub struct Saves {
    pub(super) store: Store,
    pub(super) slots: Slots,
    pub(super) settings: Settings,
    summary: Option<Summary>,
    pub(super) autosave: Option<Autosave>,
    /// It changes at each load.
    pub loads: u32,
    /// Whether ticks have failed lately.
    pub is_failing: bool,
}

impl Saves {
    pub fn open(store: Store, notices: &mut Notices) -> Self {
        let mut settings = Settings::default();
        if let Err(error) = settings.open(&store) {
            notices.warn(format!("the settings have their defaults: {error:#}"));
        }
        Self {
            store,
            slots: Slots::default(),
            settings,
            summary: None,
            autosave: None,
            loads: 0,
            is_failing: false,
        }
    }
}

/// # Save slots
///
/// These are kept in the platform's data folder, or in the browser's storage. A run without a window
/// keeps them only in memory, unless `--data` names a folder.
impl Game {
    /// Saves the world in a slot, and keeps the slot's previous save to fall back on. From a
    /// subsystem, emit a [`Request`](crate::Request).
    ///
    /// # Errors
    ///
    /// Returns an error if the name has anything but letters, digits, spaces, `-` and `_`, if the
    /// world can't be saved, or if the storage is full. The slot's old save then stays.
    pub fn save(&mut self, slot: &str) -> Result<()> {
        let saved = self.engine.serialize().map_err(Into::into);
        saved.and_then(|save| self.store_save(slot, &save)).with_context(|| cant_save(slot))
    }

    pub(super) fn store_save(&mut self, slot: &str, save: &str) -> Result<()> {
        // Whatever broke the summary may be the very reason for this save.
        let summary = self.summary().inspect_err(|error| self.notices.warn(format!("{error:#}")));
        let header = (summary.unwrap_or_default(), self.engine.ticks());
        if let Some(warning) = self.saves.slots.save(&mut self.saves.store, slot, save, header)? {
            self.notices.warn(warning);
        }
        Ok(())
    }

    /// Loads a slot. If its last save is damaged, this loads the previous one, and shows a warning.
    ///
    /// It then [patches](Engine::patch_level) the present levels that come from
    /// [asset files](crate::AssetFiles). Any other stays as it was saved, since it may have been generated.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such slot, neither save loads, or the game is in a room. The
    /// world is then unchanged.
    pub fn load(&mut self, slot: &str) -> Result<()> {
        ensure!(!self.is_in_room(), IN_ROOM);
        let loaded = self.saves.slots.load(&self.saves.store, slot, &mut self.engine);
        if let Some(warning) = loaded.with_context(|| format!("can't load the slot {slot:?}"))? {
            self.notices.warn(warning);
        }
        if let Err(error) = assets::patch_levels(&mut self.engine) {
            self.notices.warn(format!("the game goes on in its level as it was saved: {error:#}"));
        }
        self.after_load();
        Ok(())
    }

    /// Lists the slots in the order of their names, without loading them.
    ///
    /// # Errors
    ///
    /// Returns an error if the storage can't be read.
    pub fn slots(&self) -> Result<Vec<Slot>> {
        Slots::list(&self.saves.store)
    }

    /// Deletes a slot, with its previous save. A slot that doesn't exist is no error.
    ///
    /// # Errors
    ///
    /// Returns an error if the name is invalid, or a file can't be deleted.
    pub fn delete_slot(&mut self, slot: &str) -> Result<()> {
        Slots::delete(&mut self.saves.store, slot)
    }

    /// Sets the function that describes the world in a few words, such as `"Caves, 3 keys"`. Each
    /// slot stores its text, and a run without a window prints it at the end.
    pub fn set_summary(&mut self, summary: impl Fn(&Engine) -> Result<String> + 'static) {
        self.saves.summary = Some(Box::new(summary));
    }

    /// Writes a plain save to a file, as `--save` does. In a browser, `path` is a key of local storage.
    ///
    /// # Errors
    ///
    /// Returns an error if the world can't be saved, or the file can't be written.
    pub fn save_file(&self, path: &str) -> Result<()> {
        host::save_file(&self.engine, path)
    }

    /// Loads a plain save from a file, as `--load` does, and patches no level. In a browser, `path` is a key of local storage.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or loaded. The world is then unchanged.
    pub fn load_file(&mut self, path: &str) -> Result<()> {
        ensure!(!self.is_in_room(), IN_ROOM);
        host::load_file(&mut self.engine, path)?;
        self.after_load();
        Ok(())
    }

    pub(crate) fn summary(&self) -> Result<String> {
        let summary = self.saves.summary.as_ref().map(|summary| summary(&self.engine));
        summary.unwrap_or(Ok(String::new())).context("the game's summary failed")
    }

    fn after_load(&mut self) {
        self.list.teleport_all();
        self.saves.loads = self.saves.loads.wrapping_add(1);
    }
}

pub fn cant_save(slot: &str) -> String {
    format!("can't save the slot {slot:?}")
}
