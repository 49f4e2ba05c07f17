//! A parsed file, and the errors that point into it.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::outline::Outline;
use crate::error::{LoadError, LoadProblem};
use crate::json::{JsonError, Reader, SkimError, locate, path_at, unquote};
use crate::serialize::FORMAT;
use crate::world::SaveSettings;

pub type LoadResult<T> = Result<T, Box<LoadError>>;

pub struct Document<'t> {
    /// The original text.
    text: &'t str,
    /// The text with spaces in place of comments and trailing commas. Its offsets match those of
    /// `text`.
    json: &'t str,
    pub outline: Outline<'t>,
    pub settings: &'t SaveSettings,
    /// The entities that have components, listed for the first error that needs them.
    holders: OnceCell<Vec<usize>>,
}

/// Parses a save, a level or a scene, and passes it to `read`.
pub fn with_document<T>(
    text: &str,
    settings: &SaveSettings,
    read: impl FnOnce(&Document) -> LoadResult<T>,
) -> LoadResult<T> {
    with_parsed(text, settings, |outline, json| outline.parse(json), read)
}

/// Works like `with_document` for any other JSON file. The outline stays empty.
pub fn with_json<T>(
    text: &str,
    settings: &SaveSettings,
    read: impl FnOnce(&Document) -> LoadResult<T>,
) -> LoadResult<T> {
    with_parsed(
        text,
        settings,
        |_, json| syntax(json).map_err(|_| SkimError { at: 0, problem: String::new() }),
        read,
    )
}

fn with_parsed<T>(
    text: &str,
    settings: &SaveSettings,
    parse: for<'t> fn(&mut Outline<'t>, &'t str) -> Result<(), SkimError>,
    read: impl FnOnce(&Document) -> LoadResult<T>,
) -> LoadResult<T> {
    let text = text.trim_start_matches('\u{feff}');
    if text.len() > settings.max_bytes {
        return Err(too_large(settings));
    }
    let new = |json| Document {
        text,
        json,
        outline: Outline::default(),
        settings,
        holders: OnceCell::new(),
    };
    let blanked;
    let mut document = new(text);
    let mut parsed = parse(&mut document.outline, text);
    if parsed.is_err() {
        blanked = blank_comments(text);
        document = new(&blanked);
        parsed = parse(&mut document.outline, &blanked);
    }
    // A later format may have any structure, and its version is a more useful error than the
    // mismatch.
    let find_format = || locate(document.json, &["venus"]).ok();
    let format = document.outline.format.or_else(|| parsed.is_err().then(find_format)?);
    let result = document.check_format(format).and_then(|()| match parsed {
        Ok(()) => read(&document),
        Err(SkimError { at, problem }) => {
            Err(document.outline_error(at, LoadProblem::Invalid(problem)))
        }
    });
    // Whatever failed, a syntax error is the more likely cause, and serde_json describes it best.
    result.map_err(|error| match (syntax(document.json), &error.problem) {
        (Ok(()), _) | (_, LoadProblem::TooNew { .. }) => error,
        (Err(syntax_error), _) => {
            let (at, problem) = describe_syntax_error(document.json, &syntax_error);
            let mut before = new(document.json);
            let _ = parse(&mut before.outline, document.json.get(..at).unwrap_or_default());
            before.outline_error(at, problem)
        }
    })
}

fn syntax(json: &str) -> serde_json::Result<()> {
    serde_json::from_str::<IgnoredAny>(json).map(drop)
}

