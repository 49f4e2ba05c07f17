//! Loads a save or a level as a new world, or reads it as a scene to add to a running one.
//!
//! `read_world` takes the first four of these steps:
//!
//! 1. `document` and `outline` parse the file's structure, and leave each value as a slice of text.
//! 2. `values` looks up each save name, and decides whether to read, migrate, keep or drop its values.
//! 3. `ids` gives every entity its id, so that `references` can resolve forward references.
//! 4. `values` deserializes the resources and components, and `parents` links the hierarchy.
//! 5. `new_world` puts the result in place of the running world.
//!
//! `stream` is a short cut through the first four steps, for a save that is exactly as the engine wrote it.
//!
//! Invariants:
//! - The running world is changed only after the whole file has been read and checked.
//! - Every error in the file has a line and a column, which come from the position of a slice in the text.
//! - An unknown key or name is an error, unless the `SaveSettings` keep or drop that name.

mod document;
mod ids;
mod keys;
mod levels;
mod new_world;
mod outline;
mod parents;
mod prepared;
mod references;
mod scene;
mod scene_options;
mod stream;
mod timers;
mod values;

use std::rc::Rc;

pub use document::{Document, LoadResult, error_after, too_large, with_document, with_json};
pub use ids::SavedAllocator;
pub use ids::TOO_MANY_SLOTS;
use ids::{EntityHeader, by_layer, headers, saved_allocator};
pub use keys::FileEntity;
use new_world::NewWorld;
pub use outline::{Outline, RawEntity};
use parents::parent_links;
pub use prepared::{Arrival, PreparedScene, Scene};
use references::{Kept, Purpose, References};
pub use scene::{read_level, read_scene};
pub use scene_options::SceneOptions;
use values::Values;

use crate::component::{Component, add_required_values};
use crate::entity::{Allocator, EntityId, with_resolver};
use crate::world::{Catalog, EntityStorage, IssuedIds, World};

type Components = Vec<Box<dyn Component>>;

/// Replaces `world` with the world in `text`. After an error, `world` is unchanged.
pub fn load_world(world: &mut World, text: &str) -> LoadResult<()> {
    let mut new = match stream::read(text, &world.catalog) {
        Some(new) => new,
        None => read_world(text, &world.catalog, |allocator, headers| {
            Kept::Issued(IssuedIds::new(
                allocator,
                headers.iter().filter_map(|header| header.saved_id),
            ))
        })?,
    };
    new.invalidate_kept_ids(world)?;
    new.replace(world);
    Ok(())
}

/// Like `load_world`, but leaves every id as it is, so that a recorded game is reproduced exactly.
pub fn load_recorded(world: &mut World, text: &str) -> LoadResult<()> {
    read_world(text, &world.catalog, |_, _| Kept::All).map(|new| new.replace(world))
}

/// Reads the resources of a save, and the components of each of its entities, as `load_recorded`
/// would.
pub fn read_values(text: &str, catalog: &Catalog) -> LoadResult<(Components, Vec<Components>)> {
    with_document(text, &catalog.settings, |document| {
        let values = Values::new(document, catalog)?;
        let references = Rc::new(References::new(document, &[], &[], Purpose::Load(Kept::All, 0))?);
        with_resolver(references.clone(), || {
            let mut entities = vec![Vec::new(); document.outline.entities.len()];
            for (index, components) in entities.iter_mut().enumerate() {
                values.components(index, &references, components)?;
            }
            Ok((values.resources(&references)?, entities))
        })
    })
}

/// `kept` says which ids stay as they are, in a file that has an allocator.
fn read_world(
    text: &str,
    catalog: &Catalog,
    kept: fn(&Allocator, &[EntityHeader]) -> Kept,
) -> LoadResult<NewWorld> {
    with_document(text, &catalog.settings, |document| {
        let values = Values::new(document, catalog)?;
        let headers = headers(document, catalog, false)?;
        let mut storage = EntityStorage {
            allocator: saved_allocator(document, &headers)?,
            ..EntityStorage::default()
        };
        let kept = if document.outline.ids.is_some() {
            kept(&storage.allocator, &headers)
        } else {
            Kept::None
        };
        let purpose = Purpose::Load(kept, storage.allocator.dangling);
        let id_of =
            |header: &EntityHeader| header.saved_id.unwrap_or_else(|| storage.allocator.allocate());
        let ids: Vec<EntityId> = headers.iter().map(id_of).collect();
        let references = Rc::new(References::new(document, &headers, &ids, purpose)?);

        let resources = with_resolver(references.clone(), || {
            let resources = values.resources(&references)?;
            let mut components = Vec::new();
            storage.batch_tables(|storage| {
                for index in by_layer(&headers) {
                    values.components(index, &references, &mut components)?;
                    // A save's entities may have lost a required component on purpose.
                    if document.outline.tick.is_none() {
                        add_required_values(&mut components);
                    }
                    storage.spawn_boxed(ids[index], headers[index].layer, &mut components);
                    if let Some(name) = headers[index].name() {
                        storage.set_name(ids[index], Some(name));
                    }
                }
                LoadResult::Ok(resources)
            })
        })?;
        for (child, parent) in parent_links(document, &ids, &[], &*references)? {
            storage.structure.hierarchy.link(child, Some(parent));
        }
        storage.allocator.dangling = references.dangling();
        NewWorld::new(document, catalog, storage, resources)
    })
}
