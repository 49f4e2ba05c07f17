//! Inspects JSON text without deserializing it.

use std::borrow::Cow;

use super::JsonError;
use crate::id::EntityId;

/// Returns the length of the quoted string that `bytes` starts with, and whether it has escapes.
#[inline]
pub(super) fn string_token(bytes: &[u8]) -> Option<(usize, bool)> {
    let (mut at, mut escaped) = (1, false);
    loop {
        // This skips ordinary bytes with a single test.
        at += bytes.get(at..)?.iter().position(|&byte| byte <= b'"' || byte == b'\\')?;
        match bytes[at] {
            b'"' => return Some((at + 1, escaped)),
            b'\\' => (at, escaped) = (at + 2, true),
            // A control character counts as an escape, so that serde_json rejects it.
            ..b' ' => (at, escaped) = (at + 1, true),
            _ => at += 1,
        }
    }
}

/// Returns the contents of a quoted string, with its escapes decoded.
#[inline]
pub fn unquote(token: &str) -> Result<Cow<'_, str>, JsonError> {
    match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if !text.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) => {
            Ok(text.into())
        }
        Some(_) => serde_json::from_str::<String>(token)
            .map(Cow::Owned)
            .map_err(|_| JsonError::new("a `\\u` escape in this string is not a valid character")),
        None => Err(JsonError::new("expected a string in double quotes")),
    }
}

/// Splits the text into quoted strings and single characters. The text may be truncated anywhere.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let len = match text.chars().next()? {
            '"' => string_token(text.as_bytes()).map_or(text.len(), |(len, _)| len),
            other => other.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(len);
        Some(token)
    })
}

/// Iterates over the bytes that are not part of a quoted string, each with its offset.
pub(super) fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while *bytes.get(at)? == b'"' {
            at += string_token(&bytes[at..])?.0;
        }
        at += 1;
        Some((at - 1, bytes[at - 1]))
    })
}

/// Returns the contents of every string, including keys.
pub fn strings_in(json: &str) -> impl Iterator<Item = Cow<'_, str>> {
    tokens(json).filter(|token| token.starts_with('"')).filter_map(|token| unquote(token).ok())
}

/// Returns the same JSON on one line, spaced as the writer spaces it.
pub fn reformat(json: &str) -> String {
    let (mut spaced, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, byte) in outside_strings(json) {
        let replacement = match byte {
            b' ' | b'\n' | b'\r' | b'\t' => "",
            b',' => ", ",
            b':' => ": ",
            _ => continue,
        };
        spaced.extend([&json[copied..at], replacement]);
        copied = at + 1;
    }
    spaced + &json[copied..]
}

/// Returns the writer's JSON with line breaks in its outer `depth` levels: before each object in a list,
/// and before each key above the last of those levels. `indent` is that of its first line.
pub fn break_lines(json: &str, depth: usize, indent: usize) -> String {
    let (mut broken, mut copied) = (String::with_capacity(json.len() + json.len() / 8), 0);
    let mut open = Vec::new();
    for (at, byte) in outside_strings(json) {
        let next = match byte {
            b'{' | b'[' => {
                open.push(byte);
                at + 1
            }
            b'}' | b']' => {
                open.pop();
                continue;
            }
            b',' => at + ", ".len(),
            _ => continue,
        };
        let breaks = match (open.last(), json.as_bytes().get(next)) {
            (Some(b'['), Some(b'{')) => open.len() <= depth,
            (Some(b'{'), Some(b'"')) => open.len() < depth,
            _ => false,
        };
        if breaks {
            broken.extend([&json[copied..=at], "\n"]);
            broken.extend(std::iter::repeat_n(' ', indent + 2 * open.len()));
            copied = next;
        }
    }
    broken + &json[copied..]
}

/// Returns the path, such as `pos.x` or `items.3`, of the value that starts where `prefix` ends.
pub fn path_at(prefix: &[u8]) -> String {
    enum Step<'a> {
        Index(usize),
        Key(Option<&'a str>),
    }
    let prefix = String::from_utf8_lossy(prefix);
    let (mut steps, mut previous) = (Vec::new(), "");
    for token in tokens(&prefix).filter(|token| !token.trim().is_empty()) {
        match (token, steps.last_mut()) {
            ("[", _) => steps.push(Step::Index(0)),
            ("{", _) => steps.push(Step::Key(None)),
            ("]" | "}", _) => drop(steps.pop()),
            (",", Some(Step::Index(index))) => *index += 1,
            (",", Some(Step::Key(key))) => *key = None,
            (":", Some(Step::Key(key))) => *key = Some(previous),
            _ => {}
        }
        previous = token;
    }
    let names = steps.iter().filter_map(|step| match step {
        Step::Index(index) => Some(index.to_string()),
        Step::Key(key) => key.map(|key| key.trim_matches('"').to_owned()),
    });
    names.collect::<Vec<_>>().join(".")
}

/// Splits the quoted string that `text` starts with from what follows it.
pub fn split_string(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let (len, _) = string_token(text.as_bytes()).filter(|_| text.starts_with('"'))?;
    Some((unquote(&text[..len]).ok()?, &text[len..]))
}

/// Returns every string that is spelt like an entity id, also within a key that holds JSON.
pub fn ids_in(json: &str) -> impl Iterator<Item = EntityId> {
    json.split(['"', '\\']).skip(1).filter_map(EntityId::parse)
}
