//! A world outside its engine.

use std::fmt;
use std::path::Path;

use crate::error::Error;
use crate::serialize;
use crate::world::World;

/// A clone of a whole world: saved, transient and unregistered values alike.
///
/// It is `Send`, so an autosave costs the game only the clone:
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
pub struct Snapshot {
    pub(crate) world: World,
}

impl Snapshot {
    /// As [`Engine::serialize`](crate::Engine::serialize).
    pub fn serialize(&self) -> Result<String, Error> {
        serialize::save_world(&self.world)
    }

    /// As [`Engine::save`](crate::Engine::save).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize()?)
    }

    /// As [`Engine::checksum`](crate::Engine::checksum).
    pub fn checksum(&self) -> Result<u64, Error> {
        serialize::checksum(&self.world)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let mut world = World::default();
        world.assign(&self.world);
        world.catalog.share(&self.world.catalog);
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
