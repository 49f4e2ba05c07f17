//! Parses a file's structure, and skips over its values without reading them.
//!
//! This is three times as fast as serde_json's `RawValue`, because each value is validated later,
//! when it is read. If skimming fails, the loader asks serde_json for a better diagnosis.

use std::borrow::Cow;

use super::scan::{string_token, unquote};

/// The offset at which the text has an unexpected form, and a description of the problem.
pub struct SkimError {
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

    /// Skips whitespace, and returns the offset of the next token.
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
    fn expected(&mut self, what: &str) -> SkimError {
        SkimError { at: self.position(), problem: format!("expected {what}") }
    }

    pub fn end(&mut self) -> Result<(), SkimError> {
        if self.position() == self.text.len() { Ok(()) } else { Err(self.expected("the end")) }
    }

    /// Calls `element` for each element of an array. `what` describes the array in an error.
    #[inline(always)]
    pub fn list(
        &mut self,
        what: &str,
        element: impl FnMut(&mut Self) -> Result<(), SkimError>,
    ) -> Result<(), SkimError> {
        self.delimited(*b"[]", what, element)
    }

    /// Calls `entry` with each key of an object and its offset. `entry` must consume the value.
    #[inline(always)]
    pub fn object(
        &mut self,
        what: &str,
        mut entry: impl FnMut(&mut Self, Cow<'t, str>, usize) -> Result<(), SkimError>,
    ) -> Result<(), SkimError> {
        self.delimited(
            *b"{}",
            what,
            #[inline(always)]
            |skimmer| {
                let start = skimmer.position();
                let key = skimmer.key().filter(|_| skimmer.eat(b':'));
                let key =
                    key.ok_or_else(|| SkimError { at: start, problem: "expected a key".into() })?;
                entry(skimmer, key, start)
            },
        )
    }

    #[inline(always)]
    fn delimited(
        &mut self,
        [open, close]: [u8; 2],
        what: &str,
        mut member: impl FnMut(&mut Self) -> Result<(), SkimError>,
    ) -> Result<(), SkimError> {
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

    /// Returns the text of the next value. It fails at a comment or a trailing comma, so those must
    /// be replaced with spaces first.
    #[inline]
    pub fn value(&mut self) -> Result<&'t str, SkimError> {
        let (bytes, start) = (self.text.as_bytes(), self.position());
        let (mut at, mut depth) = (start, 0usize);
        let is_complete = loop {
            while bytes.get(at).is_some_and(|&byte| !IS_SIGNIFICANT[usize::from(byte)]) {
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
        if !is_complete || len == 0 {
            return Err(self.expected("a value"));
        }
        self.at = at;
        Ok(&self.text[start..start + len])
    }
}

/// The bytes that can start or end a value, or start a comment.
const IS_SIGNIFICANT: [bool; 256] = {
    let (mut table, mut rest): (_, &[u8]) = ([false; 256], b"\"{}[],/#");
    while let [byte, later @ ..] = rest {
        (table[*byte as usize], rest) = (true, later);
    }
    table
};
