//! The file format of a recording. Each line is one JSON object.

use std::fmt;

use crate::error::unknown;
use crate::json::{members, unquote};

pub const HEADER: &str = r#"{"venus-replay": 1}"#;

/// A list of names, each with its value as JSON.
pub type Pairs = Vec<(String, String)>;

/// One line of a recording. Its fields take effect in this order, and most lines use only one or
/// two.
#[derive(Default)]
pub struct Line {
    /// The line number, starting at 1.
    pub number: usize,
    /// A whole save.
    pub state: Option<String>,
    /// An `Edit` as JSON: the other changes that the game loop made.
    pub edit: Option<String>,
    /// The resources that the game loop changed.
    pub set: Pairs,
    /// The versions of the values in `edit` and `set`, except where the version is 1.
    pub versions: Pairs,
    /// The subsystems that were enabled or disabled.
    pub switches: Vec<(String, bool)>,
    pub events: Pairs,
    /// If this is set, the line is a tick and its events came from channels. Otherwise its events
    /// were emitted directly. A tick that has a `state` or an `edit` is not run, because
    /// that is its result.
    pub dt: Option<f32>,
    /// Whether the call returned an error, after which the game continued.
    pub failed: bool,
    /// Whether the call never returned.
    pub crashed: bool,
    pub checksum: Option<u64>,
    pub end: bool,
}

fn entry((name, json): &(String, impl fmt::Display)) -> String {
    crate::json::entry(name, &json.to_string())
}

fn join_nonempty(open: char, parts: impl Iterator<Item = String>, close: char) -> Option<String> {
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| format!("{open}{}{close}", parts.join(", ")))
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |set: bool| set.then(|| "true".to_owned());
        let events = self.events.iter().map(|event| format!("{{{}}}", entry(event)));
        let parts = [
            ("state", self.state.as_ref().map(|save| save.lines().map(str::trim).collect())),
            ("edit", self.edit.clone()),
            ("set", join_nonempty('{', self.set.iter().map(entry), '}')),
            ("versions", join_nonempty('{', self.versions.iter().map(entry), '}')),
            ("switch", join_nonempty('{', self.switches.iter().map(entry), '}')),
            ("events", join_nonempty('[', events, ']')),
            ("dt", self.dt.map(|dt| dt.to_string())),
            ("failed", flag(self.failed)),
            ("crashed", flag(self.crashed)),
            ("checksum", self.checksum.map(|checksum| format!("\"{checksum:016x}\""))),
            ("end", flag(self.end)),
        ];
        let parts =
            parts.into_iter().filter_map(|(key, json)| Some(format!("\"{key}\": {}", json?)));
        f.write_str(&join_nonempty('{', parts, '}').unwrap_or_else(|| "{}".to_owned()))
    }
}

fn pairs(json: &str) -> Option<Pairs> {
    let all = members(json).into_iter().map(|(name, json)| (name.into_owned(), json.to_owned()));
    json.starts_with('{').then(|| all.collect())
}

impl Line {
    const KEYS: &[&str] = &[
        "state", "edit", "set", "versions", "switch", "events", "dt", "failed", "crashed",
        "checksum", "end",
    ];

    /// Returns the resources in `set`, and entities with these objects of components, as a save. Reading
    /// that runs their migrations.
    pub fn values_as_save<'a>(&self, entities: impl Iterator<Item = &'a str>) -> String {
        let object = |pairs: &Pairs| {
            join_nonempty('{', pairs.iter().map(entry), '}').unwrap_or_else(|| "{}".into())
        };
        let (versions, resources) = (object(&self.versions), object(&self.set));
        let entities = entities.map(|components| format!(r#"{{"components": {components}}}"#));
        let entities = entities.collect::<Vec<_>>().join(", ");
        format!(
            r#"{{"venus": 1, "ids": {{}}, "versions": {versions}, "resources": {resources}, "entities": [{entities}]}}"#
        )
    }

    pub fn parse(number: usize, json: &str) -> Result<Self, String> {
        let parts = pairs(json).ok_or("a line must be an object, in { }")?;
        let mut line = Self { number, ..Self::default() };
        for (index, (key, json)) in parts.iter().enumerate() {
            if !Self::KEYS.contains(&key.as_str()) {
                return Err(unknown("key", key, Self::KEYS));
            }
            if parts[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(format!("the key {key:?} is repeated: keep one"));
            }
            line.set_field(key, json).ok_or_else(|| format!("the value of {key:?} is damaged"))?;
        }
        Ok(line)
    }

    fn set_field(&mut self, key: &str, json: &str) -> Option<()> {
        match key {
            "state" => self.state = Some(json.to_owned()),
            "edit" => self.edit = Some(json.to_owned()),
            "set" => self.set = pairs(json)?,
            "versions" => self.versions = pairs(json)?,
            "switch" => {
                let switches =
                    pairs(json)?.into_iter().map(|(name, on)| Some((name, on.parse().ok()?)));
                self.switches = switches.collect::<Option<_>>()?;
            }
            "events" => {
                for (_, event) in members(json.starts_with('[').then_some(json)?) {
                    self.events.extend(pairs(event)?);
                }
            }
            "dt" => self.dt = Some(json.parse().ok().filter(|dt| (0.0..=f32::MAX).contains(dt))?),
            "failed" => self.failed = json.parse().ok()?,
            "crashed" => self.crashed = json.parse().ok()?,
            "checksum" => {
                let digits = unquote(json.starts_with('"').then_some(json)?).ok()?;
                self.checksum = Some(u64::from_str_radix(&digits, 16).ok()?);
            }
            _ => self.end = json.parse().ok()?,
        }
        Some(())
    }
}
