//! `Snapshot`, a copy of a world that is independent of its engine.

use std::fmt;
use std::path::Path;

use crate::error::Error;
use crate::serialize;
use crate::world::World;

/// A clone of a whole world, including its transient and unregistered values.
///
/// A snapshot is `Send`, so an autosave costs the game's thread only the clone:
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let engine = Engine::new();
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("auto.json");
/// let snapshot = engine.snapshot();
/// let autosave = std::thread::spawn(move || snapshot.save(path));
/// // The game goes on. Once `autosave.is_finished()`:
/// autosave.join().expect("saving doesn't panic")?;
/// # anyhow::Ok(())
/// ```
#[derive(Default)]
#[doc(alias = "checkpoint", alias = "rollback")]
pub struct Snapshot {
    pub(crate) world: World,
}

impl Snapshot {
    /// Returns the snapshot as JSON, like [`Engine::serialize`](crate::Engine::serialize).
    ///
    /// # Errors
    ///
    /// Fails if the save would lose anything, such as a component without a save name, or would
    /// exceed a limit in the [`SaveSettings`](crate::SaveSettings).
    pub fn serialize(&self) -> Result<String, Error> {
        serialize::save_world(&self.world)
    }

    /// Writes the snapshot to a file, like [`Engine::save`](crate::Engine::save).
    ///
    /// # Errors
    ///
    /// Fails if [`serialize`](Self::serialize) fails or the file can't be written. An existing file
    /// is then left intact.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize()?)
    }

    /// Loads a save or a level into the snapshot, like [`Engine::deserialize`](crate::Engine::deserialize).
    /// It uses the prefabs, declarations and settings that the engine had when the snapshot was taken.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Load`] if the text is not a valid save for this build. The snapshot is then
    /// unchanged.
    pub fn deserialize(&mut self, text: &str) -> Result<(), Error> {
        serialize::load_world(&mut self.world, text).map_err(Error::Load)
    }

    /// Takes the resource with this save name out of the snapshot, if it is there. Its save then says
    /// nothing about that resource, so an engine that loads it keeps its own.
    pub fn omit_resource(&mut self, name: &str) {
        self.world.resources.retain(|resource| resource.name() != name);
    }

    /// Returns a hash of what a save would hold, like
    /// [`Engine::checksum`](crate::Engine::checksum).
    ///
    /// # Errors
    ///
    /// Fails if the snapshot can't be serialized.
    pub fn checksum(&self) -> Result<u64, Error> {
        serialize::checksum(&self.world)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut world = World::default();
        world.assign(&self.world);
        world.catalog.copy_for_saving(&self.world.catalog);
        Self { world }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("ticks", &self.world.ticks)
            .field("entities", &self.world.storage.structure.locations.len())
            .finish_non_exhaustive()
    }
}
