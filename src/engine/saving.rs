//! Saves and snapshots.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use crate::commands::Tick;
use crate::error::Error;
use crate::history::Snapshot;
use crate::serialize;
use crate::world::SaveSettings;

/// # Saving
impl Engine {
    /// The world as JSON, or an error that names all that would be lost.
    pub fn serialize(&self) -> Result<String, Error> {
        serialize::save_world(&self.world)
    }

    /// Writes [`serialize`](Self::serialize)'s text to a file. If that fails, or the program is
    /// killed, the old file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize()?)
    }

    /// Replaces all entities, and the resources that the text names. Saved ids are kept. After an
    /// error, the engine is as it was.
    pub fn deserialize(&mut self, text: &str) -> Result<(), Error> {
        serialize::load_world(&mut self.world, text).map_err(Error::Load)?;
        self.reload();
        Ok(())
    }

    /// Like [`deserialize`](Self::deserialize), from a file in UTF-8 or UTF-16.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.with_file(path.as_ref(), Self::deserialize)
    }

    pub(crate) fn with_file<R>(
        &mut self,
        path: &Path,
        read: impl FnOnce(&mut Self, &str) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let text = serialize::read_text(path, self.save_settings())?;
        read(self, &text).map_err(|error| error.in_file(path))
    }

    /// The checks and limits of saving and loading.
    pub fn save_settings(&self) -> &SaveSettings {
        &self.world.catalog.settings
    }

    /// A hash of what a save would hold. Equal worlds have equal checksums, on every platform.
    pub fn checksum(&self) -> Result<u64, Error> {
        serialize::checksum(&self.world)
    }

    /// The checks and limits of saving and loading.
    pub fn save_settings_mut(&mut self) -> &mut SaveSettings {
        Arc::make_mut(&mut self.world.catalog.settings)
    }

    /// Clones the world. Subsystems and channels are no part of it.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Like [`snapshot`](Self::snapshot), reusing an old one's buffers.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.world.assign(&self.world);
        snapshot.world.catalog.share(&self.world.catalog);
    }

    /// Makes the world what it was at the snapshot, which may be another engine's.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.world.assign(&snapshot.world);
        self.reload();
    }

    pub(super) fn reload(&mut self) {
        self.commands.flags.clear();
        let (entities, tick) = Tick::new(&mut self.world, &mut self.commands, self.state);
        for subsystem in &mut self.subsystems.entries {
            if let Err(cause) = subsystem.state.reload(&entities, tick.resources) {
                self.deferred_errors.push(subsystem.failure(
                    None,
                    None,
                    cause.context("in `reload`"),
                ));
            }
        }
        for drawer in &mut self.drawers.entries {
            if let Err(cause) = drawer.state.reload(&entities, tick.resources) {
                self.deferred_errors.push(drawer.failure(None, None, cause.context("in `reload`")));
            }
        }
    }
}
