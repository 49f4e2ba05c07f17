//! A parsed file, and the errors that point into it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::outline::Outline;
use super::{FORMAT, SaveSettings};
use crate::error::{LoadError, LoadProblem};
use crate::json::{Fault, Reader, path_at, unquote};

pub type Loaded<T> = Result<T, Box<LoadError>>;

pub struct Document<'t> {
    /// As typed.
    text: &'t str,
    /// With comments and trailing commas blanked, so that offsets are those of `text`.
    json: &'t str,
    pub outline: Outline<'t>,
    pub settings: &'t SaveSettings,
}

/// Parses a save, a level or a scene, and hands it to `read`.
pub fn with_document<T>(
    text: &str,
    settings: &SaveSettings,
    read: impl FnOnce(&Document) -> Loaded<T>,
) -> Loaded<T> {
    with_parsed(text, settings, |outline, json| outline.parse(json), read)
}

/// The same for any other JSON file, which has no outline.
pub fn with_json<T>(
    text: &str,
    settings: &SaveSettings,
    read: impl FnOnce(&Document) -> Loaded<T>,
) -> Loaded<T> {
    with_parsed(text, settings, |_, json| serde_json::from_str::<IgnoredAny>(json).map(drop), read)
}

fn with_parsed<T>(
    text: &str,
    settings: &SaveSettings,
    parse: for<'t> fn(&mut Outline<'t>, &'t str) -> serde_json::Result<()>,
    read: impl FnOnce(&Document) -> Loaded<T>,
) -> Loaded<T> {
    let text = text.trim_start_matches('\u{feff}');
    let new = |json| Document { text, json, outline: Outline::default(), settings };
    let mut blanked;
    let mut document = new(text);
    if text.len() > settings.max_bytes {
        return Err(too_large(settings));
    }
    let mut parsed = parse(&mut document.outline, text);
    if parsed.as_ref().is_err_and(serde_json::Error::is_syntax) {
        // A comment also ends at a lone carriage return.
        blanked = text.replace('\r', "\n").into_bytes();
        // It stops at a stray slash, having blanked it: put that back for the parser to point at.
        if json_strip_comments::strip_slice(&mut blanked).is_err() {
            restore_stray_slash(text.as_bytes(), &mut blanked);
        }
        if let Ok(json) = str::from_utf8(&blanked) {
            document = new(json);
            parsed = parse(&mut document.outline, json);
        }
    }
    if let Err(error) = parsed {
        // A later format may have any shape, and its number says more than the mismatch.
        let keys = serde_json::from_str::<BTreeMap<String, &RawValue>>(document.json);
        let format = keys.ok().and_then(|keys| keys.get("venus").map(|format| format.get()));
        document.check_format(format.or(document.outline.format))?;
        return Err(document.parse_error(&error));
    }
    document.check_format(document.outline.format)?;
    read(&document)
}

fn restore_stray_slash(text: &[u8], blanked: &mut [u8]) {
    if let Some(slash) =
        text.iter().zip(&*blanked).rposition(|(&typed, &kept)| typed == b'/' && kept != typed)
    {
        blanked[slash] = text[slash];
    }
}

pub fn too_large(settings: &SaveSettings) -> Box<LoadError> {
    let limit = settings.max_bytes;
    let problem =
        format!("the file has more than {limit} bytes: if it is sound, raise `max_bytes`");
    error_after("", LoadProblem::Invalid(problem))
}

pub fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

/// An error at the place where `before` ends.
pub fn error_after(before: &str, problem: LoadProblem) -> Box<LoadError> {
    let line = 1 + line_ends(before);
    let column = 1 + before.rsplit(['\n', '\r']).next().map_or(0, |line| line.chars().count());
    let (file, entity, component, field) = Default::default();
    Box::new(LoadError { file, line, column, entity, component, field, problem })
}

