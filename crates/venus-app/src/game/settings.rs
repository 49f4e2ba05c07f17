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
        self.keep_setting::<T>(name, false)
    }

    /// This comes after set-up, so that the player's choices override the game's defaults.
    pub(crate) fn keep_built_in_settings(&mut self) -> Result<()> {
        let [bindings, volumes, window] = BUILT_IN_SETTINGS;
        self.keep_setting::<Bindings>(bindings, true)?;
        self.keep_setting::<Volumes>(volumes, true)?;
        self.keep_setting::<WindowSettings>(window, true)
    }

    fn keep_setting<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        only_grows: bool,
    ) -> Result<()> {
        let Saves { settings, store, .. } = &mut self.saves;
        if let Some(warning) = settings.add::<T>(store, &mut self.engine, name, only_grows)? {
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
