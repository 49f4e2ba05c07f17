//! Keeps the engine's settings in one JSON file, by name.

use serde::Serialize;
use serde::de::DeserializeOwned;
use venus_ecs::prelude::*;
use venus_ecs::serde_json::{self, Map, Value};

use super::{Store, text};

const FILE: &str = "settings.json";
const UNREADABLE_FILE: &str = "settings.unreadable.json";

struct Entry {
    name: String,
    /// Its value when it was last read or written.
    value: Value,
    only_grows: bool,
    read: fn(&Engine) -> Result<Value>,
    apply: fn(&mut Engine, &Value, bool) -> Result<()>,
}

#[derive(Default)]
pub struct Settings {
    /// The file's contents at the start.
    stored: Map<String, Value>,
    /// Whether a stored value doesn't fit its type. The file is then set aside before it is replaced.
    has_misfit: bool,
    entries: Vec<Entry>,
}

impl Settings {
    /// After an error, every setting has its default.
    pub fn open(&mut self, store: &Store) -> Result<()> {
        let Some(bytes) = store.read(FILE)? else { return Ok(()) };
        self.stored = parse(&bytes).with_context(|| store.describe(FILE))?;
        Ok(())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    /// Starts to keep the engine's `T`. `only_grows` says that the player can't remove entries from its
    /// maps, so any that the file lacks are new defaults.
    pub fn add<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        only_grows: bool,
    ) {
        let (name, value, read, apply) = (name.to_owned(), Value::Null, read::<T>, apply::<T>);
        self.entries.push(Entry { name, value, only_grows, read, apply });
    }

    /// Lays what is stored over the setting called `only`, or else over all. Returns a warning for each
    /// that it doesn't fit, and that stays as it was.
    pub fn apply(
        &mut self,
        store: &Store,
        engine: &mut Engine,
        only: Option<&str>,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let entries = self.entries.iter_mut().filter(|it| only.is_none_or(|only| it.name == only));
        for Entry { name, value, only_grows, read, apply } in entries {
            if let Some(Err(error)) = self.stored.get(name).map(|it| apply(engine, it, *only_grows))
            {
                self.has_misfit = true;
                let file = store.describe(FILE);
                warnings.push(format!("the setting {name:?} has its default: {file}: {error}"));
            }
            *value = read(engine)?;
        }
        Ok(warnings)
    }

    /// Writes the file if a setting has changed, and returns the names of those that have.
    pub fn store_changes(&mut self, store: &mut Store, engine: &Engine) -> Result<Vec<String>> {
        let mut changed = Map::new();
        for Entry { name, value, read, .. } in &self.entries {
            let now = read(engine).with_context(|| format!("can't keep the setting {name:?}"))?;
            if now != *value {
                changed.insert(name.clone(), now);
            }
        }
        if changed.is_empty() {
            return Ok(Vec::new());
        }
        // Another window or the player may have changed the file since the start.
        let mut file = Map::new();
        if let Some(bytes) = store.read(FILE)? {
            let parsed = parse(&bytes);
            if parsed.is_err() || self.has_misfit {
                store.write(UNREADABLE_FILE, &bytes)?;
            }
            file = parsed.unwrap_or_default();
        }
        self.has_misfit = false;
        file.extend(changed.clone());
        store.write(FILE, format!("{:#}\n", Value::from(file)).as_bytes())?;
        // This comes last, so that a write that failed is tried again.
        for Entry { name, value, .. } in &mut self.entries {
            if let Some(now) = changed.get(name) {
                value.clone_from(now);
            }
        }
        Ok(changed.into_iter().map(|(name, _)| name).collect())
    }
}

fn read<T: Component + Serialize>(engine: &Engine) -> Result<Value> {
    Ok(serde_json::to_value(engine.resource::<T>()?)?)
}

fn apply<T: Component + Serialize + DeserializeOwned>(
    engine: &mut Engine,
    stored: &Value,
    only_grows: bool,
) -> Result<()> {
    let is_whole = |setting: &T| serde_json::to_value(setting).is_ok_and(|value| value == *stored);
    let whole = T::deserialize(stored).ok().filter(|whole| !only_grows && is_whole(whole));
    let mut value = read::<T>(engine)?;
    merge(&mut value, stored);
    // Merging two variants of an enum gives neither.
    let merged = || serde_json::from_value(value).or_else(|_| T::deserialize(stored));
    engine.insert_setting(whole.map_or_else(merged, Ok)?);
    Ok(())
}

fn parse(bytes: &[u8]) -> Result<Map<String, Value>> {
    Ok(serde_json::from_str(text(bytes)?)?)
}

/// Lays `stored` over `default`, so that a field that is newer than the file has its default.
fn merge(default: &mut Value, stored: &Value) {
    match (default, stored) {
        (Value::Object(default), Value::Object(stored)) => {
            for (key, value) in stored {
                merge(default.entry(key).or_insert(Value::Null), value);
            }
        }
        (default, stored) => *default = stored.clone(),
    }
}
