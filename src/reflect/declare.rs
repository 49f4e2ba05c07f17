//! Reads a config that declares components and reserves room.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::component::{Kind, describe};
use crate::error::is_valid_name;
use crate::json::locate;
use crate::serialize::{Loaded, Lookup, codec_of, look_up, with_json};
use crate::world::{Catalog, Reservation, SaveSettings};

/// Rows times columns, over all tables: about a gigabyte. Tables grow by themselves beyond that.
const MOST_RESERVED: usize = 1 << 27;

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "Components", default)]
    components: BTreeMap<String, Vec<String>>,
    #[serde(rename = "Layout", default)]
    layout: Vec<Table>,
    #[serde(rename = "entityCount", default)]
    entity_count: usize,
}

#[derive(Deserialize)]
struct Table {
    components: Vec<String>,
    #[serde(default)]
    size: usize,
    #[serde(default)]
    layer: i32,
}

/// `old` with the config added.
pub fn declare(old: &Catalog, text: &str, settings: &SaveSettings) -> Loaded<Catalog> {
    with_json(text, settings, |document| {
        let config: Config = document.read_all()?;
        let refuse = |path: &[&str], problem: String| {
            let part = locate(document.start(), path).unwrap_or_else(|(outer, _)| outer);
            document.invalid(part, None, problem)
        };
        let mut catalog = old.clone();
        for (name, fields) in config.components {
            add(&mut catalog, &name, fields).map_err(|problem| {
                refuse(&["Components", &name], format!("component {name:?}: {problem}"))
            })?;
        }
        let too_much = || {
            format!(
                "no more than {MOST_RESERVED} values can be reserved: ask for less, as tables grow"
            )
        };
        let mut reserved = config.entity_count;
        if reserved > MOST_RESERVED {
            return Err(refuse(&["entityCount"], too_much()));
        }
        catalog.reserved_slots = catalog.reserved_slots.max(config.entity_count);
        for (index, Table { components, size, layer }) in config.layout.into_iter().enumerate() {
            let path = ["Layout", &index.to_string()];
            let components = components.iter().map(|name| Ok(codec_of(&catalog, name)?.descriptor));
            let components = components.collect::<Result<Vec<_>, crate::error::Error>>();
            let components = components.map_err(|error| refuse(&path, error.to_string()))?;
            let columns: usize = components.iter().map(|held| held.fields().len().max(1)).sum();
            reserved = reserved.saturating_add(size.saturating_mul(1 + columns));
            if reserved > MOST_RESERVED {
                return Err(refuse(&path, too_much()));
            }
            catalog.reserved.push(Reservation { layer, components, rows: size });
        }
        Ok(catalog)
    })
}

fn add(catalog: &mut Catalog, name: &str, fields: Vec<String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    if !is_valid_name(name) || !fields.iter().all(|field| is_valid_name(field)) {
        return Err("a name can't be empty, or hold a dot or a control character".into());
    } else if let Some(field) = fields.iter().find(|&field| !seen.insert(field)) {
        return Err(format!("the field {field:?} is repeated: keep one"));
    }
    let descriptor = describe(name, Kind::Declared { fields })?;
    match look_up(catalog, name) {
        Lookup::Unknown => {}
        Lookup::Found(held) if held.descriptor.id == descriptor.id => {}
        Lookup::Found(held) => {
            return Err(format!(
                "{} has this name already: pick another",
                held.descriptor.origin()
            ));
        }
        Lookup::Clash(types) => return Err(crate::error::clash(name, &types)),
    }
    catalog.declared.insert(descriptor.name(), descriptor);
    Ok(())
}
