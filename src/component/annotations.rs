//! What the derive knows about a type, and serde doesn't: doc comments, hints and old versions.

use crate::json::Trace;

#[derive(Default)]
pub struct Annotations {
    pub type_name: &'static str,
    /// The values of the `doc` attributes.
    pub doc: &'static [&'static str],
    pub hints: &'static [(&'static str, Hint)],
    /// The fields or variants that serde doesn't skip.
    pub members: &'static [Member],
    /// Whether the type is saved as its only field.
    pub is_transparent: bool,
    /// The annotations of the types in `nested(..)`.
    pub nested: &'static [fn() -> Annotations],
    /// The type that each migration reads, starting at version 1.
    pub old_versions: &'static [fn() -> Trace],
}

/// A field or a variant.
pub struct Member {
    /// The name from `#[serde(rename)]`, or else the Rust name. It is empty in a tuple.
    pub name: &'static str,
    pub doc: &'static [&'static str],
    pub hints: &'static [(&'static str, Hint)],
    /// Whether `#[serde(default)]` applies to the field.
    pub has_default: bool,
    /// A variant's fields.
    pub members: &'static [Member],
}

pub enum Hint {
    Bool(bool),
    Number(f64),
    String(&'static str),
    /// Each bound that the range has, under its name in a schema.
    Range(&'static [(&'static str, f64)]),
}
