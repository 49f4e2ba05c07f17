//! The codecs of the types that a level meets, each looked up once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::component::{Component, ComponentId, Saving};
use crate::error::{Error, short_type_name};
use crate::json::{RawJson, Style, Writer};
use crate::serialize::{Codec, StoredValues, bad_value, codec_of};
use crate::world::{Catalog, TypeVersions, ValueTexts};

pub struct SavedType {
    pub name: Arc<str>,
    pub codec: Codec,
    /// The text that `write_all` wrote last. Instances of a prefab share it.
    last: RefCell<RawJson>,
}

pub struct SavedTypes<'c> {
    pub catalog: &'c Catalog,
    by_id: HashMap<ComponentId, Option<Rc<SavedType>>>,
    /// The versions of all types that were looked up.
    pub versions: TypeVersions,
    writer: Writer,
}

impl<'c> SavedTypes<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        Self {
            catalog,
            by_id: HashMap::new(),
            versions: TypeVersions::new(),
            writer: Writer::new(Style::Json, 0),
        }
    }

    /// Returns `None` for a transient type, and fails for one that has no save name.
    pub fn of(&mut self, value: &dyn Component) -> Result<Option<Rc<SavedType>>, Error> {
        if let Some(known) = self.by_id.get(&value.__value_id()) {
            return Ok(known.clone());
        }
        let descriptor = value.__descriptor();
        let (codec, version) = match descriptor.saving {
            Saving::Transient => (None, Some(1)),
            Saving::Unregistered => {
                let reason = "it has no save name, so the level would lose it: add \
                              `#[component(save = \"name\")]` with serde's derives, or \
                              `#[component(transient)]` if that is intended";
                return Err(bad_value(&short_type_name(descriptor.type_name), reason));
            }
            Saving::Unknown(_, version) => {
                (Some(Codec::new(descriptor, self.catalog.settings.max_depth)), version)
            }
            Saving::Saved(name) | Saving::Declared(name, _) => {
                (Some(codec_of(self.catalog, name)?), Some(descriptor.versions.version()))
            }
        };
        if codec.as_ref().is_some_and(|codec| codec.descriptor.id != descriptor.id) {
            let reason =
                "another type has this save name: call `venus_ecs::register` to find out which";
            return Err(bad_value(descriptor.name(), reason));
        }
        if version != Some(1) {
            self.versions.insert(descriptor.name().to_owned(), version);
        }
        let saved = codec.map(|codec| {
            Rc::new(SavedType {
                name: descriptor.name().into(),
                codec,
                last: RawJson("".into()).into(),
            })
        });
        Ok(self.by_id.entry(descriptor.id).or_insert(saved).clone())
    }

    /// Like `of`, but also returns `None` for a type that has opted out of being remembered.
    fn remembered(&mut self, value: &dyn Component) -> Result<Option<Rc<SavedType>>, Error> {
        if self.catalog.unremembered_types.contains(&value.__value_id()) {
            return Ok(None);
        }
        self.of(value)
    }

    /// An entity that is not in the definition has nothing else that its values could come from, so
    /// they are remembered even if their type has opted out.
    pub fn of_entity(
        &mut self,
        value: &dyn Component,
        is_defined: bool,
    ) -> Result<Option<Rc<SavedType>>, Error> {
        if is_defined { self.remembered(value) } else { self.of(value) }
    }

    pub fn write(&mut self, saved: &SavedType, value: &dyn Component) -> Result<&str, Error> {
        self.writer.reset(saved.codec.max_depth);
        saved
            .codec
            .write(value, &mut self.writer)
            .map_err(|error| bad_value(&saved.name, error))?;
        Ok(self.writer.as_str())
    }

    /// Returns stored values as this build writes them.
    pub fn rewrite(
        &mut self,
        texts: &ValueTexts,
        stored: &mut StoredValues,
    ) -> Result<ValueTexts, Error> {
        let values = texts.iter().filter_map(|(name, json)| stored.read(name, &json.0).transpose());
        self.write_all(&values.collect::<Result<Vec<_>, _>>()?)
    }

    /// Writes the values whose types are remembered.
    pub fn write_all(&mut self, values: &[Box<dyn Component>]) -> Result<ValueTexts, Error> {
        let mut texts = ValueTexts::new();
        for value in values {
            if let Some(saved) = self.remembered(&**value)? {
                let (json, mut last) = (self.write(&saved, &**value)?, saved.last.borrow_mut());
                if *last.0 != *json {
                    *last = RawJson(json.into());
                }
                texts.insert(saved.name.clone(), last.clone());
            }
        }
        Ok(texts)
    }
}
