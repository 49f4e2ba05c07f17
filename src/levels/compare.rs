//! Finds out whether a level has been patched since it was entered.

use hashbrown::HashMap;

use crate::entity::EntityId;
use crate::sort::sort_by_key;
use crate::world::{DefinedEntity, PresentLevel, ValueTexts};

/// Returns whether two entries into a level built the same entities, whatever ids those got.
pub fn has_same_definition(old: &PresentLevel, new: &PresentLevel) -> bool {
    let [old_entities, new_entities] = [old, new].map(by_key);
    let pairs = || old_entities.iter().copied().zip(new_entities.iter().copied());
    let new_ids: HashMap<_, _> = pairs().map(|(old, new)| (old.entity, new.entity)).collect();
    let new_id = |id: EntityId| *new_ids.get(&id).unwrap_or(&id);
    // An id is a whole string, so it lies between two quotes.
    let is_same_piece = |(old, new): (&str, &str)| {
        old == new
            || EntityId::parse(old).is_some_and(|id| Some(new_id(id)) == EntityId::parse(new))
    };
    let is_same_text = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|text| text.split('"'));
        old.clone().count() == new.clone().count() && old.zip(new).all(is_same_piece)
    };
    let are_same_values = |old: &ValueTexts, new: &ValueTexts| {
        old.keys().eq(new.keys())
            && old.values().zip(new.values()).all(|(old, new)| is_same_text(&old.0, &new.0))
    };
    let is_same_entity = |(old, new): (&DefinedEntity, &DefinedEntity)| {
        (&old.in_file, old.layer, &old.name, old.parent.map(new_id), old.not_remembered)
            == (&new.in_file, new.layer, &new.name, new.parent, new.not_remembered)
            // A patch doesn't reach an entity that was carried out.
            && (old.away || new.away || are_same_values(&old.components, &new.components))
    };
    (old.offset, old.defined.len()) == (new.offset, new.defined.len())
        && are_same_values(&old.resources, &new.resources)
        && pairs().all(is_same_entity)
}

/// The level's own order depends on the ids that its entities got.
fn by_key(level: &PresentLevel) -> Vec<&DefinedEntity> {
    let mut entities: Vec<_> = level.defined.iter().collect();
    sort_by_key(&mut entities, |&entity| &entity.in_file);
    entities
}
