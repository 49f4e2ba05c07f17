//! Decides whether every value of an old schema loads as a new one, and means the same.

use std::ptr;

use super::{Schema, SchemaField, SchemaKind, SchemaVariant, samples};

/// A change that would break old saves.
pub struct Break {
    /// The fields, variants and indices that lead to it, each after a dot.
    pub path: String,
    pub change: String,
    /// What to write instead of a migration, if anything would do.
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Comparison {
    pub breaks: Vec<Break>,
    /// Whether old values load in a form that the new schema doesn't describe, as a tuple does into
    /// a struct. Later changes must then be compared with the old schema too.
    pub needs_old: bool,
    is_migrated: bool,
    /// The pairs that a recursive type has led back to.
    entered: Vec<[*const Schema; 2]>,
}

/// A schema, with the ones that contain it.
#[derive(Clone, Copy)]
struct Node<'a> {
    schema: &'a Schema,
    outer: Option<&'a Node<'a>>,
}

impl<'a> Node<'a> {
    fn part(&'a self, schema: &'a Schema) -> Self {
        let node = Self { schema, outer: Some(self) };
        let SchemaKind::Recursive { up } = schema.kind else { return node };
        std::iter::successors(Some(node), |node| node.outer.copied()).nth(up).unwrap_or(node)
    }
}

/// If `is_migrated`, `new` is what a migration reads.
pub fn compare(old: &Schema, new: &Schema, is_migrated: bool) -> Comparison {
    let mut comparison = Comparison { is_migrated, ..Comparison::default() };
    comparison.values(Node { schema: old, outer: None }, Node { schema: new, outer: None }, "");
    comparison
}

impl Comparison {
    fn report(&mut self, path: &str, change: impl Into<String>, fix: Option<String>) {
        self.breaks.push(Break { path: path.to_owned(), change: change.into(), fix });
    }

    fn values(&mut self, old: Node, new: Node, path: &str) {
        use SchemaKind as Kind;
        let pair = [ptr::from_ref(old.schema), ptr::from_ref(new.schema)];
        if self.entered.contains(&pair) {
            return;
        }
        self.entered.push(pair);
        let known_breaks = self.breaks.len();
        match (&old.schema.kind, &new.schema.kind) {
            (Kind::Unknown { .. }, Kind::Unknown { .. }) => {}
            // A migration that reads a `serde_json::Value` takes care of the content itself.
            (_, Kind::Unknown { .. }) if self.is_migrated => {}
            (Kind::Unknown { .. }, _) if self.is_migrated => {}
            (Kind::Option { content: a }, Kind::Option { content: b }) => {
                self.values(old.part(a), new.part(b), path);
            }
            // A unit is written as `null`, which would load as `None`.
            (kind, Kind::Option { content }) if *kind != Kind::Unit => {
                self.values(old, new.part(content), path);
            }
            (Kind::List { element: a, unique: was }, Kind::List { element: b, unique })
                if *was || !unique =>
            {
                self.values(old.part(a), new.part(b), &format!("{path}.*"));
            }
            (Kind::Tuple { elements }, Kind::List { element, unique: false }) => {
                for (index, a) in elements.iter().enumerate() {
                    self.values(old.part(a), new.part(element), &format!("{path}.{index}"));
                }
            }
            (Kind::Tuple { elements: a }, Kind::Tuple { elements: b }) if a.len() == b.len() => {
                for (index, (a, b)) in a.iter().zip(b).enumerate() {
                    self.values(old.part(a), new.part(b), &format!("{path}.{index}"));
                }
            }
            (Kind::Tuple { elements }, Kind::Struct { fields, partial: false })
                if elements.len() == fields.len() =>
            {
                self.needs_old = true;
                for (a, b) in elements.iter().zip(fields) {
                    self.values(old.part(a), new.part(&b.schema), &format!("{path}.{}", b.name));
                }
            }
            (Kind::Unit, Kind::Struct { fields, partial: false }) if fields.is_empty() => {
                self.needs_old = true;
            }
            (Kind::Struct { fields, partial: false }, Kind::Unit) if fields.is_empty() => {
                self.needs_old = true;
            }
            (Kind::Map { key: a, value: x }, Kind::Map { key: b, value: y }) => {
                self.values(old.part(a), new.part(b), &format!("{path}.(key)"));
                self.values(old.part(x), new.part(y), &format!("{path}.*"));
            }
            (Kind::Struct { fields: a, partial: was }, Kind::Struct { fields: b, partial }) => {
                if *was && !partial {
                    self.report(path, "it was flattened, so saves may have unlisted fields", None);
                }
                self.fields((old, a), (new, b), path);
            }
            (
                Kind::Enum { tag: old_tag, content: old_content, variants: a },
                Kind::Enum { tag, content, variants: b },
            ) if (old_tag, old_content) == (tag, content) => {
                self.variants((old, a), (new, b), path);
            }
            (a, b) if a == b || widens(a, b) => {}
            (a, b) => {
                self.report(path, format!("it was {}, and is now {}", name(a), name(b)), None)
            }
        }
        if self.breaks.len() == known_breaks {
            self.validation(old.schema, new.schema, path);
        }
    }

    fn validation(&mut self, old: &Schema, new: &Schema, path: &str) {
        let was_accepted = |value: &&String| {
            samples::probes(&old.kind).contains(&value.as_str()) && !old.refuses.contains(value)
        };
        if let Some(value) = new.refuses.iter().find(was_accepted) {
            self.report(path, format!("it no longer accepts {value}"), None);
        }
    }

