//! Compares a level's entities with its definition, and writes the differences.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};

use super::positions::components;
use super::saved_types::SavedTypes;
use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::json::{RawJson, ids_in, plain_json};
use crate::serialize::{StoredValues, write_change};
use crate::sort::collect_btree;
use crate::world::{
    Catalog, Changes, DefinedEntity, EntityRecord, LeftLevel, NotRemembered, ParentChange,
    PresentLevel, Timers, Transient, ValueTexts, Whereabouts, World,
};

/// Returns the level with its values as this build writes them. A save may hold older forms.
pub fn in_own_text<'l>(
    level: &'l PresentLevel,
    catalog: &Catalog,
) -> Result<Cow<'l, PresentLevel>> {
    if level.is_own_text {
        return Ok(Cow::Borrowed(level));
    }
    let mut stored = StoredValues::new(catalog, &level.versions, Rc::default());
    let mut types = SavedTypes::new(catalog);
    let mut new = PresentLevel { is_own_text: true, ..level.clone() };
    let entities = Arc::make_mut(&mut new.defined).iter_mut().map(|it| &mut it.components);
    for texts in entities.chain([&mut new.resources, &mut new.replaced_resources]) {
        *texts = types.rewrite(texts, &mut stored)?;
    }
    // The other entries stay, as they do in a game that was never loaded.
    new.versions.append(&mut types.versions);
    Ok(Cow::Owned(new))
}

/// A level that is being left, before it is known which of its ids anything refers to.
pub struct Draft<'l> {
    pub level: LeftLevel,
    /// Each entity that can come back or that the file defines, with its record if it needs one.
    entities: Vec<(EntityId, Option<&'l DefinedEntity>, Option<EntityRecord>)>,
    /// The ids that the records and the resources hold.
    mentioned: HashSet<EntityId>,
}

/// Why an entity is not remembered.
#[derive(Clone, Copy, PartialEq)]
enum Skipped {
    Respawns,
    /// It counts as despawned, as it does in a save.
    Transient,
}

impl<'l> Draft<'l> {
    /// `members` lists each parent before its children. `exists` tells whether an entity is alive, or
    /// waits in another level.
    pub fn new(
        world: &World,
        present: &'l PresentLevel,
        members: &[EntityId],
        exists: &dyn Fn(EntityId) -> bool,
    ) -> Result<Self> {
        let is_remembered =
            !present.forgotten && !world.catalog.unremembered_levels.contains(&present.name);
        let defined: HashMap<_, _> = present.defined.iter().map(|it| (it.entity, it)).collect();
        let mut skipped = HashMap::<EntityId, Option<Skipped>>::with_capacity(members.len());
        for &id in members {
            let has = |component| world.storage.value(id, component).is_some();
            let opts_out = defined.get(&id).is_some_and(|defined| defined.not_remembered);
            let own = if !is_remembered || opts_out || has(NotRemembered::__id()) {
                Some(Skipped::Respawns)
            } else {
                has(Transient::__id()).then_some(Skipped::Transient)
            };
            let parent = world.storage.structure.hierarchy.parent(id);
            skipped.insert(id, own.or_else(|| *skipped.get(&parent?)?));
        }

        let mut writer = RecordWriter { world, present, types: SavedTypes::new(&world.catalog) };
        let mut entities = Vec::with_capacity(members.len());
        for defined in present.defined.iter() {
            let (id, respawns) = (defined.entity, !is_remembered || defined.not_remembered);
            let absent = |is| Some(EntityRecord { is, ..EntityRecord::default() });
            let record = match skipped.get(&id) {
                Some(None) => writer.record(id, Some(defined))?,
                Some(Some(Skipped::Respawns)) => None,
                None if exists(id) && respawns => absent(Whereabouts::AwayUntilGone),
                None if exists(id) => {
                    let defined = defined.components.clone();
                    Some(EntityRecord { is: Whereabouts::Away, defined, ..EntityRecord::default() })
                }
                None if respawns => continue,
                None | Some(Some(Skipped::Transient)) => absent(Whereabouts::Gone),
            };
            entities.push((id, Some(defined), record));
        }
        let is_kept = |id: EntityId| skipped.get(&id) == Some(&None);
        let mut added: Vec<_> = members
            .iter()
            .copied()
            .filter(|id| is_kept(*id) && !defined.contains_key(id))
            .collect();
        // Children are ordered by id, and get their new ids in this order.
        added.sort_unstable();
        for id in added {
            entities.push((id, None, writer.record(id, None)?));
        }

        let timers = world.resources.get::<Timers>().map(|timers| timers.owned_by(is_kept));
        let level = LeftLevel {
            id: present.id.clone(),
            offset: present.offset,
            bound: present.bound.clone(),
            forgotten: present.forgotten,
            resources: if is_remembered { writer.resources()? } else { Changes::new() },
            timers: timers.unwrap_or_default(),
            versions: collect_btree(
                present.versions.clone().into_iter().chain(writer.types.versions),
            ),
            ..LeftLevel::default()
        };
        let mut draft = Self { level, entities, mentioned: HashSet::new() };
        draft.find_references(|id| !skipped.contains_key(&id) && exists(id));
        Ok(draft)
    }

