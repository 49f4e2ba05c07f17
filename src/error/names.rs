//! Formats names for messages, and suggests corrections for misspelt ones.

/// Removes the module paths, so that `game::Timer<game::Reload>` becomes `Timer<Reload>`.
pub fn short_type_name(full: &str) -> String {
    full.split_inclusive(['<', '>', ',', ' ', '(', ')', '[', ']', ';', '&'])
        .filter_map(|part| part.rsplit("::").next())
        .collect()
}

pub fn short_name_of<T: ?Sized>() -> String {
    short_type_name(std::any::type_name::<T>())
}

/// Returns the known name that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Comparing is quadratic in length, and no typo is this long.
    if name.len() > 256 {
        return None;
    }
    let name = name.to_lowercase();
    let candidates = known.into_iter().filter(|known| known.len() <= 256);
    let scored =
        candidates.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    let close =
        scored.filter(|&(distance, known)| distance <= name.len().max(known.len()).div_ceil(2));
    close.min().map(|(_, known)| known.to_owned())
}

/// Returns the message for a name that is not among the `known` names of its `kind`.
pub fn unknown(kind: &str, name: &str, known: &[&str]) -> String {
    match (nearest(name, known.iter().copied()), known) {
        (Some(nearest), _) => format!("unknown {kind} {name:?}: did you mean {nearest:?}?"),
        (None, []) => format!("unknown {kind} {name:?}: there are none"),
        (None, _) => format!("unknown {kind} {name:?}: expected one of {known:?}"),
    }
}

/// Returns whether `name` can be a save name. Dots are reserved for paths such as `body.pos`.
pub fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c == '.' || c.is_control())
}

/// Describes where a value is. Without an entity, it is a resource.
pub fn place(entity: Option<&str>, component: Option<&str>, field: Option<String>) -> String {
    let kind = if entity.is_some() { "component" } else { "resource" };
    let entity = entity.map(|entity| format!("entity {}", entity.escape_debug()));
    let component = component.map(|name| format!("{kind} {name:?}"));
    Vec::from_iter([entity, component, field].into_iter().flatten()).join(", ")
}
