//! Defining levels, and the settings that say where they lie and what they remember.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::Engine;
use crate::component::Component;
use crate::error::{Error, LoadError, nearest};
use crate::serialize::{self, SceneOptions, bad_value};
use crate::world::Levels;

/// Where a level's definition comes from, for [`define_level_from`](Engine::define_level_from).
///
/// A `PathBuf` reads that file, and a closure that takes an `&Engine` returns the text. Implement it to
/// import another format.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let mut engine = Engine::new();
/// engine.define_level_from("cave", std::path::PathBuf::from("levels/cave.json"));
/// engine.define_level_from("void", |_: &Engine| Ok(r#"{"entities": []}"#.to_owned()));
/// engine.change_level("void", &SceneOptions::new())?;
/// # anyhow::Ok(())
/// ```
pub trait LevelSource: 'static {
    /// Returns the level as JSON, in the format of a scene. Give each entity an `"id"` that it keeps
    /// when the level is edited.
    fn read(&mut self, engine: &Engine) -> anyhow::Result<String>;

    /// Returns true if an id stays with its entity through every edit, and never passes to another. Ids
    /// then count for more than names, when a patched level's entities are matched, and an entity may have
    /// any string as its `"id"` beside its `"name"`. The default is false.
    fn has_stable_ids(&self) -> bool {
        false
    }

    /// Returns an id that stays with the level itself when it is renamed, and never passes to another.
    /// What a save remembers then follows the id. By default, a level is known only by its name.
    fn id(&self) -> Option<String> {
        None
    }

    /// Returns what the last `read` left out or had to guess, for [`LevelEntered`](crate::LevelEntered).
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Rewords an error in the text that `read` returned last, so that it points into the source.
    fn explain(&self, error: LoadError) -> anyhow::Error {
        Error::Load(error.into()).into()
    }
}

impl<F: FnMut(&Engine) -> anyhow::Result<String> + 'static> LevelSource for F {
    fn read(&mut self, engine: &Engine) -> anyhow::Result<String> {
        self(engine)
    }
}

impl LevelSource for PathBuf {
    fn read(&mut self, engine: &Engine) -> anyhow::Result<String> {
        Ok(serialize::read_text(self, engine.save_settings())?)
    }

    fn explain(&self, error: LoadError) -> anyhow::Error {
        Error::Load(error.into()).in_file(self).into()
    }
}

/// It has a text, a source or both.
#[derive(Clone)]
pub struct Definition {
    /// The text that was given, or that the source gave when the level was last entered.
    pub text: Option<Rc<str>>,
    pub source: Option<Rc<RefCell<dyn LevelSource>>>,
}

pub type Definitions = BTreeMap<String, Definition>;

impl Definition {
    pub fn read(&self, engine: &Engine, is_stale: bool) -> anyhow::Result<Rc<str>> {
        match (&self.text, &self.source) {
            (text, Some(source)) if is_stale || text.is_none() => {
                Ok(source.borrow_mut().read(engine)?.into())
            }
            (text, _) => Ok(text.clone().expect("a definition without a source has a text")),
        }
    }

    pub fn has_stable_ids(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.borrow().has_stable_ids())
    }

    pub fn id(&self) -> Option<String> {
        self.source.as_ref()?.borrow().id()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.source.as_ref().map(|source| source.borrow().warnings()).unwrap_or_default()
    }

    pub fn explain(&self, cause: anyhow::Error) -> anyhow::Error {
        match &self.source {
            Some(source) if matches!(cause.downcast_ref(), Some(Error::Load(_))) => {
                let Ok(Error::Load(error)) = cause.downcast() else {
                    unreachable!("the guard checked it")
                };
                source.borrow().explain(*error)
            }
            _ => cause,
        }
    }
}

