//! Entering, leaving and forgetting levels. The `levels` module plans each change, and
//! `level_change.rs` applies it.

use std::sync::Arc;

use super::Engine;
use super::level_change::LevelEntered;
use crate::commands::{Queue, forward_to_queue};
use crate::entity::EntityId;
use crate::error::{Error, nearest};
use crate::levels::{Entry, Leaving, Transition, has_same_definition};
use crate::serialize::SceneOptions;
use crate::world::{Levels, PresentLevel};

/// # Changing levels
///
/// Each of these calls changes nothing if it fails. So the next [`step`](Self::step) returns the errors of
/// the hooks and handlers that it runs.
impl Engine {
    /// Leaves the levels that are present, and enters this one as the player left it.
    ///
    /// The entities that `options` binds, keeps or lets arrive come along, and so do the
    /// [`Persistent`](crate::Persistent) ones and the descendants of all those. Every other entity stays
    /// behind in its level. If no level is present, it is despawned.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.define_level("hall", r#"{"entities": [{"id": "coin"}, {"id": "table"}]}"#)?;
    /// engine.define_level("cellar", r#"{"entities": []}"#)?;
    /// let player = engine.spawn(());
    /// let options = SceneOptions::new().bind("player", player);
    ///
    /// let hall = engine.change_level("hall", &options)?;
    /// engine.despawn(hall.scene.find("coin").unwrap());
    /// engine.change_level("cellar", &options)?;
    /// engine.change_level("hall", &options)?;
    /// assert!(engine.find("table").is_some() && engine.find("coin").is_none());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not defined, and [`Error::DeadEntity`] if a bound or
    /// arriving entity is dead. Returns [`Error::Level`] if the definition can't be read or lacks the entry,
    /// or if leaving would lose something, such as a component without a save name.
    #[doc(alias("change_scene", "go_to_room"))]
    pub fn change_level(
        &mut self,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        let plan = self.new_plan()?;
        self.replace_levels(plan, name, options)
    }

    /// Forgets every level, and then [changes](Self::change_level) to this one. Resources and the entities
    /// that come along stay as they are, so reset the score, and spawn a new player.
    ///
    /// # Errors
    ///
    /// Fails wherever `change_level` does.
    pub fn new_game(&mut self, level: &str, options: &SceneOptions) -> Result<LevelEntered, Error> {
        let mut plan = self.new_plan()?;
        let old = plan.levels.clone();
        for name in old.present().chain(old.left.keys().map(String::as_str)) {
            plan.forget(&self.world, name)?;
        }
        self.replace_levels(plan, level, options)
    }

    fn replace_levels(
        &mut self,
        mut plan: Transition,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        self.definition(name)?;
        plan.leave(&self.world, Leaving::All, &options.travellers().collect::<Vec<_>>())?;
        let mut entry = self.plan_entry(&mut plan, name, options, false)?;
        entry.level.replaced_all = true;
        Ok(self.apply_entry(plan, entry, 0))
    }

    /// Like [`change_level`](Self::change_level), but the present levels and all other entities stay.
    ///
    /// # Errors
    ///
    /// Fails wherever `change_level` does, and if the level is already present.
    #[doc(alias = "additive")]
    pub fn enter_level(
        &mut self,
        name: &str,
        options: &SceneOptions,
    ) -> Result<LevelEntered, Error> {
        if self.present_level(name).is_ok() {
            let cause =
                anyhow::anyhow!("it is already present: leave it first, or call `reload_level`");
            return Err(Error::Level { name: name.to_owned(), cause });
        }
        let mut plan = self.new_plan()?;
        let (entry, last) =
            (self.plan_entry(&mut plan, name, options, false)?, plan.levels.present.len());
        Ok(self.apply_entry(plan, entry, last))
    }

    /// Leaves one level. The entities that it spawned stay behind in it, and so do those that are in its
    /// [area](Self::place_level). [`Persistent`](crate::Persistent) entities don't, and nor do those that
    /// were bound or arrived when a present level was entered.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not present, and [`Error::Level`] if leaving would
    /// lose something.
    #[doc(alias = "unload")]
    pub fn leave_level(&mut self, name: &str) -> Result<(), Error> {
        self.leave_level_without(name, &[])
    }

    pub(super) fn leave_level_without(
        &mut self,
        name: &str,
        kept: &[EntityId],
    ) -> Result<(), Error> {
        self.present_level(name)?;
        let mut plan = self.new_plan()?;
        plan.leave(&self.world, Leaving::One(name), kept)?;
        self.apply_departure(plan);
        Ok(())
    }

    /// Reads a level's [source](Self::define_level_from) again, if it has one. If the level is present, it
    /// is also brought up to date with its definition. Otherwise the result is `None`.
    ///
    /// That works as if the level were left and entered with the same bindings, but its entities keep
    /// their ids, and no other entity is touched. To discard the player's changes as well,
    /// [forget](Self::forget_level) the level first.
    ///
    /// # Errors
    ///
    /// Fails wherever [`change_level`](Self::change_level) does. If the source is broken, the text that it
    /// gave before stays in use.
    #[doc(alias = "hot_reload")]
    pub fn reload_level(&mut self, name: &str) -> Result<Option<LevelEntered>, Error> {
        let definition = self.definition(name)?.clone();
        let Ok(old) = self.present_level(name).cloned() else {
            return self.check_and_define(name, definition).map(|()| None);
        };
        let (plan, entry, index) = self.plan_reload(&old, true)?;
        Ok(Some(self.apply_entry(plan, entry, index)))
    }

