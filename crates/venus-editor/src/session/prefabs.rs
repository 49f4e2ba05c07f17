//! Makes and edits prefabs. Their file is written at once, and their instances follow.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;
use venus_ecs::Instance;

use super::list::ensure_has_prefab;
use super::{Session, inspect, keep_history, undo};
use crate::error::ApiResult;
use crate::level::missing::TRANSFORM;
use crate::prefab_file::PrefabFile;
use crate::text::json::{self, REPLACE, is_object, member, members, object};

type Components = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrefabRequest {
    name: String,
    /// The entities to make a new prefab from. It gets the values of the first.
    #[serde(default)]
    from: Vec<EntityId>,
    /// The components to set, or with `None` to remove.
    #[serde(default)]
    components: BTreeMap<String, Option<String>>,
    /// As in an edit.
    merge: Option<String>,
}

/// A prefab file before and after an edit.
#[derive(Clone)]
pub struct PrefabChange {
    path: PathBuf,
    pub before: String,
    after: String,
    created: Option<String>,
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

    fn define_before(&self, engine: &mut Engine) -> Result<()> {
        if let Some(name) = &self.created {
            engine.remove_prefab(name);
        }
        Ok(engine.define_prefabs(&self.before)?)
    }
}

impl Session {
    /// Returns the last of the files that defines a prefab, or with `None` the last of all.
    fn prefab_file(&self, name: Option<&str>) -> Result<PrefabFile> {
        for path in self.setup.prefab_files.iter().rev() {
            let file = PrefabFile::read(path)?;
            if name.is_none_or(|name| file.defines(name)) {
                return Ok(file);
            }
        }
        match name.filter(|_| !self.setup.prefab_files.is_empty()) {
            Some(name) => {
                bail!("the prefab {name:?} is defined in the game's code, so change it there")
            }
            None => bail!(
                "the editor has no prefab file: load one with `add_prefabs` and start the game with `cargo run`, or call `Editor::prefab_file`"
            ),
        }
    }

    pub fn prefab(&self, engine: &Engine, name: &str) -> ApiResult {
        let values = engine
            .prefab_json(name)?
            .into_iter()
            .map(|(name, json)| inspect::value(engine, &name, json));
        let file = self.prefab_file(Some(name));
        Ok(json!({
            "components": values.collect::<Value>(),
            "file": file.as_ref().ok().and_then(|file| file.path.file_name()?.to_str()),
            "read_only": file.as_ref().err().map(|reason| format!("{reason:#}")),
        }))
    }

    /// `typed` has the level's entities as its file spells them.
    pub fn edit_prefab(
        &mut self,
        engine: &mut Engine,
        request: PrefabRequest,
        typed: &HashMap<EntityId, String>,
    ) -> ApiResult {
        self.ensure_not_playing("change prefabs")?;
        keep_history(engine);
        let PrefabRequest { name, from, components, merge } = request;
        let mut file = self.prefab_file(from.is_empty().then_some(&name))?;
        let (before, old) = (file.text.clone(), prefabs_in_use(engine));
        let (label, result) = match from.first() {
            Some(&first) => {
                check_new(engine, &file, &name, &from)?;
                let layer = engine.entity(first).map_or(0, |entity| entity.layer());
                ("make", file.add(&name, layer, &shareable(engine, first)))
            }
            None => ("edit", set_components(engine, &mut file, &name, &components)),
        };
        let created = (!from.is_empty()).then(|| name.clone());
        let change = PrefabChange { path: file.path, before, after: file.text, created };
        let result = result.and_then(|()| {
            engine.define_prefabs(&change.after)?;
            if change.after == change.before && old == prefabs_in_use(engine) {
                return Ok(());
            }
            self.undo_stack.record(
                engine,
                (format!("{label} the prefab {name}"), merge),
                Some(change.clone()),
                |engine| {
                    let has_changed = update_instances(engine, &old, typed)?;
                    from.iter()
                        .try_for_each(|&id| engine.add(id, Instance::new(&name)).map(drop))?;
                    Ok(has_changed || !from.is_empty())
                },
            )
        });
        if result.is_err() {
            // If the file on disk is broken, the first error says so.
            let _ = change.define_before(engine);
        }
        self.revision += 1;
        Ok(result.map(|()| json!({}))?)
    }
}

fn check_new(engine: &Engine, file: &PrefabFile, name: &str, from: &[EntityId]) -> Result<()> {
    ensure!(!name.is_empty(), "a prefab needs a name");
    ensure!(
        engine.prefab_names().all(|other| other != name) && !file.defines(name),
        "there is a prefab {name:?} already: pick another name"
    );
    for &id in from {
        ensure!(engine.contains(id), "there is no entity {id}");
        ensure_has_prefab(engine, id)?;
    }
    Ok(())
}

