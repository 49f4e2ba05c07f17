//! Loads a save or a level as a new world, or reads it as a scene to add to a running one.
//!
//! 1. `document` and `outline` parse the file's structure, and leave each value as a slice of text.
//! 2. `ids` gives every entity its id, so that `references` can resolve forward references.
//! 3. `values` deserializes the components and resources. It applies prefabs, and `migrate`
//!    upgrades values of old versions.
//! 4. `parents` reads the hierarchy, and checks it for cycles.
//!
//! Invariants:
//! - The running world is changed only after the whole file has been read and checked.
//! - Every error has a line and a column, which come from the position of a slice in the text.
//! - An unknown key or name is an error, unless the `SaveSettings` keep or drop that name.

mod document;
mod ids;
mod migrate;
mod outline;
mod parents;
mod references;
mod scene;
mod values;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use document::{Document, Loaded, error_after, too_large, with_document, with_json};
pub use ids::SavedAllocator;
use ids::{Header, by_layer, headers, saved_allocator};
pub use outline::{Outline, RawEntity};
use parents::parent_links;
use references::{Purpose, References};
pub use scene::{Scene, SceneOptions, read_scene};
use values::Values;

use super::registry::{self, Lookup};
use crate::component::{Component, unknown_json};
use crate::entity::{EntityId, with_resolver};
use crate::serialize::collect_btree;
use crate::world::{Catalog, World};

/// Replaces `world` with the world in `text`. After an error, `world` is unchanged.
pub fn load_world(world: &mut World, text: &str) -> Loaded<()> {
    let settings = world.catalog.settings.clone();
    with_document(text, &settings, |document| {
        let outline = &document.outline;
        let catalog = &world.catalog;
        let values = Values::new(document, catalog)?;
        let headers = headers(document, catalog)?;
        let mut new = World::default();
        new.storage.allocator = saved_allocator(document, &headers)?;
        new.ticks = document.read_or_default("tick", outline.tick)?;
        let id_of =
            |header: &Header| header.saved_id.unwrap_or_else(|| new.storage.allocator.allocate());
        let ids: Vec<EntityId> = headers.iter().map(id_of).collect();
        let references = Rc::new(References::new(document, &headers, &ids, Purpose::Load)?);

        let resources = with_resolver(references.clone(), || {
            let resources = values.resources(&references)?;
            let mut components = Vec::new();
            new.storage.batch_tables(|storage| {
                for index in by_layer(&headers) {
                    values.components(index, &references, &mut components)?;
                    storage.spawn_boxed(ids[index], headers[index].layer, &mut components);
                    if let Some(name) = headers[index].name() {
                        storage.set_name(ids[index], Some(name));
                    }
                }
                Loaded::Ok(resources)
            })
        })?;
        for (child, parent) in parent_links(document, &ids, &[], &*references)? {
            new.storage.structure.hierarchy.link(child, Some(parent));
        }
        let removed = removed_names(document, catalog, &resources)?;

        new.storage.allocator.dangling =
            references.dangling().unwrap_or(new.storage.allocator.dangling);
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

/// Returns the current names of the resources that the file lists as removed.
fn removed_names(
    document: &Document,
    catalog: &Catalog,
    resources: &[Box<dyn Component>],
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
    let removed: BTreeSet<String> = collect_btree(removed);
    match resources.iter().find(|value| removed.contains(value.name())) {
        Some(conflict) => {
            let problem = format!("{:?} is both a resource and removed: keep one", conflict.name());
            Err(document.invalid(json, None, problem))
        }
        None => Ok(removed),
    }
}
