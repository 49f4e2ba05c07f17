//! Opens a level that has instances of a prefab that this build lacks.
//!
//! Such an entity's overrides mean nothing without the prefab. So the world gets only its transform, and a
//! marker, which is an unknown component. The file keeps the entity as it was typed.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::text::json::{self, REPLACE, member, object};
use crate::text::splice::{ItemChanges, Splices};

const MARKER: &str = "missing prefab: ";

pub const TRANSFORM: &str = "2d:transform";

/// Returns the prefab that a component marks as missing.
pub fn prefab_of(component: &str) -> Option<&str> {
    component.strip_prefix(MARKER)
}

pub(super) fn prefab_in(components: &str) -> Option<String> {
    json::items(components).iter().find_map(|item| Some(prefab_of(&item.key)?.to_owned()))
}

fn instances(json: &str) -> impl Iterator<Item = (String, &str)> {
    let entities = json::items(json::get(json, "entities").unwrap_or_default()).into_iter();
    entities.filter_map(|item| Some((json::string(json::get(item.value, "prefab")?)?, item.value)))
}

/// Returns the prefabs that a file uses, and that aren't `defined`.
pub fn prefabs(text: &str, defined: &[String]) -> BTreeSet<String> {
    let json = json::blank(text);
    instances(&json)
        .map(|(prefab, _)| prefab)
        .filter(|name| !name.is_empty() && !defined.contains(name))
        .collect()
}

/// Returns the text with markers in place of the missing prefabs.
pub fn mark<'t>(text: &'t str, missing: &BTreeSet<String>) -> Cow<'t, str> {
    if missing.is_empty() {
        return text.into();
    }
    let json = json::blank(text);
    let mut splices = Splices::new(text, &json);
    for (prefab, entity) in instances(&json).filter(|(prefab, _)| missing.contains(prefab)) {
        let (typed, mut changes) = (json::get(entity, "components"), ItemChanges::default());
        let transform = typed.and_then(|all| json::get(all, TRANSFORM)).unwrap_or("{}");
        let transform = json::get(transform, REPLACE).unwrap_or(transform).replace('\n', " ");
        let components =
            object([member(TRANSFORM, &transform), member(&format!("{MARKER}{prefab}"), "null")]);
        match typed {
            // Errors further down keep their line numbers.
            Some(typed) => {
                splices.replace(typed, &(components + &"\n".repeat(splices.lines_in(typed))))
            }
            None => changes.append(member("components", &components)),
        }
        changes.remove("prefab");
        changes.remove("without");
        splices.change_items(entity, changes);
    }
    splices.finish().into()
}
