//! The plan for leaving some levels and entering one.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use hashbrown::HashSet;

use super::builder::Entry;
use super::enter::{Ids, enter};
use super::forget::forget;
use super::leave::{Draft, in_own_text};
use super::members::{Leaving, members};
use super::reserve::{still_referenced, valid_reservations};
use super::saved_types::SavedTypes;
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::SceneOptions;
use crate::world::{Levels, PresentLevel, World};

#[derive(Default)]
pub struct Departure {
    pub names: Vec<String>,
    /// The entities to despawn, each after its children.
    pub doomed: Vec<EntityId>,
    /// The ids that must not be freed, among them some of the `doomed`.
    pub reserved: BTreeSet<EntityId>,
    /// The ids that were reserved, and that nothing will get again.
    pub released: Vec<EntityId>,
}

/// A plan takes the steps that it needs in this order: `forget`, `leave` and `enter`.
pub struct Transition {
    /// The resource as it will be.
    pub levels: Levels,
    pub departure: Departure,
    /// The reserved ids, without those that only a reload reserves.
    referenced: BTreeSet<EntityId>,
}

impl Transition {
    pub fn new(world: &World) -> Self {
        let mut levels = world.resources.get::<Levels>().cloned().unwrap_or_default();
        let referenced = valid_reservations(world, &levels);
        levels.reserved = referenced.clone().into();
        Self { levels, departure: Departure::default(), referenced }
    }

    pub fn forget(&mut self, world: &World, name: &str) -> Result<(), Error> {
        self.departure.released.extend(forget(&mut self.levels, name, &world.catalog)?);
        Ok(())
    }

    /// The `kept` entities stay, and so do their ids if they are absent.
    pub fn leave(
        &mut self,
        world: &World,
        leaving: Leaving,
        kept: &[EntityId],
    ) -> Result<(), Error> {
        let Self { levels, departure, referenced } = self;
        let fail = |name: &str, cause| Error::Level { name: name.to_owned(), cause };
        let (old_present, old_reserved) = (take(&mut levels.present), take(&mut levels.reserved));
        let present = old_present.iter().map(|level| {
            in_own_text(level, &world.catalog).map_err(|cause| fail(&level.name, cause))
        });
        let present = present.collect::<Result<Vec<_>, _>>()?;
        let present: Vec<_> = present.iter().map(|level| &**level).collect();
        let members = members(world, &present, leaving, kept.iter().copied());
        departure.doomed = members.iter().rev().map(|&(id, _)| id).collect();
        let staying = old_present.iter().filter(|level| !leaving.includes(&level.name));
        levels.present = Arc::new(staying.cloned().collect());

        let exists =
            |id| world.storage.structure.locate(id).is_some() || old_reserved.contains(&id);
        let mut drafts = Vec::new();
        for (index, level) in
            present.iter().enumerate().filter(|(_, it)| leaving.includes(&it.name))
        {
            let own = members.iter().filter(|(_, home)| *home == index).map(|&(id, _)| id);
            let draft = Draft::new(world, level, &own.collect::<Vec<_>>(), &exists);
            drafts.push(draft.map_err(|cause| fail(&level.name, cause))?);
            departure.names.push(level.name.clone());
        }

        let returning = || drafts.iter().flat_map(Draft::returning);
        let candidates: HashSet<_> = returning().chain(old_reserved.iter().copied()).collect();
        let doomed = departure.doomed.iter().copied().collect();
        *referenced = still_referenced(world, levels, &doomed, &candidates);
        let in_drafts = drafts.iter().flat_map(|draft| &draft.level.refers_to);
        referenced.extend(in_drafts.chain(kept).filter(|id| candidates.contains(*id)));
        departure.reserved = referenced.clone();
        if let Leaving::ToReload(_) = leaving {
            departure.reserved.extend(returning());
        }
        for (name, draft) in departure.names.iter().zip(drafts) {
            let level = draft.finish(&departure.reserved);
            Arc::make_mut(&mut levels.left).insert(name.clone(), level.into());
        }
        departure.released.extend(old_reserved.difference(&departure.reserved));
        levels.reserved = departure.reserved.clone().into();
        Ok(())
    }

    pub fn enter(
        &mut self,
        world: &World,
        name: &str,
        text: &str,
        options: &SceneOptions,
    ) -> anyhow::Result<Entry> {
        let Levels { present, left, reserved } = &mut self.levels;
        let doomed: HashSet<_> = self.departure.doomed.iter().copied().collect();
        let is_alive = &|id| world.storage.structure.locate(id).is_some() && !doomed.contains(&id);
        let level = Arc::make_mut(left).remove(name);
        let ids = Ids { is_alive, reserved: Arc::make_mut(reserved), referenced: &self.referenced };
        let entry = enter(world, name, text, options, level.as_deref(), ids)?;
        for other in Arc::make_mut(present) {
            keep_replaced_resources(other, &entry, world)?;
        }
        Ok(entry)
    }
}

/// Once `entry` has set a resource, its value says nothing about another level that names it.
fn keep_replaced_resources(
    level: &mut Arc<PresentLevel>,
    entry: &Entry,
    world: &World,
) -> anyhow::Result<()> {
    let values =
        entry.scene.resources.iter().filter_map(|it| world.resources.by_id(it.__value_id()));
    let values = values.filter(|value| {
        level.resources.contains_key(value.name())
            && !level.replaced_resources.contains_key(value.name())
    });
    let values: Vec<_> = values.map(|value| value.__clone()).collect();
    if !values.is_empty() {
        let mut new = in_own_text(level, &world.catalog)?.into_owned();
        new.replaced_resources.extend(SavedTypes::new(&world.catalog).write_all(&values)?);
        *level = new.into();
    }
    Ok(())
}
