//! A level that is being built from its definition, before it is spawned.

use anyhow::{Context, Result, ensure};
use hashbrown::HashMap;

use super::conflict::LevelConflict;
use super::positions::{ZERO, shift};
use super::saved_types::SavedTypes;
use crate::entity::{Entity, EntityId};
use crate::serialize::{FileEntity, PreparedScene};
use crate::world::{
    Clock, DefinedEntity, Hierarchy, NotRemembered, PresentLevel, Transient, World,
    is_flow_resource,
};

/// A level that is ready to be spawned.
pub struct Entry {
    pub scene: PreparedScene,
    pub level: PresentLevel,
    pub timers: Vec<Clock>,
    pub is_first_visit: bool,
    pub conflicts: Vec<LevelConflict>,
    /// The ids that were allocated or reserved for it, and that no entity gets.
    pub unused_ids: Vec<EntityId>,
}

impl Entry {
    /// Links each child to its parent again, if that comes back under its id and stays clear of it.
    pub fn keep_riders(&mut self, links: Vec<(EntityId, EntityId)>) {
        for (child, parent) in links {
            let parent_of = |id: &EntityId| Some(self.scene.links.iter().find(|it| it.0 == *id)?.1);
            let is_spawned = |id| self.scene.entities.iter().any(|it| it.0 == id);
            // An ancestor from outside the level might be one of the child's own descendants.
            if std::iter::successors(Some(parent), parent_of).all(is_spawned) {
                self.scene.links.push((child, parent));
            }
        }
    }
}

pub struct Builder<'w> {
    pub world: &'w World,
    pub entry: Entry,
    /// The index of each entity in the scene.
    pub indices: HashMap<EntityId, usize>,
    pub hierarchy: Hierarchy,
}

impl<'w> Builder<'w> {
    pub fn new(entry: Entry, world: &'w World) -> Self {
        let indices = entry.scene.entities.iter().zip(0..).map(|((id, _), index)| (*id, index));
        let mut hierarchy = Hierarchy::default();
        for &(child, parent) in &entry.scene.links {
            hierarchy.link(child, Some(parent));
        }
        Self { world, indices: indices.collect(), hierarchy, entry }
    }

    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        Some(&self.entry.scene.entities[*self.indices.get(&id)?].1)
    }

    pub fn lineage(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(id), |&id| self.hierarchy.parent(id))
    }

    /// Returns `by`, or zero if the entity's position is relative to that of an ancestor.
    pub fn own_shift(&self, id: EntityId, by: [f32; 2]) -> [f32; 2] {
        let has_position =
            |entity: &Entity| entity.components().any(|it| it.__position().is_some());
        let mut ancestors = self.lineage(id).skip(1);
        let is_relative =
            by != ZERO && ancestors.any(|id| self.entity(id).is_none_or(has_position));
        if is_relative { ZERO } else { by }
    }

    pub fn move_to_offset(&mut self) -> Result<()> {
        let (offset, entities) = (self.entry.level.offset, &self.entry.scene.entities);
        if offset == ZERO {
            return Ok(());
        }
        let values = || entities.iter().flat_map(|(_, entity)| &entity.components);
        ensure!(
            values().next().is_none() || values().any(|value| value.__position().is_some()),
            "it can't be placed at an offset, because none of its entities has a position: give the \
             type that holds it `#[component(position)]`"
        );
        let shifts: Vec<_> = entities.iter().map(|(id, _)| self.own_shift(*id, offset)).collect();
        let PreparedScene { entities, adopted, arrivals, .. } = &mut self.entry.scene;
        for ((_, entity), by) in entities.iter_mut().zip(shifts) {
            entity.components.iter_mut().for_each(|value| shift(&mut **value, by));
        }
        let arrivals = arrivals.iter_mut().flat_map(|arrival| &mut arrival.positions);
        for value in adopted.iter_mut().map(|(_, value)| value).chain(arrivals) {
            shift(&mut **value, offset);
        }
        Ok(())
    }

    /// Keeps the definition, for the comparison at leaving. Of the bound entities, it keeps only the `own`.
    pub fn note_definition(&mut self, file: Vec<FileEntity>, own: &[EntityId]) -> Result<()> {
        let catalog = &self.world.catalog;
        let mut types = SavedTypes::new(catalog);
        let is_remembered = !catalog.unremembered_levels.contains(&self.entry.level.name);
        let opts_out = |entity: &Entity| {
            entity.components().any(|value| value.is::<NotRemembered>() || value.is::<Transient>())
        };
        let mut defined = Vec::with_capacity(file.len());
        for (FileEntity { key, is_bound, .. }, &id) in
            file.into_iter().zip(&self.entry.scene.file_ids)
        {
            let stand_in =
                || self.entry.scene.stand_ins.iter().find(|it| it.0 == id && own.contains(&id));
            let entity =
                if is_bound { stand_in().map(|(_, entity)| entity) } else { self.entity(id) };
            let Some(entity) = entity else { continue };
            let not_remembered = !is_remembered
                || opts_out(entity)
                || self.lineage(id).any(|id| self.entity(id).is_some_and(opts_out));
            let values = if not_remembered { &[][..] } else { &entity.components };
            let components = types.write_all(values).with_context(|| match key.label() {
                Some(label) => format!("entity {label:?}"),
                None => format!("entity #{}", defined.len() + 1),
            })?;
            defined.push(DefinedEntity {
                in_file: key,
                entity: id,
                away: is_bound,
                not_remembered,
                layer: entity.layer,
                name: entity.name.clone(),
                parent: self.hierarchy.parent(id),
                components,
            });
        }
        let Entry { scene, level, .. } = &mut self.entry;
        scene.resources.retain(|value| !is_flow_resource(&**value));
        if is_remembered {
            level.resources = types.write_all(&scene.resources)?;
        }
        (level.defined, level.versions) = (defined.into(), types.versions);
        Ok(())
    }
}
