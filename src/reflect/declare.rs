//! Reads a configuration that declares components and reserves capacity.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::component::{RuntimeType, runtime_descriptor};
use crate::error::{Error, clash, is_valid_name};
use crate::json::locate;
use crate::serialize::{LoadResult, Lookup, codec_of, look_up, with_json};
use crate::world::{Catalog, Reservation, SaveSettings};

/// The limit on rows times columns over all archetype tables, which is about a gigabyte. Tables
/// still grow on demand beyond it.
const MAX_RESERVED: usize = 1 << 27;

#[derive(Deserialize)]
struct Config {
    #[serde(rename = "Components", default)]
    components: BTreeMap<String, Vec<String>>,
    #[serde(rename = "Layout", default)]
    layout: Vec<TableConfig>,
    #[serde(rename = "entityCount", default)]
    entity_count: usize,
}

#[derive(Deserialize)]
struct TableConfig {
    components: Vec<String>,
    #[serde(default)]
    size: usize,
    #[serde(default)]
    layer: i32,
}

/// Returns a copy of `old` with the configuration added.
pub fn declare(old: &Catalog, text: &str, settings: &SaveSettings) -> LoadResult<Catalog> {
    with_json(text, settings, |document| {
        let config: Config = document.read_all()?;
        let error_at = |path: &[&str], problem: String| {
            let part = locate(document.start(), path).unwrap_or_else(|(outer, _)| outer);
            document.invalid(part, None, problem)
        };
        let mut catalog = old.clone();
        for (name, fields) in config.components {
            declare_component(&mut catalog, &name, fields).map_err(|problem| {
                error_at(&["Components", &name], format!("component {name:?}: {problem}"))
            })?;
        }
        let limit_message = || {
            format!(
                "no more than {MAX_RESERVED} values can be reserved: ask for less, as tables grow"
            )
        };
        let mut reserved = config.entity_count;
        if reserved > MAX_RESERVED {
            return Err(error_at(&["entityCount"], limit_message()));
        }
        catalog.reserved_slots = catalog.reserved_slots.max(config.entity_count);
        for (index, TableConfig { components, size, layer }) in
            config.layout.into_iter().enumerate()
        {
            let path = ["Layout", &index.to_string()];
            let components = components.iter().map(|name| Ok(codec_of(&catalog, name)?.descriptor));
            let components = components.collect::<Result<Vec<_>, Error>>();
            let components = components.map_err(|error| error_at(&path, error.to_string()))?;
            let columns: usize =
                components.iter().map(|descriptor| descriptor.fields().len().max(1)).sum();
            reserved = reserved.saturating_add(size.saturating_mul(1 + columns));
            if reserved > MAX_RESERVED {
                return Err(error_at(&path, limit_message()));
            }
            catalog.reserved.push(Reservation { layer, components, rows: size });
        }
        Ok(catalog)
    })
}

fn declare_component(catalog: &mut Catalog, name: &str, fields: Vec<String>) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    if !is_valid_name(name) || !fields.iter().all(|field| is_valid_name(field)) {
        return Err("a name can't be empty, or hold a dot or a control character".into());
    }
    if let Some(field) = fields.iter().find(|&field| !seen.insert(field)) {
        return Err(format!("the field {field:?} is repeated: keep one"));
    }
    let descriptor = runtime_descriptor(name, RuntimeType::Declared { fields })?;
    match look_up(catalog, name) {
        Lookup::Unknown => {}
        Lookup::Found(existing) if existing.descriptor.id == descriptor.id => {}
        Lookup::Found(existing) => {
            return Err(format!(
                "{} has this name already: pick another",
                existing.descriptor.origin()
            ));
        }
        Lookup::Clash(types) => return Err(clash(name, &types)),
    }
    catalog.declared.insert(descriptor.name(), descriptor);
    Ok(())
}
