//! The errors of loading a file.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Error;
use super::names::place;

/// The reason why a save, a level or a scene failed to load, and the place in its text.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadError {
    /// The file, if the text came from one.
    pub file: Option<PathBuf>,
    /// The line number, starting at 1.
    pub line: usize,
    /// The column in characters, starting at 1.
    pub column: usize,
    /// The entity's id or name as the file writes it, or a position such as `#3` if it has neither.
    pub entity: Option<String>,
    /// The component's or resource's name.
    pub component: Option<String>,
    /// The path within the component, such as `pos.x`. It is empty for the whole value.
    pub field: String,
    /// What is wrong.
    pub problem: LoadProblem,
}

/// The kinds of [`LoadError`].
#[derive(Debug)]
#[non_exhaustive]
pub enum LoadProblem {
    /// The text is not valid JSON, or is truncated.
    Syntax(String),
    /// A key, a value or an id is wrong.
    Invalid(String),
    /// No type is registered under these names. The list has every such name in the file.
    UnknownNames(Vec<UnknownName>),
    /// Several types have this save name.
    #[non_exhaustive]
    NameClash {
        /// The save name.
        name: String,
        /// The types' full names.
        types: Vec<String>,
    },
    /// The file, or the component, was saved by a later version.
    #[non_exhaustive]
    TooNew {
        /// The version in the file.
        found: u32,
        /// The highest version that this build can read.
        supported: u32,
    },
}

/// A component or resource that this build doesn't have.
#[derive(Debug)]
#[non_exhaustive]
pub struct UnknownName {
    /// The name in the file.
    pub name: String,
    /// The first entity that has it, named as in [`LoadError::entity`]. It is `None` for a resource.
    pub entity: Option<String>,
    /// The line on which the name first appears.
    pub line: usize,
    /// A registered name with a similar spelling.
    pub nearest: Option<String>,
}

impl LoadError {
    pub(crate) fn on_line(line: usize, problem: LoadProblem) -> Box<Self> {
        let (file, entity, component, field) = Default::default();
        Box::new(Self { file, line, column: 1, entity, component, field, problem })
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{}:{}:{}: ", file.display(), self.line, self.column)?,
            None => write!(f, "line {}, column {}: ", self.line, self.column)?,
        }
        let field = (!self.field.is_empty()).then(|| format!("field `{}`", self.field));
        let place = place(self.entity.as_deref(), self.component.as_deref(), field);
        if !place.is_empty() {
            write!(f, "{place}: ")?;
        }
        self.problem.fmt(f)
    }
}

impl fmt::Display for LoadProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(message) | Self::Invalid(message) => f.write_str(message),
            Self::UnknownNames(names) => {
                f.write_str("no type is registered as ")?;
                for (index, UnknownName { name, entity, line, nearest }) in names.iter().enumerate()
                {
                    write!(f, "{}{name:?} (line {line}", if index > 0 { ", " } else { "" })?;
                    match nearest {
                        Some(nearest) => write!(f, "; did you mean {nearest:?}?)")?,
                        None => f.write_str(")")?,
                    }
                    if let Some(entity) = entity {
                        write!(f, " on entity {}", entity.escape_debug())?;
                    }
                }
                f.write_str(
                    ": correct the file; or `register` the type, give it `formerly = \"..\"`, \
                     or list the name in `SaveSettings::dropped`",
                )
            }
            Self::NameClash { name, types } => f.write_str(&super::save::clash(name, types)),
            Self::TooNew { found, supported } => write!(
                f,
                "saved as version {found}, but this build reads only up to version {supported}: \
                 update the game"
            ),
        }
    }
}

impl Error {
    /// Adds the path of the file to a load error.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        if let Self::Load(error) = &mut self {
            error.file = Some(path.to_owned());
        }
        self
    }
}
