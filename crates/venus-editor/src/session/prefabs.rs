//! Makes and edits prefabs. Their file is written at once, and their instances follow.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};
use venus_2d::prelude::*;
use venus_ecs::Instance;

use super::instances::{self, Components, inherit, prefabs_in_use};
use super::list::ensure_has_prefab;
use super::{Session, inspect, keep_history, undo};
use crate::error::ApiResult;
use crate::level::Pins;
use crate::level::missing::TRANSFORM;
use crate::prefab_file::{PrefabChange, PrefabFile};
use crate::text::json::{self, member, object};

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
        let base = file.as_ref().ok().and_then(|file| file.base_of(name));
        Ok(json!({
            "inherited": base.and_then(|base| engine.prefab_json(&base).ok()),
            "components": values.collect::<Value>(),
            "file": file.as_ref().ok().and_then(|file| file.path.file_name()?.to_str()),
            "read_only": file.as_ref().err().map(|reason| format!("{reason:#}")),
        }))
    }

    pub fn edit_prefab(&mut self, engine: &mut Engine, request: PrefabRequest) -> ApiResult {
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
                    let has_changed = instances::update(engine, &old)?;
                    Pins::change(engine, |pins| from.iter().for_each(|&id| pins.remove(id, &[])));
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
    let known = engine.prefab_json(name)?;
    engine.define_prefabs(&file.text)?;
    let on_disk = engine.prefab_json(name)?;
    for (component, json) in components {
        let asked = json.as_deref().map(|json| normalized(engine, component, json)).transpose()?;
        // What has changed in the file since the engine read it stays, unless this changes the same value.
        let sides = [asked.as_ref(), known.get(component), on_disk.get(component)]
            .map(|json| json.map(String::as_str));
        let wanted = inherit(sides, Vec::new(), &mut BTreeSet::new())
            .map(|json| normalized(engine, component, &json))
            .transpose()?;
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
