//! Schemas, which describe the JSON of saved types, and the check that old saves still load.
//!
//! A nested type has no derive of ours, so `describe` finds a schema by tracing the type's
//! `Deserialize`, one place at a time. `buffered` does what it can where serde hides the content, and
//! `annotate` adds the derive's doc comments and hints. `compare` decides whether one schema reads the
//! values of another, `trial` loads samples of an old one, and `file` does both for each schema in a
//! game's committed file.
//!
//! Invariants:
//! - Tracing runs a game's code on odd input, so it happens only when a schema is asked for.
//! - A place that can't be described is `Unknown`, and hides nothing but its own content.
//! - The committed file holds nothing that can change without changing a save.

mod aliases;
mod annotate;
mod buffered;
mod compare;
mod describe;
mod file;
mod samples;
mod trial;

use std::collections::BTreeMap;
use std::ops::Not;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use aliases::Rewrite;

use crate::component::Descriptor;
use crate::json::{Trace, strings_in};
use crate::serialize::{Codec, Direct};
use crate::world::{DEFAULT_MAX_DEPTH, EventType};

/// Describes the JSON of a saved type, or of one part of it.
///
/// [`TypeInfo::schema`](crate::TypeInfo::schema) returns it. It serializes to an object with its
/// kind under `"type"`, and without the fields that are empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    /// The kind of value, with the schemas of its parts.
    #[serde(flatten)]
    pub kind: SchemaKind,
    /// The values that fit the kind but that the type refuses, as JSON, such as `0` for a
    /// `NonZeroU32`. Only a few are tried, so the type may refuse others too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refuses: Vec<String>,
    /// A value that the type accepts, as JSON, if one was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    /// The Rust type's full name, or an empty string. It may differ between compilers.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub type_name: String,
    /// The doc comment of the field or the type, up to its first heading or code block.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub doc: String,
    /// The hints from a field's `#[component(..)]` or a type's `hints(..)`, by name. A range is an object with `min`, and
    /// with `max` or the exclusive `below`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hints: BTreeMap<String, Value>,
}

/// The kind of value that a [`Schema`] describes. A newtype has the kind of its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is a Rust type, or explains its fields")]
pub enum SchemaKind {
    /// `()` or a unit struct, which is written as `null`.
    Unit,
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
    F32,
    F64,
    Char,
    String,
    /// A reference to an entity: an [`EntityId`](crate::EntityId).
    Entity,
    #[non_exhaustive]
    Option {
        content: Box<Schema>,
    },
    /// A list of any length. If it is `unique`, it is a set, and keeps neither repeats nor order.
    #[non_exhaustive]
    List {
        element: Box<Schema>,
        #[serde(default, skip_serializing_if = "Not::not")]
        unique: bool,
    },
    /// A tuple, a tuple struct or an array.
    #[non_exhaustive]
    Tuple {
        elements: Vec<Schema>,
    },
    #[non_exhaustive]
    Map {
        key: Box<Schema>,
        value: Box<Schema>,
    },
    /// A struct. If it is `partial`, it may have more fields, which serde hides because the struct
    /// has a flattened field or is a variant of a tagged enum.
    #[non_exhaustive]
    Struct {
        #[serde(default, skip_serializing_if = "Not::not")]
        partial: bool,
        fields: Vec<SchemaField>,
    },
    /// An enum. `tag` and `content` are those of `#[serde(tag = "..", content = "..")]`.
    #[non_exhaustive]
    Enum {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tag: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content: Option<String>,
        variants: Vec<SchemaVariant>,
    },
    /// The same as the schema that is `up` levels further out. The one that contains this is 1 up.
    #[non_exhaustive]
    Recursive {
        up: usize,
    },
    /// A value that can't be described, for this `reason`. It is saved like any other.
    #[non_exhaustive]
    Unknown {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        reason: String,
    },
}

/// One field of a struct in a [`Schema`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SchemaField {
    /// The name that the field is written under.
    pub name: String,
    /// The other names that it is read under.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Whether the field is known to load when it is left out.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub optional: bool,
    /// The field's value, doc comment and hints.
    #[serde(flatten)]
    pub schema: Schema,
}

/// One variant of an enum in a [`Schema`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SchemaVariant {
    /// The name that the variant is written under.
    pub name: String,
    /// The other names that it is read under.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The variant's doc comment.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub doc: String,
    /// What the variant holds, or `None` for a unit variant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Schema>,
}

