//! Changes a file of prefabs, and keeps every byte that a change doesn't concern.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use venus_ecs::prelude::*;

use crate::text::json::{self, member, object};
use crate::text::splice::{ItemChanges, Splices};
use crate::text::update::{Change, Grain};

pub struct PrefabFile {
    pub path: PathBuf,
    pub text: String,
}

impl PrefabFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("can't read {}", path.display()))?;
        Ok(Self { path: path.to_owned(), text })
    }

    pub fn defines(&self, name: &str) -> bool {
        definition(&json::blank(&self.text), name).is_some()
    }

    /// Returns the prefab that another extends.
    pub fn base_of(&self, name: &str) -> Option<String> {
        json::string(json::get(definition(&json::blank(&self.text), name)?, "extends")?)
    }

    pub fn add(
        &mut self,
        name: &str,
        layer: i32,
        components: &BTreeMap<String, String>,
    ) -> Result<()> {
        let json = json::blank(&self.text);
        let all = json::get(&json, "prefabs")
            .with_context(|| format!("{} has no \"prefabs\"", self.path.display()))?;
        let layer = (layer != 0).then(|| member("layer", &layer.to_string()));
        let components = object(components.iter().map(|(name, json)| member(name, json)));
        let mut changes = ItemChanges::lines();
        changes.append(member(
            name,
            &object(layer.into_iter().chain([member("components", &components)])),
        ));
        let mut splices = Splices::new(&self.text, &json);
        splices.change_items(all, changes);
        self.text = splices.finish();
        Ok(())
    }

    /// Sets or removes a component, in the file and in `engine`, which must have the file's prefabs.
    pub fn set(
        &mut self,
        engine: &mut Engine,
        name: &str,
        component: &str,
        wanted: Option<&str>,
    ) -> Result<()> {
        // A key such as "sprite.parts.1.clip" sets one value, which is first tried on its own.
        let attempts = [None].into_iter().chain(Grain::ALL.map(Some));
        for grain in attempts {
            let old = engine.prefab_json(name)?.remove(component);
            let change = Change { old: old.as_deref(), new: wanted, inherited: None };
            let text = self.changed(engine, name, component, change, grain)?;
            if engine.define_prefabs(&text).is_ok()
                && engine
                    .prefab_json(name)
                    .is_ok_and(|now| now.get(component).map(String::as_str) == wanted)
            {
                self.text = text;
                return Ok(());
            }
            engine.define_prefabs(&self.text)?;
        }
        match wanted {
            None => bail!(
                "the prefab {name:?} inherits {component}: remove it from the prefab that it extends"
            ),
            Some(_) => bail!(
                "{} holds {component} in an old version: update that file by hand",
                self.path.display()
            ),
        }
    }

    fn changed(
        &self,
        engine: &Engine,
        name: &str,
        component: &str,
        change: Change,
        grain: Option<Grain>,
    ) -> Result<String> {
        let json = json::blank(&self.text);
        let prefab = definition(&json, name)
            .with_context(|| format!("{} has no prefab {name:?}", self.path.display()))?;
        let base = self.base_of(name);
        let inherited = base.and_then(|base| engine.prefab_json(&base).ok()?.remove(component));
        let change = Change { inherited: inherited.as_deref(), ..change };
        let (mut splices, mut changes) = (Splices::new(&self.text, &json), ItemChanges::default());
        let Some(typed) = json::get(prefab, "components") else {
            let value = change
                .new
                .map(|new| member(component, &change.spelled(new, grain.unwrap_or_default())));
            changes.append(member("components", &object(value)));
            splices.change_items(prefab, changes);
            return Ok(splices.finish());
        };
        for item in json::items(typed) {
            let Some(path) =
                item.key.strip_prefix(component).and_then(|rest| rest.strip_prefix('.'))
            else {
                continue;
            };
            let [old, new] =
                [change.old, change.new].map(|whole| path.split('.').try_fold(whole?, json::get));
            match grain {
                _ if new.is_none() && change.new.is_none() => changes.remove(&item.key),
                Some(Grain::Fields | Grain::Whole) => changes.remove(&item.key),
                _ if new.is_some() && old != new => Change { old, new, inherited: None }.apply(
                    &mut splices,
                    item.value,
                    Grain::Values,
                ),
                _ => {}
            }
        }
        if let Some(grain) = grain {
            change.apply_to_member(
                &mut splices,
                &mut changes,
                (component, json::get(typed, component)),
                grain,
            );
        }
        splices.change_items(typed, changes);
        Ok(splices.finish())
    }
}

/// A prefab file before and after an edit.
#[derive(Clone)]
pub struct PrefabChange {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
    /// The prefab that the edit has made.
    pub created: Option<String>,
}

impl PrefabChange {
    pub fn write(&self) -> Result<()> {
        self.replace(&self.before, &self.after)
    }

    fn replace(&self, old: &str, new: &str) -> Result<()> {
        let (text, path) = (PrefabFile::read(&self.path)?.text, self.path.display());
        ensure!(
            text == old || text == new,
            "{path} has changed on disk, and that change would be lost: edit the prefab instead"
        );
        ensure!(
            !self.path.metadata()?.permissions().readonly(),
            "{path} is read-only: make it writable"
        );
        Ok(venus_ecs::write_atomically(&self.path, new)?)
    }

    pub fn undo(&self, engine: &mut Engine) -> Result<()> {
        self.replace(&self.after, &self.before)?;
        self.define_before(engine)
    }

    pub fn redo(&self, engine: &mut Engine) -> Result<()> {
        self.write()?;
        Ok(engine.define_prefabs(&self.after)?)
    }

    pub fn define_before(&self, engine: &mut Engine) -> Result<()> {
        if let Some(name) = &self.created {
            engine.remove_prefab(name);
        }
        Ok(engine.define_prefabs(&self.before)?)
    }
}

fn definition<'j>(json: &'j str, name: &str) -> Option<&'j str> {
    json::get(json::get(json, "prefabs")?, name)
}