/// Returns the components that a prefab can have: those that are saved, and refer to no entity of this level.
fn shareable(engine: &Engine, id: EntityId) -> Components {
    let names = engine
        .entity(id)
        .into_iter()
        .flat_map(|entity| entity.components())
        .map(|value| value.name());
    let mut all = Components::from_iter(
        names.filter_map(|name| Some((name.to_owned(), engine.get_json(id, name).ok()?))),
    );
    all.retain(|_, json| !has_references(json));
    if let Some(transform) = all.get_mut(TRANSFORM) {
        let fields = json::items(transform).into_iter().filter(|item| item.key != "position");
        *transform = object(fields.map(|item| member(&item.key, item.value)));
    }
    all
}

fn has_references(json: &str) -> bool {
    json::ids_in(json).any(|id| id != EntityId::NONE)
}

fn set_components(
    engine: &mut Engine,
    file: &mut PrefabFile,
    name: &str,
    components: &BTreeMap<String, Option<String>>,
) -> Result<()> {
    for (component, json) in components {
        let wanted = json.as_deref().map(|json| normalized(engine, component, json)).transpose()?;
        file.set(engine, name, component, wanted.as_deref())?;
    }
    Ok(())
}

/// Checks a value, and returns it as the engine writes it.
fn normalized(engine: &mut Engine, component: &str, json: &str) -> Result<String> {
    let mut written = String::new();
    undo::step(engine, "", |engine| {
        let id = engine.spawn(());
        engine.add_json(id, component, json)?;
        written = engine.get_json(id, component)?;
        Ok(false)
    })?;
    ensure!(
        !has_references(&written),
        "a prefab can't refer to an entity of one level: set that on the instance"
    );
    Ok(written)
}

fn prefabs_in_use(engine: &Engine) -> BTreeMap<String, Components> {
    let names = BTreeSet::from_iter(engine.query::<&Instance>().map(Instance::prefab));
    names
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), engine.prefab_json(name).ok()?)))
        .collect()
}

/// Gives each instance what has changed in its prefab, except where it has a value of its own.
fn update_instances(
    engine: &mut Engine,
    old: &BTreeMap<String, Components>,
    typed: &HashMap<EntityId, String>,
) -> Result<bool> {
    let mut new = prefabs_in_use(engine);
    new.retain(|name, components| old.get(name).is_some_and(|old| old != components));
    let instances = engine
        .query::<(EntityId, &Instance)>()
        .filter(|(_, instance)| new.contains_key(instance.prefab()));
    let instances =
        Vec::from_iter(instances.map(|(id, instance)| (id, instance.prefab().to_owned())));
    for (id, prefab) in &instances {
        let typed = typed.get(id).filter(|entity| {
            json::get(entity, "prefab").and_then(json::string).as_ref() == Some(prefab)
        });
        let typed =
            members(typed.and_then(|entity| json::get(entity, "components")).unwrap_or_default());
        let (old, new) = (&old[prefab], &new[prefab]);
        for name in BTreeSet::from_iter(old.keys().chain(new.keys()))
            .into_iter()
            .filter(|&name| old.get(name) != new.get(name))
        {
            let own = engine.get_json(*id, name).ok();
            match inherit(
                own.as_deref(),
                [old, new].map(|side| side.get(name).map(String::as_str)),
                typed.get(name).copied(),
            ) {
                Some(json) => engine.add_json(*id, name, &json)?,
                None => drop(engine.remove_named(*id, name)?),
            }
        }
    }
    Ok(!instances.is_empty())
}

/// Returns an instance's value after its prefab's has gone from `old` to `new`. A value that the file spells
/// out stays, even if it equals the old one.
fn inherit(
    own: Option<&str>,
    [old, new]: [Option<&str>; 2],
    typed: Option<&str>,
) -> Option<String> {
    let is_replaced = typed.is_some_and(|typed| json::get(typed, REPLACE).is_some());
    if let (Some(own), Some(old), Some(new)) = (own, old, new)
        && [own, old, new].into_iter().all(is_object)
        && !is_replaced
    {
        let [own, old, new, typed] = [own, old, new, typed.unwrap_or_default()].map(members);
        // Objects with one key each may be variants of an enum, which have nothing in common.
        if [&own, &old, &new].iter().any(|side| side.len() != 1) || own.keys().eq(new.keys()) {
            return Some(object(
                BTreeSet::from_iter(own.keys().chain(new.keys())).into_iter().filter_map(|key| {
                    let [own, old, new, typed] =
                        [&own, &old, &new, &typed].map(|side| side.get(key).copied());
                    Some(member(key, &inherit(own, [old, new], typed)?))
                }),
            ));
        }
    }
    let is_spelled_out =
        is_replaced || typed.zip(own).is_some_and(|(typed, own)| means(typed, own));
    if own == old && !is_spelled_out { new } else { own }.map(str::to_owned)
}

/// Returns whether typed text can mean a value. If not, the instance has been edited since it was opened.
fn means(typed: &str, value: &str) -> bool {
    if typed.starts_with(['{', '[']) {
        let parts = members(value);
        return json::items(typed)
            .iter()
            .all(|item| parts.get(&item.key).is_some_and(|part| means(item.value, part)));
    }
    typed == value || typed.parse::<f64>().is_ok_and(|number| value.parse() == Ok(number))
}
