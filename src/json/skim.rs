//! Walks a file's structure, and passes over values without reading them.
//!
//! It is three times as fast as serde_json's `RawValue`, because it leaves the checking of a value
//! to whoever reads it. Where it stops, serde_json is asked why.

use std::borrow::Cow;

use super::scan::{string_token, unquote};

/// Where the text isn't as expected, and how.
pub struct Stop {
    pub at: usize,
    pub problem: String,
}

pub struct Skimmer<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Skimmer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// Where the next token starts.
    #[inline(always)]
    pub fn position(&mut self) -> usize {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.text.as_bytes().get(self.at) {
            self.at += 1;
        }
        self.at
    }

    #[inline(always)]
    fn eat(&mut self, token: u8) -> bool {
        let found = self.text.as_bytes().get(self.position()) == Some(&token);
        self.at += usize::from(found);
        found
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Stop {
        Stop { at: self.position(), problem: format!("expected {what}") }
    }

    pub fn end(&mut self) -> Result<(), Stop> {
        if self.position() == self.text.len() { Ok(()) } else { Err(self.expected("the end")) }
    }

    /// Calls `element` for each element of a list, which is `what` was expected.
    #[inline(always)]
    pub fn list(
        &mut self,
        what: &str,
        element: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.between(*b"[]", what, element)
    }

    /// Calls `entry` with each key of an object and where that stands, to pass over its value.
    #[inline(always)]
    pub fn object(
        &mut self,
        what: &str,
        mut entry: impl FnMut(&mut Self, Cow<'t, str>, usize) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.between(
            *b"{}",
            what,
            #[inline(always)]
            |skimmer| {
                let start = skimmer.position();
                let key = skimmer.key().filter(|_| skimmer.eat(b':'));
                let key =
                    key.ok_or_else(|| Stop { at: start, problem: "expected a key".into() })?;
                entry(skimmer, key, start)
            },
        )
    }

    #[inline(always)]
    fn between(
        &mut self,
        [open, close]: [u8; 2],
        what: &str,
        mut member: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if !self.eat(open) {
            return Err(self.expected(what));
        }
        let mut is_first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut is_first) && !self.eat(b',') {
                return Err(self.expected("a comma"));
            }
            member(self)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self) -> Option<Cow<'t, str>> {
        let rest = self.text.get(self.at..).filter(|rest| rest.starts_with('"'))?;
        let (len, escaped) = string_token(rest.as_bytes())?;
        self.at += len;
        if escaped { unquote(&rest[..len]).ok() } else { Some(rest[1..len - 1].into()) }
    }

    /// The next value's text. It stops at a comment or a trailing comma, which must be blanked first.
    #[inline]
    pub fn value(&mut self) -> Result<&'t str, Stop> {
        let (bytes, start) = (self.text.as_bytes(), self.position());
        let (mut at, mut depth) = (start, 0usize);
        let is_whole = loop {
            while bytes.get(at).is_some_and(|&byte| !MATTERS[usize::from(byte)]) {
                at += 1;
            }
            match bytes.get(at) {
                Some(b'"') => match string_token(&bytes[at..]) {
                    Some((len, _)) => at += len,
                    None => break false,
                },
                Some(b',' | b'}' | b']') if depth == 0 => break true,
                Some(b'{' | b'[') => (at, depth) = (at + 1, depth + 1),
                Some(b'}' | b']') if !bytes[..at].trim_ascii_end().ends_with(b",") => {
                    (at, depth) = (at + 1, depth - 1);
                }
                Some(b',') => at += 1,
                _ => break false,
            }
        };
        let len = bytes[start..at].trim_ascii_end().len();
        if !is_whole || len == 0 {
            return Err(self.expected("a value"));
        }
        self.at = at;
        Ok(&self.text[start..start + len])
    }
}

const MATTERS: [bool; 256] = {
    let (mut table, mut rest): (_, &[u8]) = ([false; 256], b"\"{}[],/#");
    while let [byte, later @ ..] = rest {
        (table[*byte as usize], rest) = (true, later);
    }
    table
};