    /// [Reloads](Self::reload_level) a present level if its definition or its prefabs now build it
    /// differently than when it was entered. Otherwise it changes nothing, and returns `None`.
    ///
    /// Call it after loading a player's save, so that a patch also reaches the level that they saved in. A
    /// generated level must first be defined again as it was, or the difference counts as a patch.
    ///
    /// A patch to nothing but [`NotRemembered`](crate::NotRemembered) values goes unnoticed, and applies at
    /// the level's next entry.
    ///
    /// # Errors
    ///
    /// Fails wherever [`change_level`](Self::change_level) does.
    pub fn patch_level(&mut self, name: &str) -> Result<Option<LevelEntered>, Error> {
        self.definition(name)?;
        let Ok(old) = self.present_level(name).cloned() else { return Ok(None) };
        let (plan, entry, index) = self.plan_reload(&old, false)?;
        let is_patched = !has_same_definition(&old, &entry.level);
        Ok(is_patched.then(|| self.apply_entry(plan, entry, index)))
    }

    /// Also returns the level's place among the present ones.
    fn plan_reload(
        &mut self,
        old: &PresentLevel,
        rereads: bool,
    ) -> Result<(Transition, Entry, usize), Error> {
        let (mut plan, mut options) = (self.new_plan()?, SceneOptions::new());
        let index = plan.levels.present().take_while(|other| *other != old.name).count();
        options.layer_shift = old.layer_shift;
        plan.leave(&self.world, Leaving::ToReload(&old.name), &[])?;
        let mut entry = self.plan_entry(&mut plan, &old.name, &options, rereads)?;
        (entry.level.arrived, entry.level.replaced_all) = (old.arrived.clone(), old.replaced_all);
        entry.keep_riders(self.riders(&plan.departure.doomed));
        Ok((plan, entry, index))
    }

    /// Makes a level start as defined at its next entry. For a present level, that also discards what
    /// happens in it until it is left.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is neither defined nor visited.
    #[doc(alias("reset_level", "restart_level"))]
    pub fn forget_level(&mut self, name: &str) -> Result<(), Error> {
        let mut plan = self.new_plan()?;
        if !plan.levels.has_visited(name) {
            return self.definition(name).map(drop);
        }
        plan.forget(&self.world, name)?;
        self.apply_departure(plan);
        Ok(())
    }

    fn present_level(&self, name: &str) -> Result<&Arc<PresentLevel>, Error> {
        let levels = self.world.resources.get::<Levels>();
        levels.and_then(|levels| levels.find(name)).ok_or_else(|| Error::UnknownName {
            kind: "present level",
            name: name.to_owned(),
            nearest: nearest(name, levels.into_iter().flat_map(Levels::present)),
        })
    }

    /// Returns whether the entity is absent, but will have this id again when its level is entered.
    pub(super) fn is_reserved(&self, id: EntityId) -> bool {
        self.world.resources.get::<Levels>().is_some_and(|levels| levels.reserved.contains(&id))
    }

    fn new_plan(&mut self) -> Result<Transition, Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.world.storage.untracked().follow_new_names();
        self.follow_renamed_levels();
        Ok(Transition::new(&self.world))
    }

    /// This is the last step of a plan that can fail, so it also keeps the text that the source gave.
    fn plan_entry(
        &mut self,
        plan: &mut Transition,
        name: &str,
        options: &SceneOptions,
        rereads: bool,
    ) -> Result<Entry, Error> {
        let definition = self.definition(name)?.clone();
        let bound = options.bound.iter().filter(|&&(_, id)| !self.is_reserved(id));
        if let Some(&(_, id)) = bound.chain(&options.arrivals).find(|&&(_, id)| !self.contains(id))
        {
            return Err(Error::DeadEntity { id });
        }
        let fail = |cause| Error::Level { name: name.to_owned(), cause };
        let (text, mut options) = (definition.read(self, rereads).map_err(fail)?, options.clone());
        options.has_stable_ids = definition.has_stable_ids();
        let entry = plan.enter(&self.world, name, &text, &options);
        let mut entry = entry.map_err(|cause| fail(definition.explain(cause)))?;
        entry.level.id = definition.id();
        self.levels.entry(name.to_owned()).and_modify(|definition| definition.text = Some(text));
        Ok(entry)
    }
}

impl Queue<'_> {
    /// Asks for [`Engine::change_level`] once the tick is over, as [`after_tick`](Self::after_tick) work.
    /// `step` returns its error, and the [`LevelEntered`] event has its result.
    pub fn change_level(&mut self, name: &str, options: &SceneOptions) {
        let (name, options) = (name.to_owned(), options.clone());
        self.after_tick(move |engine| Ok(engine.change_level(&name, &options).map(drop)?));
    }
}

forward_to_queue! {
    change_level(name: &str, options: &SceneOptions);
}
