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
    /// Returns the world as JSON.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "lives")]
    /// struct Lives(u32);
    ///
    /// engine.spawn(Lives(3));
    /// assert!(engine.serialize()?.contains("lives"));
    ///
    /// // `Sword` has no save name, so a save would lose it.
    /// engine.spawn(Sword);
    /// assert!(engine.serialize().is_err());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Save`], which names everything that the save would lose, such as a
    /// component type that has no save name. Returns [`Error::Poisoned`] if a panic has poisoned
    /// the world.
    #[doc(alias = "to_json")]
    pub fn serialize(&self) -> Result<String, Error> {
        serialize::save_world(&self.world)
    }

    /// Writes the JSON from [`serialize`](Self::serialize) to a file. The write is atomic: if it
    /// fails or the program is killed, the old file stays intact.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let mut engine = Engine::new();
    /// # let path = folder.path().join("save.json");
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "gold")]
    /// struct Gold(u32);
    ///
    /// engine.insert_resource(Gold(250));
    /// engine.save(&path)?;
    /// assert_eq!(std::fs::read_to_string(&path)?, engine.serialize()?);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails wherever `serialize` does, and returns [`Error::Io`] if the file can't be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize()?)
    }

    /// Loads a save from JSON. It replaces all entities, and the resources that the save names.
    /// Entities keep their saved ids.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize, Component)]
    /// # #[component(save = "ammo")]
    /// # struct Ammo(u32);
    /// let gun = engine.spawn(Ammo(6));
    /// let json = engine.serialize()?;
    /// engine.despawn(gun);
    ///
    /// engine.deserialize(&json)?;
    /// assert_eq!(engine.get::<Ammo>(gun).unwrap().0, 6);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Load`] if the text is not a valid save for this build. The engine is then
    /// unchanged.
    #[doc(alias = "from_json")]
    pub fn deserialize(&mut self, text: &str) -> Result<(), Error> {
        serialize::load_world(&mut self.world, text).map_err(Error::Load)?;
        self.follow_renamed_levels();
        if let Some(recorder) = &mut self.recorder {
            recorder.has_loaded = true;
        }
        self.reload();
        Ok(())
    }

    /// Like [`deserialize`](Self::deserialize), but reads a file in UTF-8 or UTF-16.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let mut engine = Engine::new();
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize, Component)]
    /// # #[component(save = "mana")]
    /// # struct Mana(u32);
    /// # let path = folder.path().join("save.json");
    /// let wizard = engine.spawn(Mana(40));
    /// engine.save(&path)?;
    ///
    /// let mut loaded = Engine::new();
    /// loaded.load(&path)?;
    /// assert_eq!(loaded.get::<Mana>(wizard).unwrap().0, 40);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Io`] if the file can't be read, and [`Error::Load`] if it is not a valid
    /// save for this build. The engine is then unchanged.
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

    /// Returns the checks and limits that apply to saving and loading.
    pub fn save_settings(&self) -> &SaveSettings {
        &self.world.catalog.settings
    }

    /// Returns a hash of what a save would contain. Equal worlds have equal checksums on every
    /// platform.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// let before = engine.checksum()?;
    /// assert_eq!(before, Engine::new().checksum()?);
    /// engine.spawn(());
    /// assert_ne!(engine.checksum()?, before);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the world can't be saved.
    #[doc(alias = "hash")]
    pub fn checksum(&self) -> Result<u64, Error> {
        serialize::checksum(&self.world)
    }

    /// Returns the checks and limits that apply to saving and loading, mutably.
    pub fn save_settings_mut(&mut self) -> &mut SaveSettings {
        Arc::make_mut(&mut self.world.catalog.settings)
    }

    /// Returns a clone of the world, for [`restore`](Self::restore). It doesn't include subsystems
    /// or channels.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # let mut engine = Engine::new();
    /// let player = engine.spawn(Player);
    /// let snapshot = engine.snapshot();
    /// engine.despawn(player);
    ///
    /// engine.restore(&snapshot);
    /// assert!(engine.has::<Player>(player));
    /// ```
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Like [`snapshot`](Self::snapshot), but overwrites an existing snapshot and reuses its
    /// buffers.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.world.assign(&self.world);
        snapshot.world.catalog.copy_for_saving(&self.world.catalog);
    }

    /// Replaces the world with a snapshot, which may come from another engine. No hooks run, and
    /// each subsystem's `reload` is called.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// engine.insert_resource(Score(5));
    /// let mut other = Engine::new();
    /// other.restore(&engine.snapshot());
    /// assert_eq!(other.resource::<Score>()?.0, 5);
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias = "rollback")]
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.world.assign(&snapshot.world);
        self.reload();
    }

    /// Notifies the subsystems and drawers that the world was replaced. The next `step` returns
    /// their errors.
    pub(super) fn reload(&mut self) {
        self.commands.flags.clear();
        self.world.storage.stores.mark_links_stale();
        self.world.storage.untracked().follow_new_names();
        let (entities, tick) = Tick::new(&mut self.world, &mut self.commands, self.state);
        for subsystem in &mut self.subsystems.entries {
            if let Err(cause) = subsystem.state.reload(&entities, tick.resources) {
                self.deferred_errors.push(subsystem.error(
                    None,
                    None,
                    cause.context("in `reload`"),
                ));
            }
        }
        for drawer in &mut self.drawers.entries {
            if let Err(cause) = drawer.state.reload(&entities, tick.resources) {
                self.deferred_errors.push(drawer.error(None, None, cause.context("in `reload`")));
            }
        }
    }
}
