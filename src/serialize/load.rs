//! Builds a whole world from a file.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::SaveSettings;
use super::document::{Document, Loaded, with_document};
use super::ids::{Heading, by_layer, headings, saved_allocator};
use super::links::links;
use super::references::{Purpose, References};
use super::registry::{self, Lookup};
use super::values::Values;
use crate::component::{Component, unknown_json};
use crate::entity::{EntityId, with_resolver};
use crate::ordered::ordered;
use crate::storage::{Catalog, World};

/// Replaces `world` with the file's, or fails and leaves it alone.
pub fn load_world(world: &mut World, text: &str, settings: &SaveSettings) -> Loaded<()> {
    with_document(text, settings, |document| {
        let outline = &document.outline;
        let catalog = &world.layout.catalog;
        let values = Values::new(document, catalog)?;
        let headings = headings(document, catalog)?;
        let mut new =
            World { allocator: saved_allocator(document, &headings)?, ..World::default() };
        new.ticks = document.read_or_default("tick", outline.tick)?;
        let id_of =
            |heading: &Heading| heading.saved_id.unwrap_or_else(|| new.allocator.allocate());
        let ids: Vec<EntityId> = headings.iter().map(id_of).collect();
        let references = Rc::new(References::new(document, &headings, &ids, Purpose::Load)?);

        let resources = with_resolver(references.clone(), || {
            let resources = values.resources(&references)?;
            let mut components = Vec::new();
            for index in by_layer(&headings) {
                values.components(index, &references, &mut components)?;
                new.spawn_boxed(ids[index], headings[index].layer, &mut components);
                if let Some(name) = headings[index].name() {
                    new.set_name(ids[index], Some(name));
                }
            }
            Loaded::Ok(resources)
        })?;
        for (child, parent) in links(document, &ids, &[], &*references)? {
            new.layout.family.link(child, Some(parent));
        }
        let removed = removed_names(document, catalog, &resources)?;

        new.allocator.ghosts = references.ghosts().unwrap_or(new.allocator.ghosts);
        new.resources = std::mem::take(&mut world.resources);
        // An unknown resource belongs to the file that it came from, not to the game.
        new.resources
            .retain(|value| unknown_json(value).is_none() && !removed.contains(value.name()));
        new.resources.removed.extend(removed);
        for resource in resources {
            new.resources.insert_boxed(resource);
        }
        new.inherit(world);
        *world = new;
        Ok(())
    })
}

/// Under their present names.
fn removed_names(
    document: &Document,
    catalog: &Catalog,
    present: &[Box<dyn Component>],
) -> Loaded<BTreeSet<String>> {
    let Some(json) = document.outline.removed else {
        return Ok(BTreeSet::new());
    };
    let listed: Vec<String> = document.read("removed", json, None)?;
    let kept = listed.into_iter().filter(|name| !document.settings.dropped.contains(name));
    let removed = kept.map(|name| match registry::look_up(catalog, &name) {
        Lookup::Found(codec) => codec.descriptor.name().to_owned(),
        _ => name,
    });
    let removed: BTreeSet<String> = ordered(removed);
    match present.iter().find(|value| removed.contains(value.name())) {
        Some(both) => {
            let problem = format!("{:?} is both a resource and removed: keep one", both.name());
            Err(document.invalid(json, None, problem))
        }
        None => Ok(removed),
    }
}
