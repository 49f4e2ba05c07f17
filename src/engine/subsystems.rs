//! Adding, finding, enabling and removing subsystems, drawers and plugins.

use std::any::Any;

use super::Engine;
use crate::error::{Error, nearest, short_name_of};
use crate::schedule::Options;
use crate::subsystem::{Drawer, Init, Subsystem};
use crate::world::Catalog;

/// A set of subsystems and resources that are added together, often from another crate.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Gravity(f32);
/// # struct Falling; impl Subsystem for Falling {}
/// pub struct Physics {
///     pub gravity: f32,
/// }
///
/// impl Plugin for Physics {
///     fn build(self, engine: &mut Engine) -> Result<()> {
///         engine.insert_resource(Gravity(self.gravity));
///         engine.add_subsystem(Falling)?;
///         Ok(())
///     }
/// }
/// ```
#[doc(alias = "module")]
pub trait Plugin {
    /// Adds the plugin's subsystems and resources to the engine.
    ///
    /// # Errors
    ///
    /// An error makes [`Engine::add_plugin`] roll the plugin back.
    fn build(self, engine: &mut Engine) -> anyhow::Result<()>;
}

/// # Subsystems
impl Engine {
    /// Adds a subsystem at the end of the schedule.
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

    /// Adds a subsystem with options that set its name, its position in the schedule, its layers or
    /// its run condition.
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
        options: Options,
    ) -> Result<(), Error> {
        let name = self.check_name_unused(options.name_or(|| subsystem.name()))?;
        self.check_not_recording(|| format!("adding the subsystem {name:?}"))?;
        let position = self.subsystems.position_for("subsystem", &name, &options)?;
        let mut init = Init::new();
        if let Err(cause) = subsystem.init(&mut init) {
            return Err(Error::Subsystem { name, layer: None, event: None, cause });
        }
        let requirements = subsystem.requirements();
        self.subsystems.insert(position, name, Box::new(subsystem), requirements, options);
        self.renumber(|owner| Some(owner + usize::from(owner >= position)));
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
    pub fn add_drawer_with(&mut self, drawer: impl Drawer, options: Options) -> Result<(), Error> {
        let name = self.check_name_unused(options.name_or(|| drawer.name()))?;
        let position = self.drawers.position_for("drawer", &name, &options)?;
        let requirements = drawer.requirements();
        self.drawers.insert(position, name, Box::new(drawer), requirements, options);
        Ok(())
    }

    /// Adds a plugin by calling its [`build`](Plugin::build).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// struct Scoring;
    ///
    /// impl Plugin for Scoring {
    ///     fn build(self, engine: &mut Engine) -> Result<()> {
    ///         engine.insert_resource(Score(0));
    ///         Ok(())
    ///     }
    /// }
    ///
    /// engine.add_plugin(Scoring)?;
    /// assert_eq!(engine.resource::<Score>()?.0, 0);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Plugin`] if `build` fails. The world is then restored, and the subsystems
    /// and drawers that the plugin added are removed.
    #[doc(alias = "add_plugins")]
    pub fn add_plugin<P: Plugin>(&mut self, plugin: P) -> Result<(), Error> {
        let before = self.snapshot();
        let catalog = self.world.catalog.clone();
        let existing: Vec<String> = self.all_names().map(str::to_owned).collect();
        let Err(cause) = plugin.build(self) else {
            return Ok(());
        };
        let names = self.all_names().map(str::to_owned);
        for added in names.filter(|name| !existing.contains(name)).collect::<Vec<_>>() {
            self.remove_subsystem(&added)?;
        }
        self.world.catalog = Catalog { settings: self.world.catalog.settings.clone(), ..catalog };
        self.restore(&before);
        let name = short_name_of::<P>();
        Err(Error::Plugin { name, cause })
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
            self.subsystems.entries.remove(position);
            let moved = |owner| owner - usize::from(owner > position);
            self.renumber(|owner| (owner != position).then(|| moved(owner)));
        } else {
            let position =
                self.drawers.position(name).ok_or_else(|| self.unknown_name_error(name))?;
            self.drawers.entries.remove(position);
        }
        Ok(())
    }

    /// Enables or disables a subsystem or a drawer. While it is disabled, it receives no calls and
    /// no events.
    ///
    /// This setting is configuration, and isn't saved. For a pause that is saved, use
    /// [`Options::run_if`].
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

    fn all_names(&self) -> impl Iterator<Item = &str> {
        self.subsystem_names().chain(self.drawer_names())
    }

    /// Updates the schedule positions that handlers and hooks store. Those that map to `None` are
    /// removed.
    fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.bus.renumber(&position);
        self.hooks.renumber(&position);
    }

    fn check_name_unused(&self, name: String) -> Result<String, Error> {
        if self.all_names().any(|existing| existing == name) {
            return Err(Error::DuplicateSubsystem { name });
        }
        Ok(name)
    }

    fn unknown_name_error(&self, name: &str) -> Error {
        let nearest = nearest(name, self.all_names());
        Error::UnknownName { kind: "subsystem", name: name.to_owned(), nearest }
    }
}