/// # Defining levels
impl Engine {
    /// Defines a level, or replaces its definition. The text is JSON, in the format of a scene.
    ///
    /// Like a prefab, a definition is set-up, and is not saved. Define the level's prefabs first. A level
    /// that is present gets a new definition at its next entry, or with [`reload_level`](Self::reload_level).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.define_level("hall", r#"{"entities": [{"id": "coin"}]}"#)?;
    /// engine.change_level("hall", &SceneOptions::new())?;
    /// assert!(engine.find("coin").is_some());
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::Level`] if the text is not a valid scene for this build. The old definition then
    /// stays. A reference to a name that the text lacks is only checked at entry, since it may be bound.
    pub fn define_level(&mut self, name: &str, text: &str) -> Result<(), Error> {
        self.check_and_define(name, Definition { text: Some(text.into()), source: None })
    }

    /// Reads the definition's source again, if it has one.
    pub(super) fn check_and_define(
        &mut self,
        name: &str,
        definition: Definition,
    ) -> Result<(), Error> {
        let fail = |cause| Error::Level { name: name.to_owned(), cause };
        let (text, mut options) = (definition.read(self, true).map_err(fail)?, SceneOptions::new());
        (options.binds_all_names, options.has_stable_ids) = (true, definition.has_stable_ids());
        serialize::read_level(&self.world, &text, &options, &mut |all| vec![None; all.len()])
            .map_err(|cause| fail(definition.explain(cause.into())))?;
        self.add_definition(name, Definition { text: Some(text), ..definition });
        Ok(())
    }

    /// Like [`define_level`](Self::define_level), but the text is read when the level is first entered.
    /// It is read again only by [`reload_level`](Self::reload_level).
    pub fn define_level_from(&mut self, name: &str, source: impl LevelSource) {
        self.add_definition(
            name,
            Definition { text: None, source: Some(Rc::new(RefCell::new(source))) },
        );
    }

    fn add_definition(&mut self, name: &str, definition: Definition) {
        if self.world.resources.get::<Levels>().is_none() {
            self.insert_resource(Levels::default());
        }
        if let Some(id) = definition.id() {
            let areas = &mut self.world.catalog.level_areas;
            self.levels.retain(|old_name, old| {
                let is_renamed = old_name != name && old.id().as_ref() == Some(&id);
                if is_renamed {
                    areas.remove(old_name);
                }
                !is_renamed
            });
            self.rename_level(&id, name);
        }
        self.levels.insert(name.to_owned(), definition);
    }

    /// Gives the levels of a save or a snapshot the names under which their ids are defined today.
    pub(super) fn follow_renamed_levels(&mut self) {
        let ids = self.levels.iter().filter_map(|(name, it)| Some((it.id()?, name.clone())));
        for (id, name) in ids.collect::<Vec<_>>() {
            self.rename_level(&id, &name);
        }
    }

    fn rename_level(&mut self, id: &str, name: &str) {
        let renamed = self.world.resources.get::<Levels>().and_then(|it| it.with_name(id, name));
        if let Some(levels) = renamed {
            self.insert_resource(levels);
        }
    }

    /// Iterates over the names of the defined levels, sorted.
    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels.keys().map(String::as_str)
    }

    pub(super) fn definition(&self, name: &str) -> Result<&Definition, Error> {
        self.levels.get(name).ok_or_else(|| Error::UnknownName {
            kind: "level",
            name: name.to_owned(),
            nearest: nearest(name, self.level_names()),
        })
    }

    /// Gives a level its rectangle in the world, for games in which several levels are present at once.
    ///
    /// From its next entry on, `offset` is added to its entities' [positions](crate::Positioned). An entity
    /// that is spawned in the rectangle, or moves into it, goes with the level when that is left.
    /// [`LevelStreaming`](crate::LevelStreaming) enters and leaves such levels as the player moves.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not defined, and [`Error::BadValue`] if a number is
    /// not finite, or the size is negative.
    #[doc(alias = "offset")]
    pub fn place_level(
        &mut self,
        name: &str,
        offset: impl Into<[f32; 2]>,
        size: impl Into<[f32; 2]>,
    ) -> Result<(), Error> {
        self.definition(name)?;
        let (offset, size) = (offset.into(), size.into());
        if !(offset.iter().chain(&size).all(|it| it.is_finite())
            && size.iter().all(|&it| it >= 0.0))
        {
            let reason = format!(
                "level {name:?} can't lie at {offset:?} with the size {size:?}: the numbers must be \
                 finite, and the size must not be negative"
            );
            return Err(bad_value("place_level", reason));
        }
        let area = self.world.catalog.level_areas.entry(name.to_owned()).or_default();
        (area.offset, area.size) = (offset, size);
        Ok(())
    }

    /// Puts a [placed](Self::place_level) level on another floor than 0, where it may overlap the levels
    /// of other floors. [`LevelStreaming`](crate::LevelStreaming) enters only the levels of the floor that
    /// the player is on, and [`change_level`](Self::change_level) leads to another.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level has not been placed.
    #[doc(alias = "depth")]
    pub fn set_level_floor(&mut self, name: &str, floor: i32) -> Result<(), Error> {
        let areas = &mut self.world.catalog.level_areas;
        let Some(area) = areas.get_mut(name) else {
            let nearest = nearest(name, areas.keys().map(String::as_str));
            return Err(Error::UnknownName {
                kind: "placed level",
                name: name.to_owned(),
                nearest,
            });
        };
        area.floor = floor;
        Ok(())
    }

    /// Makes a level start as defined at each entry. Whatever is left in it is lost.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if the level is not defined.
    #[doc(alias = "respawn")]
    pub fn never_remember_level(&mut self, name: &str) -> Result<(), Error> {
        self.definition(name)?;
        self.world.catalog.unremembered_levels.insert(name.to_owned());
        Ok(())
    }

    /// Makes each `T` come from the level's definition at every entry, however it was changed, added or
    /// removed. An entity that is not in the definition keeps its `T`.
    ///
    /// To respawn whole entities, use [`NotRemembered`](crate::NotRemembered).
    #[doc(alias = "reset")]
    pub fn never_remember<T: Component>(&mut self) {
        self.world.catalog.unremembered_types.push(T::__id());
    }
}
