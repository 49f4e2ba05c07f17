//! Writes a level so that its file changes only where it was edited.
//!
//! A save contains every resource of the game. A level should contain only those that its file had,
//! and those that were edited. Otherwise opening and saving it would change it, and would fix the
//! game's current gravity in the file, for example.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The resource in which a game remembers its levels. It changes as the game runs, but is never edited.
pub const LEVELS: &str = "venus:levels";

/// The keys of a JSON object in order, each with the unparsed text of its value.
#[derive(Default)]
struct RawObject<'t>(Vec<(String, &'t str)>);

impl<'t> RawObject<'t> {
    /// Parses an object. The result is empty for anything but plain JSON, such as a file with
    /// comments.
    fn parse(json: Option<&'t str>) -> Self {
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    fn get(&self, key: &str) -> Option<&'t str> {
        self.0.iter().find(|(name, _)| name == key).map(|&(_, json)| json)
    }
}

impl<'de> Deserialize<'de> for RawObject<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for RawObject<'de> {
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

/// A level's file as it was last opened or saved, with the save of the world at that moment.
pub struct Baseline {
    pub bytes: Vec<u8>,
    text: String,
    save: String,
    /// The resources that the file contains. If they can't be determined, this is `None` and all
    /// resources are written.
    named_resources: Option<Vec<String>>,
    /// Whether writing the unedited level reproduces the file byte for byte.
    round_trips: bool,
}

impl Baseline {
    pub fn new(bytes: Vec<u8>, save: String) -> Self {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let mut stripped = text.trim_start_matches('\u{feff}').to_owned();
        let is_readable = json_strip_comments::strip(&mut stripped).is_ok()
            && (stripped.is_empty() || !RawObject::parse(Some(&stripped)).0.is_empty());
        let [named_resources, saved_resources] = [&stripped, &save]
            .map(|text| RawObject::parse(RawObject::parse(Some(text)).get("resources")));
        // A resource that is in the file but not in the world was renamed or dropped.
        let is_known = is_readable
            && named_resources.0.iter().all(|(name, _)| saved_resources.get(name).is_some());
        let named_resources =
            is_known.then(|| named_resources.0.into_iter().map(|(name, _)| name).collect());
        let mut baseline = Self { bytes, text, save, named_resources, round_trips: true };
        baseline.round_trips = baseline.merge(&baseline.save).as_bytes() == baseline.bytes;
        baseline
    }

    /// Returns the new contents of the file, given a save of the edited world. The flag says
    /// whether writing them would lose comments or layout.
    pub fn render(&self, save: &str) -> (Vec<u8>, bool) {
        if save == self.save && !self.bytes.is_empty() {
            return (self.bytes.clone(), false);
        }
        (self.merge(save).into_bytes(), !self.round_trips && !self.bytes.is_empty())
    }

    fn merge(&self, save: &str) -> String {
        let [file, opened, current] =
            [&self.text, &self.save, save].map(|text| RawObject::parse(Some(text)));
        let (before, mut resources) = (
            RawObject::parse(opened.get("resources")),
            RawObject::parse(current.get("resources")).0,
        );
        let is_named = |name: &String| {
            self.named_resources
                .as_ref()
                .is_none_or(|named_resources| named_resources.contains(name))
        };
        resources.retain(|(name, json)| {
            is_named(name) || (before.get(name) != Some(json) && name != LEVELS)
        });
        let has_new_resources = resources.iter().any(|(name, _)| !is_named(name));
        let lines: Vec<_> = resources
            .iter()
            .map(|(name, json)| format!("\n    {}: {json}", serde_json::json!(name)))
            .collect();
        let resources =
            if lines.is_empty() { "{}".to_owned() } else { format!("{{{}\n  }}", lines.join(",")) };

        let keys = current.0.iter().filter_map(|(key, json)| {
            // Unchanged sections keep the file's form: a scene, for example, has no tick and no
            // free ids.
            let is_unchanged =
                self.round_trips && opened.get(key) == Some(json) && !has_new_resources;
            let json = match key.as_str() {
                "resources" if is_unchanged && file.get(key).is_none() => return None,
                "resources" => &resources,
                // A file with a tick is a save, whose entities gain no required components.
                "tick" if *json == "0" && file.get(key).is_none() => return None,
                "tick" | "ids" | "versions" | "sparse" | "removed" if is_unchanged => {
                    file.get(key)?
                }
                _ => *json,
            };
            Some(format!("  \"{key}\": {json}"))
        });
        format!("{{\n{}\n}}\n", keys.collect::<Vec<_>>().join(",\n"))
    }
}
