//! Finds and replaces parts of valid JSON text. Working on text keeps every number exact.

use std::borrow::Cow;

use super::scan::{tokens, unquote};

/// The members of the object or array that `json` starts with; an array's keys are its indices.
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

/// The part at `path`; or else the last part found, and how many steps led there.
pub fn locate<'j>(json: &'j str, path: &[&str]) -> Result<&'j str, (&'j str, usize)> {
    path.iter().enumerate().try_fold(json, |outer, (steps, step)| {
        // A vector is saved as a list.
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

/// `json` with `new` in place of `part`, a slice of it.
pub fn splice(json: &str, part: &str, new: &str) -> String {
    let start = part.as_ptr().addr() - json.as_ptr().addr();
    [&json[..start], new, &json[start + part.len()..]].concat()
}

/// `json` with `new` merged into the part at `path`, which is made where it is missing.
pub fn merge_at(json: &str, path: &[&str], new: &str, max_depth: usize) -> String {
    let (part, steps) =
        locate(json, path).map_or_else(|missing| missing, |part| (part, path.len()));
    let wrapped = path[steps..]
        .iter()
        .rev()
        .fold(new.to_owned(), |inner, key| format!("{{{}}}", entry(key, &inner)));
    splice(json, part, &merge(part, &wrapped, max_depth))
}

/// Two objects merge key by key, with `new`'s keys last. Anything else is replaced, and so is an
/// object by `{"$replace": ..}`.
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

/// What `merge_at` needs to turn `old` into `new`: only the fields that differ, where both have the same.
pub fn difference(old: &str, new: &str) -> String {
    let (olds, news) = (members(old), members(new));
    let same_keys = olds.iter().map(|(key, _)| key).eq(news.iter().map(|(key, _)| key));
    if !(old.starts_with('{') && new.starts_with('{') && same_keys) {
        return replacing(new);
    }
    let changed = olds.iter().zip(&news).filter(|((_, old), (_, new))| old != new);
    let changed = changed.map(|((key, old), (_, new))| entry(key, &difference(old, new)));
    format!("{{{}}}", changed.collect::<Vec<_>>().join(", "))
}

/// What `merge_at` needs to turn anything into `new`.
pub fn replacing(new: &str) -> String {
    if new.starts_with('{') { format!("{{\"$replace\": {new}}}") } else { new.to_owned() }
}

pub fn entry(key: &str, json: &str) -> String {
    format!("{}: {json}", serde_json::Value::from(key))
}