impl Schema {
    fn new(kind: SchemaKind) -> Self {
        let (refuses, example, type_name, doc, hints) = Default::default();
        Self { kind, refuses, example, type_name, doc, hints }
    }

    fn unknown(reason: &str) -> Self {
        Self::new(SchemaKind::Unknown { reason: reason.to_owned() })
    }

    fn has_partial_struct(&mut self) -> bool {
        let mut found = false;
        self.visit_mut(&mut |part| {
            found |= matches!(part.kind, SchemaKind::Struct { partial: true, .. });
        });
        found
    }

    /// Calls `visit` for this schema, and then for each one inside it.
    fn visit_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        let parts: Vec<&mut Self> = match &mut self.kind {
            SchemaKind::Option { content } => vec![content],
            SchemaKind::List { element, .. } => vec![element],
            SchemaKind::Tuple { elements } => elements.iter_mut().collect(),
            SchemaKind::Map { key, value } => vec![key, value],
            SchemaKind::Struct { fields, .. } => {
                fields.iter_mut().map(|field| &mut field.schema).collect()
            }
            SchemaKind::Enum { variants, .. } => {
                variants.iter_mut().filter_map(|variant| variant.content.as_mut()).collect()
            }
            _ => Vec::new(),
        };
        for part in parts {
            part.visit_mut(visit);
        }
    }
}

impl SchemaField {
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}

impl SchemaVariant {
    fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases)
    }
}

/// What a type's schema is made from.
#[derive(Clone, Copy)]
pub struct Source {
    descriptor: Descriptor,
    direct: Option<Direct>,
}

impl Source {
    pub fn new(codec: &Codec) -> Self {
        Self { descriptor: codec.descriptor, direct: codec.direct }
    }

    /// Returns the schema. Where serde doesn't list a struct's fields, `known_names` are tried.
    pub fn schema(&self, known_names: &[String]) -> Schema {
        let Some(direct) = self.direct else {
            return declared(self.descriptor.fields());
        };
        let annotations = (direct.annotations)();
        let names = [known_names, &annotate::field_names(&annotations)].concat();
        let codec = Codec { direct: self.direct, ..Codec::new(self.descriptor, DEFAULT_MAX_DEPTH) };
        let rewrite = |json: &str| codec.to_json(&*codec.read(&mut codec.reader(json)).ok()?).ok();
        let mut schema = traced(direct.trace, Some(&codec), names, &rewrite);
        annotate::annotate(&mut schema, &annotations);
        schema
    }
}

fn event_schema(event: &EventType, known_names: Vec<String>) -> Schema {
    let rewrite = |json: &str| {
        let value = (event.read)(&event.name, json, DEFAULT_MAX_DEPTH).ok()?;
        (event.write)(&event.name, &*value, DEFAULT_MAX_DEPTH).ok()
    };
    traced(event.trace, None, known_names, &rewrite)
}

/// Describes a type without its annotations. `rewrite` reads a whole value, and returns what it is
/// written as.
fn traced(trace: Trace, codec: Option<&Codec>, mut names: Vec<String>, rewrite: Rewrite) -> Schema {
    let rewrite = |json: &str| catch_unwind(AssertUnwindSafe(|| rewrite(json))).ok()?;
    let mut schema = describe::describe(trace, codec, &names);
    if schema.has_partial_struct() {
        // A tagged or flattened type doesn't list its optional fields, but it writes them.
        for written in samples::variations(&mut schema).iter().filter_map(|json| rewrite(json)) {
            names.extend(strings_in(&written).map(String::from));
        }
        schema = describe::describe(trace, codec, &names);
    }
    aliases::find_written_names(&mut schema, &rewrite);
    schema
}

/// Two sources are equal if they are for the same type.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.descriptor.id == other.descriptor.id
    }
}

fn declared(fields: &[&str]) -> Schema {
    let schema =
        |kind, example: &str| Schema { example: Some(example.into()), ..Schema::new(kind) };
    if fields.is_empty() {
        return schema(SchemaKind::Unit, "null");
    }
    let fields = fields.iter().map(|&name| SchemaField {
        name: name.to_owned(),
        aliases: Vec::new(),
        optional: true,
        schema: schema(SchemaKind::F64, "0"),
    });
    schema(SchemaKind::Struct { partial: false, fields: fields.collect() }, "{}")
}
