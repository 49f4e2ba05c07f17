//! Finds and replaces parts of valid JSON text. Working on text keeps every number exact.

use std::borrow::Cow;

use super::scan::{outside_strings, unquote};
use super::{Style, Writer};

/// Returns the members of the object or array that `json` starts with. The keys of an array are its
/// indices.
pub fn members(json: &str) -> Vec<(Cow<'_, str>, &str)> {
    let json = json.trim_start();
    let mut found = Vec::new();
    if !json.starts_with(['{', '[']) {
        return found;
    }
    let (mut depth, mut start, mut key) = (0, 1, None);
    for (at, byte) in outside_strings(json) {
        match (byte, depth) {
            (b'{' | b'[', _) => depth += 1,
            (b':', 1) => (key, start) = (unquote(json[start..at].trim()).ok(), at + 1),
            (b',' | b'}' | b']', 1) => {
                let value = json[start..at].trim();
                if !value.is_empty() {
                    found.push((
                        key.take().unwrap_or_else(|| found.len().to_string().into()),
                        value,
                    ));
                }
                if byte != b',' {
                    break;
                }
                start = at + 1;
            }
            (b'}' | b']', _) => depth -= 1,
            _ => {}
        }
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
        .fold(Cow::from(new), |inner, key| format!("{{{}}}", entry(key, &inner)).into());
    splice(json, part, &merge(part, &wrapped, max_depth))
}

/// Merges two objects key by key, with the keys of `new` last. In every other case, and if `new` is
/// `{"$replace": ..}`, the new value replaces the old one.
fn merge<'j>(old: &str, new: &'j str, depth_left: usize) -> Cow<'j, str> {
    let is_object = |json: &str| json.trim_start().starts_with('{');
    // The marker may also be spelt with escapes.
    let is_whole = || !is_object(old) && !new.contains(['$', '\\']);
    if depth_left == 0 || !is_object(new) || is_whole() {
        return new.into();
    }
    let (old, new) = (if is_object(old) { members(old) } else { Vec::new() }, members(new));
    if let [(key, whole)] = &new[..]
        && key == "$replace"
    {
        return (*whole).into();
    }
    let mut untouched: hashbrown::HashMap<_, _> =
        old.iter().map(|(key, old)| (&**key, *old)).collect();
    let merged = new.iter().map(|(key, new)| {
        (key, merge(untouched.remove(&**key).unwrap_or("null"), new, depth_left - 1))
    });
    let merged: Vec<_> = merged.collect();
    let kept = old.iter().filter(|(key, _)| untouched.contains_key(&**key));
    object(kept.map(|(key, old)| (key, Cow::from(*old))).chain(merged)).into()
}

/// Returns the patch with which `merge_at` turns `old` into `new`. If both are objects with the
/// same keys, it holds only the fields that differ.
pub fn difference(old: &str, new: &str) -> String {
    if !(old.starts_with('{') && new.starts_with('{')) {
        return replacing(new);
    }
    let (old_members, new_members) = (members(old), members(new));
    if !old_members.iter().map(|(key, _)| key).eq(new_members.iter().map(|(key, _)| key)) {
        return replacing(new);
    }
    let changed = old_members.iter().zip(&new_members).filter(|((_, old), (_, new))| old != new);
    object(changed.map(|((key, old), (_, new))| (key, difference(old, new))))
}

/// Returns the object that has these keys and values.
pub fn object(members: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let mut writer = Writer::new(Style::Json, 0);
    writer.out.reserve(128);
    writer.raw("{");
    for (key, json) in members {
        writer.raw(if writer.out.len() > 1 { ", " } else { "" });
        writer.quoted(key.as_ref());
        writer.raw(": ");
        writer.raw(json.as_ref());
    }
    writer.raw("}");
    writer.into_string()
}

/// Returns the patch with which `merge_at` turns any value into `new`.
pub fn replacing(new: &str) -> String {
    if new.starts_with('{') { format!("{{\"$replace\": {new}}}") } else { new.to_owned() }
}

/// Returns `"key": json`.
pub fn entry(key: &str, json: &str) -> String {
    format!("{}: {json}", serde_json::Value::from(key))
}
