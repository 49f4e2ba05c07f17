//! Parts of a world, to and from files.

use std::path::Path;

use super::Engine;
use crate::commands::StructuralChange;
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::{self, Scene, SceneOptions};

/// # Scenes
impl Engine {
    /// These entities as JSON, without resources. For a layer, pass [`ids_on`](Self::ids_on).
    pub fn serialize_scene(
        &self,
        ids: impl IntoIterator<Item = EntityId>,
    ) -> Result<String, Error> {
        serialize::save_scene(&self.world, ids.into_iter())
    }

    /// Writes [`serialize_scene`](Self::serialize_scene)'s text as [`save`](Self::save) does.
    pub fn save_scene(
        &self,
        path: impl AsRef<Path>,
        ids: impl IntoIterator<Item = EntityId>,
    ) -> Result<(), Error> {
        serialize::write_atomically(path, self.serialize_scene(ids)?)
    }

    /// Adds the entities of a scene, a level or a save with new ids, which the references among them
    /// follow. Resources that it names replace the world's. After an error, the engine is as it was.
    pub fn spawn_scene(&mut self, text: &str) -> Result<Scene, Error> {
        self.spawn_scene_with(text, &SceneOptions::new())
    }

    /// Like [`spawn_scene`](Self::spawn_scene): on another layer, with names bound to live
    /// entities, or in place of the present level.
    pub fn spawn_scene_with(&mut self, text: &str, options: &SceneOptions) -> Result<Scene, Error> {
        if let Some(&(_, id)) = options.bound.iter().find(|&&(_, id)| !self.contains(id)) {
            return Err(Error::DeadEntity { id });
        }
        let staged = serialize::read_scene(&self.world, text, options);
        let mut staged = staged.map_err(Error::Load)?;
        let adopted = std::mem::take(&mut staged.adopted);
        // An error from this call promises an unchanged engine, so those of hooks wait for `step`.
        Ok(self.direct_call(|engine| {
            staged.claim_ids(&mut engine.world);
            let replaced = options.replaced(&engine.world);
            engine.detach_survivors(&replaced);
            engine.despawn_trees(&replaced);
            let scene = staged.place(&mut engine.world);
            for (id, value) in adopted {
                let edit = StructuralChange::Add(value.__value_id());
                engine.with_hooks(id, edit, |engine| engine.world.storage.add_boxed(id, value));
            }
            engine.run_spawn_hooks(scene.ids());
            scene
        }))
    }

    /// Like [`spawn_scene_with`](Self::spawn_scene_with), from a file in UTF-8 or UTF-16.
    pub fn load_scene(
        &mut self,
        path: impl AsRef<Path>,
        options: &SceneOptions,
    ) -> Result<Scene, Error> {
        self.with_file(path.as_ref(), |engine, text| engine.spawn_scene_with(text, options))
    }

    /// Despawns what is left of a scene's instance. Bound entities stay.
    pub fn despawn_scene(&mut self, scene: &Scene) {
        self.despawn_all(scene.ids());
    }
}
