//! The keys of a file that describe its entities: their ids, the versions of their types, and their prefabs.

use std::collections::{BTreeSet, HashSet};

use super::pins::Pins;
use super::save::{LEVELS, Save, slot};
use crate::text::json::{self, Members, member, object};
use crate::text::splice::{ItemChanges, Splices};

/// Changes a key only if the file would otherwise load wrongly, now or after its types have changed.
/// `prefabs` are those of the edited entities.
pub fn update(
    splices: &mut Splices,
    root: &mut ItemChanges,
    typed: &Members,
    [old, new]: [&Save; 2],
    prefabs: &BTreeSet<&str>,
) {
    if let Some(ids) = typed.get("ids") {
        update_ids(splices, ids, old, new);
    }
    let mut set = |splices: &mut Splices, key, json: Option<&str>| match (typed.get(key), json) {
        (Some(part), Some(json)) => splices.replace(part, json),
        (Some(_), None) => root.remove(key),
        (None, Some(json)) => root.insert_before("entities", member(key, json)),
        (None, None) => {}
    };
    // A file with a tick is a save, which goes on where the game was.
    if typed.contains_key("tick") && old.keys.get("tick") != new.keys.get("tick") {
        for key in ["tick", "removed", "changes"] {
            set(splices, key, new.keys.get(key).copied());
        }
    }
    // A file without a format is read with today's types.
    if !typed.contains_key("venus") {
        return;
    }
    let [old_sparse, sparse] = [old, new].map(|save| save.keys.get("sparse").copied());
    if sparse.is_some() && sparse != old_sparse {
        set(splices, "sparse", sparse);
    }
    let [old_versions, mut versions] =
        [old, new].map(|save| json::members(save.keys.get("versions").unwrap_or(&"")));
    versions.retain(|name, _| !old_versions.contains_key(name));
    let mut bases = new.prefabs.clone();
    bases.retain(|name, _| prefabs.contains(name.as_str()));
    for (key, wanted) in [("versions", versions), ("prefabs", bases)] {
        match typed.get(key) {
            Some(part) => set_members(splices, part, &wanted),
            None if wanted.is_empty() => {}
            None => set(
                splices,
                key,
                Some(&object(wanted.iter().map(|(name, json)| member(name, json)))),
            ),
        }
    }
}

fn set_members(splices: &mut Splices, typed: &str, wanted: &Members) {
    let (members, mut changes) = (json::members(typed), ItemChanges::default());
    for (name, json) in wanted {
        match members.get(name) {
            Some(part) => splices.replace(part, json),
            None => changes.append(member(name, json)),
        }
    }
    splices.change_items(typed, changes);
}

/// A slot that is in use must not be free. A deleted entity's slot must stay counted, or a later entity
/// would get its id, and with it whatever a player's save remembers of the deleted one.
fn update_ids(splices: &mut Splices, typed: &str, old: &Save, new: &Save) {
    let used: HashSet<_> = new.entities.iter().map(|entity| slot(entity.id)).collect();
    if let Some(free) = json::get(typed, "free") {
        let mut changes = ItemChanges::default();
        for item in json::items(free) {
            if json::ids_in(item.value).any(|id| used.contains(&slot(id))) {
                changes.remove(&item.key);
            }
        }
        splices.change_items(free, changes);
    }
    let highest = old.entities.iter().map(|entity| slot(entity.id)).max();
    if let Some(highest) = highest.filter(|highest| Some(highest) > used.iter().max())
        && let Some(slots) = json::get(typed, "slots")
        && slots.parse().is_ok_and(|slots: u32| slots <= highest)
    {
        splices.replace(slots, &(highest + 1).to_string());
    }
}

/// Returns a save as a level: with only the resources that are pinned, or that differ from those `opened`.
pub fn write_anew(new: &Save, opened: &Save, file: &str, pins: &Pins) -> String {
    let (mut splices, mut root) = (Splices::new(new.text, new.text), ItemChanges::default());
    let keys = json::members(file);
    let named = json::members(keys.get("resources").unwrap_or(&""));
    let (before, resources) = (&opened.resources, new.keys.get("resources").unwrap_or(&""));
    // A resource that is in the file but not in the world was renamed, so any may be the file's.
    let keeps_all = named.keys().any(|name| !before.contains_key(name) && name != LEVELS);
    let mut changes = ItemChanges::default();
    for item in json::items(resources) {
        let is_edited = item.key != LEVELS
            && (keeps_all || before.get(&item.key).is_none_or(|old| old != item.value));
        if !pins.resources.get(&item.key).copied().unwrap_or(is_edited) {
            changes.remove(&item.key);
        }
    }
    splices.change_items(resources, changes);
    // A file with a tick is a save, whose entities gain no required components.
    if new.keys.get("tick") == Some(&"0") && !keys.contains_key("tick") {
        root.remove("tick");
        root.remove("changes");
        if !keys.contains_key("removed") {
            root.remove("removed");
        }
        if let Some(free) = new.keys.get("ids").and_then(|ids| json::get(ids, "free")) {
            splices.replace(free, "[]");
        }
    }
    splices.change_items(new.text.trim_end(), root);
    splices.finish()
}
