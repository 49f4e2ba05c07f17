//! Saving and spawning scenes, which are parts of a world.

use std::mem::take;
use std::path::Path;

use super::Engine;
use crate::commands::StructuralChange;
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::{self, Arrival, PreparedScene, Scene, SceneOptions};

/// # Scenes
impl Engine {
    /// Returns the given entities as JSON, without resources. To serialize a layer, pass
    /// [`ids_on`](Self::ids_on).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize, Component)]
    /// # #[component(save = "tree")]
    /// # struct Tree;
    /// engine.spawn_on(1, Tree);
    /// let forest = engine.serialize_scene(engine.ids_on(1))?;
    /// engine.spawn_scene(&forest)?;
    /// assert_eq!(engine.query::<&Tree>().count(), 2);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if an entity is dead, or if the scene would lose something, as with
    /// [`serialize`](Self::serialize).
    pub fn serialize_scene(
        &self,
        ids: impl IntoIterator<Item = EntityId>,
    ) -> Result<String, Error> {
        serialize::save_scene(&self.world, ids.into_iter())
    }

    /// Writes the JSON from [`serialize_scene`](Self::serialize_scene) to a file, atomically, as
    /// [`save`](Self::save) does.
    ///
    /// # Errors
    ///
    /// Fails wherever `serialize_scene` does, and if the file can't be written.
    pub fn save_scene(
        &self,
        path: impl AsRef<Path>,
        ids: impl IntoIterator<Item = EntityId>,
    ) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize_scene(ids)?)
    }

    /// Spawns the entities of a scene, a level or a save, given as JSON.
    ///
    /// The entities get new ids, and the references among them are remapped. Resources that the
    /// text names replace those in the world.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Clone, Serialize, Deserialize, Component)]
    /// #[component(save = "door")]
    /// struct Door { locked: bool }
    ///
    /// let scene = engine.spawn_scene(
    ///     r#"{"entities": [{"name": "exit", "components": {"door": {"locked": true}}}]}"#,
    /// )?;
    /// let exit = scene.find("exit").unwrap();
    /// assert!(engine.get::<Door>(exit).unwrap().locked);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Load`] if the text is not a valid scene for this build. The engine is then
    /// unchanged.
    #[doc(alias = "instantiate")]
    pub fn spawn_scene(&mut self, text: &str) -> Result<Scene, Error> {
        self.spawn_scene_with(text, &SceneOptions::new())
    }

    /// Like [`spawn_scene`](Self::spawn_scene), with options that move the scene to another layer,
    /// bind names to live entities, or replace the current level.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
    /// # let mut engine = Engine::new();
    /// # let next_level = r#"{"entities": [{}]}"#;
    /// let player = engine.spawn(Player);
    /// let sword = engine.spawn(Sword);
    /// engine.spawn_scene_with(next_level, &SceneOptions::new().replace_all_but([player]))?;
    /// assert!(engine.contains(player));
    /// assert!(!engine.contains(sword));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::DeadEntity`] if a bound or arriving entity is dead, [`Error::UnknownName`] or
    /// [`Error::BadEntry`] for an entry, and [`Error::Load`] if the text is not a valid scene for this
    /// build. The engine is then unchanged.
    #[doc(alias = "change_scene")]
    pub fn spawn_scene_with(&mut self, text: &str, options: &SceneOptions) -> Result<Scene, Error> {
        let mut named = options.bound.iter().chain(&options.arrivals);
        if let Some(&(_, id)) = named.find(|&&(_, id)| !self.contains(id)) {
            return Err(Error::DeadEntity { id });
        }
        let prepared = serialize::read_scene(&self.world, text, options)?;
        // An error from this call means that nothing changed, so `step` returns the hooks' errors.
        Ok(self.direct_call(|engine| {
            prepared.claim_ids(&mut engine.world);
            let replaced = options.replaced(&engine.world);
            engine.detach_survivors(&replaced);
            engine.despawn_trees(&replaced);
            engine.place_scene(prepared)
        }))
    }

    /// Spawns a scene whose ids have been claimed, and runs the hooks.
    pub(super) fn place_scene(&mut self, mut prepared: PreparedScene) -> Scene {
        let (adopted, arrivals) = (take(&mut prepared.adopted), take(&mut prepared.arrivals));
        let scene = prepared.place(&mut self.world);
        for (id, value) in adopted {
            self.add_with_hooks(id, value);
        }
        for Arrival { traveller, positions, .. } in arrivals {
            for entry in positions {
                let own = self.world.storage.value(traveller, entry.__value_id());
                let mut value = own.unwrap_or(&*entry).__clone();
                value.__set_position(entry.__position().unwrap_or_default());
                self.add_with_hooks(traveller, value);
            }
        }
        self.run_spawn_hooks(scene.ids());
        scene
    }

    fn add_with_hooks(&mut self, id: EntityId, value: Box<dyn Component>) {
        let change = StructuralChange::add_boxed(&*value);
        self.with_hooks(id, change, |engine| engine.world.storage.add_boxed(id, value));
    }

    /// Like [`spawn_scene_with`](Self::spawn_scene_with), but reads a file in UTF-8 or UTF-16.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let folder = tempfile::tempdir()?;
    /// # let mut engine = Engine::new();
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize, Component)]
    /// # #[component(save = "rock")]
    /// # struct Rock;
    /// # let path = folder.path().join("cave.json");
    /// let rock = engine.spawn(Rock);
    /// engine.save_scene(&path, [rock])?;
    ///
    /// let scene = engine.load_scene(&path, &SceneOptions::new().on_layer(2))?;
    /// assert_eq!(engine.ids_on(2).collect::<Vec<_>>(), scene.ids());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails wherever `spawn_scene_with` does, and if the file can't be read.
    pub fn load_scene(
        &mut self,
        path: impl AsRef<Path>,
        options: &SceneOptions,
    ) -> Result<Scene, Error> {
        self.with_file(path.as_ref(), |engine, text| engine.spawn_scene_with(text, options))
    }

    /// Despawns the remaining entities of a scene instance. Bound entities stay.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// let scene = engine.spawn_scene(r#"{"entities": [{}, {}]}"#)?;
    /// assert_eq!(engine.len(), 2);
    /// engine.despawn_scene(&scene);
    /// assert!(engine.is_empty());
    /// # anyhow::Ok(())
    /// ```
    pub fn despawn_scene(&mut self, scene: &Scene) {
        self.despawn_all(scene.ids());
    }
}
