//! Gives each entity in a level's file the key by which it is found again in a patched file.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::document::Document;
use super::ids::EntityHeader;
use super::outline::RawEntity;
use crate::world::EntityKey;

pub struct FileEntity {
    pub key: EntityKey,
    /// The hash of its text, without its id and its name.
    pub hash: u64,
    pub is_bound: bool,
}

pub fn file_entities(
    document: &Document,
    headers: &[EntityHeader],
    has_stable_ids: bool,
    is_bound: impl Fn(usize) -> bool,
) -> Vec<FileEntity> {
    let mut name_counts = HashMap::<_, u32>::new();
    for name in headers.iter().filter_map(EntityHeader::name) {
        *name_counts.entry(name).or_default() += 1;
    }
    let (mut hash_counts, mut buffer) = (HashMap::<_, u32>::new(), Vec::new());
    let entities = headers.iter().zip(&document.outline.entities).enumerate();
    let entities = entities.map(|(index, (header, raw))| {
        let name = header.name().filter(|name| name_counts[name] == 1);
        let label = header
            .label
            .as_deref()
            .filter(|&label| has_stable_ids || Some(label) != name)
            .map(Box::from);
        let is_known = name.is_some() || label.is_some();
        let id = label.or_else(|| Some(header.saved_id?.to_string().into()));
        let hash = hash(document, raw, &mut buffer);
        let text = (!(is_known || has_stable_ids && id.is_some())).then(|| {
            let count = hash_counts.entry(hash).or_default();
            *count += 1;
            (hash, *count - 1)
        });
        let key = EntityKey { name: name.map(Box::from), id, text };
        FileEntity { key, hash, is_bound: is_bound(index) }
    });
    entities.collect()
}

/// Saves hold the result. It doesn't depend on spacing, on `3` against `3.0`, or on the order of keys
/// outside the values. It has 48 bits, so that any tool can read it as a number.
fn hash(document: &Document, raw: &RawEntity, buffer: &mut Vec<u8>) -> u64 {
    let outline = &document.outline;
    let keys = [
        ("layer", raw.layer),
        ("parent", raw.parent),
        ("prefab", raw.prefab),
        ("without", raw.without),
    ];
    let keys = keys.into_iter().filter_map(|(key, json)| Some((key, json?)));
    let values = outline.values[raw.components.clone()].iter();
    let values = values.map(|value| (&*outline.names[value.name].0, value.json));
    let sum = keys.chain(values).fold(0, |sum: u64, (key, json)| {
        buffer.clear();
        buffer.extend(key.bytes().chain([b':']));
        for byte in json.bytes().filter(|byte| !byte.is_ascii_whitespace()).chain([b',']) {
            if matches!(byte, b',' | b']' | b'}') && buffer.ends_with(b".0") {
                buffer.truncate(buffer.len() - ".0".len());
            }
            buffer.push(byte);
        }
        sum.wrapping_add(xxh3_64(buffer))
    });
    sum >> 16
}
