//! Finds the ids of absent entities that something still refers to.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::positions::components;
use super::saved_types::SavedTypes;
use crate::component::Component;
use crate::entity::EntityId;
use crate::json::ids_in;
use crate::world::{Levels, Transient, World};

/// Returns those of the `candidates` that `levels` refers to, or any saved value outside the `doomed`
/// entities. A value that no save holds doesn't count, or a loaded game would go on differently.
pub fn still_referenced(
    world: &World,
    levels: &Levels,
    doomed: &HashSet<EntityId>,
    candidates: &HashSet<EntityId>,
) -> BTreeSet<EntityId> {
    let mut found = BTreeSet::new();
    let mut note = |ids: &mut dyn Iterator<Item = EntityId>| {
        found.extend(ids.filter(|id| candidates.contains(id)));
    };
    for level in levels.left.values() {
        note(&mut level.refers_to.iter().copied());
    }
    for level in levels.present.iter() {
        note(&mut level.defined.iter().map(|defined| defined.entity));
        note(&mut level.bound.values().copied());
        note(&mut level.replaced_resources.values().flat_map(|json| ids_in(&json.0)));
    }
    let (structure, stores) = (&world.storage.structure, &world.storage.stores);
    let is_saved = |&id: &EntityId| world.storage.value(id, Transient::__id()).is_none();
    let survivors = structure.ids(&structure.tables.order).filter(|id| !doomed.contains(id));
    let values = survivors.filter(is_saved).flat_map(|id| components(structure, stores, id));
    let resources = world.resources.sorted().into_iter().filter(|value| !value.is::<Levels>());
    let mut types = SavedTypes::new(&world.catalog);
    for value in values.chain(resources) {
        // A value that can't be written is for a save to report.
        if let Ok(Some(saved)) = types.of(value) {
            note(&mut ids_in(types.write(&saved, value).unwrap_or_default()));
        }
    }
    found
}

/// Returns the reserved ids whose slots are really out of use. That is all of them, unless a save was
/// edited or the resource comes from another world.
pub fn valid_reservations(world: &World, levels: &Levels) -> BTreeSet<EntityId> {
    if levels.reserved.is_empty() {
        return BTreeSet::new();
    }
    let (allocator, locations) = (&world.storage.allocator, &world.storage.structure.locations);
    let mut taken: HashSet<_> = allocator.free.iter().map(|id| id.index).collect();
    let is_vacant = |id: &EntityId| {
        id.index < allocator.slots
            && locations.occupant(id.index).is_none()
            && taken.insert(id.index)
    };
    levels.reserved.iter().copied().filter(is_vacant).collect()
}
