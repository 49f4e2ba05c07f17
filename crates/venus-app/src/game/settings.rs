//! The settings that a game keeps between runs.

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_2d::Volumes;
use venus_2d::prelude::*;

use super::Game;
use super::saves::Saves;
use crate::layout::WindowSettings;

const BUILT_IN_SETTINGS: [&str; 3] = ["bindings", "volumes", "window"];

/// # Settings
impl Game {
    /// Adds a [setting](Engine::insert_setting) that is kept between runs, under `name`. It starts as
    /// what was stored, or else as `default`. Any change to the resource `T` after set-up is stored.
    /// What set-up or a plugin puts there is only another default, so the order doesn't matter.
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
        self.saves.settings.add::<T>(name, false);
        self.apply_stored_settings(Some(name))
    }

    /// This comes after set-up, so that the player's choices override the game's defaults.
    pub(crate) fn finish_settings(&mut self) -> Result<()> {
        let [bindings, volumes, window] = BUILT_IN_SETTINGS;
        self.saves.settings.add::<Bindings>(bindings, true);
        self.saves.settings.add::<Volumes>(volumes, true);
        self.saves.settings.add::<WindowSettings>(window, true);
        self.apply_stored_settings(None)
    }

    fn apply_stored_settings(&mut self, only: Option<&str>) -> Result<()> {
        let Saves { settings, store, .. } = &mut self.saves;
        for warning in settings.apply(store, &mut self.engine, only)? {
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
}
