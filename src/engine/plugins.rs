//! Adding plugins, and checking what they and the subsystems require.

use std::any::type_name;

use super::Engine;
use crate::error::{Error, short_name_of, short_type_name};
use crate::schedule::Options;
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

#[derive(Default)]
pub struct Plugins {
    /// Full type names, since a plugin's type need not be `'static`.
    added: Vec<&'static str>,
    /// Each required type, with who requires it.
    required: Vec<(&'static str, String)>,
    /// The plugins whose `build` is running, the outermost first.
    building: Vec<(String, Options)>,
}

impl Plugins {
    /// Returns the name of the plugin that is being built.
    fn building(&self) -> Option<String> {
        Some(self.building.last()?.0.clone())
    }

    /// Adds the options of the plugins that are being built. See `Options::inherit`.
    pub fn pass_on(&self, options: &mut Options, is_drawer: bool, has: impl Fn(&str) -> bool) {
        options.placement.plugin = self.building();
        for (_, plugin) in self.building.iter().rev() {
            options.inherit(plugin, is_drawer, &has);
        }
    }
}

/// # Plugins
impl Engine {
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
        self.add_plugin_with(plugin, Options::new())
    }

    /// Adds a plugin with options, which apply to every subsystem and drawer that it adds, also
    /// through other plugins.
    ///
    /// Their own conditions, layers and constraints still hold, and so does a phase of their own.
    /// [`Options::named`] names only the plugin.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Component)] struct Paused;
    /// # struct Weather;
    /// # impl Plugin for Weather { fn build(self, _: &mut Engine) -> Result<()> { Ok(()) } }
    /// # let mut engine = Engine::new();
    /// let unpaused = Options::new().run_if(|resources| resources.resource::<Paused>().is_err());
    /// engine.add_plugin_with(Weather, unpaused)?;
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails wherever [`add_plugin`](Self::add_plugin) does, and if `before` or `after` names an
    /// unknown subsystem or drawer.
    pub fn add_plugin_with<P: Plugin>(
        &mut self,
        plugin: P,
        mut options: Options,
    ) -> Result<(), Error> {
        let existing: Vec<String> = self.all_names().map(str::to_owned).collect();
        for constraint in options.placement.constraints() {
            if !constraint.is_optional && !existing.contains(&constraint.name) {
                return Err(self.unknown_name_error(&constraint.name));
            }
        }
        let name = options.name.take().unwrap_or_else(short_name_of::<P>);
        let (before, catalog) = (self.snapshot(), self.world.catalog.clone());
        let orders = (self.subsystems.order(), self.drawers.order());
        let settings = self.world.resources.settings.clone();
        let Plugins { added, required, building } = &mut self.plugins;
        let lengths = (added.len(), required.len(), self.state_types.len());
        building.push((name.clone(), options));
        let built =
            self.finally(|engine| plugin.build(engine), |engine| _ = engine.plugins.building.pop());
        let Err(cause) = built else {
            self.plugins.added.push(type_name::<P>());
            return Ok(());
        };
        self.world.catalog = Catalog { settings: self.world.catalog.settings.clone(), ..catalog };
        let names = self.all_names().map(str::to_owned);
        for added in names.filter(|name| !existing.contains(name)).collect::<Vec<_>>() {
            self.remove_subsystem(&added)?;
        }
        let moved = self.subsystems.restore_order(&orders.0);
        self.renumber(|owner| Some(moved[owner]));
        self.drawers.restore_order(&orders.1);
        self.world.resources.settings = settings;
        self.plugins.added.truncate(lengths.0);
        self.plugins.required.truncate(lengths.1);
        self.state_types.truncate(lengths.2);
        self.restore(&before);
        Err(Error::Plugin { name, cause })
    }

    /// Says, from a plugin's `build`, that it needs the plugin `P`. The game may add that one earlier
    /// or later. Until it has, [`step`](Self::step) returns [`Error::MissingPlugin`].
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # struct Physics;
    /// # impl Plugin for Physics { fn build(self, _: &mut Engine) -> Result<()> { Ok(()) } }
    /// struct Ropes;
    ///
    /// impl Plugin for Ropes {
    ///     fn build(self, engine: &mut Engine) -> Result<()> {
    ///         engine.require_plugin::<Physics>();
    ///         Ok(())
    ///     }
    /// }
    ///
    /// let mut engine = Engine::new();
    /// engine.add_plugin(Ropes)?;
    /// assert!(engine.step(0.1).is_err());
    /// engine.add_plugin(Physics)?;
    /// engine.step(0.1)?;
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias("depends_on", "dependency"))]
    pub fn require_plugin<P: Plugin>(&mut self) {
        let plugin = self.plugins.building().map(|name| format!("the plugin `{name}`"));
        self.plugins.required.push((type_name::<P>(), plugin.unwrap_or("the game".to_owned())));
        self.has_unchecked_setup = true;
    }

    /// Fails if a required plugin, or a type of states that a condition names, was never added.
    #[cold]
    pub(super) fn check_setup(&mut self) -> Result<(), Error> {
        let Plugins { added, required, .. } = &self.plugins;
        if let Some((plugin, needed_by)) = required.iter().find(|(name, _)| !added.contains(name)) {
            let (plugin, needed_by) = (short_type_name(plugin), needed_by.clone());
            return Err(Error::MissingPlugin { plugin, needed_by });
        }
        let subsystems =
            self.subsystems.entries.iter().map(|entry| (&entry.name, &entry.conditions));
        let drawers = self.drawers.entries.iter().map(|entry| (&entry.name, &entry.conditions));
        for (name, conditions) in subsystems.chain(drawers) {
            for (id, type_name) in
                conditions.iter().filter_map(|condition| condition.states.clone())
            {
                if self.state_types.iter().all(|added| added.id != id) {
                    return Err(Error::MissingStates { type_name, needed_by: format!("{name:?}") });
                }
            }
        }
        self.has_unchecked_setup = false;
        Ok(())
    }
}
