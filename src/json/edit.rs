//! Finds and replaces parts of valid JSON text. Working on text keeps every number exact.

use std::borrow::Cow;

use super::scan::{tokens, unquote};

/// Returns the members of the object or array that `json` starts with. The keys of an array are its
/// indices.
pub fn members(json: &str) -> Vec<(Cow<'_, str>, &str)> {
    let json = json.trim_start();
    let mut found = Vec::new();
    if !json.starts_with(['{', '[']) {
        return found;
    }
    let (mut depth, mut at, mut start, mut key) = (0, 0, 1, None);
    for token in tokens(json) {
        match (token, depth) {
            ("{" | "[", _) => depth += 1,
            (":", 1) => (key, start) = (unquote(json[start..at].trim()).ok(), at + 1),
            ("," | "}" | "]", 1) => {
                let value = json[start..at].trim();
                if !value.is_empty() {
                    found.push((
                        key.take().unwrap_or_else(|| found.len().to_string().into()),
                        value,
                    ));
                }
                if token != "," {
                    break;
                }
                start = at + 1;
            }
            ("}" | "]", _) => depth -= 1,
            _ => {}
        }
        at += token.len();
    }
    found
}

/// Returns the value at `path`. If it is missing, the error holds the deepest value that was found
/// and the number of steps to it.
pub fn locate<'j>(json: &'j str, path: &[&str]) -> Result<&'j str, (&'j str, usize)> {
    path.iter().enumerate().try_fold(json, |outer, (steps, step)| {
        // A math vector is saved as an array.
        let step = match (*step, outer.trim_start().starts_with('[')) {
            ("x", true) => "0",
            ("y", true) => "1",
            ("z", true) => "2",
            (step, _) => step,
        };
        let inner = members(outer).into_iter().find(|(key, _)| key == step);
        inner.map(|(_, value)| value).ok_or((outer, steps))
    })
}

/// Returns `json` with `new` in place of `part`, which must be a slice of `json`.
pub fn splice(json: &str, part: &str, new: &str) -> String {
    let start = part.as_ptr().addr() - json.as_ptr().addr();
    [&json[..start], new, &json[start + part.len()..]].concat()
}

/// Returns `json` with `new` merged into the value at `path`. A missing path is created.
pub fn merge_at(json: &str, path: &[&str], new: &str, max_depth: usize) -> String {
    let (part, steps) = match locate(json, path) {
        Ok(part) => (part, path.len()),
        Err(deepest) => deepest,
    };
    let wrapped = path[steps..]
        .iter()
        .rev()
        .fold(new.to_owned(), |inner, key| format!("{{{}}}", entry(key, &inner)));
    splice(json, part, &merge(part, &wrapped, max_depth))
}

/// Merges two objects key by key, with the keys of `new` last. In every other case, and if `new` is
/// `{"$replace": ..}`, the new value replaces the old one.
fn merge(old: &str, new: &str, depth_left: usize) -> String {
    let is_object = |json: &str| json.trim_start().starts_with('{');
    if depth_left == 0 || !is_object(new) {
        return new.to_owned();
    }
    let (old, new) = (if is_object(old) { members(old) } else { Vec::new() }, members(new));
    if let [(key, whole)] = &new[..]
        && key == "$replace"
    {
        return (*whole).to_owned();
    }
    let mut untouched: hashbrown::HashMap<_, _> = old.iter().cloned().collect();
    let merged = new.iter().map(|(key, new)| {
        entry(key, &merge(untouched.remove(key).unwrap_or("null"), new, depth_left - 1))
    });
    let merged: Vec<_> = merged.collect();
    let kept =
        old.iter().filter(|(key, _)| untouched.contains_key(key)).map(|(key, old)| entry(key, old));
    format!("{{{}}}", kept.chain(merged).collect::<Vec<_>>().join(", "))
}

/// Returns the patch with which `merge_at` turns `old` into `new`. If both are objects with the
/// same keys, it holds only the fields that differ.
pub fn difference(old: &str, new: &str) -> String {
    let (old_members, new_members) = (members(old), members(new));
    let same_keys =
        old_members.iter().map(|(key, _)| key).eq(new_members.iter().map(|(key, _)| key));
    if !(old.starts_with('{') && new.starts_with('{') && same_keys) {
        return replacing(new);
    }
    let changed = old_members.iter().zip(&new_members).filter(|((_, old), (_, new))| old != new);
    let changed = changed.map(|((key, old), (_, new))| entry(key, &difference(old, new)));
    format!("{{{}}}", changed.collect::<Vec<_>>().join(", "))
}

/// Returns the patch with which `merge_at` turns any value into `new`.
pub fn replacing(new: &str) -> String {
    if new.starts_with('{') { format!("{{\"$replace\": {new}}}") } else { new.to_owned() }
}

/// Returns `"key": json`.
pub fn entry(key: &str, json: &str) -> String {
    format!("{}: {json}", serde_json::Value::from(key))
}
