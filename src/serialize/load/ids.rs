//! Reads a file's ids, names and layers, and its id allocator.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::document::{Document, LoadResult};
use crate::entity::{Allocator, EntityId};
use crate::error::LoadError;
use crate::serialize::prefab::layer_of;
use crate::world::Catalog;

pub const TOO_MANY_SLOTS: &str =
    "more id slots are counted than listed: correct it, or raise `max_unlisted_ids`";

/// Everything that a file says about one entity, except its components and its parent.
pub struct EntityHeader<'t> {
    /// Only a file with an allocator has saved ids. In any other file, every id is a name.
    pub saved_id: Option<EntityId>,
    /// An `"id"` that is a name. It must be unique.
    pub label: Option<Cow<'t, str>>,
    pub name: Option<Cow<'t, str>>,
    pub layer: i32,
}

impl EntityHeader<'_> {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().or(self.label.as_deref())
    }
}

/// With stable ids, an `"id"` is a key that an editor has made up, and the entity may have a name too.
pub fn headers<'t>(
    document: &Document<'t>,
    catalog: &Catalog,
    has_stable_ids: bool,
) -> LoadResult<Vec<EntityHeader<'t>>> {
    let mut headers = Vec::with_capacity(document.outline.entities.len());
    for (index, raw) in document.outline.entities.iter().enumerate() {
        let text = |key, token| match document.read_string(key, token, Some(index))? {
            text if text.is_empty() => {
                Err(document.invalid(token, Some(index), format!("{key:?} is empty: leave it out")))
            }
            text => Ok(text),
        };
        let id = raw.id.map(|token| text("id", token)).transpose()?;
        let saved_id =
            id.as_deref().filter(|_| document.outline.ids.is_some()).and_then(EntityId::parse);
        if let Some(token) = raw.id
            && saved_id.is_some_and(EntityId::is_dangling)
        {
            return Err(document.invalid(token, Some(index), "generations start at 1"));
        }
        let layer = raw
            .layer
            .map(|json| json.parse().or_else(|_| document.read("layer", json, Some(index))));
        let layer = layer.transpose()?;
        let name = raw.name.map(|token| text("name", token)).transpose()?;
        let label = id.filter(|_| saved_id.is_none());
        if let (Some(token), Some(label), Some(name)) = (raw.name, &label, &name)
            && label != name
            && !has_stable_ids
            && EntityId::parse(label).is_none()
        {
            let problem = "its \"id\" is a name already, and an entity has only one: drop \"name\"";
            return Err(document.invalid(token, Some(index), problem));
        }
        let inherited = raw.prefab.map(|token| {
            let prefab = text("prefab", token)?;
            layer_of(catalog, &(*prefab).into())
                .map_err(|error| document.invalid(token, Some(index), error))
        });
        let layer = layer.or(inherited.transpose()?).unwrap_or(0);
        headers.push(EntityHeader { saved_id, label, name, layer });
    }
    Ok(headers)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedAllocator {
    pub slots: u32,
    pub free: Vec<EntityId>,
    #[serde(skip_serializing_if = "is_zero")]
    pub outside: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl SavedAllocator {
    pub fn read(document: &Document) -> LoadResult<Self> {
        document.read_or_default("ids", document.outline.ids)
    }
}

pub fn duplicate_id_error(document: &Document, index: usize) -> Box<LoadError> {
    let token = document.outline.entities[index].id.expect("only an id can repeat");
    document.invalid(
        token,
        Some(index),
        "an earlier entity has this id: change it, or leave it out",
    )
}

/// Reads the file's allocator, and checks it against the entities. Slots that the file doesn't list
/// are never reused, so references to entities that were deleted by hand stay invalid.
pub fn saved_allocator(document: &Document, headers: &[EntityHeader]) -> LoadResult<Allocator> {
    let Some(json) = document.outline.ids else {
        return Ok(Allocator::default());
    };
    let SavedAllocator { slots, free, outside } = SavedAllocator::read(document)?;
    let limit = (headers.len() + free.len()).saturating_add(document.settings.max_unlisted_ids);
    let limit = limit.min(u32::MAX as usize - headers.len() - 1);
    let free_end = free.iter().map(|id| id.index as usize + 1).max().unwrap_or(0);
    if free_end.max(slots as usize) > limit {
        return Err(document.invalid(json, None, TOO_MANY_SLOTS));
    }
    if outside > u32::MAX / 2 {
        return Err(document.invalid(
            json,
            None,
            "\"outside\" is too large to be a count: correct it",
        ));
    }
    let mut taken = vec![false; free_end.max(slots as usize)];
    for (index, header) in headers.iter().enumerate() {
        let Some(slot) = header.saved_id.map(|id| id.index as usize) else { continue };
        if slot >= limit {
            let token = document.outline.entities[index].id.unwrap_or(json);
            return Err(document.invalid(token, Some(index), TOO_MANY_SLOTS));
        }
        taken.resize(taken.len().max(slot + 1), false);
        if std::mem::replace(&mut taken[slot], true) {
            return Err(duplicate_id_error(document, index));
        }
    }
    if let Some(id) = free.iter().find(|id| std::mem::replace(&mut taken[id.index as usize], true))
    {
        let problem =
            format!("{id} is listed as free, but its slot is taken: remove it from \"free\"");
        return Err(document.invalid(json, None, problem));
    }
    Ok(Allocator { slots: taken.len() as u32, free, dangling: outside })
}

/// Returns the entities' indices, sorted by layer. New archetype tables are then added at the end
/// of the table order, which is cheapest.
pub fn by_layer(headers: &[EntityHeader]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..headers.len()).collect();
    order.sort_unstable_by_key(|&index| (headers[index].layer, index));
    order
}
