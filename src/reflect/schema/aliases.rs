//! Tells a variant's own name from its aliases.
//!
//! `Deserialize` treats them alike. So this reads a whole value that has the variant, and looks for
//! the name that it is written with. If no such value can be built, the first name stays.

use super::describe::promote;
use super::{Schema, SchemaKind, samples};
use crate::json::strings_in;

/// Puts a part into a whole value, and returns what that value is written as.
pub type Rewrite<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn find_written_names(schema: &mut Schema, rewrite: Rewrite) {
    match &mut schema.kind {
        SchemaKind::Option { content } => find_written_names(content, rewrite),
        SchemaKind::List { element, .. } => {
            find_written_names(element, &|json| rewrite(&format!("[{json}]")))
        }
        SchemaKind::Tuple { elements } => {
            let before = elements.clone();
            for (index, element) in elements.iter_mut().enumerate() {
                find_written_names(element, &|json| {
                    let mut all = samples::examples(&before);
                    all[index] = Some(json);
                    rewrite(&samples::list(all)?)
                });
            }
        }
        SchemaKind::Map { key, value } => {
            find_written_names(key, &|json| {
                rewrite(&samples::map(Some(json), value.example.as_deref())?)
            });
            find_written_names(value, &|json| {
                rewrite(&samples::map(key.example.as_deref(), Some(json))?)
            });
        }
        SchemaKind::Struct { fields, .. } => {
            let before = fields.clone();
            for (index, field) in fields.iter_mut().enumerate() {
                let rewrite = |json: &str| rewrite(&samples::object(&before, Some((index, json)))?);
                find_written_names(&mut field.schema, &rewrite);
            }
        }
        SchemaKind::Enum { tag, content, variants } => {
            for variant in variants {
                let name = variant.name.clone();
                let rewrite =
                    |json: Option<&str>| rewrite(&samples::variant(tag, content, &name, json));
                if let Some(content) = &mut variant.content {
                    find_written_names(content, &|json| rewrite(Some(json)));
                }
                let example = variant.content.as_ref().and_then(|schema| schema.example.as_deref());
                if !variant.aliases.is_empty()
                    && let Some(output) = rewrite(example)
                    && let Some(own) =
                        strings_in(&output).find(|text| variant.names().any(|name| name == text))
                {
                    promote(&mut variant.name, &mut variant.aliases, &own);
                }
            }
        }
        _ => {}
    }
}
