//! Reads a file's values, and builds a whole world from them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::SaveSettings;
use super::document::{Document, Loaded, with_document};
use super::ids::{Heading, References, headings, saved_allocator};
use super::registry::{self, Entry, Lookup};
use crate::component::Component;
use crate::entity::{EntityId, with_resolver};
use crate::error::{LoadProblem, UnknownName};
use crate::json::Reader;
use crate::storage::World;

/// Replaces `world` with the file's, or fails and leaves it alone.
pub fn load_world(world: &mut World, text: &str, settings: &SaveSettings) -> Loaded<()> {
    with_document(text, settings, |document| {
        let outline = &document.outline;
        let values = Values::new(document)?;
        let headings = headings(document)?;
        let mut new =
            World { allocator: saved_allocator(document, &headings)?, ..World::default() };
        new.ticks = outline.tick.map_or(Ok(0), |json| document.read("tick", json, None))?;
        let id_of =
            |heading: &Heading| heading.saved_id.unwrap_or_else(|| new.allocator.allocate());
        let ids: Vec<EntityId> = headings.iter().map(id_of).collect();
        let ghosts = outline.ids.is_none().then_some(0);
        let references = Rc::new(References::new(document, &headings, &ids, ghosts)?);

        let mut resources = Vec::new();
        with_resolver(references.clone(), || {
            values.read(outline.resources.clone(), None, &mut resources)?;
            let mut components = Vec::new();
            for index in by_layer(&headings) {
                values.read(
                    outline.entities[index].components.clone(),
                    Some(index),
                    &mut components,
                )?;
                new.spawn_boxed(ids[index], headings[index].layer, &mut components);
                if let Some(name) = headings[index].name() {
                    new.set_name(ids[index], Some(name));
                }
            }
            Loaded::Ok(())
        })?;
        let removed = removed_names(document, &resources)?;

        new.allocator.ghosts = references.ghosts().unwrap_or(new.allocator.ghosts);
        new.resources = std::mem::take(&mut world.resources);
        removed.into_iter().for_each(|name| new.resources.remove_named(name));
        for resource in resources {
            new.resources.insert_boxed(resource);
        }
        *world = new;
        Ok(())
    })
}

fn removed_names(document: &Document, present: &[Box<dyn Component>]) -> Loaded<BTreeSet<String>> {
    let Some(json) = document.outline.removed else {
        return Ok(BTreeSet::new());
    };
    let removed: BTreeSet<String> = document.read("removed", json, None)?;
    match present.iter().find(|value| removed.contains(value.name())) {
        Some(both) => {
            let problem = format!("{:?} is both a resource and removed: keep one", both.name());
            Err(document.invalid(json, None, problem))
        }
        None => Ok(removed),
    }
}

/// The entities' positions. New tables then go at the end of the order, where they cost least.
pub fn by_layer(headings: &[Heading]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..headings.len()).collect();
    order.sort_by_key(|&index| headings[index].layer);
    order
}

/// Reads components and resources, whose names are all known.
pub struct Values<'d, 't> {
    document: &'d Document<'t>,
    /// For each of the outline's names.
    types: Vec<(Cow<'t, str>, Entry)>,
}

impl<'d, 't> Values<'d, 't> {
    pub fn new(document: &'d Document<'t>) -> Loaded<Self> {
        let (mut types, mut unknown) = (Vec::new(), Vec::new());
        for (name, token) in document.outline.names.iter().cloned() {
            match registry::look_up(&name) {
                Lookup::Found(entry) => types.push((name, entry)),
                Lookup::Unknown => unknown.push((token, name)),
                Lookup::Clash(types) => {
                    let problem = LoadProblem::NameClash { name: name.into_owned(), types };
                    return Err(document.error(token, None, problem));
                }
            }
        }
        let Some(&(first, _)) = unknown.first() else {
            return Ok(Self { document, types });
        };
        let (mut line, mut counted) = (1, 0);
        let names = unknown.into_iter().enumerate().map(|(index, (token, name))| {
            let before = document.before(document.offset(token));
            line += before[counted..].matches('\n').count();
            counted = before.len();
            // A file with this many is no matter of spelling.
            let nearest = if index < 100 { registry::nearest_name(&name) } else { None };
            UnknownName { name: name.into_owned(), line, nearest }
        });
        Err(document.error(first, None, LoadProblem::UnknownNames(names.collect())))
    }

    /// Appends a range of the outline's values to `into`.
    #[inline]
    pub fn read(
        &self,
        range: Range<usize>,
        entity: Option<usize>,
        into: &mut Vec<Box<dyn Component>>,
    ) -> Loaded<()> {
        let document = self.document;
        let raws = &document.outline.values[range];
        for (position, raw) in raws.iter().enumerate() {
            let earlier = &raws[..position];
            let (name, entry) = &self.types[raw.name];
            let value = if earlier
                .iter()
                .any(|other| self.types[other.name].1.descriptor.id == entry.descriptor.id)
            {
                Err(document.invalid(raw.json, entity, "it is given twice: keep one"))
            } else {
                let mut reader = Reader::new(raw.json, document.settings.max_depth);
                let value = entry.read(&mut reader);
                value.map_err(|fault| document.misread(raw.json, reader.blamed, entity, fault))
            };
            into.push(value.map_err(|mut error| {
                error.component = Some(name.to_string());
                error
            })?);
        }
        Ok(())
    }
}
