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
    read: fn(&Engine) -> Result<Value>,
}

#[derive(Default)]
pub struct Settings {
    /// The file's contents. Entries that this build doesn't know are written back as they were.
    stored: Map<String, Value>,
    /// The bytes of a file that couldn't be read in full. They are set aside before it is replaced.
    unreadable: Option<Vec<u8>>,
    entries: Vec<Entry>,
}

impl Settings {
    /// After an error, every setting has its default.
    pub fn open(&mut self, store: &Store) -> Result<()> {
        let Some(bytes) = store.read(FILE)? else { return Ok(()) };
        let stored = text(&bytes).and_then(|text| Ok(serde_json::from_str(text)?));
        self.unreadable = stored.is_err().then_some(bytes);
        self.stored = stored.with_context(|| store.describe(FILE))?;
        Ok(())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }

    /// Starts to keep the engine's `T`, and lays what is stored over it. If that doesn't fit, it
    /// stays as it was, and this returns a warning.
    pub fn add<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        store: &Store,
        engine: &mut Engine,
        name: &str,
    ) -> Result<Option<String>> {
        let read = |engine: &Engine| Ok(serde_json::to_value(engine.resource::<T>()?)?);
        let (mut value, mut warning) = (read(engine)?, None);
        if let Some(stored) = self.stored.get(name) {
            merge(&mut value, stored);
            // Merging two variants of an enum gives neither.
            match serde_json::from_value::<T>(value).or_else(|_| T::deserialize(stored)) {
                Ok(setting) => {
                    engine.insert_setting(setting);
                }
                Err(error) => {
                    self.unreadable = store.read(FILE)?;
                    let file = store.describe(FILE);
                    warning =
                        Some(format!("the setting {name:?} has its default: {file}: {error}"));
                }
            }
        }
        self.entries.push(Entry { name: name.to_owned(), value: read(engine)?, read });
        Ok(warning)
    }

    /// Writes the file if a setting has changed, and returns the names of those that have.
    pub fn store_changes(&mut self, store: &mut Store, engine: &Engine) -> Result<Vec<String>> {
        let mut changed = Vec::new();
        for Entry { name, value, read } in &self.entries {
            let now = read(engine).with_context(|| format!("can't keep the setting {name:?}"))?;
            if now != *value {
                self.stored.insert(name.clone(), now);
                changed.push(name.clone());
            }
        }
        if !changed.is_empty() {
            if let Some(bytes) = &self.unreadable {
                store.write(UNREADABLE_FILE, bytes)?;
            }
            self.unreadable = None;
            store.write(FILE, format!("{:#}\n", Value::from(self.stored.clone())).as_bytes())?;
        }
        // This comes last, so that a write that failed is tried again.
        for entry in self.entries.iter_mut().filter(|entry| changed.contains(&entry.name)) {
            entry.value = self.stored[&entry.name].clone();
        }
        Ok(changed)
    }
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
