//! Replaces the entity ids inside a value, by writing it and reading it again.

use std::cell::Cell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{bad_value, codec_of, read_unchecked, to_checked_json, to_json};
use crate::component::{Component, Saving, unknown_json};
use crate::entity::{EntityId, Resolve, with_resolver};
use crate::error::Error;
use crate::json::ids_in;
use crate::world::Catalog;

/// Returns a copy of `value` with each id replaced for which `map` gives another, or `None` if it
/// holds no such id. A type without a save name can't be looked into, and gives `None` too.
///
/// `map` may also be asked about a string that only looks like an id. The copy's `#[serde(skip)]`
/// fields have their defaults, as after a load. It is an error if anything else would change.
pub fn remap_ids(
    catalog: &Catalog,
    value: &dyn Component,
    map: &mut dyn FnMut(EntityId) -> Option<EntityId>,
) -> Result<Option<Box<dyn Component>>, Error> {
    if let Some(id) =
        unknown_json(value).and_then(|json| ids_in(json).find(|&id| map(id).is_some()))
    {
        let reason =
            format!("its type is unknown, and \"{id}\" may be a reference: register the type");
        return Err(bad_value(value.name(), reason));
    }
    let Saving::Saved(name) = value.__descriptor().saving else { return Ok(None) };
    let codec = codec_of(catalog, name)?;
    let json = to_json(&codec, value)?;
    let ids: HashMap<_, _> = ids_in(&json).filter_map(|id| Some((id, map(id)?))).collect();
    if ids.is_empty() {
        return Ok(None);
    }
    to_checked_json(&codec, value)?;
    let remap = Remap::new(ids);
    let (copy, _) = with_resolver(remap.clone(), || read_unchecked(&codec, &json, false))?;
    Ok(remap.has_changed.get().then_some(copy))
}

/// A resolver that replaces some ids, and keeps the others.
#[derive(Default)]
pub struct Remap {
    ids: HashMap<EntityId, EntityId>,
    has_changed: Cell<bool>,
}

impl Remap {
    pub fn new(ids: HashMap<EntityId, EntityId>) -> Rc<Self> {
        Rc::new(Self { ids, has_changed: Cell::new(false) })
    }

    pub fn get(&self, id: EntityId) -> EntityId {
        *self.ids.get(&id).unwrap_or(&id)
    }
}

impl Resolve for Remap {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let id = EntityId::parse(reference).ok_or_else(|| format!("{reference:?} is not an id"))?;
        let new = self.ids.get(&id).inspect(|_| self.has_changed.set(true));
        Ok(*new.unwrap_or(&id))
    }
}
