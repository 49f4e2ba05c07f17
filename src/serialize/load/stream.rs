//! Loads a save in one pass, if its entities are spelt exactly as the engine writes them.
//!
//! An entity usually has the components of the one before it, so its values are read straight into
//! that table's columns, with no outline and no boxes. This reports no errors. At anything unusual,
//! such as a comment, a name as a reference, an old version or a mistake, it gives up, and the general
//! loader starts again. Whatever it accepts, that loader must read to the same world.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::{Document, Kept, NewWorld, Purpose, References, SavedAllocator, Values, with_document};
use crate::component::{Location, TableId};
use crate::entity::{Allocator, EntityId, with_resolver};
use crate::json::{Skimmer, split_string};
use crate::serialize::migrate::listed_version;
use crate::serialize::{Codec, Lookup, look_up};
use crate::sort::sort_by_key;
use crate::world::{Catalog, EntityStorage, IssuedIds};

const START: &str = "{\n  \"venus\": 1,\n  \"tick\": ";
const ENTITIES: &str = "\n  \"entities\": [";

pub fn read(text: &str, catalog: &Catalog) -> Option<NewWorld> {
    if !text.starts_with(START) || text.len() > catalog.settings.max_bytes {
        return None;
    }
    let (head, entities) = text.split_once(ENTITIES)?;
    // The general loader reads all but the entities.
    let head = format!("{head}{ENTITIES}]}}");
    let read = |document: &Document| Ok(read_entities(document, entities, catalog));
    with_document(&head, &catalog.settings, read).ok()?
}

fn read_entities(head: &Document, text: &str, catalog: &Catalog) -> Option<NewWorld> {
    if head.outline.ids.is_none() || head.outline.prefabs.is_some() {
        return None;
    }
    let SavedAllocator { slots, free, outside } = SavedAllocator::read(head).ok()?;
    let max_unlisted = catalog.settings.max_unlisted_ids;
    // This bounds the memory for locations, until the entities have been counted.
    if slots as usize > (free.len() + text.len() / 40).saturating_add(max_unlisted)
        || slots.max(outside) > u32::MAX / 2
    {
        return None;
    }
    let allocator = Allocator { slots, free, dangling: outside };
    let mut stream = Stream {
        catalog,
        versions: head.read_or_default("versions", head.outline.versions).ok()?,
        codecs: HashMap::new(),
        storage: EntityStorage { allocator, ..EntityStorage::default() },
        table: None,
        parents: Vec::new(),
    };
    let purpose = Purpose::Load(Kept::Listed(Default::default()), outside);
    let references = Rc::new(References::new(head, &[], &[], purpose).ok()?);
    let values = Values::new(head, catalog).ok()?;
    let resources = with_resolver(references.clone(), || {
        let resources = values.resources(&references).ok()?;
        stream.entities(text).map(|()| resources)
    })?;

    let Stream { mut storage, parents, .. } = stream;
    for (child, parent) in parents {
        storage.set_parent(child, Some(parent)).ok()?;
    }
    let Kept::Listed(referenced) = &references.kept else { return None };
    let is_valid = references.failures.get() == 0
        && are_ids_valid(&storage, &referenced.borrow(), max_unlisted);
    NewWorld::new(head, catalog, is_valid.then_some(storage)?, resources).ok()
}

fn are_ids_valid(storage: &EntityStorage, referenced: &[EntityId], max_unlisted: usize) -> bool {
    let EntityStorage { structure, allocator, .. } = storage;
    let mut is_free = vec![false; allocator.slots as usize];
    let are_vacant = allocator.free.iter().all(|id| {
        let is_new =
            is_free.get_mut(id.slot()).is_some_and(|is_free| !std::mem::replace(is_free, true));
        is_new && structure.locations.occupant(id.index).is_none()
    });
    if !are_vacant
        || is_free.len() - allocator.free.len() - structure.locations.len() > max_unlisted
    {
        return false;
    }
    let mut dead = referenced.iter().filter(|&&id| structure.locate(id).is_none()).peekable();
    dead.peek().is_none() || {
        let issued = IssuedIds::new(allocator, structure.ids(&structure.tables.order));
        dead.all(|&id| issued.contains(id))
    }
}

/// The table of the last entity, with the components that its entities have had so far.
struct TableReader<'t> {
    id: TableId,
    /// As the file spells it, from the comma before `"layer"` to the brace of `"components"`.
    layer_text: &'t str,
    /// In name order.
    columns: Vec<ColumnReader>,
}

#[derive(Clone)]
struct ColumnReader {
    /// `"name": `
    key: Rc<str>,
    codec: Rc<Codec>,
}

struct Stream<'t> {
    catalog: &'t Catalog,
    versions: BTreeMap<String, Option<u32>>,
    codecs: HashMap<String, ColumnReader>,
    storage: EntityStorage,
    table: Option<TableReader<'t>>,
    parents: Vec<(EntityId, EntityId)>,
}

impl<'t> Stream<'t> {
    fn entities(&mut self, mut rest: &'t str) -> Option<()> {
        if rest == "]\n}\n" {
            return Some(());
        }
        loop {
            rest = self.entity(rest.strip_prefix("\n    {\"id\": ")?)?;
            match rest.strip_prefix(',') {
                Some(next) => rest = next,
                None => return (rest == "\n  ]\n}\n").then_some(()),
            }
        }
    }

