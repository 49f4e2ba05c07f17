//! A game's save slots, its autosave and its settings.

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_2d::Volumes;
use venus_2d::prelude::*;

use super::Game;
use crate::host;
use crate::layout::WindowSettings;
use crate::overlay::Notices;
use crate::storage::{Settings, Slot, Slots, Store, check_name};

const BUILT_IN_SETTINGS: [&str; 3] = ["bindings", "volumes", "window"];

type Summary = Box<dyn Fn(&Engine) -> Result<String>>;

struct Autosave {
    slot: String,
    seconds: f32,
    /// The seconds of play since the last autosave.
    played: f32,
}

pub struct Saves {
    store: Store,
    slots: Slots,
    settings: Settings,
    summary: Option<Summary>,
    autosave: Option<Autosave>,
    /// It changes at each load.
    pub loads: u32,
}

impl Saves {
    pub fn open(store: Store, notices: &mut Notices) -> Self {
        let mut settings = Settings::default();
        if let Err(error) = settings.open(&store) {
            notices.warn(format!("the settings have their defaults: {error:#}"));
        }
        Self { store, slots: Slots::default(), settings, summary: None, autosave: None, loads: 0 }
    }
}

/// # Save slots and settings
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
        let saved = self.summary().and_then(|summary| {
            self.saves.slots.save(&mut self.saves.store, slot, &self.engine, summary)
        });
        saved.with_context(|| format!("can't save the slot {slot:?}"))
    }

    /// Loads a slot. If its last save is damaged, this loads the previous one, and shows a warning.
    ///
    /// # Errors
    ///
    /// Returns an error if there is no such slot, or neither save loads. The world is then unchanged.
    pub fn load(&mut self, slot: &str) -> Result<()> {
        let loaded = self.saves.slots.load(&self.saves.store, slot, &mut self.engine);
        if let Some(warning) = loaded.with_context(|| format!("can't load the slot {slot:?}"))? {
            self.notices.warn(warning);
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

    /// Saves in this slot after every `seconds` of play, when the window is hidden or loses focus,
    /// and at the end. It does nothing in a run with `--load`, `--replay` or the editor, whose world
    /// isn't the player's own.
    ///
    /// # Errors
    ///
    /// Returns an error if the slot's name is invalid.
    pub fn autosave(&mut self, slot: &str, seconds: f32) -> Result<()> {
        check_name("slot", slot)?;
        if !self.has_foreign_world() {
            self.saves.autosave = Some(Autosave { slot: slot.to_owned(), seconds, played: 0.0 });
        }
        Ok(())
    }

    /// Stops saving automatically, as on the way back to a title screen.
    pub fn stop_autosave(&mut self) {
        self.saves.autosave = None;
    }

    /// Loads a slot if it exists, and then [autosaves](Self::autosave) in it every 30 seconds. Call it
    /// at the end of set-up, and the game goes on where the player left it.
    ///
    /// If the slot can't be loaded, that is a warning, and the game starts afresh. The unreadable
    /// save is set aside, and not overwritten.
    ///
    /// # Errors
    ///
    /// Returns an error if the slot's name is invalid.
    #[doc(alias = "continue")]
    pub fn resume(&mut self, slot: &str) -> Result<()> {
        self.autosave(slot, 30.0)?;
        if self.has_foreign_world() {
            return Ok(());
        }
        let loaded = self.slots().and_then(|slots| {
            if slots.iter().any(|other| other.name == slot) { self.load(slot) } else { Ok(()) }
        });
        self.tolerate(loaded)
    }

    /// Writes a plain save to a file, as `--save` does. In a browser, `path` is a key of local storage.
    ///
    /// # Errors
    ///
    /// Returns an error if the world can't be saved, or the file can't be written.
    pub fn save_file(&self, path: &str) -> Result<()> {
        host::save_file(&self.engine, path)
    }

    /// Loads a plain save from a file, as `--load` does. In a browser, `path` is a key of local storage.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or loaded. The world is then unchanged.
    pub fn load_file(&mut self, path: &str) -> Result<()> {
        host::load_file(&mut self.engine, path)?;
        self.after_load();
        Ok(())
    }

    /// Adds a [setting](Engine::insert_setting) that is kept between runs, under `name`. It starts as
    /// what was stored, or else as `default`. Any change to the resource `T` is stored.
    ///
    /// [`Bindings`], [`Volumes`] and [`WindowSettings`] are already kept in this way.
    ///
    /// # Errors
    ///
    /// Returns an error if the name is taken, or `T` can't be written as JSON. A stored value that no
    /// longer fits `T` is only a warning.
    #[doc(alias("options", "preferences"))]
    pub fn add_setting<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        default: T,
    ) -> Result<()> {
        ensure!(
            !BUILT_IN_SETTINGS.contains(&name) && !self.saves.settings.contains(name),
            "there is already a setting {name:?}: pick another name"
        );
        self.engine.insert_setting(default);
        self.keep_setting::<T>(name)
    }

    /// This comes after set-up, so that the player's choices override the game's defaults.
    pub(crate) fn keep_built_in_settings(&mut self) -> Result<()> {
        let [bindings, volumes, window] = BUILT_IN_SETTINGS;
        self.keep_setting::<Bindings>(bindings)?;
        self.keep_setting::<Volumes>(volumes)?;
        self.keep_setting::<WindowSettings>(window)
    }

    fn keep_setting<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<()> {
        let Saves { settings, store, .. } = &mut self.saves;
        if let Some(warning) = settings.add::<T>(store, &mut self.engine, name)? {
            self.notices.warn(warning);
        }
        Ok(())
    }

    pub(crate) fn store_settings(&mut self) -> Result<()> {
        let changed = self.saves.settings.store_changes(&mut self.saves.store, &self.engine);
        if changed.context("can't store the settings")?.iter().any(|name| name == "bindings") {
            for conflict in Bindings::conflicts(&self.engine).unwrap_or_default() {
                self.notices.warn(conflict);
            }
        }
        Ok(())
    }

    /// Counts `seconds` of play, and saves if that is due. With `is_leaving`, any play at all is.
    pub(crate) fn advance_autosave(&mut self, seconds: f32, is_leaving: bool) -> Result<()> {
        let Some(autosave) = &mut self.saves.autosave else { return Ok(()) };
        autosave.played += seconds;
        if autosave.played == 0.0 || !(is_leaving || autosave.played >= autosave.seconds) {
            return Ok(());
        }
        autosave.played = 0.0;
        let slot = autosave.slot.clone();
        self.save(&slot)
    }

    pub(crate) fn summary(&self) -> Result<String> {
        let summary = self.saves.summary.as_ref().map(|summary| summary(&self.engine));
        summary.unwrap_or(Ok(String::new())).context("the game's summary failed")
    }

    fn has_foreign_world(&self) -> bool {
        self.flags.first_of(&["--load", "--replay", "--edit", "--attach"]).is_some()
    }

    fn after_load(&mut self) {
        self.list.teleport_all();
        self.saves.loads = self.saves.loads.wrapping_add(1);
    }
}
