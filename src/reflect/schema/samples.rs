//! Builds the values that a type is tried with.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashSet;
use serde_json::Value;

use super::{Schema, SchemaField, SchemaKind, SchemaVariant};
use crate::json::{entry, members};
use crate::serialize::{Codec, all_codecs};
use crate::world::Catalog;

/// Values for types that validate their content, or that can't be described.
const COMMON: [&str; 12] = [
    "1",
    "0.5",
    "10",
    "1000",
    "false",
    r#""a""#,
    r#""1""#,
    r#""00000000-0000-0000-0000-000000000000""#,
    "[]",
    "[1, 1]",
    "[1, 1, 1]",
    "{}",
];

/// The later elements of a list are much like the first few.
const MAX_ELEMENTS: usize = 8;

/// Returns the values that show whether a type of this kind validates its content. They are small,
/// because a type may allocate as much as a number says.
pub fn probes(kind: &SchemaKind) -> &'static [&'static str] {
    use SchemaKind::*;
    match kind {
        U8 | U16 | U32 | U64 | U128 => &["0", "1", "127"],
        I8 | I16 | I32 | I64 | I128 | F32 | F64 => &["0", "1", "127", "-1"],
        Char => &[r#""?""#],
        String => &[r#""""#, r#""?""#],
        List { .. } => &["[]"],
        Map { .. } => &["{}"],
        _ => &[],
    }
}

/// Returns values that fit this kind, built from the examples of its parts.
pub fn candidates(kind: &SchemaKind) -> Vec<String> {
    match kind {
        SchemaKind::Unit | SchemaKind::Option { .. } => vec!["null".into()],
        SchemaKind::Bool => vec!["false".into()],
        SchemaKind::Entity => vec![r#""0v0""#.into()],
        SchemaKind::List { element, .. } => {
            let of_length = |len| list(vec![element.example.as_deref(); len]);
            (1..=4).filter_map(of_length).collect()
        }
        SchemaKind::Tuple { elements } => Vec::from_iter(list(examples(elements))),
        SchemaKind::Map { key, value } => {
            Vec::from_iter(map(key.example.as_deref(), value.example.as_deref()))
        }
        SchemaKind::Struct { fields, .. } => Vec::from_iter(object(fields, None)),
        SchemaKind::Enum { tag, content, variants } => {
            let examples = variants.iter().filter_map(|variant| {
                let json = match &variant.content {
                    Some(schema) => Some(schema.example.as_deref()?),
                    None => None,
                };
                Some(self::variant(tag, content, &variant.name, json))
            });
            examples.collect()
        }
        _ => Vec::new(),
    }
}

/// Returns values that between them have every variant and field of `schema`. Each part that has no
/// example gets one, if its kind suggests any.
pub fn variations(schema: &mut Schema) -> Vec<String> {
    let mut values = Vec::new();
    match &mut schema.kind {
        SchemaKind::Option { content } => values = variations(content),
        SchemaKind::List { element, .. } => {
            values.extend(variations(element).iter().map(|json| format!("[{json}]")));
        }
        SchemaKind::Tuple { elements } => {
            let parts: Vec<_> = elements.iter_mut().map(variations).collect();
            for (index, part) in parts.iter().enumerate() {
                values.extend(part.iter().filter_map(|json| {
                    let mut all = examples(elements);
                    all[index] = Some(json);
                    list(all)
                }));
            }
        }
        SchemaKind::Map { key, value } => {
            let key = variations(key).into_iter().next();
            let parts = variations(value);
            values.extend(parts.iter().filter_map(|json| map(key.as_deref(), Some(json))));
        }
        SchemaKind::Struct { fields, .. } => {
            let parts: Vec<_> =
                fields.iter_mut().map(|field| variations(&mut field.schema)).collect();
            for (index, part) in parts.iter().enumerate() {
                values.extend(part.iter().filter_map(|json| object(fields, Some((index, json)))));
            }
        }
        SchemaKind::Enum { tag, content, variants } => {
            for SchemaVariant { name, content: part, .. } in variants {
                let parts = part.as_mut().map(variations).unwrap_or_default();
                values.extend(parts.iter().map(|json| variant(tag, content, name, Some(json))));
                values.extend(part.is_none().then(|| variant(tag, content, name, None)));
            }
        }
        _ => {}
    }
    if schema.example.is_none() {
        let probes = probes(&schema.kind).iter().map(|&probe| probe.to_owned());
        let mut plain = probes.chain(candidates(&schema.kind));
        schema.example = plain.find(|json| !schema.refuses.contains(json));
    }
    let mut seen = HashSet::new();
    schema.example.iter().cloned().chain(values).filter(|json| seen.insert(json.clone())).collect()
}

pub fn examples(schemas: &[Schema]) -> Vec<Option<&str>> {
    schemas.iter().map(|schema| schema.example.as_deref()).collect()
}

pub fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn list(elements: Vec<Option<&str>>) -> Option<String> {
    Some(format!("[{}]", elements.into_iter().collect::<Option<Vec<_>>>()?.join(", ")))
}

pub fn map(key: Option<&str>, value: Option<&str>) -> Option<String> {
    let key = key?;
    let key = if key.starts_with('"') { key.to_owned() } else { quote(key) };
    Some(format!("{{{key}: {}}}", value?))
}

/// Returns an object with the required fields, and with any `chosen` field set to the given JSON.
pub fn object(fields: &[SchemaField], chosen: Option<(usize, &str)>) -> Option<String> {
    let mut entries = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        match chosen {
            Some((chosen, json)) if chosen == index => entries.push(entry(&field.name, json)),
            _ if field.optional => {}
            _ => entries.push(entry(&field.name, field.schema.example.as_ref()?)),
        }
    }
    Some(format!("{{{}}}", entries.join(", ")))
}

/// Returns a variant with this content, as an enum with these `tag` and `content` keys writes it.
pub fn variant(
    tag: &Option<String>,
    content: &Option<String>,
    name: &str,
    json: Option<&str>,
) -> String {
    let Some(tag) = tag else {
        return json.map_or_else(|| quote(name), |json| format!("{{{}}}", entry(name, json)));
    };
    let mut entries = vec![entry(tag, &quote(name))];
    match (content, json) {
        (Some(content), Some(json)) => entries.push(entry(content, json)),
        (None, Some(json)) => {
            entries.extend(members(json).iter().map(|(key, json)| entry(key, json)))
        }
        (_, None) => {}
    }
    format!("{{{}}}", entries.join(", "))
}

/// Returns every part of the type's default value, some common values, and every part of the other
/// registered types' defaults. A type such as a colour accepts nothing that its kind suggests.
pub fn pool(own: Option<&Codec>) -> Vec<String> {
    let mut pool = Vec::new();
    if let Some(own) = own {
        add_default(&mut pool, own);
    }
    pool.extend(COMMON.map(str::to_owned));
    for codec in all_codecs(&Catalog::default()) {
        add_default(&mut pool, &codec);
    }
    let mut seen = HashSet::new();
    pool.retain(|json| seen.insert(json.clone()));
    pool
}

fn add_default(pool: &mut Vec<String>, codec: &Codec) {
    let default = catch_unwind(AssertUnwindSafe(|| codec.to_json(&*codec.default()?).ok()));
    if let Ok(Some(json)) = default {
        add_parts(pool, &json);
    }
}

fn add_parts(pool: &mut Vec<String>, json: &str) {
    pool.push(json.to_owned());
    let limit = if json.starts_with('[') { MAX_ELEMENTS } else { usize::MAX };
    for (_, part) in members(json).into_iter().take(limit) {
        add_parts(pool, part);
    }
}
