//! Adding, finding, enabling and removing subsystems and drawers.

use std::any::Any;
use std::mem;

use super::Engine;
use crate::error::{Error, nearest};
use crate::schedule::Options;
use crate::subsystem::{Drawer, Init, Subsystem};

/// # Subsystems
impl Engine {
    /// Adds a subsystem after the others of the default [`TickPhase`](crate::TickPhase).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # let mut engine = Engine::new();
    /// struct Poison;
    ///
    /// impl Subsystem for Poison {
    ///     fn requirements(&self) -> Requirements {
    ///         Requirements::group::<Health>()
    ///     }
    ///
    ///     fn step(&mut self, group: &mut Group, _: &mut Tick) -> Result<()> {
    ///         for health in group.query_mut::<&mut Health>() {
    ///             health.0 -= 1;
    ///         }
    ///         Ok(())
    ///     }
    /// }
    ///
    /// engine.add_subsystem(Poison)?;
    /// let player = engine.spawn(Health(10));
    /// engine.step(0.1)?;
    /// assert_eq!(engine.get::<Health>(player), Some(&Health(9)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if a subsystem or drawer already has its name, if its `init` fails, or if a recording
    /// is in progress.
    #[doc(alias("add_system", "add_systems"))]
    pub fn add_subsystem(&mut self, subsystem: impl Subsystem) -> Result<(), Error> {
        self.add_subsystem_with(subsystem, Options::new())
    }

    /// Adds a subsystem with options that set its name, its position in the schedule, its layers,
    /// its states or its run condition.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # struct Movement; impl Subsystem for Movement {}
    /// # struct Controls; impl Subsystem for Controls {}
    /// engine.add_subsystem(Movement)?;
    /// engine.add_subsystem_with(Controls, Options::new().before("Movement"))?;
    /// assert_eq!(engine.subsystem_names().collect::<Vec<_>>(), ["Controls", "Movement"]);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails wherever [`add_subsystem`](Self::add_subsystem) does, and if the options name an
    /// unknown subsystem or ask for an impossible order.
    pub fn add_subsystem_with(
        &mut self,
        mut subsystem: impl Subsystem,
        mut options: Options,
    ) -> Result<(), Error> {
        let name =
            self.check_name_unused(options.name.take().unwrap_or_else(|| subsystem.name()))?;
        self.check_not_recording(|| format!("adding the subsystem {name:?}"))?;
        self.plugins.pass_on(&mut options, false, |name| self.subsystems.position(name).is_some());
        let insertion = self.subsystems.place("subsystem", &name, &options)?;
        let mut init = Init::new();
        if let Err(cause) = subsystem.init(&mut init) {
            return Err(Error::Subsystem { name, layer: None, event: None, cause });
        }
        let requirements = subsystem.requirements();
        let state = Box::new(subsystem);
        let entry = self.subsystems.insert(&insertion, name, state, requirements, options, false);
        entry.handlers = mem::take(&mut init.handlers);
        let (position, moved) = insertion.positions();
        self.renumber(|owner| Some(moved[owner]));
        self.has_unchecked_setup = true;
        init.subscribe(&mut self.bus, &mut self.hooks, &mut self.commands.buffer, position);
        Ok(())
    }

    /// Adds a drawer after all other drawers. [`draw`](Self::draw) has an example.
    ///
    /// # Errors
    ///
    /// Returns [`Error::DuplicateSubsystem`] if a subsystem or drawer already has its name.
    pub fn add_drawer(&mut self, drawer: impl Drawer) -> Result<(), Error> {
        self.add_drawer_with(drawer, Options::new())
    }

    /// Adds a drawer with options that set its name, its position among the drawers, its layers or
    /// its run condition.
    ///
    /// # Errors
    ///
    /// Fails if its name is taken, or if the options name an unknown drawer or ask for an
    /// impossible order.
    pub fn add_drawer_with(
        &mut self,
        drawer: impl Drawer,
        mut options: Options,
    ) -> Result<(), Error> {
        let name = self.check_name_unused(options.name.take().unwrap_or_else(|| drawer.name()))?;
        self.plugins.pass_on(&mut options, true, |name| self.drawers.position(name).is_some());
        let insertion = self.drawers.place("drawer", &name, &options)?;
        let (requirements, state) = (drawer.requirements(), Box::new(drawer));
        self.drawers.insert(&insertion, name, state, requirements, options, true);
        self.has_unchecked_setup = true;
        Ok(())
    }

    /// Removes a subsystem along with its handlers and hooks, or removes a drawer.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// # struct Movement; impl Subsystem for Movement {}
    /// engine.add_subsystem(Movement)?;
    /// engine.remove_subsystem("Movement")?;
    /// assert_eq!(engine.subsystem_names().count(), 0);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the name is unknown. A subsystem can't be removed while a recording is in progress.
    #[doc(alias = "remove_system")]
    pub fn remove_subsystem(&mut self, name: &str) -> Result<(), Error> {
        if let Some(position) = self.subsystems.position(name) {
            self.check_not_recording(|| format!("removing the subsystem {name:?}"))?;
            self.subsystems.remove(position);
            let moved = |owner| owner - usize::from(owner > position);
            self.renumber(|owner| (owner != position).then(|| moved(owner)));
        } else {
            let position =
                self.drawers.position(name).ok_or_else(|| self.unknown_name_error(name))?;
            self.drawers.remove(position);
        }
        Ok(())
    }

