//! Reads a file's entities, to add them to a running world.

use std::rc::Rc;

use super::document::{Document, LoadResult, with_document};
use super::ids::{EntityHeader, SavedAllocator, by_layer, headers};
use super::keys::{FileEntity, file_entities};
use super::parents::parent_links;
use super::references::{Purpose, References};
use super::values::Values;
use super::{PreparedScene, Scene, SceneOptions};
use crate::component::{Descriptor, Saving, add_required_values};
use crate::entity::{Entity, EntityId, with_resolver};
use crate::error::{Error, LoadProblem, nearest};
use crate::serialize::rows;
use crate::world::{EntityStorage, UnseenChanges, World};

/// Returns the ids that the file's entities had on an earlier visit, and must have again. Further
/// items ask for the ids of entities that are not in the file.
type OldIds<'a> = &'a mut dyn FnMut(Vec<FileEntity>) -> Vec<Option<EntityId>>;

pub fn read_scene(
    world: &World,
    text: &str,
    options: &SceneOptions,
) -> Result<PreparedScene, Error> {
    read(world, text, options, None)
}

pub fn read_level(
    world: &World,
    text: &str,
    options: &SceneOptions,
    old_ids: OldIds,
) -> Result<PreparedScene, Error> {
    read(world, text, options, Some(old_ids))
}

fn read(
    world: &World,
    text: &str,
    options: &SceneOptions,
    old_ids: Option<OldIds>,
) -> Result<PreparedScene, Error> {
    let read = |document: &Document| read_document(document, world, options, old_ids);
    let mut prepared = with_document(text, &world.catalog.settings, read).map_err(Error::Load)?;
    for (entry, traveller) in &options.arrivals {
        prepared.add_arrival(entry, *traveller)?;
    }
    Ok(prepared)
}

fn read_document(
    document: &Document,
    world: &World,
    options: &SceneOptions,
    old_ids: Option<OldIds>,
) -> LoadResult<PreparedScene> {
    let mut values = Values::new(document, &world.catalog)?;
    if old_ids.is_some() {
        values.clone_instances();
    }
    refuse_other_forms(document, &values, world)?;
    // A scene doesn't use these keys, but they must be valid.
    SavedAllocator::read(document)?;
    document.read_or_default::<u64>("tick", document.outline.tick)?;
    document.read_or_default::<Vec<String>>("removed", document.outline.removed)?;
    document.read_or_default::<UnseenChanges>("changes", document.outline.changes)?;
    let mut headers = headers(document, &world.catalog, options.has_stable_ids)?;
    let layer_shift = move_layers(document, &mut headers, options)?;
    let mut prepared = PreparedScene { layer_shift, ..PreparedScene::default() };

    let bound_ids: Vec<_> = headers.iter().map(|header| options.bound_entity(header)).collect();
    let is_bound = |index: usize| bound_ids[index].is_some();
    let mut given = match old_ids {
        Some(old_ids) => {
            old_ids(file_entities(document, &headers, options.has_stable_ids, is_bound))
        }
        None => vec![None; headers.len()],
    };
    for (id, bound) in given.iter_mut().zip(&bound_ids) {
        *id = bound.or(*id);
    }
    let mut ids = assign_ids(given, &headers, || prepared.new_id(world));
    prepared.further_ids = ids.split_off(headers.len());
    let mut bound: Vec<_> = options.bound.iter().map(|&(_, id)| id).collect();
    bound.extend(options.binds_all_names.then_some(EntityId::NONE));
    let mut scene = Scene::default();
    for (index, (header, &id)) in headers.iter().zip(&ids).enumerate() {
        if !is_bound(index) {
            scene.ids.push(id);
        }
        for name in [&header.label, &header.name].into_iter().flatten() {
            scene.names.entry(name.to_string()).or_insert(id);
        }
    }
    let purpose = Purpose::Scene(world.storage.allocator.dangling, options);
    let references = Rc::new(References::new(document, &headers, &ids, purpose)?);

    let first_indices: Vec<_> =
        bound.iter().map(|id| ids.iter().position(|other| other == id)).collect();
    with_resolver(references.clone(), || {
        prepared.resources = values.resources(&references)?;
        for index in by_layer(&headers) {
            let (layer, name) = (headers[index].layer, headers[index].name().map(Box::from));
            let (id, mut entity) = (ids[index], Entity { layer, name, components: Vec::new() });
            values.components(index, &references, &mut entity.components)?;
            if !is_bound(index) {
                add_required_values(&mut entity.components);
                prepared.entities.push((id, entity));
            } else if first_indices.contains(&Some(index)) {
                let adopted = entity.components.iter();
                let adopted = adopted.filter(|value| options.adopted.contains(&value.__value_id()));
                prepared.adopted.extend(adopted.map(|value| (id, value.clone())));
                prepared.stand_ins.push((id, entity));
            }
        }
        LoadResult::Ok(())
    })?;
    let links = parent_links(document, &ids, &bound, &*references)?;
    let is_unused = |name: &&String| scene.find(name).is_none() && !references.has_used(name);
    if let Some(name) = options.required.iter().find(is_unused) {
        let hint = match nearest(name, scene.names.keys().map(String::as_str)) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => "correct the name, or use `bind` if it is optional".to_owned(),
        };
        let problem = format!("the bound name {name:?} is not used in the file: {hint}");
        return Err(document.invalid(document.start(), None, problem));
    }
    Ok(PreparedScene { scene, file_ids: ids, links, dangling: references.dangling(), ..prepared })
}

