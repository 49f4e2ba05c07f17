//! Reads a level's definition, and gives an id to each of its entities and each remembered one.

use std::collections::BTreeSet;

use anyhow::Result;

use super::builder::{Builder, Entry};
use super::matching::match_records;
use super::positions::ZERO;
use super::restore::Remembered;
use crate::entity::EntityId;
use crate::serialize::{SceneOptions, read_level, read_records};
use crate::world::{EntityRecord, LeftLevel, PresentLevel, Whereabouts, World};

/// The state of the ids once the old levels have been left.
pub struct Ids<'a> {
    pub is_alive: &'a dyn Fn(EntityId) -> bool,
    /// An entry takes out those of its own level.
    pub reserved: &'a mut BTreeSet<EntityId>,
}

pub fn enter(
    world: &World,
    name: &str,
    text: &str,
    options: &SceneOptions,
    left: &LeftLevel,
    ids: Ids,
) -> Result<Entry> {
    let Ids { is_alive, reserved } = ids;
    let mut records = read_records(left, &world.catalog)?;
    for record in &mut records {
        if record.is == Whereabouts::AwayUntilGone && !record.entity.is_some_and(is_alive) {
            (record.is, record.entity) = (Whereabouts::Here, None);
        }
    }
    let all_options = with_old_bindings(options, left, |id| is_alive(id) || reserved.contains(&id));
    let mut old_id = |record: &EntityRecord| match record.is {
        Whereabouts::Here => record.entity.filter(|id| reserved.remove(id)),
        Whereabouts::Gone => None,
        Whereabouts::Away | Whereabouts::AwayUntilGone => record.entity,
    };
    let old_ids: Vec<_> = records.iter().map(&mut old_id).collect();
    let (mut file, mut matches) = (Vec::new(), Vec::new());
    let mut scene = read_level(world, text, &all_options, &mut |entities| {
        (matches, file) = (match_records(&records, &entities), entities);
        let mut ids = vec![None; file.len()];
        for (found, &id) in matches.iter().zip(&old_ids) {
            found.inspect(|&index| ids[index] = id);
        }
        ids
    })?;
    scene.adopted.retain(|(id, _)| options.bound.iter().any(|(_, bound)| bound == id));

    let added = records.iter().zip(&old_ids);
    let added = added.filter(|(record, id)| record.in_file.is_none() && id.is_none());
    // Children are ordered by id, and the records are in the order of the old ones.
    let mut new_ids: Vec<_> = added.map(|_| scene.new_id(world)).collect();
    new_ids.sort_unstable_by(|a, b| b.cmp(a));
    let (mut all, mut unused_ids) = (Vec::with_capacity(records.len()), Vec::new());
    for ((record, found), old_id) in records.into_iter().zip(matches).zip(old_ids) {
        let id = match record.in_file {
            Some(_) => found.map(|index| scene.file_ids[index]),
            None => old_id.or_else(|| new_ids.pop()),
        };
        unused_ids.extend(old_id.filter(|_| record.is == Whereabouts::Here && id != old_id));
        let is_bound = found.is_some_and(|index| file[index].is_bound);
        all.push(Remembered { record, id, is_bound, misfits: Vec::new() });
    }

    let level = PresentLevel {
        name: name.to_owned(),
        offset: world.catalog.level_areas.get(name).map_or(ZERO, |area| area.offset),
        layer_shift: scene.layer_shift,
        bound: all_options.bound.into_iter().collect(),
        is_own_text: true,
        ..PresentLevel::default()
    };
    let entry =
        Entry { scene, level, timers: left.timers.clone(), conflicts: Vec::new(), unused_ids };
    let mut builder = Builder::new(entry, world);
    builder.move_to_offset()?;
    builder.note_definition(file)?;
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
