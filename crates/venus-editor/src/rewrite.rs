//! Writes a level so that it differs from its file no more than the edits demand.
//!
//! A save names every resource of the game. A level should name only those that it had, or that were
//! edited: or opening and saving would change it, and pin the game's present gravity.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's keys in order, each with its text.
#[derive(Default)]
struct Members<'t>(Vec<(String, &'t str)>);

impl<'t> Members<'t> {
    /// None for what isn't plain JSON, such as a file with comments.
    fn of(json: Option<&'t str>) -> Self {
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    fn get(&self, key: &str) -> Option<&'t str> {
        self.0.iter().find(|(held, _)| held == key).map(|&(_, json)| json)
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, json)) = map.next_entry::<String, &RawValue>()? {
            self.0.push((key, json.get()));
        }
        Ok(self)
    }
}

/// A level's file, and the save of the world that it led to.
pub struct Origin {
    pub bytes: Vec<u8>,
    text: String,
    save: String,
    /// The resources that the file names. `None` if that can't be told: then all are written.
    named: Option<Vec<String>>,
    /// The engine lays it out as it is.
    is_faithful: bool,
}

impl Origin {
    pub fn new(bytes: Vec<u8>, save: String) -> Self {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let mut plain = text.trim_start_matches('\u{feff}').to_owned();
        let is_readable = json_strip_comments::strip(&mut plain).is_ok()
            && (plain.is_empty() || !Members::of(Some(&plain)).0.is_empty());
        let [named, present] =
            [&plain, &save].map(|text| Members::of(Members::of(Some(text)).get("resources")));
        // One that the world lacks was renamed, or dropped.
        let is_clear = is_readable && named.0.iter().all(|(name, _)| present.get(name).is_some());
        let named = is_clear.then(|| named.0.into_iter().map(|(name, _)| name).collect());
        let mut origin = Self { bytes, text, save, named, is_faithful: true };
        origin.is_faithful = origin.merge(&origin.save).as_bytes() == origin.bytes;
        origin
    }

    /// The file for the world that `save` is of, and whether that loses comments or layout.
    pub fn render(&self, save: &str) -> (Vec<u8>, bool) {
        if save == self.save && !self.bytes.is_empty() {
            return (self.bytes.clone(), false);
        }
        (self.merge(save).into_bytes(), !self.is_faithful && !self.bytes.is_empty())
    }

    fn merge(&self, save: &str) -> String {
        let [file, opened, now] =
            [&self.text, &self.save, save].map(|text| Members::of(Some(text)));
        let (before, mut resources) =
            (Members::of(opened.get("resources")), Members::of(now.get("resources")).0);
        let is_named = |name: &String| self.named.as_ref().is_none_or(|named| named.contains(name));
        resources.retain(|(name, json)| is_named(name) || before.get(name) != Some(json));
        let has_new_resources = resources.iter().any(|(name, _)| !is_named(name));
        let lines: Vec<_> = resources
            .iter()
            .map(|(name, json)| format!("\n    {}: {json}", serde_json::json!(name)))
            .collect();
        let resources =
            if lines.is_empty() { "{}".to_owned() } else { format!("{{{}\n  }}", lines.join(",")) };

        let keys = now.0.iter().filter_map(|(key, json)| {
            // A scene has no tick, and lists no free ids.
            let is_as_opened =
                self.is_faithful && opened.get(key) == Some(json) && !has_new_resources;
            let json = match key.as_str() {
                "resources" if is_as_opened && file.get(key).is_none() => return None,
                "resources" => &resources,
                "tick" | "ids" | "versions" | "sparse" | "removed" if is_as_opened => {
                    file.get(key)?
                }
                _ => *json,
            };
            Some(format!("  \"{key}\": {json}"))
        });
        format!("{{\n{}\n}}\n", keys.collect::<Vec<_>>().join(",\n"))
    }
}