impl<'t> Document<'t> {
    /// Where a slice of the outline starts.
    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.json.as_ptr().addr()
    }

    /// The text as typed, up to `offset`.
    pub fn before(&self, offset: usize) -> &'t str {
        let boundaries = (0..=offset.min(self.text.len())).rev();
        boundaries.into_iter().find_map(|end| self.text.get(..end)).unwrap_or_default()
    }

    /// An error at a slice of the outline, within an entity or none.
    #[cold]
    pub fn error(&self, part: &str, entity: Option<usize>, problem: LoadProblem) -> Box<LoadError> {
        self.error_at(self.offset(part), entity, problem)
    }

    #[cold]
    pub fn invalid(
        &self,
        part: &str,
        entity: Option<usize>,
        problem: impl ToString,
    ) -> Box<LoadError> {
        self.error(part, entity, LoadProblem::Invalid(problem.to_string()))
    }

    fn error_at(
        &self,
        offset: usize,
        entity: Option<usize>,
        problem: LoadProblem,
    ) -> Box<LoadError> {
        let mut error = error_after(self.before(offset), problem);
        error.entity = entity.map(|index| {
            let raw = &self.outline.entities[index];
            let label = raw.id.or(raw.name).and_then(|token| unquote(token).ok());
            label.map_or_else(|| format!("#{}", index + 1), Cow::into_owned)
        });
        error
    }

    /// An error about the component or resource `name`, at a part of its value.
    #[cold]
    pub fn value_error(&self, part: &str, name: &str, problem: LoadProblem) -> Box<LoadError> {
        let Outline { values, entities, .. } = &self.outline;
        let value =
            values.partition_point(|value| self.offset(value.json) <= self.offset(part)) - 1;
        let entity = entities.iter().position(|entity| entity.components.contains(&value));
        let mut error = self.error(part, entity, problem);
        error.component = Some(name.to_owned());
        error
    }

    /// An error at the place in a value's `json` that a reader blamed.
    #[cold]
    pub fn misread(&self, json: &str, blamed: usize, name: &str, fault: &Fault) -> Box<LoadError> {
        let mut error =
            self.value_error(&json[blamed..], name, LoadProblem::Invalid(fault.to_string()));
        error.field = path_at(&json.as_bytes()[..blamed]);
        error
    }

    /// For an error with no better place.
    pub fn start(&self) -> &'t str {
        self.json
    }

    /// All of a file that has no outline.
    pub fn read_all<T: DeserializeOwned>(&self) -> Loaded<T> {
        if !self.json.trim_start().starts_with('{') {
            return Err(self.invalid(self.json, None, "expected an object, in { }"));
        }
        let mut reader = Reader::new(self.json, self.settings.max_depth);
        reader.read().map_err(|fault| self.invalid(&self.json[reader.blamed..], None, fault))
    }

    /// One of the file's own values, such as a layer.
    #[inline]
    pub fn read<T: DeserializeOwned>(
        &self,
        key: &str,
        json: &str,
        entity: Option<usize>,
    ) -> Loaded<T> {
        let mut reader = Reader::new(json, 8);
        let value = reader.read();
        value.map_err(|fault| {
            self.invalid(&json[reader.blamed..], entity, format!("{key:?}: {fault}"))
        })
    }

    #[inline]
    pub fn text_of(
        &self,
        key: &str,
        token: &'t str,
        entity: Option<usize>,
    ) -> Loaded<Cow<'t, str>> {
        unquote(token).map_err(|fault| self.invalid(token, entity, format!("{key:?}: {fault}")))
    }

    fn check_format(&self, format: Option<&str>) -> Loaded<()> {
        let Some(json) = format else {
            return Ok(());
        };
        match self.read("venus", json, None)? {
            0 => Err(self.invalid(json, None, "there is no format 0: the first is 1")),
            1..=FORMAT => Ok(()),
            found => Err(self.error(json, None, LoadProblem::TooNew { found, supported: FORMAT })),
        }
    }

    fn parse_error(&self, error: &serde_json::Error) -> Box<LoadError> {
        let full = error.to_string();
        let message = full.rsplit_once(" at line ").map_or(&*full, |(message, _)| message);
        let problem = if self.json.trim().is_empty() {
            LoadProblem::Syntax("the file is empty".into())
        } else if error.is_eof() {
            LoadProblem::Syntax(
                "the text ends too early: it is cut short, or lacks a `}` or `]`".into(),
            )
        } else if error.is_syntax() {
            LoadProblem::Syntax(format!("not JSON: {message}"))
        } else {
            LoadProblem::Invalid(message.to_owned())
        };
        let outline = &self.outline;
        let offset = outline.blamed_key.map(|key| self.offset(key) - 1).unwrap_or_else(|| {
            let lines = self.json.split_inclusive('\n').take(error.line().saturating_sub(1));
            lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1)
        });
        let entity = outline.in_entity.then(|| outline.entities.len() - 1);
        let mut error = self.error_at(offset, entity, problem);
        error.component = outline.in_value_of.as_deref().map(str::to_owned);
        error
    }
}