    /// References among the level's entities are remapped at entry. Any other needs its id to stay.
    fn find_references(&mut self, is_outside: impl Fn(EntityId) -> bool) {
        let records =
            || self.entities.iter().filter_map(|(id, _, record)| Some((*id, record.as_ref()?)));
        let changes = records().flat_map(|(_, record)| record.components.values());
        for change in changes.chain(self.level.resources.values()) {
            let texts = change.was.iter().chain([&change.now]);
            self.mentioned.extend(texts.flat_map(|RawJson(json)| ids_in(json)));
        }
        for (id, record) in records() {
            self.mentioned.extend(record.defined.values().flat_map(|RawJson(json)| ids_in(json)));
            self.mentioned.extend(record.parent.iter().flat_map(|it| [it.was, it.now]).flatten());
            if matches!(record.is, Whereabouts::Away | Whereabouts::AwayUntilGone) {
                self.mentioned.insert(id);
            }
        }
        let outside = self.mentioned.iter().copied().filter(|&id| is_outside(id));
        let timers = self.level.timers.iter().flat_map(|clock| clock.timers());
        let in_timers = timers.flat_map(|timer| ids_in(&timer.value.0).chain(timer.owner));
        let bound = self.level.bound.values().copied();
        self.level.refers_to = outside.chain(in_timers).chain(bound).collect();
    }

    /// Iterates over the entities that the next entry will spawn.
    pub fn returning(&self) -> impl Iterator<Item = EntityId> {
        let is_here = |record: &EntityRecord| record.is == Whereabouts::Here;
        let here =
            self.entities.iter().filter(move |(.., record)| record.as_ref().is_none_or(is_here));
        here.map(|(id, ..)| *id)
    }

    pub fn finish(self, reserved: &BTreeSet<EntityId>) -> LeftLevel {
        let records = self.entities.into_iter().filter_map(|(id, defined, record)| {
            let entity = (self.mentioned.contains(&id) || reserved.contains(&id)).then_some(id);
            let record = record.or_else(|| entity.map(|_| EntityRecord::default()))?;
            let in_file = defined.map(|defined| defined.in_file.clone());
            Some(EntityRecord { in_file, entity, ..record })
        });
        let entities = RawJson(plain_json(&records.collect::<Vec<_>>()).into());
        LeftLevel { entities, ..self.level }
    }
}

struct RecordWriter<'w> {
    world: &'w World,
    present: &'w PresentLevel,
    types: SavedTypes<'w>,
}

impl RecordWriter<'_> {
    /// Returns `None` if the entity is as it was defined.
    fn record(
        &mut self,
        id: EntityId,
        defined: Option<&DefinedEntity>,
    ) -> Result<Option<EntityRecord>> {
        let (structure, stores) = (&self.world.storage.structure, &self.world.storage.stores);
        let location = structure.locate(id).expect("a member is alive");
        let (layer, name) = (structure.table(location.table).layer, structure.names.get(id));
        let was = defined.and_then(|defined| defined.parent);
        let parent = ParentChange { was, now: structure.hierarchy.parent(id) };
        let mut record = EntityRecord {
            layer: (defined.map(|defined| defined.layer) != Some(layer))
                .then(|| layer.wrapping_sub(self.present.layer_shift)),
            name: (defined.and_then(|defined| defined.name.as_deref()) != name)
                .then(|| name.unwrap_or_default().into()),
            parent: (parent != ParentChange::default()).then_some(parent),
            ..EntityRecord::default()
        };
        let mut found = 0;
        for value in components(structure, stores, id) {
            // Under another parent, the defined position means nothing.
            let is_whole = parent.was != parent.now && value.__position().is_some();
            let compared = self.compare(
                value,
                defined.map(|it| &it.components),
                is_whole,
                &mut record.components,
            );
            found += usize::from(compared.with_context(|| match name {
                Some(name) => format!("entity {name:?}"),
                None => format!("entity {id}"),
            })?);
        }
        if let Some(defined) = defined.filter(|defined| found < defined.components.len()) {
            let is_lost = |name: &&Arc<str>| {
                components(structure, stores, id).all(|value| value.name() != &***name)
            };
            record.without = defined.components.keys().filter(is_lost).cloned().collect();
        }
        Ok(record.has_changes().then_some(record))
    }

    fn resources(&mut self) -> Result<Changes, Error> {
        let (defined, mut changes) = (&self.present.resources, Changes::new());
        let replaced = &self.present.replaced_resources;
        let mut stored =
            StoredValues::new(&self.world.catalog, &self.present.versions, Rc::default());
        for (name, json) in replaced {
            if let Some(value) = stored.read(name, &json.0)? {
                self.compare(&*value, Some(defined), false, &mut changes)?;
            }
        }
        for value in self.world.resources.sorted() {
            if defined.contains_key(value.name()) && !replaced.contains_key(value.name()) {
                self.compare(value, Some(defined), false, &mut changes)?;
            }
        }
        Ok(changes)
    }

    /// Adds the value's change to `changes`, if it has one. Returns whether `defined` has its type.
    fn compare(
        &mut self,
        value: &dyn Component,
        defined: Option<&ValueTexts>,
        is_whole: bool,
        changes: &mut Changes,
    ) -> Result<bool, Error> {
        let saved = self.types.of_entity(value, defined.is_some())?;
        let Some(saved) = saved else { return Ok(false) };
        let was = defined.and_then(|defined| defined.get(&saved.name));
        let (catalog, json) = (self.types.catalog, self.types.write(&saved, value)?);
        if is_whole || was.is_none_or(|was| *was.0 != *json) {
            let was = was.filter(|_| !is_whole);
            let change = write_change(catalog, &saved.codec, was, value, json)?;
            changes.insert(saved.name.clone(), change);
        }
        Ok(was.is_some())
    }
}
