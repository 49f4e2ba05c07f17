//! Adds the derive's doc comments and hints to a schema.

use serde_json::Value;

use super::{Schema, SchemaKind};
use crate::component::{Annotations, Hint, Member};

pub fn annotate(schema: &mut Schema, own: &Annotations) {
    annotate_type(schema, own);
    let nested = nested_types(own);
    schema.visit_mut(&mut |part| {
        if let Some(annotations) = nested.iter().find(|nested| nested.type_name == part.type_name) {
            annotate_type(part, annotations);
        }
    });
}

/// Returns the names of the fields that the derive saw, also within variants and nested types.
pub fn field_names(own: &Annotations) -> Vec<String> {
    let nested = nested_types(own);
    let members = nested.iter().chain([own]).flat_map(|annotations| annotations.members);
    let members = members.flat_map(|member| member.members.iter().chain([member]));
    members.filter(|member| !member.name.is_empty()).flat_map(|member| cases(member.name)).collect()
}

/// Returns a field's name as each of serde's `rename_all` rules spells it.
fn cases(name: &str) -> [String; 6] {
    let first_letter = |word: &str, convert: fn(&str) -> String| {
        let (first, rest) = word.split_at_checked(1).unwrap_or(("", word));
        convert(first) + rest
    };
    let pascal: String =
        name.split('_').map(|word| first_letter(word, str::to_uppercase)).collect();
    let (camel, upper) = (first_letter(&pascal, str::to_lowercase), name.to_ascii_uppercase());
    [name.to_owned(), name.replace('_', "-"), upper.replace('_', "-"), upper, pascal, camel]
}

fn nested_types(own: &Annotations) -> Vec<Annotations> {
    let (mut found, mut pending) = (Vec::<Annotations>::new(), own.nested.to_vec());
    while let Some(annotations) = pending.pop().map(|annotations| annotations()) {
        if found.iter().all(|other| other.type_name != annotations.type_name) {
            pending.extend(annotations.nested);
            found.push(annotations);
        }
    }
    found
}

fn annotate_type(schema: &mut Schema, annotations: &Annotations) {
    if schema.doc.is_empty() {
        schema.doc = doc_text(annotations.doc);
    }
    add_hints(schema, annotations.hints);
    annotate_members(schema, annotations.members, annotations.is_transparent);
}

fn annotate_members(schema: &mut Schema, members: &[Member], is_transparent: bool) {
    if is_transparent {
        // The other fields of a transparent struct are `PhantomData`, with nothing to say.
        for member in members {
            annotate_value(schema, member);
        }
        return;
    }
    match &mut schema.kind {
        SchemaKind::Tuple { elements } if elements.len() == members.len() => {
            for (element, member) in elements.iter_mut().zip(members) {
                annotate_value(element, member);
            }
        }
        SchemaKind::Struct { fields, .. } => {
            let names: Vec<_> = fields.iter().map(|field| field.name.clone()).collect();
            for field in fields {
                if let Some(member) = member_named(members, &field.name, &names) {
                    field.optional |= member.has_default;
                    annotate_value(&mut field.schema, member);
                }
            }
        }
        SchemaKind::Enum { variants, .. } => {
            let names: Vec<_> = variants.iter().map(|variant| variant.name.clone()).collect();
            for variant in variants {
                let member = variant.names().find_map(|name| member_named(members, name, &names));
                let Some(member) = member else { continue };
                variant.doc = doc_text(member.doc);
                if let Some(content) = &mut variant.content {
                    let is_newtype = matches!(member.members, [Member { name: "", .. }]);
                    annotate_members(content, member.members, is_newtype);
                }
            }
        }
        _ => {}
    }
}

/// `rename_all` changes only case, `_` and `-`, so a name without an exact match is compared without
/// those. `all` are the names of the schema's members.
fn member_named<'m>(members: &'m [Member], name: &str, all: &[String]) -> Option<&'m Member> {
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    members.iter().find(|member| member.name == name).or_else(|| {
        let mut unmatched = members.iter().filter(|member| !all.iter().any(|n| n == member.name));
        unmatched.find(|member| plain(member.name) == plain(name))
    })
}

fn annotate_value(schema: &mut Schema, member: &Member) {
    if schema.doc.is_empty() {
        schema.doc = doc_text(member.doc);
    }
    add_hints(schema, member.hints);
}

fn add_hints(schema: &mut Schema, hints: &[(&str, Hint)]) {
    for (name, hint) in hints {
        schema.hints.entry(name.to_string()).or_insert_with(|| match *hint {
            Hint::Bool(value) => value.into(),
            Hint::Number(value) => value.into(),
            Hint::String(value) => value.into(),
            Hint::Range(bounds) => {
                Value::from_iter(bounds.iter().copied().filter(|(_, bound)| bound.is_finite()))
            }
        });
    }
}

fn doc_text(attributes: &[&str]) -> String {
    let text = attributes.join("\n");
    let lines = text.lines().map(str::trim);
    let prose =
        lines.take_while(|line| !["```", "# ", "## "].iter().any(|end| line.starts_with(end)));
    prose.collect::<Vec<_>>().join("\n").trim().to_owned()
}
