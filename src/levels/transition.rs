//! The plan for leaving some levels and entering one.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use hashbrown::HashSet;

use super::builder::Entry;
use super::enter::{Ids, enter};
use super::leave::{Draft, in_own_text};
use super::members::{Leaving, members};
use super::reserve::{still_referenced, valid_reservations};
use crate::entity::EntityId;
use crate::error::Error;
use crate::serialize::SceneOptions;
use crate::world::{Levels, World};

#[derive(Default)]
pub struct Departure {
    pub names: Vec<String>,
    /// The entities to despawn, each after its children.
    pub doomed: Vec<EntityId>,
    /// The ids that must not be freed, among them some of the `doomed`.
    pub reserved: BTreeSet<EntityId>,
    /// The ids that were reserved, and that nothing refers to any more.
    pub released: Vec<EntityId>,
}

pub struct Transition {
    /// The resource as it will be.
    pub levels: Levels,
    pub departure: Departure,
}

impl Transition {
    /// Plans to leave levels. The `kept` entities stay, and so do their ids if they are absent.
    pub fn leave(world: &World, leaving: Leaving, kept: &[EntityId]) -> Result<Self, Error> {
        let mut levels = world.resources.get::<Levels>().cloned().unwrap_or_default();
        let old_reserved = valid_reservations(world, &levels);
        if leaving == Leaving::Nothing {
            levels.reserved = old_reserved.into();
            return Ok(Self { levels, departure: Departure::default() });
        }
        let fail = |name: &str, cause| Error::Level { name: name.to_owned(), cause };
        let old_present = take(&mut levels.present);
        let present = old_present.iter().map(|level| {
            in_own_text(level, &world.catalog).map_err(|cause| fail(&level.name, cause))
        });
        let present = present.collect::<Result<Vec<_>, _>>()?;
        let present: Vec<_> = present.iter().map(|level| &**level).collect();
        let members = members(world, &present, leaving, kept.iter().copied());
        let doomed: Vec<_> = members.iter().rev().map(|&(id, _)| id).collect();
        let staying = old_present.iter().filter(|level| !leaving.includes(&level.name));
        levels.present = Arc::new(staying.cloned().collect());

        let exists =
            |id| world.storage.structure.locate(id).is_some() || old_reserved.contains(&id);
        let (mut names, mut drafts) = (Vec::new(), Vec::new());
        for (index, level) in
            present.iter().enumerate().filter(|(_, it)| leaving.includes(&it.name))
        {
            names.push(level.name.clone());
            if leaving != Leaving::Game {
                let own = members.iter().filter(|(_, home)| *home == index).map(|&(id, _)| id);
                let draft = Draft::new(world, level, &own.collect::<Vec<_>>(), &exists);
                drafts.push(draft.map_err(|cause| fail(&level.name, cause))?);
            }
        }

        let mut reserved = BTreeSet::new();
        if leaving == Leaving::Game {
            levels.left = Arc::default();
        } else {
            let returning = || drafts.iter().flat_map(Draft::returning);
            let candidates: HashSet<_> = returning().chain(old_reserved.iter().copied()).collect();
            reserved =
                still_referenced(world, &levels, &doomed.iter().copied().collect(), &candidates);
            let in_drafts = drafts.iter().flat_map(|draft| &draft.level.refers_to);
            reserved.extend(in_drafts.chain(kept).filter(|id| candidates.contains(*id)));
            if let Leaving::ToReload(_) = leaving {
                reserved.extend(returning());
            }
        }
        for (name, draft) in names.iter().zip(drafts) {
            Arc::make_mut(&mut levels.left).insert(name.clone(), draft.finish(&reserved).into());
        }
        let released = old_reserved.difference(&reserved).copied().collect();
        levels.reserved = reserved.clone().into();
        Ok(Self { levels, departure: Departure { names, doomed, reserved, released } })
    }

    /// Adds entering a level to the plan.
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
        let level = Arc::make_mut(left).remove(name).unwrap_or_default();
        let ids = Ids { is_alive, reserved: Arc::make_mut(reserved) };
        let entry = enter(world, name, text, options, &level, ids)?;
        let present = Arc::make_mut(present);
        // From now on, the values of the resources that it names say nothing about the other levels.
        let is_replaced =
            |name: &str| entry.scene.resources.iter().any(|value| value.name() == name);
        for other in
            present.iter_mut().filter(|it| it.resources.keys().any(|name| is_replaced(name)))
        {
            Arc::make_mut(other).resources.retain(|name, _| !is_replaced(name));
        }
        present.push(entry.level.clone().into());
        Ok(entry)
    }
}
