//! Finds a field that was read without an error, and then ignored.
//!
//! The `Reader` refuses a struct's unknown fields. But serde buffers the content of a tagged, untagged
//! or flattened type, and drops unknown fields from that buffer where the reader can't see it. So such
//! a value is written again. A field that is missing from the output is a suspect, though it may just
//! be an alias or a skipped default. To decide, the input is read once more with that field repeated,
//! and given a nonsensical value. Only a field that is ignored leaves the result as it was.

use hashbrown::{HashMap, HashSet};

use super::{JsonError, entry, members, splice};
use crate::error::unknown;

/// Each test reads the whole value. After this many, a name that has passed once is trusted.
const THOROUGH_TESTS: usize = 64;

pub struct IgnoredField<'t> {
    /// The keys and indices that lead to the field, its own name included.
    pub path: Vec<String>,
    /// Its value, as a slice of the input.
    pub value: &'t str,
    pub error: JsonError,
}

/// `output` is what `input` was written as after reading it, and `rewrite` does the same to other
/// JSON, allowing repeated keys. Only the fields whose paths are `wanted` are considered.
pub fn find_ignored_field<'t>(
    input: &'t str,
    output: &str,
    rewrite: &dyn Fn(&str) -> Option<String>,
    wanted: &dyn Fn(&[String]) -> bool,
) -> Option<IgnoredField<'t>> {
    let (mut tests, mut passed) = (0, HashSet::new());
    let mut is_ignored = |path: &[String], value: &str| {
        let key = path.last().expect("a field has a name");
        // A map's ids differ from the output's when they follow a scene's entities.
        let is_id = crate::id::EntityId::parse(key).is_some();
        if is_id || !wanted(path) || (tests >= THOROUGH_TESTS && passed.contains(key)) {
            return false;
        }
        tests += 1;
        passed.insert(key.clone());
        let repeated = format!("{value}, {}", entry(key, "[[true], 0.5]"));
        rewrite(&splice(input, value, &repeated)).is_some_and(|again| again == output)
    };
    search(input, output, &mut Vec::new(), &mut is_ignored)
}

fn search<'t>(
    input: &'t str,
    output: &str,
    path: &mut Vec<String>,
    is_ignored: &mut dyn FnMut(&[String], &str) -> bool,
) -> Option<IgnoredField<'t>> {
    if input == output {
        return None;
    }
    let is_object = input.trim_start().starts_with('{');
    let written = members(output);
    let by_key: HashMap<&str, &str> = written.iter().map(|(key, value)| (&**key, *value)).collect();
    for (key, value) in members(input) {
        let counterpart = by_key.get(&*key).copied();
        path.push(key.to_string());
        if is_object && counterpart.is_none() && is_ignored(path, value) {
            let known = written.iter().map(|(key, _)| &**key).filter(|_| output.starts_with('{'));
            let error = JsonError::new(unknown("field", &key, &known.collect::<Vec<_>>()));
            return Some(IgnoredField { path: path.clone(), value, error });
        }
        if let Some(found) = search(value, counterpart.unwrap_or("null"), path, is_ignored) {
            return Some(found);
        }
        path.pop();
    }
    None
}
