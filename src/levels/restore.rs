//! Brings a level's entities from their definition to the state in which they were left.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use hashbrown::{HashMap, HashSet};

use super::apply::{Applier, Positions};
use super::builder::{Builder, Entry};
use super::conflict::{Misfit, conflicts};
use super::positions::shift;
use super::saved_types::SavedTypes;
use crate::component::{Component, Saving, add_required_values};
use crate::entity::{Entity, EntityId};
use crate::json::ids_in;
use crate::serialize::{Arrival, PreparedScene, Remap, StoredValues};
use crate::world::{DefinedEntity, EntityRecord, LeftLevel, Transient, Whereabouts};

/// A record, and what has become of its entity.
pub struct Remembered {
    pub record: EntityRecord,
    /// Its id on this visit. It is `None` if the definition no longer has the entity.
    pub id: Option<EntityId>,
    pub is_bound: bool,
    /// Whether a value that the player has changed, or one outside the level, refers to it.
    pub is_referenced: bool,
    pub misfits: Vec<Misfit>,
}

impl Remembered {
    fn reject(&mut self, reason: &str) {
        self.misfits.push((String::new(), reason.to_owned()));
    }
}

impl Builder<'_> {
    pub fn restore(
        &mut self,
        all: &mut [Remembered],
        left: &LeftLevel,
        is_alive: &dyn Fn(EntityId) -> bool,
    ) -> Result<()> {
        let catalog = &self.world.catalog;
        let bound = &self.entry.level.bound;
        let rebound = left.bound.iter().filter_map(|(name, &old)| Some((old, *bound.get(name)?)));
        let own = all.iter().filter_map(|it| it.record.entity.zip(it.id));
        let ids = Remap::new(rebound.chain(own).collect());
        let stored = StoredValues::new(catalog, &left.versions, ids.clone());
        let mut applier = Applier { stored, types: SavedTypes::new(catalog) };
        let mut definitions = Arc::unwrap_or_clone(std::mem::take(&mut self.entry.level.defined));
        let mut defined: HashMap<_, _> = definitions.iter_mut().map(|it| (it.entity, it)).collect();

        note_references(all, left);
        let (mut absent, mut present) = (HashSet::new(), Vec::new());
        for it in all.iter_mut() {
            let Some(id) = it.id.filter(|id| !it.is_bound || defined.contains_key(id)) else {
                self.report_unmatched(it);
                continue;
            };
            match (it.record.is, defined.get_mut(&id)) {
                (Whereabouts::Here | Whereabouts::Gone, Some(it)) if it.not_remembered => {}
                (Whereabouts::Here, Some(_)) => present.push((id, it)),
                (_, Some(defined)) => {
                    defined.away = it.record.entity == Some(id);
                    if defined.away && !it.record.defined.is_empty() {
                        // It was not there for the patch, which must not look like the player's doing.
                        defined.components =
                            applier.types.rewrite(&it.record.defined, &mut applier.stored)?;
                    }
                    absent.extend((!it.is_bound).then_some(id));
                }
                (_, None) => {
                    self.add_entity(id, it, &mut applier);
                    present.push((id, it));
                }
            }
        }

        let moved_by = [0, 1].map(|axis| self.entry.level.offset[axis] - left.offset[axis]);
        let old_shifts: Vec<_> =
            present.iter().map(|(id, _)| self.own_shift(*id, moved_by)).collect();
        let fits: Vec<_> = self.restore_parents(&mut present, &ids, is_alive);
        for (((id, it), was), fits) in present.iter_mut().zip(old_shifts).zip(fits) {
            let now = self.own_shift(*id, moved_by);
            let positions =
                if fits { Positions::Shifted { was, now } } else { Positions::Meaningless };
            let entity = &mut self.entry.scene.entities[self.indices[id]].1;
            let Remembered { record, misfits, .. } = it;
            if let Some(layer) = record.layer {
                entity.layer = layer.wrapping_add(self.entry.level.layer_shift);
            }
            if let Some(name) = &record.name {
                entity.name = Some(name.clone()).filter(|name| !name.is_empty());
            }
            let values = &mut entity.components;
            match defined.get(id) {
                Some(defined) => {
                    applier.apply(
                        &record.components,
                        values,
                        Some(&defined.components),
                        positions,
                        misfits,
                    );
                    applier.remove(&record.without, values)?;
                }
                None => values.iter_mut().for_each(|value| shift(&mut **value, now)),
            }
            add_required_transients(values);
        }
        let ended = present.iter().filter(|(_, it)| left.has_ended_scope(&it.record));
        let ended: HashSet<_> = ended.flat_map(|(id, _)| self.hierarchy.tree(*id)).collect();
        present.retain(|(id, _)| !ended.contains(id));
        absent.extend(ended);
        self.remove_absent(absent, &defined, &mut present, is_alive);
        self.update_arrivals();

        for it in all {
            let label =
                it.record.in_file.as_ref().map_or(it.record.name.as_deref(), |key| key.label());
            self.entry.conflicts.extend(conflicts(
                label,
                &it.record,
                std::mem::take(&mut it.misfits),
            ));
        }
        let (Entry { scene, level, .. }, mut misfits) = (&mut self.entry, Vec::new());
        applier.apply(
            &left.resources,
            &mut scene.resources,
            Some(&level.resources),
            Positions::UNCHANGED,
            &mut misfits,
        );
        drop(defined);
        level.defined = definitions.into();
        level.versions.append(&mut applier.types.versions);
        self.entry.conflicts.extend(conflicts(None, &left.resources, misfits));
        Ok(())
    }

    fn report_unmatched(&self, it: &mut Remembered) {
        let (record, key) = (&it.record, it.record.in_file.clone().unwrap_or_default());
        let is_here = record.is == Whereabouts::Here;
        let reason = if it.is_bound {
            record.has_changes().then_some("a bound entity takes its place")
        } else if is_here && !record.has_changes() {
            it.is_referenced.then_some("the patch has removed it, so the references to it are dead")
        } else if key.label().is_none() {
            Some("the patch has changed or removed it, and it has no \"id\" to find it by")
        } else if key.name.is_some_and(|name| self.entry.scene.has_name(&name)) {
            Some("several entities have its name now, and it has no \"id\" to find it by")
        } else {
            is_here.then_some("the patch has removed it")
        };
        if let Some(reason) = reason {
            it.reject(reason);
        }
    }

    fn add_entity(&mut self, id: EntityId, it: &mut Remembered, applier: &mut Applier) {
        let mut entity = Entity { name: it.record.name.clone(), ..Entity::new() };
        let (changes, values) = (&it.record.components, &mut entity.components);
        applier.apply(changes, values, None, Positions::UNCHANGED, &mut it.misfits);
        self.indices.insert(id, self.entry.scene.entities.len());
        self.entry.scene.push(id, entity);
        self.entry.level.added.push(id);
    }

    /// Returns for each entity whether it has the parent that it had, so that its position still holds.
    fn restore_parents(
        &mut self,
        present: &mut [(EntityId, &mut Remembered)],
        ids: &Rc<Remap>,
        is_alive: &dyn Fn(EntityId) -> bool,
    ) -> Vec<bool> {
        let changed = |it: &Remembered| it.record.parent.filter(|parent| parent.was != parent.now);
        // All links are cut before any is made, since two entities may have changed places.
        let defined_parents: Vec<_> =
            present.iter().map(|(id, _)| self.hierarchy.parent(*id)).collect();
        for (id, _) in present.iter().filter(|(_, it)| changed(it).is_some()) {
            self.hierarchy.link(*id, None);
        }
        let fits = present.iter_mut().zip(defined_parents).map(|((id, it), defined_parent)| {
            let parent = it.record.parent.unwrap_or_default().now.map(|parent| ids.get(parent));
            let Some(new) = parent.filter(|_| changed(it).is_some()) else {
                // A bound parent may be another entity on each visit.
                let is_outside = |id: EntityId| !self.indices.contains_key(&id);
                return parent == self.hierarchy.parent(*id)
                    || parent
                        .zip(defined_parent)
                        .is_some_and(|(a, b)| is_outside(a) && is_outside(b));
            };
            if !self.indices.contains_key(&new) && !is_alive(new) {
                it.reject("the patch has removed its parent");
            } else if self.hierarchy.would_close_cycle(*id, new) {
                it.reject("the patch has made its parent one of its descendants");
            } else {
                self.hierarchy.link(*id, Some(new));
                return true;
            }
            let fallback = defined_parent.filter(|&it| !self.hierarchy.would_close_cycle(*id, it));
            self.hierarchy.link(*id, fallback);
            false
        });
        fits.collect()
    }

    /// Takes out the `absent` entities, and with them the children that the definition gives them.
    fn remove_absent(
        &mut self,
        mut absent: HashSet<EntityId>,
        defined: &HashMap<EntityId, &mut DefinedEntity>,
        present: &mut [(EntityId, &mut Remembered)],
        is_alive: &dyn Fn(EntityId) -> bool,
    ) {
        for &id in &absent {
            self.hierarchy.link(id, None);
        }
        let is_missing =
            |id| !is_alive(id) && (absent.contains(&id) || !self.indices.contains_key(&id));
        let ids = || self.entry.scene.entities.iter().map(|(id, _)| *id);
        let orphans: Vec<_> =
            ids().filter(|&id| self.lineage(id).skip(1).any(is_missing)).collect();
        absent.extend(orphans);
        for (_, it) in
            present.iter_mut().filter(|(id, it)| absent.contains(id) && it.record.has_changes())
        {
            it.reject("the patch has made it the child of an entity that is gone");
        }
        let is_away = |id: &EntityId| defined.get(id).is_some_and(|defined| defined.away);
        self.entry.unused_ids.extend(ids().filter(|id| absent.contains(id) && !is_away(id)));
        self.entry.scene.links =
            ids().filter_map(|id| Some((id, self.hierarchy.parent(id)?))).collect();
        self.entry.scene.remove(&absent);
    }

    /// An entry that has moved takes the arrivals with it.
    fn update_arrivals(&mut self) {
        let PreparedScene { entities, arrivals, .. } = &mut self.entry.scene;
        let positions_of = |id| {
            let entity = entities.iter().find(|(other, _)| *other == id);
            entity.map(|(_, entity)| Arrival::positions_of(entity)).unwrap_or_default()
        };
        for arrival in arrivals {
            let mut positions = positions_of(arrival.entry);
            let parent = |&id: &EntityId| self.hierarchy.parent(id);
            for ancestor in std::iter::successors(parent(&arrival.entry), parent) {
                let by = positions_of(ancestor).first().and_then(|value| value.__position());
                positions.iter_mut().for_each(|value| shift(&mut **value, by.unwrap_or_default()));
            }
            if !positions.is_empty() {
                arrival.positions = positions;
            }
        }
    }
}

/// Marks the entities that the patch has removed, and that the player's changes refer to.
fn note_references(all: &mut [Remembered], left: &LeftLevel) {
    if all.iter().all(|it| it.id.is_some()) {
        return;
    }
    let changes = all.iter().flat_map(|it| it.record.components.values());
    let ids: HashSet<_> =
        changes.chain(left.resources.values()).flat_map(|it| ids_in(&it.now.0)).collect();
    for it in all {
        it.is_referenced |= it.record.entity.is_some_and(|id| ids.contains(&id));
    }
}

/// Adds the required components that no save holds. Any other may have been removed on purpose.
fn add_required_transients(values: &mut Vec<Box<dyn Component>>) {
    let count = values.len();
    add_required_values(values);
    let is_unsaved = |value: &dyn Component| {
        value.__descriptor().saving == Saving::Transient && !value.is::<Transient>()
    };
    let required = values.split_off(count);
    values.extend(required.into_iter().filter(|value| is_unsaved(&**value)));
}
