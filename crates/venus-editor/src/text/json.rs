//! Finds the parts of JSON text, as slices of it.

use std::fmt;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use venus_ecs::EntityId;

/// The key of an override that inherits nothing.
pub const REPLACE: &str = "$replace";

/// A member of an object, or an element of a list.
pub struct Item<'j> {
    /// The member's key, or the element's index.
    pub key: String,
    /// The key as it is written, or the element itself.
    pub start: &'j str,
    pub value: &'j str,
}

struct Items;

impl<'j> Visitor<'j> for Items {
    type Value = Vec<Item<'j>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'j>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let (start, value) = (key.get(), value.get());
            items.push(Item { key: string(start).unwrap_or_default(), start, value });
        }
        Ok(items)
    }

    fn visit_seq<A: SeqAccess<'j>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(value) = list.next_element::<&RawValue>()?.map(RawValue::get) {
            items.push(Item { key: items.len().to_string(), start: value, value });
        }
        Ok(items)
    }
}

/// Returns the items of an object or a list. Anything else has none.
pub fn items(json: &str) -> Vec<Item<'_>> {
    serde_json::Deserializer::from_str(json).deserialize_any(Items).unwrap_or_default()
}

/// The items of an object, for looking up many.
pub type Members<'j> = std::collections::BTreeMap<String, &'j str>;

pub fn members(json: &str) -> Members<'_> {
    items(json).into_iter().map(|item| (item.key, item.value)).collect()
}

pub fn get<'j>(json: &'j str, key: &str) -> Option<&'j str> {
    items(json).into_iter().find(|item| item.key == key).map(|item| item.value)
}

pub fn is_object(json: &str) -> bool {
    json.starts_with('{')
}

pub fn string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn member(key: &str, json: &str) -> String {
    format!("{}: {json}", quoted(key))
}

/// Joins members into an object, spaced as the engine writes it.
pub fn object(members: impl IntoIterator<Item = String>) -> String {
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

/// Replaces a byte order mark, comments and trailing commas with spaces, so that all offsets stay.
pub fn blank(text: &str) -> String {
    // A comment also ends at a lone carriage return.
    let mut json = text.replace('\r', "\n");
    if json.starts_with('\u{feff}') {
        json.replace_range(..3, "   ");
    }
    // The engine reports a stray slash, with its line.
    let _ = json_strip_comments::strip(&mut json);
    json
}

pub fn parse_id(text: &str) -> Option<EntityId> {
    // This spares most strings an error message.
    let may_be_id = text.len() < 22 && text.starts_with(|first: char| first.is_ascii_digit());
    may_be_id.then(|| serde_json::from_value(text.into()).ok())?
}

/// Iterates over the strings that look like entity ids. Some may be plain text, such as "1v1".
pub fn ids_in(json: &str) -> impl Iterator<Item = EntityId> {
    json.split('"').filter_map(parse_id)
}

/// Replaces the strings that look like entity ids with others.
pub fn respell(json: &str, spell: impl Fn(EntityId) -> Option<String>) -> String {
    let parts = json.split('"').map(|part| match parse_id(part).and_then(&spell) {
        Some(text) => {
            let quoted = quoted(&text);
            quoted[1..quoted.len() - 1].to_owned()
        }
        None => part.to_owned(),
    });
    Vec::from_iter(parts).join("\"")
}