fn describe_syntax_error(json: &str, syntax_error: &serde_json::Error) -> (usize, LoadProblem) {
    let lines = json.split_inclusive('\n').take(syntax_error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + syntax_error.column().saturating_sub(1);
    // The position is cut from this below. If its wording changes, it is merely given twice.
    let full = syntax_error.to_string();
    let problem = if json.trim().is_empty() {
        "the file is empty".into()
    } else if json.get(at..).is_some_and(|rest| rest.starts_with("NaN") || rest.starts_with("Inf"))
    {
        r#"not JSON: write "NaN", "Infinity" or "-Infinity", in quotes"#.into()
    } else if syntax_error.is_eof() {
        "the text ends too early: it is cut short, or lacks a `}` or `]`".into()
    } else {
        format!(
            "not JSON: {}",
            full.rsplit_once(" at line ").map_or(&*full, |(message, _)| message)
        )
    };
    (at, LoadProblem::Syntax(problem))
}

/// Replaces comments and trailing commas with spaces.
fn blank_comments(text: &str) -> String {
    // A comment also ends at a lone carriage return.
    let mut blanked = text.replace('\r', "\n").into_bytes();
    // Stripping stops at a stray slash after blanking it. Restore it, so that the parser reports
    // it.
    if json_strip_comments::strip_slice(&mut blanked).is_err() {
        restore_stray_slash(text.as_bytes(), &mut blanked);
    }
    String::from_utf8(blanked).unwrap_or_else(|_| text.to_owned())
}

fn restore_stray_slash(text: &[u8], blanked: &mut [u8]) {
    if let Some(slash) = text
        .iter()
        .zip(&*blanked)
        .rposition(|(&original, &current)| original == b'/' && current != original)
    {
        blanked[slash] = text[slash];
    }
}

pub fn too_large(settings: &SaveSettings) -> Box<LoadError> {
    let limit = settings.max_bytes;
    let problem =
        format!("the file has more than {limit} bytes: if it is valid, raise `max_bytes`");
    error_after("", LoadProblem::Invalid(problem))
}

pub fn line_ends(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

/// Returns an error at the position where `before` ends.
pub fn error_after(before: &str, problem: LoadProblem) -> Box<LoadError> {
    let line = 1 + line_ends(before);
    let column = 1 + before.rsplit(['\n', '\r']).next().map_or(0, |line| line.chars().count());
    Box::new(LoadError { column, ..*LoadError::on_line(line, problem) })
}

impl<'t> Document<'t> {
    /// Returns the offset at which a slice of the outline starts.
    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.json.as_ptr().addr()
    }

    /// Returns the original text up to `offset`.
    pub fn before(&self, offset: usize) -> &'t str {
        let mut ends = (0..=offset.min(self.text.len())).rev();
        ends.find_map(|end| self.text.get(..end)).unwrap_or_default()
    }

    /// Returns an error at a slice of the outline. `entity` is the index of the entity that
    /// contains it.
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
        error.entity = entity.map(|index| self.label(index));
        error
    }

    /// Returns an entity's id or name as the file has it, or else its position.
    fn label(&self, index: usize) -> String {
        let raw = &self.outline.entities[index];
        let label = raw.id.or(raw.name).and_then(|token| unquote(token).ok());
        label.map_or_else(|| format!("#{}", index + 1), Cow::into_owned)
    }

    /// Returns the index of the entity that has the value in which `part` lies, if it is an entity's.
    fn entity_at(&self, part: &str) -> Option<usize> {
        let Outline { values, entities, .. } = &self.outline;
        let after = values.partition_point(|value| self.offset(value.json) <= self.offset(part));
        let value = after.checked_sub(1)?;
        let json = values[value].json;
        if self.offset(part) > self.offset(json) + json.len() {
            return None;
        }
        // An entity without components has the range 0..0, wherever it stands.
        let holders = self.holders.get_or_init(|| {
            (0..entities.len()).filter(|&index| !entities[index].components.is_empty()).collect()
        });
        let holder = *holders
            .get(holders.partition_point(|&index| entities[index].components.end <= value))?;
        entities[holder].components.contains(&value).then_some(holder)
    }

    /// Returns the label of the entity that has the value in which `part` lies.
    pub fn holder_of(&self, part: &str) -> Option<String> {
        self.entity_at(part).map(|index| self.label(index))
    }

    /// Returns an error at a part of the value of the component or resource `name`.
    #[cold]
    pub fn value_error(&self, part: &str, name: &str, problem: LoadProblem) -> Box<LoadError> {
        let mut error = self.error(part, self.entity_at(part), problem);
        error.component = Some(name.to_owned());
        error
    }

    /// Returns a reader's error, at the offset `error_offset` within the value `json`.
    #[cold]
    pub fn read_error(
        &self,
        json: &str,
        error_offset: usize,
        name: &str,
        cause: &JsonError,
    ) -> Box<LoadError> {
        let problem = LoadProblem::Invalid(cause.to_string());
        let mut error = self.value_error(&json[error_offset..], name, problem);
        error.field = path_at(&json.as_bytes()[..error_offset]);
        error
    }

    /// Returns the whole JSON, which also locates an error that has no better position.
    pub fn start(&self) -> &'t str {
        self.json
    }

    /// Deserializes the whole of a file that has no outline.
    pub fn read_all<T: DeserializeOwned>(&self) -> LoadResult<T> {
        if !self.json.trim_start().starts_with('{') {
            return Err(self.invalid(self.json, None, "expected an object, in { }"));
        }
        let mut reader = Reader::new(self.json, self.settings.max_depth);
        reader.read().map_err(|error| self.invalid(&self.json[reader.error_offset..], None, error))
    }

    /// Deserializes the value of a top-level key, or returns the default if the file lacks the key.
    pub fn read_or_default<T: DeserializeOwned + Default>(
        &self,
        key: &str,
        json: Option<&str>,
    ) -> LoadResult<T> {
        json.map_or_else(|| Ok(T::default()), |json| self.read(key, json, None))
    }

    /// Deserializes a value that belongs to the file format, such as a layer.
    #[inline]
    pub fn read<T: DeserializeOwned>(
        &self,
        key: &str,
        json: &str,
        entity: Option<usize>,
    ) -> LoadResult<T> {
        let mut reader = Reader::new(json, 8);
        let value = reader.read();
        value.map_err(|error| {
            self.invalid(&json[reader.error_offset..], entity, format!("{key:?}: {error}"))
        })
    }

    #[inline]
    pub fn read_string(
        &self,
        key: &str,
        token: &'t str,
        entity: Option<usize>,
    ) -> LoadResult<Cow<'t, str>> {
        unquote(token).map_err(|error| self.invalid(token, entity, format!("{key:?}: {error}")))
    }

    pub fn check_format(&self, format: Option<&str>) -> LoadResult<()> {
        let Some(json) = format else {
            return Ok(());
        };
        match self.read("venus", json, None)? {
            0 => Err(self.invalid(json, None, "there is no format 0: the first is 1")),
            1..=FORMAT => Ok(()),
            found => Err(self.error(json, None, LoadProblem::TooNew { found, supported: FORMAT })),
        }
    }

    /// Returns an error at the position where parsing the outline stopped.
    fn outline_error(&self, at: usize, problem: LoadProblem) -> Box<LoadError> {
        let outline = &self.outline;
        let entity = outline.in_entity.then(|| outline.entities.len() - 1);
        let mut error = self.error_at(at, entity, problem);
        error.component = outline.in_value_of.as_deref().map(str::to_owned);
        error
    }
}
