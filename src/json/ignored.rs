//! Finds a field that was read without an error, and then ignored.
//!
//! The `Reader` refuses a struct's unknown fields. But serde buffers the content of a tagged, untagged
//! or flattened type, and drops unknown fields from that buffer where the reader can't see it. So such
//! a value is written again. A buffered field that is missing from the output is a suspect, though it
//! may just be an alias or a skipped default. To decide, the input is read once more with that field
//! repeated, and given a value that no type accepts. Only an ignored field leaves the result as it was.

use hashbrown::{HashMap, HashSet};

use super::{JsonError, PROBE, Reader, entry, members, splice};
use crate::error::unknown;
use crate::id::EntityId;

/// Each test reads the whole value. After this many, a name that has passed once is trusted.
const THOROUGH_TESTS: usize = 64;
const MAX_TESTS: usize = 256;

pub struct IgnoredField<'t> {
    /// The keys and indices that lead to the field, its own name included.
    pub path: Vec<String>,
    /// Its value, as a slice of the input.
    pub value: &'t str,
    pub error: JsonError,
}

/// `output` is what the value that `reader` has just read is written as. `rewrite` reads other JSON
/// with a probing reader, and writes it. Only the fields whose paths are `wanted` are considered.
pub fn find_ignored_field<'t>(
    reader: &Reader<'t>,
    output: &str,
    rewrite: &dyn Fn(&str) -> Option<String>,
    wanted: &dyn Fn(&[String]) -> bool,
) -> Option<IgnoredField<'t>> {
    let (text, end) = reader.position();
    let buffered = reader.buffered.iter().map(|offset| text.as_ptr().addr() + offset).collect();
    let (path, passed) = Default::default();
    let mut search =
        Search { input: &text[..end], output, rewrite, wanted, buffered, path, passed, tests: 0 };
    search.within(search.input.trim_start(), Some(output))
}

struct Search<'t, 'a> {
    input: &'t str,
    output: &'a str,
    rewrite: &'a dyn Fn(&str) -> Option<String>,
    wanted: &'a dyn Fn(&[String]) -> bool,
    /// The addresses of the buffered objects.
    buffered: HashSet<usize>,
    path: Vec<String>,
    passed: HashSet<String>,
    tests: usize,
}

impl<'t> Search<'t, '_> {
    /// `output` is what `input` became, if that is known.
    fn within(&mut self, input: &'t str, output: Option<&str>) -> Option<IgnoredField<'t>> {
        // A type that changes the value's kind converts it by rules of its own.
        let is_converted =
            output.is_some_and(|output| output.bytes().next() != input.bytes().next());
        if output == Some(input) || is_converted {
            return None;
        }
        let (given, written) = (members(input), output.map(members).unwrap_or_default());
        let by_key: HashMap<&str, &str> =
            written.iter().map(|(key, value)| (&**key, *value)).collect();
        // `#[serde(other)]` takes an unknown tag, with whatever comes with it.
        let is_fallback = matches!(&written[..], [(tag, variant)]
            if variant.starts_with('"') && !is_id(variant) && given.iter().any(|(key, value)| key == tag && value != variant));
        if is_fallback {
            return None;
        }
        let is_checked = self.buffered.contains(&input.as_ptr().addr());
        for (key, value) in given {
            let counterpart = by_key.get(&*key).copied();
            self.path.push(key.to_string());
            if is_checked && counterpart.is_none() && self.is_ignored(&key, value) {
                let known: Vec<_> = written.iter().map(|(key, _)| &**key).collect();
                let error = JsonError::new(unknown("field", &key, &known));
                return Some(IgnoredField { path: self.path.clone(), value, error });
            }
            if let Some(found) = self.within(value, counterpart) {
                return Some(found);
            }
            self.path.pop();
        }
        None
    }

    fn is_ignored(&mut self, key: &str, value: &str) -> bool {
        let is_trusted =
            self.tests >= MAX_TESTS || (self.tests >= THOROUGH_TESTS && self.passed.contains(key));
        // A map's ids differ from the output's when they follow a scene's entities.
        if is_trusted || is_id(key) || !(self.wanted)(&self.path) {
            return false;
        }
        self.tests += 1;
        self.passed.insert(key.to_owned());
        let repeated = format!("{value}, {}", entry(key, PROBE));
        (self.rewrite)(&splice(self.input, value, &repeated))
            .is_some_and(|again| again == self.output)
    }
}

fn is_id(text: &str) -> bool {
    EntityId::parse(text.trim_matches('"')).is_some()
}