    fn fields(&mut self, old: (Node, &[SchemaField]), new: (Node, &[SchemaField]), path: &str) {
        let has = |field: &SchemaField, name: &String| field.names().any(|other| other == name);
        for field in old.1 {
            let path = format!("{path}.{}", field.name);
            let Some(now) = new.1.iter().find(|now| has(now, &field.name)) else {
                self.report(&path, "the field was removed or renamed", Some(renamed(&field.name)));
                continue;
            };
            for alias in field.aliases.iter().filter(|alias| !has(now, alias)) {
                self.lost_alias(&path, alias);
            }
            if field.optional && !now.optional {
                self.report(&path, "the field can no longer be left out", Some(DEFAULT.into()));
            }
            let is_option =
                |field: &SchemaField| matches!(field.schema.kind, SchemaKind::Option { .. });
            if field.optional && !is_option(field) && is_option(now) && !self.is_migrated {
                self.report(&path, "where it was left out, its default would become `None`", None);
            }
            self.values(old.0.part(&field.schema), new.0.part(&now.schema), &path);
        }
        for now in new.1 {
            let path = format!("{path}.{}", now.name);
            match old.1.iter().filter(|field| has(now, &field.name)).count() {
                0 if !now.optional => {
                    self.report(
                        &path,
                        "the field is new, and old saves lack it",
                        Some(DEFAULT.into()),
                    );
                }
                0 | 1 => {}
                _ => self.report(&path, "several old fields would load into this one", None),
            }
        }
    }

    fn variants(
        &mut self,
        old: (Node, &[SchemaVariant]),
        new: (Node, &[SchemaVariant]),
        path: &str,
    ) {
        let named = |name: &String| new.1.iter().find(|now| now.names().any(|other| other == name));
        for variant in old.1 {
            let path = format!("{path}.{}", variant.name);
            let Some(now) = named(&variant.name) else {
                self.report(
                    &path,
                    "the variant was removed or renamed",
                    Some(renamed(&variant.name)),
                );
                continue;
            };
            for alias in &variant.aliases {
                if !now.names().any(|name| name == alias) {
                    self.lost_alias(&path, alias);
                }
            }
            match (&variant.content, &now.content) {
                (Some(a), Some(b)) => self.values(old.0.part(a), new.0.part(b), &path),
                (None, None) => {}
                (None, Some(_)) => self.report(&path, "the variant has gained content", None),
                (Some(_), None) => self.report(&path, "the variant has lost its content", None),
            }
        }
    }

    fn lost_alias(&mut self, path: &str, alias: &str) {
        let fix = format!("keep `#[serde(alias = {alias:?})]`");
        self.report(path, format!("it is no longer read under the name {alias:?}"), Some(fix));
    }
}

const DEFAULT: &str = "add `#[serde(default)]` to it";

fn renamed(name: &str) -> String {
    format!("if it was renamed, add `#[serde(alias = {name:?})]` to it")
}

/// Returns whether a number can be negative, and how many binary digits it holds exactly.
fn precision(kind: &SchemaKind) -> Option<(bool, u32)> {
    use SchemaKind::*;
    Some(match kind {
        U8 => (false, 8),
        U16 => (false, 16),
        U32 => (false, 32),
        U64 => (false, 64),
        U128 => (false, 128),
        I8 => (true, 7),
        I16 => (true, 15),
        I32 => (true, 31),
        I64 => (true, 63),
        I128 => (true, 127),
        F32 => (true, f32::MANTISSA_DIGITS),
        F64 => (true, f64::MANTISSA_DIGITS),
        _ => return None,
    })
}

fn widens(old: &SchemaKind, new: &SchemaKind) -> bool {
    use SchemaKind::{Char, F32, F64, String};
    match (old, new) {
        (Char, String) | (F32, F64) => true,
        (F32 | F64, _) => false,
        _ => precision(old).zip(precision(new)).is_some_and(|(a, b)| b.0 >= a.0 && b.1 >= a.1),
    }
}

fn name(kind: &SchemaKind) -> String {
    match kind {
        SchemaKind::Unit => "a unit, without fields".into(),
        SchemaKind::String => "a string".into(),
        SchemaKind::Entity => "an `EntityId`".into(),
        SchemaKind::Option { .. } => "an `Option`".into(),
        SchemaKind::List { unique: false, .. } => "a list".into(),
        SchemaKind::List { unique: true, .. } => "a set".into(),
        SchemaKind::Tuple { elements } => format!("a tuple of {}", elements.len()),
        SchemaKind::Map { .. } => "a map".into(),
        SchemaKind::Struct { .. } => "a struct".into(),
        SchemaKind::Enum { tag: None, .. } => "an enum".into(),
        SchemaKind::Enum { tag: Some(tag), content: None, .. } => {
            format!("an enum with the tag {tag:?}")
        }
        SchemaKind::Enum { tag: Some(tag), content: Some(content), .. } => {
            format!("an enum with the tag {tag:?} and the content {content:?}")
        }
        SchemaKind::Recursive { .. } | SchemaKind::Unknown { .. } => {
            "a type that can't be described".into()
        }
        scalar => format!("`{scalar:?}`").to_lowercase(),
    }
}