/// Children are ordered by id. So new ids are assigned in the order of the saved ids, or else in the
/// order of the file. Entities that are not in it come last.
fn assign_ids(
    mut ids: Vec<Option<EntityId>>,
    headers: &[EntityHeader],
    mut new_id: impl FnMut() -> EntityId,
) -> Vec<EntityId> {
    let mut new: Vec<_> = (0..ids.len()).filter(|&index| ids[index].is_none()).collect();
    let mut unused: Vec<_> = new.iter().map(|_| new_id()).collect();
    unused.sort_unstable();
    new.sort_unstable_by_key(|&index| {
        (index >= headers.len(), headers.get(index).map(|it| it.saved_id), index)
    });
    for (&index, id) in new.iter().zip(unused) {
        ids[index] = Some(id);
    }
    ids.into_iter().flatten().collect()
}

/// Returns what it added to each layer.
fn move_layers(
    document: &Document,
    headers: &mut [EntityHeader],
    options: &SceneOptions,
) -> LoadResult<i32> {
    let (Some(to), Some(lowest)) = (options.layer, headers.iter().map(|header| header.layer).min())
    else {
        for header in headers {
            header.layer = header.layer.wrapping_add(options.layer_shift);
        }
        return Ok(options.layer_shift);
    };
    for (index, header) in headers.iter_mut().enumerate() {
        header.layer = to.checked_add_unsigned(header.layer.abs_diff(lowest)).ok_or_else(|| {
            let problem =
                format!("from layer {to} it would pass the highest layer: pick a lower one");
            let part = document.outline.entities[index].layer.unwrap_or(document.start());
            document.invalid(part, Some(index), problem)
        })?;
    }
    Ok(to.wrapping_sub(lowest))
}

/// A save has one version for each name, so the world can't keep an unknown type in two forms. Two
/// stated versions are left for the save to report, since programs may rely on spawning those.
fn refuse_other_forms(document: &Document, values: &Values, world: &World) -> LoadResult<()> {
    if values.unknown_types().next().is_none() {
        return Ok(());
    }
    let has_other_version = |old: &Descriptor, new: &Descriptor| matches!((old.saving, new.saving), (Saving::Unknown(_, Some(a)), Saving::Unknown(_, Some(b))) if a != b);
    let EntityStorage { structure, stores, .. } = &*world.storage;
    let mut kept = hashbrown::HashMap::<&str, Descriptor>::new();
    for &span in &structure.tables.order {
        for store in structure.table(span.table).components().map(|id| stores.get(id)) {
            if let Saving::Unknown(name, _) = store.descriptor().saving
                && rows(world, span).any(|location| store.has(location))
            {
                kept.insert(name, *store.descriptor());
            }
        }
    }
    kept.extend(
        world
            .resources
            .sorted()
            .iter()
            .map(|value| value.__descriptor())
            .map(|descriptor| (descriptor.name(), descriptor)),
    );
    for (new, first) in values.unknown_types() {
        if let Some(old) =
            kept.get(new.name()).filter(|old| old.id != new.id && !has_other_version(old, new))
        {
            let problem = format!(
                "the world holds {}, and this file has {}, so the two couldn't be saved together: \
                 register the type, or make the files agree under \"versions\" and \"sparse\"",
                old.origin(),
                new.origin()
            );
            return Err(document.value_error(first, new.name(), LoadProblem::Invalid(problem)));
        }
    }
    Ok(())
}
