//! Copies entities, and pastes them into the same level or another.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::json;
use venus_2d::prelude::*;

use super::hierarchy::{reparent, topmost, translate, tree};
use super::list::ensure_has_prefab;
use super::references::{ALIAS, relink, restore_text};
use super::{Session, with_level_settings};
use crate::error::ApiResult;
use crate::level::{Save, SavedEntity};
use crate::text::json::{self, respell};
use crate::text::splice::Splices;

#[derive(Default)]
pub struct Clipboard {
    scene: String,
    entities: Vec<Copied>,
    is_from_this_level: bool,
    /// The entities that the scene refers to and doesn't hold.
    outside: BTreeSet<EntityId>,
}

/// An entity of the scene, as it was in its level.
struct Copied {
    id: EntityId,
    /// A root has its transform in the world, and its parent.
    root: Option<(Transform, Option<EntityId>)>,
}

impl Session {
    pub fn copy(&mut self, engine: &mut Engine, ids: &[EntityId]) -> ApiResult {
        let roots = topmost(engine, ids)?;
        let all: HashSet<_> = roots.iter().flat_map(|&root| tree(engine, root)).collect();
        all.iter().try_for_each(|&id| ensure_has_prefab(engine, id))?;
        let scene =
            with_level_settings(engine, |engine| engine.serialize_scene(all.iter().copied()))?;
        let (saved, roots) = (Save::parse(&scene)?, HashSet::<_>::from_iter(roots));
        let references = saved.entities.iter().flat_map(|entity| entity.references());
        let outside = references.filter(|id| !all.contains(id) && engine.contains(*id)).collect();
        let entities = saved.entities.iter().map(|&SavedEntity { id, .. }| Copied {
            id,
            root: roots.contains(&id).then(|| (Transform::in_world(engine, id), engine.parent(id))),
        });
        let entities = entities.collect();
        self.clipboard = Clipboard { scene, entities, is_from_this_level: true, outside };
        Ok(json!({"entities": all.len()}))
    }
}

impl Clipboard {
    pub fn forget_level(&mut self) {
        self.is_from_this_level = false;
    }

    /// Spawns the entities, with the first root `at` a point or where it was. Returns the roots. In their own
    /// level they keep their parents and references, and take the place of originals that have been cut.
    pub fn paste(
        &self,
        engine: &mut Engine,
        holding_types: &[String],
        at: Option<Vec2>,
    ) -> Result<Vec<EntityId>> {
        ensure!(!self.entities.is_empty(), "there is nothing to paste: copy something first");
        let mut taken = HashSet::from_iter(
            engine.ids().filter_map(|id| Some(engine.entity(id)?.name()?.to_owned())),
        );
        let names: HashMap<_, _> = self
            .outside
            .iter()
            .filter(|&&id| self.is_from_this_level && engine.contains(id))
            .map(|&id| (id, format!("{ALIAS}{id}")))
            .collect();
        let options =
            names.iter().fold(SceneOptions::new(), |options, (&id, name)| options.bind(name, id));
        let is_cut = Vec::from_iter(
            self.entities
                .iter()
                .map(|copied| self.is_from_this_level && !engine.contains(copied.id)),
        );
        let others = Vec::from_iter(engine.ids());
        let scene = engine.spawn_scene_with(&self.with_names(&names), &options)?;
        let (mut roots, mut offset) = (Vec::new(), None);
        for (&id, Copied { root, .. }) in scene.ids().iter().zip(&self.entities) {
            let components = Vec::from_iter(
                engine
                    .entity(id)
                    .iter()
                    .flat_map(|entity| entity.components())
                    .map(|value| value.name().to_owned()),
            );
            components.iter().try_for_each(|component| restore_text(engine, id, component))?;
            rename_if_taken(engine, id, &mut taken)?;
            let Some((in_world, parent)) = *root else { continue };
            roots.push(id);
            if let Some(transform) = engine.get_mut::<Transform>(id) {
                *transform = in_world;
                let by = *offset.get_or_insert(at.map_or(Vec2::ZERO, |at| at - in_world.position));
                translate(engine, id, by)?;
            }
            if parent.is_some_and(|parent| {
                self.is_from_this_level && engine.contains(parent) && !scene.ids().contains(&parent)
            }) {
                reparent(engine, id, parent)?;
            }
        }
        let pairs = self.entities.iter().map(|copied| copied.id).zip(scene.ids().iter().copied());
        let new_ids: HashMap<_, _> =
            pairs.zip(is_cut).filter_map(|(pair, is_cut)| is_cut.then_some(pair)).collect();
        if !new_ids.is_empty() {
            relink(engine, holding_types, &others, &new_ids)?;
        }
        Ok(roots)
    }

    fn with_names(&self, names: &HashMap<EntityId, String>) -> String {
        let json = self.scene.as_str();
        let mut splices = Splices::new(json, json);
        for entity in json::items(json::get(json, "entities").unwrap_or_default()) {
            if let Some(components) = json::get(entity.value, "components") {
                splices.replace(components, &respell(components, |id| names.get(&id).cloned()));
            }
        }
        splices.finish()
    }
}

/// A game finds entities by their names, so a copy must not share one.
fn rename_if_taken(engine: &mut Engine, id: EntityId, taken: &mut HashSet<String>) -> Result<()> {
    let Some(name) = engine.entity(id).and_then(|entity| entity.name()) else { return Ok(()) };
    let stem = name
        .rsplit_once(' ')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(name, |(stem, _)| stem);
    let mut candidates =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    let free = candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default();
    Ok(engine.set_name(id, &free)?)
}