    /// These methods take the text that is still unread, and return what they leave of it.
    #[inline]
    fn entity(&mut self, text: &'t str) -> Option<&'t str> {
        let (id, mut rest) = split_id(text)?;
        let structure = &self.storage.structure;
        if id.index >= self.storage.allocator.slots
            || structure.locations.occupant(id.index).is_some()
        {
            return None;
        }
        let mut name = None;
        if let Some(text) = rest.strip_prefix(", \"name\": ") {
            let (text, after) = split_string(text).filter(|(name, _)| !name.is_empty())?;
            (name, rest) = (Some(text), after);
        }
        if let Some(text) = rest.strip_prefix(", \"parent\": ") {
            let (parent, after) = split_id(text)?;
            self.parents.push((id, parent));
            rest = after;
        }
        let rest = self.row(id, rest).or_else(|| self.row_in_another_table(id, rest))?;
        if let Some(name) = name {
            self.storage.set_name(id, Some(&name));
        }
        Some(rest)
    }

    /// Reads the layer and the components into the last entity's table, or changes nothing.
    #[inline]
    fn row(&mut self, id: EntityId, text: &'t str) -> Option<&'t str> {
        let table = self.table.as_ref()?;
        let EntityStorage { structure, stores, pools, .. } = &mut self.storage;
        let mut rest = text.strip_prefix(table.layer_text)?;
        let location =
            Location { id, table: table.id, row: structure.table(table.id).ids.len() as u32 };
        let (mut done, mut is_first) = (0, true);
        for ColumnReader { key, codec } in &table.columns {
            let entry = if is_first { Some(rest) } else { rest.strip_prefix(", ") };
            match entry.and_then(|entry| entry.strip_prefix(&**key)) {
                Some(json) => {
                    let (store, mut reader) =
                        (stores.get_mut(codec.descriptor.id), codec.reader(json));
                    if codec.read_into(&mut reader, store, location).is_err() {
                        break;
                    }
                    let ignores_a_field = !reader.buffered.is_empty()
                        && store
                            .value(location)
                            .is_some_and(|value| codec.refuse_ignored(&mut reader, value).is_err());
                    // With nothing left to read, the rest of the row fails.
                    rest = if ignores_a_field { "" } else { &json[reader.position().1..] };
                    is_first = false;
                }
                None if codec.descriptor.sparse => {}
                None => break,
            }
            done += 1;
        }
        let rest = rest.strip_prefix("}}").filter(|_| done == table.columns.len());
        if rest.is_some() {
            structure.push_row(id, table.id);
        } else {
            for ColumnReader { codec, .. } in &table.columns[..done] {
                stores.get_mut(codec.descriptor.id).drop_rows(&[location], location.row, pools);
            }
        }
        rest
    }

    /// Finds the entity's table from its layer and its components' names, and reads it again.
    #[cold]
    fn row_in_another_table(&mut self, id: EntityId, text: &'t str) -> Option<&'t str> {
        let (layer, components) = text.strip_prefix(", \"layer\": ")?.split_once(',')?;
        let components =
            components.strip_prefix(" \"components\": ").filter(|text| text.starts_with('{'))?;
        let layer_text = &text[..text.len() - components.len() + 1];
        let mut names = Vec::new();
        let listed = Skimmer::new(components).object("", |skimmer, name, _| {
            names.push(name);
            skimmer.value().map(drop)
        });
        listed.ok().filter(|()| names.is_sorted_by(|a, b| a < b))?;
        let mut columns = names.iter().map(|name| self.column(name)).collect::<Option<Vec<_>>>()?;

        // In one table, the sparse components differ from row to row.
        let dense = |columns: &[ColumnReader]| {
            let descriptors = columns.iter().map(|column| &column.codec.descriptor);
            descriptors
                .filter(|descriptor| !descriptor.sparse)
                .map(|descriptor| descriptor.id)
                .collect::<Vec<_>>()
        };
        if let Some(last) = self.table.take()
            && last.layer_text == layer_text
            && dense(&last.columns) == dense(&columns)
        {
            columns.extend(last.columns);
            sort_by_key(&mut columns, |column| column.codec.descriptor.name());
            columns.dedup_by_key(|column| column.codec.descriptor.id);
        }
        let descriptors = columns.iter().map(|column| column.codec.descriptor);
        let table = self.storage.table_of(layer.parse().ok()?, descriptors);
        self.table = Some(TableReader { id: table, layer_text, columns });
        self.row(id, text)
    }

    /// Returns `None` unless the name is a known type's current one, in its current version.
    fn column(&mut self, name: &str) -> Option<ColumnReader> {
        if let Some(column) = self.codecs.get(name) {
            return Some(column.clone());
        }
        let Lookup::Found(codec) = look_up(self.catalog, name) else { return None };
        let version = listed_version(&self.versions, name, &codec.descriptor).unwrap_or(Some(1));
        if codec.descriptor.name() != name
            || version != Some(codec.descriptor.versions.version())
            || self.catalog.settings.dropped.contains(name)
        {
            return None;
        }
        let column = ColumnReader { key: crate::json::entry(name, "").into(), codec: codec.into() };
        self.codecs.insert(name.to_owned(), column.clone());
        Some(column)
    }
}

#[inline]
fn split_id(text: &str) -> Option<(EntityId, &str)> {
    let text = text.strip_prefix('"')?;
    let len = text.bytes().position(|byte| byte == b'"')?;
    Some((EntityId::parse(&text[..len])?, &text[len + 1..]))
}
