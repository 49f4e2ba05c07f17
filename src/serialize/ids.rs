//! Gives a file's entities their ids, and leads the references in its components to them.

use std::borrow::Cow;
use std::cell::RefCell;

use hashbrown::HashMap;
use serde::Deserialize;

use super::document::{Document, Loaded};
use crate::entity::{Allocator, EntityId, Resolve};
use crate::names::nearest;

/// What a file says of one entity, its components aside.
pub struct Heading<'t> {
    /// Only a file with an allocator has these. In others, every id is a name.
    pub saved_id: Option<EntityId>,
    /// An `"id"` that is a name, and so is unique.
    label: Option<Cow<'t, str>>,
    name: Option<Cow<'t, str>>,
    pub layer: i32,
}

impl Heading<'_> {
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().or(self.label.as_deref())
    }
}

pub fn headings<'t>(document: &Document<'t>) -> Loaded<Vec<Heading<'t>>> {
    let mut headings = Vec::with_capacity(document.outline.entities.len());
    for (index, raw) in document.outline.entities.iter().enumerate() {
        let text = |key, token| match document.text_of(key, token, Some(index))? {
            text if text.is_empty() => {
                Err(document.invalid(token, Some(index), format!("{key:?} is empty: leave it out")))
            }
            text => Ok(text),
        };
        let id = raw.id.map(|token| text("id", token)).transpose()?;
        let saved_id =
            id.as_deref().filter(|_| document.outline.ids.is_some()).and_then(EntityId::parse);
        if let (Some(token), true) = (raw.id, saved_id.is_some_and(EntityId::is_ghost)) {
            return Err(document.invalid(token, Some(index), "generations start at 1"));
        }
        let layer = raw
            .layer
            .map(|json| json.parse().or_else(|_| document.read("layer", json, Some(index))));
        let layer = layer.transpose()?;
        let name = raw.name.map(|token| text("name", token)).transpose()?;
        let label = id.filter(|_| saved_id.is_none());
        headings.push(Heading { saved_id, label, name, layer: layer.unwrap_or(0) });
    }
    Ok(headings)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedAllocator {
    slots: u32,
    free: Vec<EntityId>,
    outside: u32,
}

fn repeated(document: &Document, index: usize) -> Box<crate::error::LoadError> {
    let token = document.outline.entities[index].id.expect("only an id can repeat");
    document.invalid(
        token,
        Some(index),
        "an earlier entity has this id: change it, or leave it out",
    )
}

/// The file's allocator, checked against its entities. Slots that it doesn't list are never reused,
/// so references to entities that were deleted by hand stay dead.
pub fn saved_allocator(document: &Document, headings: &[Heading]) -> Loaded<Allocator> {
    let Some(json) = document.outline.ids else {
        return Ok(Allocator::default());
    };
    let SavedAllocator { slots, free, outside } = document.read("ids", json, None)?;
    let limit = (headings.len() + free.len()).saturating_add(document.settings.max_unlisted_ids);
    let limit = limit.min(u32::MAX as usize - headings.len() - 1);
    let too_many = "more id slots are counted than listed: correct it, or raise `max_unlisted_ids`";
    let free_end = free.iter().map(|id| id.index as usize + 1).max().unwrap_or(0);
    if free_end.max(slots as usize) > limit {
        return Err(document.invalid(json, None, too_many));
    }
    let mut taken = vec![false; free_end.max(slots as usize)];
    for (index, heading) in headings.iter().enumerate() {
        let Some(slot) = heading.saved_id.map(|id| id.index as usize) else { continue };
        if slot >= limit {
            let token = document.outline.entities[index].id.unwrap_or(json);
            return Err(document.invalid(token, Some(index), too_many));
        }
        taken.resize(taken.len().max(slot + 1), false);
        if std::mem::replace(&mut taken[slot], true) {
            return Err(repeated(document, index));
        }
    }
    if let Some(id) = free.iter().find(|id| std::mem::replace(&mut taken[id.index as usize], true))
    {
        let problem =
            format!("{id} is listed as free, but its slot is taken: remove it from \"free\"");
        return Err(document.invalid(json, None, problem));
    }
    Ok(Allocator { slots: taken.len() as u32, free, ghosts: outside })
}

/// Where the references in one file lead.
pub struct References {
    /// `None` where several entities have the name.
    by_name: HashMap<Box<str>, Option<EntityId>>,
    has_saved_ids: bool,
    /// `None` where saved ids are kept as they are.
    remapped: Option<RefCell<Remapped>>,
}

struct Remapped {
    ids: HashMap<EntityId, EntityId>,
    ghosts: u32,
}

impl References {
    /// `ids` go with `headings`. With `ghosts`, saved ids are remapped, and those that lead outside
    /// become the never-live ids after that number.
    pub fn new(
        document: &Document,
        headings: &[Heading],
        ids: &[EntityId],
        ghosts: Option<u32>,
    ) -> Loaded<Self> {
        let mut by_name = HashMap::<Box<str>, _>::new();
        let mut labels = HashMap::new();
        let mut saved = HashMap::new();
        for (index, (heading, &id)) in headings.iter().zip(ids).enumerate() {
            if let Some(name) = heading.name.as_deref() {
                by_name.entry(name.into()).and_modify(|held| *held = None).or_insert(Some(id));
            }
            let is_repeated = match (&heading.label, heading.saved_id) {
                (Some(label), _) => labels.insert(Box::from(&**label), Some(id)).is_some(),
                (_, Some(saved_id)) if ghosts.is_some() => saved.insert(saved_id, id).is_some(),
                _ => false,
            };
            if is_repeated {
                return Err(repeated(document, index));
            }
        }
        by_name.extend(labels);
        let remapped = ghosts.map(|ghosts| RefCell::new(Remapped { ids: saved, ghosts }));
        Ok(Self { by_name, has_saved_ids: document.outline.ids.is_some(), remapped })
    }

    /// How many never-live ids there are now, where ids are remapped.
    pub fn ghosts(&self) -> Option<u32> {
        self.remapped.as_ref().map(|remapped| remapped.borrow().ghosts)
    }

    fn of_saved(&self, saved: EntityId) -> EntityId {
        let Some(remapped) = self.remapped.as_ref().filter(|_| saved != EntityId::NONE) else {
            return saved;
        };
        let Remapped { ids, ghosts } = &mut *remapped.borrow_mut();
        *ids.entry(saved).or_insert_with(|| {
            *ghosts = ghosts.saturating_add(1);
            EntityId::ghost(*ghosts)
        })
    }
}

impl Resolve for References {
    fn resolve(&self, reference: &str) -> Result<EntityId, String> {
        let saved = EntityId::parse(reference);
        if let Some(saved) = saved.filter(|_| self.has_saved_ids) {
            return Ok(self.of_saved(saved));
        }
        match (self.by_name.get(reference), saved) {
            (Some(Some(id)), _) => Ok(*id),
            (Some(None), _) => {
                Err(format!("several entities are named {reference:?}: refer to one by its id"))
            }
            (None, Some(saved)) if saved.is_ghost() => Ok(self.of_saved(saved)),
            (None, _) => Err(match nearest(reference, self.by_name.keys().map(|name| &**name)) {
                Some(nearest) => {
                    format!("no entity is named {reference:?}: did you mean {nearest:?}?")
                }
                None => format!("no entity is named {reference:?}: give one that \"id\""),
            }),
        }
    }
}
