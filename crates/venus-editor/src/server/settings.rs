//! What the editor remembers about a game's levels: the names of layers, terrains, and what is hidden or
//! locked. None of it reaches the game, so it has a file of its own in the level folder.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::folder::{Folder, Kind, SETTINGS};
use crate::level::Order;

/// The hidden and locked layers of a level, and its hidden and locked tile maps.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Closed<Map: Ord> {
    hidden: BTreeSet<i32>,
    locked: BTreeSet<i32>,
    hidden_maps: BTreeSet<Map>,
    locked_maps: BTreeSet<Map>,
}

impl<Map: Ord> Default for Closed<Map> {
    fn default() -> Self {
        let (hidden, locked, hidden_maps, locked_maps) = Default::default();
        Self { hidden, locked, hidden_maps, locked_maps }
    }
}

impl<Map: Ord> Closed<Map> {
    fn convert<Other: Ord>(&self, convert: impl Fn(&Map) -> Option<Other>) -> Closed<Other> {
        let [hidden_maps, locked_maps] = [&self.hidden_maps, &self.locked_maps]
            .map(|maps| maps.iter().filter_map(&convert).collect());
        Closed {
            hidden: self.hidden.clone(),
            locked: self.locked.clone(),
            hidden_maps,
            locked_maps,
        }
    }
}

/// An id holds only while a level is open, so the file has a map's name, or else its position in the level.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
enum MapKey {
    Name(String),
    Position(usize),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Terrain {
    name: String,
    /// The image of its tileset.
    image: String,
    /// The neighbours that each tile joins, by its index in that tileset.
    tiles: BTreeMap<u16, u8>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Stored {
    layer_names: BTreeMap<i32, String>,
    terrains: Vec<Terrain>,
    levels: BTreeMap<String, Closed<MapKey>>,
}

/// The settings for the open level.
#[derive(Default, Serialize)]
pub struct Settings {
    layer_names: BTreeMap<i32, String>,
    terrains: Vec<Terrain>,
    closed: Closed<EntityId>,
    /// Why the file can't be read or written.
    error: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    layer_names: Option<BTreeMap<i32, String>>,
    terrains: Option<Vec<Terrain>>,
    closed: Option<Closed<EntityId>>,
}

/// A level's file name, and its entities.
pub type OpenLevel<'l> = Option<(&'l str, &'l Order)>;

fn read(folder: &Folder) -> Result<Stored> {
    let Some(text) = folder.text(Kind::Settings, SETTINGS)? else { return Ok(Stored::default()) };
    serde_json::from_str(text.trim_start_matches('\u{feff}')).with_context(|| {
        format!("mend or delete {SETTINGS} in the level folder, which is JSON without comments")
    })
}

impl Settings {
    pub fn load(folder: &Folder, level: OpenLevel) -> Self {
        let Stored { layer_names, terrains, levels } = match read(folder) {
            Ok(stored) => stored,
            Err(error) => return Self { error: Some(format!("{error:#}")), ..Self::default() },
        };
        let closed = level.and_then(|(name, order)| {
            Some(levels.get(name)?.convert(|key| match key {
                MapKey::Name(wanted) => {
                    order.iter().find(|(_, name)| name.as_ref() == Some(wanted)).map(|(id, _)| *id)
                }
                MapKey::Position(position) => order.get(*position).map(|(id, _)| *id),
            }))
        });
        Self { layer_names, terrains, closed: closed.unwrap_or_default(), error: None }
    }

    /// What is hidden or locked takes effect even if it can't be stored, so an error is only noted.
    pub fn change(
        &mut self,
        folder: &Folder,
        level: OpenLevel,
        change: SettingsChange,
    ) -> Result<()> {
        if let Some(closed) = &change.closed {
            self.closed = closed.clone();
        }
        let must_store = change.layer_names.is_some() || change.terrains.is_some();
        let result = self.store(folder, level, change);
        self.error = result.as_ref().err().map(|error| format!("{error:#}"));
        if must_store { result } else { Ok(()) }
    }

    fn store(&mut self, folder: &Folder, level: OpenLevel, change: SettingsChange) -> Result<()> {
        let old = read(folder)?;
        let mut new = old.clone();
        new.layer_names = change.layer_names.unwrap_or(new.layer_names);
        new.terrains = change.terrains.unwrap_or(new.terrains);
        if let Some((name, order)) = level {
            let closed = self.closed.convert(|wanted| {
                let position = order.iter().position(|(id, _)| id == wanted)?;
                let is_unique = |name: &String| {
                    order.iter().filter(|(_, other)| other.as_ref() == Some(name)).count() == 1
                };
                Some(
                    order[position]
                        .1
                        .clone()
                        .filter(is_unique)
                        .map_or(MapKey::Position(position), MapKey::Name),
                )
            });
            new.levels.insert(name.to_owned(), closed);
            new.levels.retain(|_, closed| *closed != Closed::default());
        }
        if new != old {
            folder.write(
                Kind::Settings,
                SETTINGS,
                &(serde_json::to_string_pretty(&new)? + "\n"),
            )?;
        }
        (self.layer_names, self.terrains) = (new.layer_names, new.terrains);
        Ok(())
    }
}
