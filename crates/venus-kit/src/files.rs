//! Reads the kit's data from a game's assets.

use venus_app::prelude::*;

use crate::dialogue::Dialogues;
use crate::particles::Particles;

/// Methods of [`Engine`] that read the kit's data files, and read them again when they change. It needs
/// the feature `app`, and is sealed.
pub trait KitFiles: venus_app::AssetFiles {
    /// Defines the conversations that are in a file, as [`Dialogues::define`] reads them.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    fn add_conversations(&mut self, assets: &Assets, path: &str) -> Result<()> {
        add(self, assets, path, Dialogues::define)
    }

    /// Defines the particle effects that are in a file, as [`Particles::define`] reads them.
    ///
    /// # Errors
    ///
    /// Returns an error if the file can't be read or is invalid.
    fn add_effects(&mut self, assets: &Assets, path: &str) -> Result<()> {
        add(self, assets, path, Particles::define)
    }
}

impl KitFiles for Engine {}

fn add(
    engine: &mut (impl KitFiles + ?Sized),
    assets: &Assets,
    path: &str,
    define: fn(&mut Engine, &str) -> Result<()>,
) -> Result<()> {
    let file = path.to_owned();
    engine.add_files(assets, path, move |engine, assets| define(engine, &assets.text(&file)?))
}
