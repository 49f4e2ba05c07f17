//! Where a game's files come from.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use venus_ecs::prelude::*;

/// A game's images, sheets and maps, by paths with `/`: in a folder, in the program, or both.
/// A browser has no folders, so there every file must be added with [`with`](Self::with).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Assets {
    folder: Option<PathBuf>,
    is_confined: bool,
    files: Arc<BTreeMap<String, Cow<'static, [u8]>>>,
}

impl Assets {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The files in `folder`. A path may lead out of it, as those in Tiled's maps often do.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Adds a file, usually from `include_bytes!`. It hides one of that path in the folder.
    pub fn with(mut self, path: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Arc::make_mut(&mut self.files).insert(tidy(path), bytes.into());
        self
    }

    /// The same, refusing any path that leads out of the folder, by `..` or by a link: for paths
    /// that others can choose.
    pub fn confined(self) -> Self {
        Self { is_confined: true, ..self }
    }

    /// The file, or an error that names it.
    pub fn read(&self, path: &str) -> Result<Cow<'_, [u8]>> {
        let path = tidy(path);
        match (self.files.get(&path), &self.folder) {
            (Some(bytes), _) => Ok(Cow::Borrowed(bytes)),
            (None, Some(folder)) => {
                let path =
                    if self.is_confined { within(folder, &path)? } else { folder.join(path) };
                let failure = || format!("can't read {}", path.display());
                // A device or a pipe might never end.
                ensure!(
                    path.metadata().with_context(failure)?.is_file(),
                    "{}: it is no file",
                    failure()
                );
                Ok(std::fs::read(&path).with_context(failure)?.into())
            }
            (None, None) => bail!("there is no asset {path:?}: add it with `Assets::with`"),
        }
    }

    /// Like [`read`](Self::read), for UTF-8 text.
    pub fn text(&self, path: &str) -> Result<String> {
        let bytes = self.read(path)?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| anyhow!("{path} isn't UTF-8 text: save it as that"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}

/// One error for all, so that it doesn't tell what exists elsewhere.
fn within(folder: &Path, path: &str) -> Result<PathBuf> {
    let is_plain =
        Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)));
    let real =
        is_plain.then(|| folder.canonicalize().ok().zip(folder.join(path).canonicalize().ok()));
    let real = real.flatten().filter(|(folder, file)| file.starts_with(folder));
    real.map(|(_, file)| file)
        .with_context(|| format!("there is no {path:?} within {}", folder.display()))
}

/// With `/` only, and no `.` or needless `..`, so that one file has one name in a save.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(&last)) if last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// The path of a file that `file` names.
pub fn beside(file: &str, named: &str) -> String {
    tidy(&if named.starts_with('/') { named.to_owned() } else { format!("{file}/../{named}") })
}
