//! Passes a change of a prefab on to its instances.

use std::collections::{BTreeMap, BTreeSet};

use venus_ecs::Instance;
use venus_ecs::prelude::*;

use crate::level::{Path, Pins};
use crate::text::json::{is_object, member, members, object};

/// The JSON of each component, by name.
pub type Components = BTreeMap<String, String>;

pub fn prefabs_in_use(engine: &Engine) -> BTreeMap<String, Components> {
    let names = BTreeSet::from_iter(engine.query::<&Instance>().map(Instance::prefab));
    names
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), engine.prefab_json(name).ok()?)))
        .collect()
}

/// Gives each instance what has changed since the prefabs were `old`, except where it has a value of its
/// own. Returns whether there was such an instance.
pub fn update(engine: &mut Engine, old: &BTreeMap<String, Components>) -> Result<bool> {
    let (mut new, mut pins) = (prefabs_in_use(engine), Pins::of_world(engine));
    new.retain(|name, components| old.get(name).is_some_and(|old| old != components));
    let instances = engine
        .query::<(EntityId, &Instance)>()
        .filter(|(_, instance)| new.contains_key(instance.prefab()));
    let instances =
        Vec::from_iter(instances.map(|(id, instance)| (id, instance.prefab().to_owned())));
    for &(id, ref prefab) in &instances {
        let (old, new, mut own_pins) = (&old[prefab], &new[prefab], pins.of(id).clone());
        let names = BTreeSet::from_iter(old.keys().chain(new.keys()));
        for name in names.into_iter().filter(|&name| old.get(name) != new.get(name)) {
            let own = engine.get_json(id, name).ok();
            let sides =
                [own.as_ref(), old.get(name), new.get(name)].map(|json| json.map(String::as_str));
            match inherit(sides, vec![name.clone()], &mut own_pins) {
                Some(json) => engine.add_json(id, name, &json)?,
                None => drop(engine.remove_named(id, name)?),
            }
        }
        for path in own_pins {
            pins.add(id, path);
        }
    }
    // This also makes an undo step if no value has changed.
    engine.insert_resource(pins);
    Ok(!instances.is_empty())
}

/// Returns what `own` becomes when the value that it was derived from goes from `old` to `new`. A part of
/// it that differed and now doesn't is pinned, so that it stays its own.
pub fn inherit(
    [own, old, new]: [Option<&str>; 3],
    path: Path,
    pins: &mut BTreeSet<Path>,
) -> Option<String> {
    if pins.contains(&path) {
        return own.map(str::to_owned);
    }
    if let (Some(own), Some(old), Some(new)) = (own, old, new)
        && [own, old, new].into_iter().all(is_object)
    {
        let sides @ [own, _, new] = &[own, old, new].map(members);
        // Objects with one key each may be variants of an enum, which have nothing in common.
        if sides.iter().any(|side| side.len() != 1) || own.keys().eq(new.keys()) {
            let fields =
                BTreeSet::from_iter(own.keys().chain(new.keys())).into_iter().filter_map(|key| {
                    let inner = [&path[..], std::slice::from_ref(key)].concat();
                    Some(member(
                        key,
                        &inherit(sides.each_ref().map(|side| side.get(key).copied()), inner, pins)?,
                    ))
                });
            return Some(object(fields));
        }
    }
    if own == old && !pins.iter().any(|pin| pin.starts_with(&path)) {
        return new.map(str::to_owned);
    }
    if own.is_some() && own == new {
        pins.insert(path);
    }
    own.map(str::to_owned)
}
