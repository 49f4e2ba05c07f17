//! Saves, scenes and snapshots.

use std::fmt;
use std::path::Path;

use super::Engine;
use crate::error::Error;
use crate::serialize::{self, SaveSettings, Scene};
use crate::storage::World;
use crate::tick::Tick;

/// A clone of a whole world: saved, transient and unregistered values alike.
#[derive(Default)]
pub struct Snapshot {
    world: World,
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.world.assign(&self.world);
        clone
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("ticks", &self.world.ticks)
            .field("entities", &self.world.layout.len)
            .finish_non_exhaustive()
    }
}

/// # Saving
impl Engine {
    /// The world as JSON, or an error that names all that would be lost.
    pub fn serialize(&self) -> Result<String, Error> {
        serialize::save_world(&self.world, &self.save_settings)
    }

    /// Writes [`serialize`](Self::serialize)'s text to a file. If that fails, or the program is
    /// killed, the old file stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        serialize::write_whole(path.as_ref(), &self.serialize()?)
    }

    /// Replaces all entities, and the resources that the text names. Saved ids are kept. After an
    /// error, the engine is as it was.
    pub fn deserialize(&mut self, text: &str) -> Result<(), Error> {
        serialize::load_world(&mut self.world, text, &self.save_settings).map_err(Error::Load)?;
        self.reload();
        Ok(())
    }

    /// Like [`deserialize`](Self::deserialize), from a file in UTF-8 or UTF-16.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let text = serialize::read_text(path, &self.save_settings)?;
        let loaded = serialize::load_world(&mut self.world, &text, &self.save_settings);
        loaded.map_err(|error| error.in_file(path))?;
        self.reload();
        Ok(())
    }

    /// Adds the text's entities with new ids, which the references among them follow. Resources
    /// that it names replace the world's. After an error, the engine is as it was.
    pub fn spawn_scene(&mut self, text: &str) -> Result<Scene, Error> {
        serialize::spawn_scene(&mut self.world, text, &self.save_settings).map_err(Error::Load)
    }

    /// The checks and limits of saving and loading.
    pub fn save_settings_mut(&mut self) -> &mut SaveSettings {
        &mut self.save_settings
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
    }

    /// Makes the world what it was at the snapshot, which may be another engine's.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.world.assign(&snapshot.world);
        self.reload();
    }

    fn reload(&mut self) {
        self.work.marks.clear();
        let (entities, tick) = Tick::open(&mut self.world, &mut self.work, 0.0);
        for subsystem in &mut self.subsystems.members {
            subsystem.state.reload(&entities, tick.resources);
        }
        for drawer in &mut self.drawers.members {
            drawer.state.reload(&entities, tick.resources);
        }
    }
}