    /// Enables or disables a subsystem or a drawer. While it is disabled, it receives no calls and
    /// no events.
    ///
    /// This setting is configuration, and isn't saved. For a pause that is saved, use
    /// [`Options::in_state`] or [`Options::run_if`].
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
    /// # let mut engine = Engine::new();
    /// engine.add_subsystem(each::<&mut Health>("poison", |health, _| {
    ///     health.0 -= 1;
    ///     Ok(())
    /// }))?;
    /// let player = engine.spawn(Health(10));
    /// engine.set_enabled("poison", false)?;
    /// engine.step(0.1)?;
    /// assert_eq!(engine.get::<Health>(player), Some(&Health(10)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no subsystem or drawer has this name.
    #[doc(alias("enable", "disable"))]
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result<(), Error> {
        match (self.subsystems.position(name), self.drawers.position(name)) {
            (Some(position), _) => self.subsystems.entries[position].enabled = enabled,
            (_, Some(position)) => self.drawers.entries[position].enabled = enabled,
            _ => return Err(self.unknown_name_error(name)),
        }
        Ok(())
    }

    /// Returns true if the subsystem or drawer is enabled.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no subsystem or drawer has this name.
    pub fn is_enabled(&self, name: &str) -> Result<bool, Error> {
        match (self.subsystems.position(name), self.drawers.position(name)) {
            (Some(position), _) => Ok(self.subsystems.entries[position].enabled),
            (_, Some(position)) => Ok(self.drawers.entries[position].enabled),
            _ => Err(self.unknown_name_error(name)),
        }
    }

    /// Returns the subsystems' names, in the order in which they run.
    pub fn subsystem_names(&self) -> impl Iterator<Item = &str> {
        self.subsystems.names()
    }

    /// Returns the drawers' names, in the order in which they run.
    pub fn drawer_names(&self) -> impl Iterator<Item = &str> {
        self.drawers.names()
    }

    /// Returns the schedule as text to print: the subsystems and drawers in order, by phase, each
    /// with its plugin, its conditions, its constraints and the events that it handles. The wording
    /// is for people, and may change.
    ///
    /// ```
    /// # use venus_ecs::{on_event, prelude::*};
    /// # let mut engine = Engine::new();
    /// struct Jump;
    /// engine.add_subsystem(on_event("jumping", |Jump, _, _| Ok(())))?;
    /// assert_eq!(engine.describe_schedule(), "Update subsystems\n  jumping: handles Jump\n");
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias("print_schedule", "debugdump"))]
    pub fn describe_schedule(&self) -> String {
        let mut text = String::new();
        self.subsystems.describe("subsystems", &mut text);
        self.drawers.describe("drawers", &mut text);
        text
    }

    /// Returns the first subsystem or drawer of type `S`.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// struct Gravity(f32);
    /// impl Subsystem for Gravity {}
    ///
    /// engine.add_subsystem(Gravity(9.8))?;
    /// assert_eq!(engine.subsystem::<Gravity>().unwrap().0, 9.8);
    /// # anyhow::Ok(())
    /// ```
    pub fn subsystem<S: 'static>(&self) -> Option<&S> {
        let subsystems = self.subsystems.entries.iter().map(|entry| &*entry.state as &dyn Any);
        let drawers = self.drawers.entries.iter().map(|entry| &*entry.state as &dyn Any);
        subsystems.chain(drawers).find_map(<dyn Any>::downcast_ref)
    }

    /// Returns the first subsystem or drawer of type `S`, mutably.
    pub fn subsystem_mut<S: 'static>(&mut self) -> Option<&mut S> {
        let subsystems = self.subsystems.entries.iter_mut();
        let drawers =
            self.drawers.entries.iter_mut().map(|entry| &mut *entry.state as &mut dyn Any);
        let subsystems = subsystems.map(|entry| &mut *entry.state as &mut dyn Any);
        subsystems.chain(drawers).find_map(<dyn Any>::downcast_mut)
    }

    pub(super) fn all_names(&self) -> impl Iterator<Item = &str> {
        self.subsystem_names().chain(self.drawer_names())
    }

    /// Updates the schedule positions that handlers and hooks store, and the catalog's names.
    /// Handlers and hooks that map to `None` are removed.
    pub(super) fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.bus.renumber(&position);
        self.hooks.renumber(&position);
        let handlers = self.subsystems.entries.iter().flat_map(|entry| &entry.handlers);
        let catalog = &mut self.world.catalog;
        catalog.handler_names = handlers.filter_map(|handler| handler.name.clone()).collect();
        catalog.subsystem_names = self.subsystems.names().map(str::to_owned).collect();
    }

    fn check_name_unused(&self, name: String) -> Result<String, Error> {
        if self.all_names().any(|existing| existing == name) {
            return Err(Error::DuplicateSubsystem { name });
        }
        Ok(name)
    }

    pub(super) fn unknown_name_error(&self, name: &str) -> Error {
        let nearest = nearest(name, self.all_names());
        Error::UnknownName { kind: "subsystem", name: name.to_owned(), nearest }
    }
}
