//! Copies entities, and pastes them into the same level or another.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::json;
use venus_2d::prelude::*;

use super::hierarchy::{topmost, translate, tree};
use super::list::ensure_has_prefab;
use super::{Session, with_level_settings};
use crate::error::ApiResult;
use crate::level::Save;
use crate::text::json::{self, respell};
use crate::text::splice::Splices;

/// A reference to an entity that wasn't copied gets a name that starts with this, which is then bound.
const OUTSIDE: &str = "an entity outside the clipboard: ";

#[derive(Default)]
pub struct Clipboard {
    scene: String,
    /// For each entity of the scene that is a root, this is its transform in the world.
    roots: Vec<Option<Transform>>,
    /// The entities that the scene refers to and doesn't hold, while their level is open.
    outside: BTreeSet<EntityId>,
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
        let roots = saved.entities.iter().map(|entity| {
            roots.contains(&entity.id).then(|| Transform::in_world(engine, entity.id))
        });
        let roots = roots.collect();
        self.clipboard = Clipboard { scene, roots, outside };
        Ok(json!({"entities": all.len()}))
    }
}

impl Clipboard {
    pub fn forget_level(&mut self) {
        self.outside.clear();
    }

    /// Spawns the entities, with the first root `at` a point or where it was. Returns the roots.
    pub fn paste(&self, engine: &mut Engine, at: Option<Vec2>) -> Result<Vec<EntityId>> {
        ensure!(!self.roots.is_empty(), "there is nothing to paste: copy something first");
        let mut taken = HashSet::from_iter(
            engine.ids().filter_map(|id| Some(engine.entity(id)?.name()?.to_owned())),
        );
        let names: HashMap<_, _> = self
            .outside
            .iter()
            .filter(|&&id| engine.contains(id))
            .map(|&id| (id, format!("{OUTSIDE}{id}")))
            .collect();
        let options =
            names.iter().fold(SceneOptions::new(), |options, (&id, name)| options.bind(name, id));
        let scene = engine.spawn_scene_with(&self.with_names(&names), &options)?;
        let (mut roots, mut offset) = (Vec::new(), None);
        for (&id, root) in scene.ids().iter().zip(&self.roots) {
            restore_text(engine, id)?;
            rename_if_taken(engine, id, &mut taken)?;
            let Some(in_world) = root else { continue };
            roots.push(id);
            if let Some(transform) = engine.get_mut::<Transform>(id) {
                *transform = *in_world;
                let by = *offset.get_or_insert(at.map_or(Vec2::ZERO, |at| at - in_world.position));
                translate(engine, id, by)?;
            }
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

/// Brings back text such as "1v1", which was taken for a reference.
fn restore_text(engine: &mut Engine, id: EntityId) -> Result<()> {
    let names = Vec::from_iter(
        engine
            .entity(id)
            .iter()
            .flat_map(|entity| entity.components())
            .map(|value| value.name().to_owned()),
    );
    for name in names {
        if let Ok(json) = engine.get_json(id, &name)
            && json.contains(OUTSIDE)
        {
            engine.set_json(id, &name, &json.replace(OUTSIDE, ""))?;
        }
    }
    Ok(())
}

/// A game finds entities by their names, so a copy must not share one.
fn rename_if_taken(engine: &mut Engine, id: EntityId, taken: &mut HashSet<String>) -> Result<()> {
    let Some(name) = engine.entity(id).and_then(|entity| entity.name()) else { return Ok(()) };
    let mut candidates =
        [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name} {number}")));
    let free = candidates.find(|candidate| taken.insert(candidate.clone())).unwrap_or_default();
    Ok(engine.set_name(id, &free)?)
}
