//! Reads a level's definition, and gives an id to each of its entities and each remembered one.

use std::collections::BTreeSet;

use anyhow::Result;

use super::builder::{Builder, Entry};
use super::matching::match_records;
use super::positions::ZERO;
use super::restore::Remembered;
use crate::entity::EntityId;
use crate::serialize::{SceneOptions, read_level, read_records};
use crate::sort::collect_btree;
use crate::world::{EntityRecord, LeftLevel, PresentLevel, Whereabouts, World};

/// The state of the ids once the old levels have been left.
pub struct Ids<'a> {
    pub is_alive: &'a dyn Fn(EntityId) -> bool,
    /// An entry takes out those of its own level.
    pub reserved: &'a mut BTreeSet<EntityId>,
    /// The reserved ids that something outside the level refers to.
    pub referenced: &'a BTreeSet<EntityId>,
}

pub fn enter(
    world: &World,
    name: &str,
    text: &str,
    options: &SceneOptions,
    left: Option<&LeftLevel>,
    ids: Ids,
) -> Result<Entry> {
    let Ids { is_alive, reserved, referenced } = ids;
    let (is_first_visit, unvisited) =
        (left.is_none_or(|left| left.forgotten), LeftLevel::default());
    let left = left.unwrap_or(&unvisited);
    let mut records = read_records(left, &world.catalog)?;
    for record in &mut records {
        if record.is == Whereabouts::AwayUntilGone && !record.entity.is_some_and(is_alive) {
            (record.is, record.entity) = (Whereabouts::Here, None);
        }
    }
    let mut all_options =
        with_old_bindings(options, left, |id| is_alive(id) || reserved.contains(&id));
    // The file's own entity, which waits in this level, can't take its own place.
    all_options.bound.retain(|(name, id)| {
        let is_own = |it: &EntityRecord| it.in_file.as_ref().is_some_and(|key| key.is_called(name));
        !records.iter().any(|it| it.is == Whereabouts::Here && it.entity == Some(*id) && is_own(it))
    });
    let mut old_id = |record: &EntityRecord| match record.is {
        Whereabouts::Here => record.entity.filter(|id| reserved.remove(id)),
        Whereabouts::Gone => None,
        Whereabouts::Away | Whereabouts::AwayUntilGone => {
            record.entity.filter(|_| record.in_file.is_some())
        }
    };
    let old_ids: Vec<_> = records.iter().map(&mut old_id).collect();
    let (mut file, mut matches) = (Vec::new(), Vec::new());
    let mut scene = read_level(world, text, &all_options, &mut |entities| {
        (matches, file) = (match_records(&records, &entities, options.has_stable_ids), entities);
        let mut ids = vec![None; file.len()];
        for (found, &id) in matches.iter().zip(&old_ids) {
            found.inspect(|&index| ids[index] = id);
        }
        let added = records.iter().zip(&old_ids).filter(|(record, _)| record.in_file.is_none());
        ids.extend(added.map(|(_, id)| id));
        ids
    })?;
    scene.adopted.retain(|(id, _)| options.bound.iter().any(|(_, bound)| bound == id));

    let mut added_ids = std::mem::take(&mut scene.further_ids).into_iter();
    let (mut all, mut unused_ids) = (Vec::with_capacity(records.len()), Vec::new());
    for ((record, found), old_id) in records.into_iter().zip(matches).zip(old_ids) {
        let id = match record.in_file {
            Some(_) => found.map(|index| scene.file_ids[index]),
            None => added_ids.next(),
        };
        unused_ids.extend(old_id.filter(|_| record.is == Whereabouts::Here && id != old_id));
        let is_bound = found.is_some_and(|index| file[index].is_bound);
        let is_referenced = old_id.is_some_and(|id| referenced.contains(&id));
        all.push(Remembered { record, id, is_bound, is_referenced, misfits: Vec::new() });
    }

    let level = PresentLevel {
        name: name.to_owned(),
        offset: world.catalog.level_areas.get(name).map_or(ZERO, |area| area.offset),
        layer_shift: scene.layer_shift,
        bound: collect_btree(all_options.bound),
        arrived: options.arrivals.iter().map(|&(_, id)| id).collect(),
        is_own_text: true,
        ..PresentLevel::default()
    };
    let mut timers = left.timers.clone();
    timers
        .retain(|it| !it.runs_with.state.as_ref().is_some_and(|it| left.ended_states.contains(it)));
    let entry = Entry { scene, level, timers, is_first_visit, conflicts: Vec::new(), unused_ids };
    let mut builder = Builder::new(entry, world);
    builder.move_to_offset()?;
    // An entity that was carried out still belongs to the level, even if it comes back bound.
    let away = all.iter().filter(|it| it.is_bound && it.id == it.record.entity);
    builder.note_definition(file, &away.filter_map(|it| it.id).collect::<Vec<_>>())?;
    builder.restore(&mut all, left, is_alive)?;
    Ok(builder.entry)
}

/// Adds the bindings of the last visit, for the names that `options` doesn't bind.
fn with_old_bindings(
    options: &SceneOptions,
    left: &LeftLevel,
    exists: impl Fn(EntityId) -> bool,
) -> SceneOptions {
    let is_bound = |name: &str| options.bound.iter().any(|(bound, _)| bound == name);
    let old = left.bound.iter().filter(|&(name, &id)| !is_bound(name) && exists(id));
    old.fold(options.clone(), |options, (name, &id)| options.bind(name, id))
}
