//! Finds the entities that go with each level that is left.
//!
//! A tree of entities goes where its root does. A root belongs to the level that spawned it, unless it
//! has moved into the area of another. A root that no level spawned belongs to the level in whose area it is.

use hashbrown::{HashMap, HashSet};

use super::positions::position_holder;
use super::saved_types::SavedTypes;
use crate::entity::EntityId;
use crate::world::{DefinedEntity, LevelArea, Persistent, PresentLevel, World};

#[derive(Clone, Copy, PartialEq)]
pub enum Leaving<'n> {
    /// Every level is left, and the entities of none go with the current one.
    All,
    One(&'n str),
    /// The level will be entered again at once, so only the entities that it spawned go.
    ToReload(&'n str),
}

impl Leaving<'_> {
    pub fn includes(self, level: &str) -> bool {
        match self {
            Self::All => true,
            Self::One(name) | Self::ToReload(name) => name == level,
        }
    }
}

/// Returns the entities that go, in iteration order of their roots and each after its parent. Each has
/// the index of its level, which is 0 if none is present.
pub fn members(
    world: &World,
    present: &[&PresentLevel],
    leaving: Leaving,
    kept: impl Iterator<Item = EntityId>,
) -> Vec<(EntityId, usize)> {
    let (structure, stores) = (&world.storage.structure, &world.storage.stores);
    let mut homes = Homes::new(world, present, !matches!(leaving, Leaving::ToReload(_)));
    let leaves_all = leaving == Leaving::All;
    // The player stands in a level's area, and may even be one of its entities, but must not go with it.
    let bound = present.iter().filter(|_| !leaves_all).flat_map(|level| {
        let needs_them = matches!(leaving, Leaving::One(name) if name != level.name);
        let (guests, spawned_by) = (level.bound.values().chain(&level.arrived), &homes.spawned_by);
        guests.copied().filter(move |id| needs_them || !spawned_by.contains_key(id))
    });
    let persistent = stores.of::<Persistent>().into_iter();
    let persistent = persistent.flat_map(|store| structure.rows_with_value(store).map(|at| at.id));
    let kept: HashSet<_> = kept.chain(bound).chain(persistent).collect();

    let (mut members, mut stack) = (Vec::new(), Vec::new());
    let roots = structure.ids(&structure.tables.order);
    for root in roots.filter(|&id| structure.hierarchy.parent(id).is_none() && !kept.contains(&id))
    {
        let level = match homes.of(root) {
            Some(level) if leaving.includes(&present[level].name) => level,
            None if leaves_all => 0,
            _ => continue,
        };
        stack.push(root);
        while let Some(id) = stack.pop() {
            members.push((id, level));
            stack.extend(structure.hierarchy.children(id).filter(|child| !kept.contains(child)));
        }
    }
    members
}

struct Homes<'w> {
    world: &'w World,
    spawned_by: HashMap<EntityId, (usize, Option<&'w DefinedEntity>)>,
    /// One for each present level.
    areas: Vec<Option<LevelArea>>,
    types: SavedTypes<'w>,
}

impl<'w> Homes<'w> {
    fn new(world: &'w World, present: &[&'w PresentLevel], uses_areas: bool) -> Self {
        let mut spawned_by = HashMap::new();
        for (index, level) in present.iter().enumerate() {
            let defined = level.defined.iter().filter(|defined| !defined.away);
            spawned_by.extend(defined.map(|defined| (defined.entity, (index, Some(defined)))));
        }
        // An entity that has moved to another level may still be listed by the one that defines it.
        for (index, level) in present.iter().enumerate() {
            spawned_by.extend(level.added.iter().map(|&id| (id, (index, None))));
        }
        let areas = present.iter().map(|level| {
            let area = world.catalog.level_areas.get(&level.name).filter(|_| uses_areas)?;
            Some(LevelArea { offset: level.offset, ..*area })
        });
        Self { world, spawned_by, areas: areas.collect(), types: SavedTypes::new(&world.catalog) }
    }

    fn of(&mut self, root: EntityId) -> Option<usize> {
        let spawned_by = self.spawned_by.get(&root).copied();
        self.moved_into(root, spawned_by).or(spawned_by.map(|(level, _)| level))
    }

    fn moved_into(
        &mut self,
        root: EntityId,
        spawned_by: Option<(usize, Option<&DefinedEntity>)>,
    ) -> Option<usize> {
        let own_area = match spawned_by {
            Some((level, _)) => Some(self.areas[level]?),
            None => None,
        };
        let storage = &self.world.storage;
        let holder = position_holder(&storage.structure, &storage.stores, root)?;
        let position = holder.__position()?;
        if own_area.is_some_and(|area| area.contains(position)) {
            return None;
        }
        // A level may place scenery outside its own area.
        if let Some((_, Some(defined))) = spawned_by {
            let saved = self.types.of(holder).ok()??;
            if *defined.components.get(&saved.name)?.0 == *self.types.write(&saved, holder).ok()? {
                return None;
            }
        }
        self.areas.iter().position(|area| area.is_some_and(|area| area.contains(position)))
    }
}
