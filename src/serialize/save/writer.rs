//! Writes the text of a save: one line for each top-level key, resource and entity.

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::rows;
use crate::component::{AnyStore, Component, ComponentId, Location};
use crate::entity::EntityId;
use crate::error::SaveError;
use crate::json::{Style, Writer, break_lines, members, path_at, plain_json};
use crate::serialize::Codec;
use crate::serialize::prefab::{Bases, JsonByName};
use crate::serialize::read_back::{Mismatch, ReadBack};
use crate::sort::collect_btree;
use crate::sort::sort_by_key;
use crate::world::{Levels, Span, World};

const COMPONENTS: &str = "\"components\": ";

type Codecs = HashMap<ComponentId, Codec>;

pub struct SaveWriter {
    pub out: Writer,
    read_back: Option<ReadBack>,
}

/// One component type of the table that is being written.
struct SavedColumn<'a> {
    store: &'a dyn AnyStore,
    codec: &'a Codec,
    /// `, "name": `, once the column's first value has been written.
    key: Vec<u8>,
}

impl SaveWriter {
    pub fn new(max_depth: usize, read_back: bool) -> Self {
        Self {
            out: Writer::new(Style::Json, max_depth),
            read_back: read_back.then(ReadBack::default),
        }
    }

    /// Writes a top-level key of the file format. The depth limit does not apply to its value.
    pub fn line(&mut self, key: &str, value: &impl Serialize) {
        self.out.raw(&format!("  \"{key}\": "));
        self.out.raw(&plain_json(value));
        self.out.raw(",\n");
    }

    pub fn resources(
        &mut self,
        resources: &[&dyn Component],
        codecs: &Codecs,
    ) -> Result<(), SaveError> {
        self.out.raw("  \"resources\": {");
        let mut separator = "\n    ";
        for &value in resources {
            if let Some(codec) = codecs.get(&value.__value_id()) {
                self.out.raw(std::mem::replace(&mut separator, ",\n    "));
                write_key(&mut self.out, value);
                let start = self.out.out.len();
                self.value(None, codec, value)?;
                if value.is::<Levels>() {
                    // This gives each entity of each level its own line.
                    let lines = break_lines(&self.out.as_str()[start..], 4, 4);
                    self.out.out.truncate(start);
                    self.out.raw(&lines);
                }
            }
        }
        self.out.raw(if separator.starts_with(',') { "\n  },\n" } else { "},\n" });
        Ok(())
    }

    pub fn entities(
        &mut self,
        world: &World,
        spans: &[Span],
        codecs: &Codecs,
        bases: Option<&Bases>,
    ) -> Result<(), SaveError> {
        let hierarchy = &world.storage.structure.hierarchy;
        let ids = (!hierarchy.is_empty()).then(|| world.storage.structure.ids(spans));
        let in_file: HashSet<_> = ids.into_iter().flatten().collect();
        self.out.raw("  \"entities\": [");
        let first_line = self.out.out.len();
        for spans in spans.chunk_by(|a, b| a.table == b.table) {
            let table = world.storage.structure.table(spans[0].table);
            let columns = table.components().filter_map(|id| {
                Some(SavedColumn {
                    store: world.storage.stores.get(id),
                    codec: codecs.get(&id)?,
                    key: Vec::new(),
                })
            });
            let mut columns: Vec<_> = columns.collect();
            sort_by_key(&mut columns, |column| column.codec.descriptor.name());
            let layer = format!(", \"layer\": {}, {COMPONENTS}{{", table.layer);
            for location @ Location { id, .. } in spans.iter().flat_map(|&span| rows(world, span)) {
                if self.out.out.len() > first_line {
                    self.out.raw(",");
                }
                self.out.raw("\n    {\"id\": \"");
                self.out.out.extend_from_slice(id.format_bytes_into(&mut [0; 21]));
                self.out.raw("\"");
                if let Some(name) = world.storage.structure.names.get(id) {
                    self.out.raw(", \"name\": ");
                    self.out.quoted(name);
                }
                if let Some(parent) = hierarchy.parent(id).filter(|parent| in_file.contains(parent))
                {
                    self.out.raw(", \"parent\": ");
                    self.out.quoted(parent.format_into(&mut [0; 21]));
                }
                self.out.raw(&layer);
                let start = self.out.out.len();
                self.components(&mut columns, location)?;
                self.out.raw("}");
                if let Some(bases) = bases.filter(|bases| bases.has_instance(location)) {
                    self.write_as_instance(start - 1, |components| {
                        bases.instance_entries(location, components)
                    });
                }
                self.out.raw("}");
            }
        }
        self.out.raw(if self.out.out.len() > first_line { "\n  ]\n}\n" } else { "]\n}\n" });
        Ok(())
    }

    #[inline]
    fn components(
        &mut self,
        columns: &mut [SavedColumn],
        location: Location,
    ) -> Result<(), SaveError> {
        // The first key has no comma.
        let mut skipped = ", ".len();
        for SavedColumn { store, codec, key } in columns {
            let Some(value) = store.value(location) else { continue };
            if key.is_empty() {
                let mut writer = Writer::new(Style::Json, 0);
                writer.raw(", ");
                write_key(&mut writer, value);
                *key = writer.out;
            }
            self.out.out.extend_from_slice(&key[std::mem::take(&mut skipped)..]);
            self.value(Some(location.id), codec, value)?;
        }
        Ok(())
    }

    /// Replaces the `"components"` entry, whose value begins at `start`, with the result of `keys`.
    fn write_as_instance(
        &mut self,
        start: usize,
        keys: impl FnOnce(&JsonByName) -> Option<String>,
    ) {
        let whole = str::from_utf8(&self.out.out[start..]).expect("the writer writes UTF-8");
        let components =
            members(whole).into_iter().map(|(name, json)| (name.into_owned(), json.to_owned()));
        if let Some(keys) = keys(&collect_btree(components)) {
            self.out.out.truncate(start - COMPONENTS.len());
            self.out.raw(&keys);
        }
    }

    #[inline(always)]
    fn value(
        &mut self,
        entity: Option<EntityId>,
        codec: &Codec,
        value: &dyn Component,
    ) -> Result<(), SaveError> {
        let start = self.out.out.len();
        let written = codec.write(value, &mut self.out);
        let text = &self.out.out[start..];
        let mismatch = match (written, &mut self.read_back) {
            (Ok(()), None) => return Ok(()),
            (Ok(()), Some(read_back)) => {
                let json = str::from_utf8(text).expect("the writer writes UTF-8");
                let Err(mismatch) = read_back.check(codec, value, json) else { return Ok(()) };
                mismatch
            }
            (Err(error), _) => (path_at(text), error.to_string()),
        };
        Err(value_error(entity, codec, mismatch))
    }
}

#[cold]
fn value_error(entity: Option<EntityId>, codec: &Codec, (field, reason): Mismatch) -> SaveError {
    SaveError::Value { entity, component: codec.descriptor.name().to_owned(), field, reason }
}

fn write_key(writer: &mut Writer, value: &dyn Component) {
    // Format 1 escapes a name such as "Infinity" only if it comes from the derive.
    if value.__saved().is_some() {
        writer.string(value.name());
    } else {
        writer.quoted(value.name());
    }
    writer.raw(": ");
}
