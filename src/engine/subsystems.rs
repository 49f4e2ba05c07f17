//! Adding, finding, switching and removing subsystems, drawers and plugins.

use std::any::Any;

use super::Engine;
use crate::error::{Error, nearest, short_name_of};
use crate::schedule::Options;
use crate::subsystem::{Drawer, Init, Subsystem};

/// Subsystems and resources that are added together, often by another crate.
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
pub trait Plugin {
    /// Adds its parts.
    fn build(self, engine: &mut Engine) -> anyhow::Result<()>;
}

/// # Subsystems
impl Engine {
    /// Adds a subsystem, last in the order.
    pub fn add_subsystem(&mut self, subsystem: impl Subsystem) -> Result<(), Error> {
        self.add_subsystem_with(subsystem, Options::new())
    }

    /// Adds a subsystem with another name, place, layers or run condition.
    pub fn add_subsystem_with(
        &mut self,
        mut subsystem: impl Subsystem,
        options: Options,
    ) -> Result<(), Error> {
        let name = self.unused(options.name_or(|| subsystem.name()))?;
        self.refuse_while_recording(|| format!("adding the subsystem {name:?}"))?;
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

    /// Adds a drawer, last in the order of drawers.
    pub fn add_drawer(&mut self, drawer: impl Drawer) -> Result<(), Error> {
        self.add_drawer_with(drawer, Options::new())
    }

    /// Adds a drawer with another name, place among the drawers, layers or run condition.
    pub fn add_drawer_with(&mut self, drawer: impl Drawer, options: Options) -> Result<(), Error> {
        let name = self.unused(options.name_or(|| drawer.name()))?;
        let position = self.drawers.position_for("drawer", &name, &options)?;
        let requirements = drawer.requirements();
        self.drawers.insert(position, name, Box::new(drawer), requirements, options);
        Ok(())
    }

    /// Builds a plugin. If that fails, the world is put back and its subsystems are removed.
    pub fn add_plugin<P: Plugin>(&mut self, plugin: P) -> Result<(), Error> {
        let before = self.snapshot();
        let catalog = self.world.catalog.clone();
        let known: Vec<String> = self.all_names().map(str::to_owned).collect();
        let Err(cause) = plugin.build(self) else {
            return Ok(());
        };
        let names = self.all_names().map(str::to_owned);
        for added in names.filter(|name| !known.contains(name)).collect::<Vec<_>>() {
            self.remove_subsystem(&added)?;
        }
        self.world.catalog = catalog;
        self.restore(&before);
        let name = short_name_of::<P>();
        Err(Error::Plugin { name, cause })
    }

    /// Removes a subsystem with its handlers, or a drawer.
    pub fn remove_subsystem(&mut self, name: &str) -> Result<(), Error> {
        if let Some(position) = self.subsystems.position(name) {
            self.refuse_while_recording(|| format!("removing the subsystem {name:?}"))?;
            self.subsystems.entries.remove(position);
            let moved = |owner| owner - usize::from(owner > position);
            self.renumber(|owner| (owner != position).then(|| moved(owner)));
        } else {
            let position = self.drawers.position(name).ok_or_else(|| self.unknown(name))?;
            self.drawers.entries.remove(position);
        }
        Ok(())
    }

    /// Switches a subsystem or a drawer. While off it gets no calls and no events. This is set-up,
    /// and isn't saved: for a pause that is, use [`Options::run_if`].
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result<(), Error> {
        match (self.subsystems.position(name), self.drawers.position(name)) {
            (Some(position), _) => self.subsystems.entries[position].enabled = enabled,
            (_, Some(position)) => self.drawers.entries[position].enabled = enabled,
            _ => return Err(self.unknown(name)),
        }
        Ok(())
    }

    /// Whether a subsystem or a drawer is switched on.
    pub fn is_enabled(&self, name: &str) -> Result<bool, Error> {
        match (self.subsystems.position(name), self.drawers.position(name)) {
            (Some(position), _) => Ok(self.subsystems.entries[position].enabled),
            (_, Some(position)) => Ok(self.drawers.entries[position].enabled),
            _ => Err(self.unknown(name)),
        }
    }

    /// The subsystems' names in their order.
    pub fn subsystem_names(&self) -> impl Iterator<Item = &str> {
        self.subsystems.names()
    }

    /// The drawers' names in their order.
    pub fn drawer_names(&self) -> impl Iterator<Item = &str> {
        self.drawers.names()
    }

    /// The first subsystem or drawer of type `S`.
    pub fn subsystem<S: 'static>(&self) -> Option<&S> {
        let subsystems = self.subsystems.entries.iter().map(|held| &*held.state as &dyn Any);
        let drawers = self.drawers.entries.iter().map(|held| &*held.state as &dyn Any);
        subsystems.chain(drawers).find_map(<dyn Any>::downcast_ref)
    }

    /// The first subsystem or drawer of type `S`.
    pub fn subsystem_mut<S: 'static>(&mut self) -> Option<&mut S> {
        let subsystems = self.subsystems.entries.iter_mut();
        let drawers = self.drawers.entries.iter_mut().map(|held| &mut *held.state as &mut dyn Any);
        let subsystems = subsystems.map(|held| &mut *held.state as &mut dyn Any);
        subsystems.chain(drawers).find_map(<dyn Any>::downcast_mut)
    }

    fn all_names(&self) -> impl Iterator<Item = &str> {
        self.subsystem_names().chain(self.drawer_names())
    }

    fn renumber(&mut self, position: impl Fn(usize) -> Option<usize>) {
        self.bus.renumber(&position);
        self.hooks.renumber(&position);
    }

    fn unused(&self, name: String) -> Result<String, Error> {
        if self.all_names().any(|held| held == name) {
            return Err(Error::DuplicateSubsystem { name });
        }
        Ok(name)
    }

    fn unknown(&self, name: &str) -> Error {
        let nearest = nearest(name, self.all_names());
        Error::UnknownName { kind: "subsystem", name: name.to_owned(), nearest }
    }
}
