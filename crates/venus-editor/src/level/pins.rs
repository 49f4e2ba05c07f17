//! What a level's file spells out although it would load the same without.
//!
//! An instance's value that equals its prefab's is usually inherited. If it is pinned, it is the
//! instance's own, and stays when the prefab changes. In the same way, a level may name a resource that has
//! the game's value. The pins are a resource of the world, so that undo covers them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use venus_ecs::prelude::*;

use super::save::{Save, Values};
use crate::text::json::{self, REPLACE, is_object};
use crate::text::splice::Splices;

/// A component's name, and the keys within it.
pub type Path = Vec<String>;

#[derive(Clone, Default, PartialEq, Component)]
#[component(transient)]
pub struct Pins {
    values: Arc<BTreeMap<EntityId, BTreeSet<Path>>>,
    /// The resources that the file is to name, or not to name, whatever their values.
    pub resources: BTreeMap<String, bool>,
}

impl Pins {
    /// Finds the pins of a file, whose entities have these `ids` in `save`.
    pub(super) fn in_file(file: &str, ids: impl Iterator<Item = EntityId>, save: &Save) -> Self {
        let (keys, mut pins) = (json::members(file), Self::default());
        pins.resources = json::items(keys.get("resources").unwrap_or(&""))
            .into_iter()
            .map(|item| (item.key, true))
            .collect();
        for (id, item) in ids.zip(json::items(keys.get("entities").unwrap_or(&""))) {
            let Some(entity) = save.entity(id).filter(|entity| entity.prefab.is_some()) else {
                continue;
            };
            let typed = json::get(item.value, "components").unwrap_or_default();
            if typed != entity.components.get() || typed.contains(REPLACE) {
                let (own, inherited) = (save.components(entity), save.inherited(entity));
                let pinned = typed_paths(typed)
                    .into_iter()
                    .filter(|(path, is_whole)| *is_whole || is_inherited(path, &own, &inherited));
                pinned.for_each(|(path, _)| pins.add(id, path));
            }
        }
        pins
    }

    pub fn of_world(engine: &Engine) -> Self {
        engine.resource::<Self>().cloned().unwrap_or_default()
    }

    /// Changes the world's pins, and returns whether they differ.
    pub fn change(engine: &mut Engine, change: impl FnOnce(&mut Self)) -> bool {
        let (old, mut new) = (Self::of_world(engine), Self::of_world(engine));
        change(&mut new);
        let differs = new != old;
        if differs {
            engine.insert_resource(new);
        }
        differs
    }

    pub fn of(&self, id: EntityId) -> &BTreeSet<Path> {
        self.values.get(&id).unwrap_or(const { &BTreeSet::new() })
    }

    pub(super) fn has_values_of(&self, other: &Self) -> bool {
        self.values == other.values
    }

    pub fn add(&mut self, id: EntityId, path: Path) {
        Arc::make_mut(&mut self.values).entry(id).or_default().insert(path);
    }

    /// Removes the pins that lie within `path`, or around it.
    pub fn remove(&mut self, id: EntityId, path: &[String]) {
        let is_related = |pin: &Path| pin.starts_with(path) || path.starts_with(pin);
        if self.of(id).iter().any(is_related) {
            Arc::make_mut(&mut self.values).entry(id).or_default().retain(|pin| !is_related(pin));
        }
    }

    /// Disguises an entity's old and inherited values, so that a patch writes the pinned ones that the
    /// file lacks, and removes the inherited ones that it has.
    pub(super) fn disguise(
        &self,
        id: EntityId,
        typed: &str,
        [old, new, inherited]: &mut [Values; 3],
    ) {
        let (pins, typed) = (self.of(id), typed_paths(typed));
        for (path, is_whole) in &typed {
            if !pins.iter().any(|pin| path.starts_with(pin))
                && (*is_whole || is_inherited(path, new, inherited))
            {
                hide(old, path);
            }
        }
        for pin in pins {
            if !typed.iter().any(|(path, _)| path.starts_with(pin) || pin.starts_with(path)) {
                hide(old, pin);
            }
            hide(inherited, pin);
        }
    }
}

/// Returns the paths of the values that an override spells out, each with whether it inherits nothing.
fn typed_paths(typed: &str) -> Vec<(Path, bool)> {
    let mut all = Vec::new();
    for item in json::items(typed) {
        let is_whole = json::get(item.value, REPLACE).is_some();
        let inner = if is_object(item.value) && !is_whole {
            typed_paths(item.value)
        } else {
            vec![(Path::new(), is_whole)]
        };
        all.extend(
            inner
                .into_iter()
                .map(|(path, is_whole)| ([vec![item.key.clone()], path].concat(), is_whole)),
        );
    }
    all
}

fn value_at<'v>(values: &'v Values, path: &[String]) -> Option<&'v str> {
    path[1..].iter().try_fold(values.get(&path[0])?.as_str(), |json, key| json::get(json, key))
}

fn is_inherited(path: &[String], own: &Values, inherited: &Values) -> bool {
    value_at(own, path).is_some_and(|own| Some(own) == value_at(inherited, path))
}

/// Replaces a value with one that equals no other.
fn hide(values: &mut Values, path: &[String]) {
    let Some(part) = value_at(values, path) else { return };
    let whole = &values[&path[0]];
    let mut splices = Splices::new(whole, whole);
    splices.replace(part, r#""\u0000 hidden""#);
    let hidden = splices.finish();
    values.insert(path[0].clone(), hidden);
}
