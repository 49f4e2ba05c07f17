//! Compares what a patched file has loaded as with the level that it should be.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use venus_ecs::{EntityId, Error};

use super::labels::{DELETED, Texts};
use super::patch::{Patch, Place, Written};
use super::save::{Save, Values, slot};
use crate::text::json::{self, respell};

/// Returns the values that differ, or `None` if something else does. A string that was taken for a
/// reference, and hasn't loaded as one, is added to `texts`.
pub fn differences(
    patch: &Patch,
    written: &Written,
    loaded: &Save,
    texts: &mut Texts,
) -> Option<Vec<Place>> {
    let order = loaded.in_order_of(&json::blank(&written.text))?;
    let ids: HashMap<_, _> =
        written.order.iter().zip(&order).map(|((id, _), (new_id, _))| (*id, *new_id)).collect();
    let mut is_same = |owner, wanted: &str, found: &str| {
        if wanted == found || json::ids_in(wanted).next().is_none() {
            return wanted == found;
        }
        let is_reference = |id| !patch.labels.texts.contains(&(owner, id));
        let is_dead = |id| is_reference(id) && loaded.entity(id).is_none() && slot(id) < DELETED;
        let expected = respell(wanted, |id| {
            is_reference(id).then(|| ids.get(&id).unwrap_or(&EntityId::NONE).to_string())
        });
        let actual = respell(found, |id| is_dead(id).then(|| EntityId::NONE.to_string()));
        // Other ids may have put a map's keys in another order.
        let [expected, actual] =
            [expected, actual].map(|json| serde_json::from_str::<Value>(&json).ok());
        if expected.is_some() && expected == actual {
            return true;
        }
        let has = |json: &str, text: &dyn ToString| json.contains(&json::quoted(&text.to_string()));
        let is_text = |id: &EntityId| {
            let has_label = patch
                .labels
                .spell(*id)
                .is_some_and(|label| has(found, &label) && !has(wanted, &label));
            let has_followed = ids.get(id).is_some_and(|new_id| has(found, new_id));
            !has_followed && (has_label || has(found, id))
        };
        texts.extend(json::ids_in(wanted).filter(is_text).map(|id| (owner, id)));
        false
    };
    let mut wrong = Vec::new();
    let mut compare = |owner, wanted: Values, found: Values| {
        for name in BTreeSet::from_iter(wanted.keys().chain(found.keys())) {
            let both = wanted.get(name).zip(found.get(name));
            if !both.is_some_and(|(wanted, found)| is_same(owner, wanted, found)) {
                wrong.push((owner, name.clone()));
            }
        }
    };
    for wanted in &patch.new.entities {
        let found = loaded.entity(*ids.get(&wanted.id)?)?;
        let has_name = found.name == wanted.name
            || wanted.name.is_none() && found.name == patch.labels.of(wanted.id).id;
        let parent = wanted.parent.and_then(|parent| ids.get(&parent).copied());
        if !has_name
            || (found.layer, found.parent, &found.prefab) != (wanted.layer, parent, &wanted.prefab)
        {
            return None;
        }
        if !wanted.has_values_of(found) {
            compare(Some(wanted.id), patch.new.components(wanted), loaded.components(found));
        }
    }
    // A load keeps the resources that the file doesn't name, and those weren't edited.
    let [mut wanted, mut found] = [patch.new_resources.clone(), loaded.resources.clone()];
    wanted.retain(|name, json| patch.old_resources.get(name) != Some(json));
    found.retain(|name, _| wanted.contains_key(name));
    compare(None, wanted, found);
    Some(wrong)
}

/// Returns the changed values that may have kept the file from loading.
pub fn suspects(mut changed: Vec<Place>, error: &Error) -> Vec<Place> {
    let message = error.to_string();
    if changed.iter().any(|(_, name)| message.contains(name)) {
        changed.retain(|(_, name)| message.contains(name));
    }
    changed
}
