//! Reads and moves entities' positions, through their `Positioned` components.

use crate::component::Component;
use crate::entity::EntityId;
use crate::world::{Stores, Structure};

pub const ZERO: [f32; 2] = [0.0; 2];

pub fn shift(value: &mut dyn Component, by: [f32; 2]) {
    if let Some([x, y]) = value.__position().filter(|_| by != ZERO) {
        value.__set_position([x + by[0], y + by[1]]);
    }
}

/// Iterates over a live entity's components, in an order that differs from run to run.
pub fn components<'w>(
    structure: &'w Structure,
    stores: &'w Stores,
    id: EntityId,
) -> impl Iterator<Item = &'w dyn Component> {
    structure.locate(id).into_iter().flat_map(move |location| {
        let all = structure.table(location.table).components();
        all.filter_map(move |component| stores.get(component).value(location))
    })
}

/// Returns the component that holds the entity's position. Of several, it is the first by name.
pub fn position_holder<'w>(
    structure: &'w Structure,
    stores: &'w Stores,
    id: EntityId,
) -> Option<&'w dyn Component> {
    let holders = components(structure, stores, id).filter(|value| value.__position().is_some());
    holders.reduce(|a, b| if a.name() <= b.name() { a } else { b })
}

/// Adds up the positions of the entity and its ancestors. It knows nothing of rotation and scale.
pub fn world_position(structure: &Structure, stores: &Stores, id: EntityId) -> Option<[f32; 2]> {
    let lineage = std::iter::successors(Some(id), |&id| structure.hierarchy.parent(id));
    let positions = lineage.filter_map(|id| position_holder(structure, stores, id)?.__position());
    positions.reduce(|a, b| [a[0] + b[0], a[1] + b[1]])
}
