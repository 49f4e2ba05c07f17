//! Describes what it can of tagged enums and flattened structs.
//!
//! serde copies their content into a buffer and reads it from there, so the tracer sees no requests.
//! It still sees the errors. These name each required field in turn, list the variants, and say what
//! a field of a simple type expected. A field that may be left out is found only if its name is known.

use std::any::type_name;

use serde_json::Value;

use super::describe::{Describer, Place, json, name, object, scalar};
use super::{Schema, SchemaField, SchemaKind, SchemaVariant, samples};
use crate::json::{Input, Request, TraceError};

/// An object's entries, as the tracer takes them.
type Entries<'a> = &'a [(Input, Input)];

impl Describer<'_> {
    /// Describes a type that asks for any value.
    pub fn any(&mut self, place: Place, visitor_type: &str) -> Schema {
        if visitor_type == type_name::<Value>() {
            return Schema::unknown("it is a `serde_json::Value`");
        }
        // A struct variant of an adjacently tagged enum makes the enum's own type.
        if matches!(self.outer[..], [.., (Request::Struct(_), outer), _] if outer == visitor_type) {
            return Schema::new(self.unlisted_fields(place, &[]));
        }
        let tag = match self.error(place, Vec::new()) {
            Some(TraceError::MissingField(tag))
                if self.request(&|input| place(object(tag, input)))
                    == Some(Request::Identifier) =>
            {
                tag
            }
            _ => return Schema::unknown("it is untagged, or its `Deserialize` asks for any value"),
        };
        let at_tag = |input| place(object(tag, input));
        let Some(Err(TraceError::UnknownVariant(names))) = self.run(&at_tag, name("\0")).outcome
        else {
            return Schema::unknown("`#[serde(other)]` hides the variants of a tagged enum");
        };
        let mut variants = Vec::new();
        for (own, aliases) in self.group_aliases(&at_tag, names) {
            let kind = self.unlisted_fields(place, &[(name(tag), name(&own))]);
            let example = samples::candidates(&kind).into_iter().find(|fields| {
                let whole = samples::variant(&Some(tag.into()), &None, &own, Some(fields));
                self.run(place, json(&whole)).outcome == Some(Ok(()))
            });
            let content = Some(Schema { example, ..Schema::new(kind) });
            variants.push(SchemaVariant { name: own, aliases, doc: String::new(), content });
        }
        Schema::new(SchemaKind::Enum { tag: Some(tag.into()), content: None, variants })
    }

    /// Describes a struct that doesn't list its fields. Each object starts with `tag`.
    pub fn unlisted_fields(&mut self, place: Place, tag: Entries) -> SchemaKind {
        let (mut fields, mut given) = (Vec::<SchemaField>::new(), tag.to_vec());
        let is_complete = loop {
            let own = match self.error(place, given.clone()) {
                Some(TraceError::MissingField(own)) => own,
                error => break error.is_none(),
            };
            if fields.iter().any(|field| field.name == own) {
                break false;
            }
            let field = self.unlisted_field(place, &given, own, false);
            let entry = field.schema.example.as_deref().map(|example| (name(own), json(example)));
            fields.push(field);
            let Some(entry) = entry else { break false };
            given.push(entry);
        };
        // A flattened struct is read after the outer fields, so each test needs those too.
        let required: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
        let mut known_names = self.known_names.to_vec();
        known_names.sort_unstable();
        known_names.dedup();
        for known in known_names.into_iter().filter(|known| !required.contains(known)) {
            if matches!(tag, [(Input::Name(tag), _)] if *tag == known) {
                continue;
            }
            let Some(own) = self.field_named(place, &given, &known) else { continue };
            let index = fields.iter().position(|field| field.name == own).unwrap_or_else(|| {
                fields.push(self.unlisted_field(place, &given, own, is_complete));
                fields.len() - 1
            });
            if own != known {
                fields[index].aliases.push(known);
            }
        }
        SchemaKind::Struct { partial: true, fields }
    }

    fn error(&self, place: Place, entries: Vec<(Input, Input)>) -> Option<TraceError> {
        let outcome = self.run(place, Input::Object(entries)).outcome;
        outcome.unwrap_or(Err(TraceError::Other(String::new()))).err()
    }

    /// Returns the field's own name if `key` names a field that accepts `value`, since only then
    /// does serde get as far as to complain of a repeat.
    fn repeat(&self, place: Place, given: Entries, key: &str, value: &str) -> Option<&'static str> {
        let entry = (name(key), json(value));
        match self.error(place, [given, &[entry.clone(), entry]].concat())? {
            TraceError::DuplicateField(own) => Some(own),
            _ => None,
        }
    }

    /// Returns the own name of the field that `key` names, if there is one.
    fn field_named(&self, place: Place, given: Entries, key: &str) -> Option<&'static str> {
        let nonsense = [given, &vec![(name(key), json("[[true], 0.5]")); 2]].concat();
        if self.error(place, nonsense) == self.error(place, given.to_vec()) {
            return None;
        }
        let values = ["null", "\"0v0\""].into_iter().chain(self.pool().iter().map(String::as_str));
        values.filter_map(|value| self.repeat(place, given, key, value)).next()
    }

    fn unlisted_field(
        &mut self,
        place: Place,
        given: Entries,
        own: &str,
        optional: bool,
    ) -> SchemaField {
        let at_value = |input| place(Input::Object([given, &[(name(own), input)]].concat()));
        let schema = match self.request(&at_value) {
            Some(Request::Any) | None => self.buffered_value(place, given, own),
            Some(_) => self.describe(&at_value),
        };
        SchemaField { name: own.to_owned(), aliases: Vec::new(), optional, schema }
    }

    fn buffered_value(&self, place: Place, given: Entries, own: &str) -> Schema {
        let accepts = |value: &str| self.repeat(place, given, own, value).is_some();
        let expected = ["true", "0.5"].into_iter().find_map(|value| {
            match self.error(place, [given, &[(name(own), json(value))]].concat())? {
                TraceError::Other(message) if message.starts_with("invalid type") => {
                    expected_kind(message.split_once(", expected ")?.1)
                }
                _ => None,
            }
        });
        let mut schema = match expected {
            Some(kind) => Schema::new(kind),
            None => Schema::unknown("serde hides the types within a tagged or flattened type"),
        };
        let probes = samples::probes(&schema.kind).iter().map(|&probe| probe.to_owned());
        let (mut values, refuses): (Vec<_>, _) = probes.partition(|probe| accepts(probe));
        values.extend(samples::candidates(&schema.kind));
        schema.refuses = refuses;
        schema.example = values.iter().chain(self.pool()).find(|value| accepts(value)).cloned();
        if !matches!(schema.kind, SchemaKind::Unknown { .. }) && accepts("null") {
            let kind = SchemaKind::Option { content: Box::new(schema) };
            return Schema { example: Some("null".into()), ..Schema::new(kind) };
        }
        schema
    }
}

/// Returns the kind of value whose visitor describes itself in these words.
fn expected_kind(words: &str) -> Option<SchemaKind> {
    match words.strip_prefix("a nonzero ").unwrap_or(words) {
        "a boolean" => Some(SchemaKind::Bool),
        "a character" => Some(SchemaKind::Char),
        "a string" => Some(SchemaKind::String),
        "usize" => Some(SchemaKind::U64),
        "isize" => Some(SchemaKind::I64),
        crate::id::EXPECTING => Some(SchemaKind::Entity),
        number if number.ends_with(char::is_numeric) => scalar(number),
        _ => None,
    }
}
