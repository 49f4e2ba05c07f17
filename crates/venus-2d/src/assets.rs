//! Reads a game's files from a folder or from memory.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use venus_ecs::prelude::*;

/// The source of a game's images, sprite sheets and maps: a folder, files embedded in the program,
/// or both. Paths use `/` as their separator.
///
/// A browser has no folders, so there every file must be added with [`with`](Self::with).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Assets {
    folder: Option<PathBuf>,
    is_confined: bool,
    files: Arc<BTreeMap<String, Cow<'static, [u8]>>>,
    fallback: Option<Arc<Self>>,
    watch: Option<Arc<Watch>>,
}

/// A file's length and time of modification, or `None` if it is missing.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The files that were asked for, as they were then.
#[derive(Debug, Default)]
struct Watch(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Watch {
    fn stamps(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Stamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

impl Assets {
    /// Creates a source with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Creates a source that reads the files in `folder`. A path may lead out of the folder, as
    /// those in Tiled's maps often do.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Adds an embedded file, usually from `include_bytes!`. It takes precedence over a file with
    /// the same path in the folder.
    pub fn with(mut self, path: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Arc::make_mut(&mut self.files).insert(normalize_path(path), bytes.into());
        self
    }

    /// Makes this source refuse any path that leads out of its folder, through `..` or a symbolic
    /// link. Use it when other people can choose the paths.
    pub fn confined(self) -> Self {
        let fallback = self.fallback.map(|other| Arc::new(Arc::unwrap_or_clone(other).confined()));
        Self { is_confined: true, fallback, ..self }
    }

    /// Makes this source try `other` for any file that it can't read itself. If both fail, the
    /// error is `other`'s.
    pub fn or(self, other: Self) -> Self {
        let other = match self.fallback {
            Some(first) => Arc::unwrap_or_clone(first).or(other),
            None => other,
        };
        Self { fallback: Some(Arc::new(other)), ..self }
    }

    /// Returns a copy that notes each file that it or its clones are asked for, so that
    /// [`has_changed`](Self::has_changed) can tell when to read them again.
    #[doc(alias = "hot_reload")]
    pub fn watched(&self) -> Self {
        Self { watch: Some(Arc::default()), ..self.clone() }
    }

    /// Returns whether a file that this [`watched`](Self::watched) source was asked for has since been
    /// changed, created or deleted. Each change is reported once.
    pub fn has_changed(&self) -> bool {
        let Some(watch) = &self.watch else { return false };
        let mut has_changed = false;
        for (path, old) in watch.stamps().iter_mut() {
            let new = stamp(path);
            has_changed |= std::mem::replace(old, new) != new;
        }
        has_changed
    }

    /// Returns the contents of a file.
    ///
    /// # Errors
    ///
    /// Returns an error that names the file if it is missing, can't be read or isn't a regular
    /// file, or if the source is [`confined`](Self::confined) and the path leads out of its folder.
    pub fn read(&self, path: &str) -> Result<Cow<'_, [u8]>> {
        self.read_watching(&normalize_path(path), self.watch.as_deref())
    }

    fn read_watching(&self, path: &str, watch: Option<&Watch>) -> Result<Cow<'_, [u8]>> {
        match (self.read_own(path, watch), &self.fallback) {
            (Err(_), Some(other)) => other.read_watching(path, watch),
            (result, _) => result,
        }
    }

    fn read_own(&self, path: &str, watch: Option<&Watch>) -> Result<Cow<'_, [u8]>> {
        match (self.files.get(path), &self.folder) {
            (Some(bytes), _) => Ok(Cow::Borrowed(bytes)),
            (None, Some(folder)) => {
                let joined = folder.join(path);
                if let Some(watch) = watch {
                    watch.stamps().entry(joined.clone()).or_insert_with(|| stamp(&joined));
                }
                let path = if self.is_confined { confined_path(folder, path)? } else { joined };
                let failure = || format!("can't read {}", path.display());
                // A device or a pipe might never end.
                ensure!(
                    path.metadata().with_context(failure)?.is_file(),
                    "{}: it is not a regular file",
                    failure()
                );
                Ok(std::fs::read(&path).with_context(failure)?.into())
            }
            (None, None) => match self.files.keys().find(|name| name.eq_ignore_ascii_case(path)) {
                Some(name) => bail!("there is no asset {path:?}: write it as {name:?}"),
                None => bail!(
                    "there is no asset {path:?}: put it in the game's assets folder, or add it with `Assets::with`"
                ),
            },
        }
    }

    /// Returns the names of the files in a folder.
    pub fn list(&self, folder: &str) -> BTreeSet<String> {
        let folder = normalize_path(folder);
        let mut names = self.fallback.as_ref().map(|other| other.list(&folder)).unwrap_or_default();
        let embedded = self.files.keys().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
        names.extend(embedded.filter(|(own, _)| *own == folder).map(|(_, name)| name.to_owned()));
        let path = self.folder.as_ref().and_then(|root| self.within(root, &folder));
        let entries = path.and_then(|path| path.read_dir().ok()).into_iter().flatten().flatten();
        let files = entries.filter(|entry| entry.path().is_file());
        names.extend(files.filter_map(|entry| entry.file_name().into_string().ok()));
        names
    }

    /// Returns the file on disk that [`read`](Self::read) would read, for a tool that writes it. An
    /// embedded or a missing file has none.
    pub fn path_on_disk(&self, path: &str) -> Option<PathBuf> {
        let path = normalize_path(path);
        if self.files.contains_key(&path) {
            return None;
        }
        let own = self.folder.as_ref().and_then(|root| self.within(root, &path));
        own.filter(|file| file.is_file()).or_else(|| self.fallback.as_ref()?.path_on_disk(&path))
    }

    fn within(&self, root: &Path, path: &str) -> Option<PathBuf> {
        match self.is_confined {
            true => confined_path(root, path).ok(),
            false => Some(root.join(".").join(path)),
        }
    }

    /// Returns the contents of a UTF-8 text file, without any byte order mark.
    ///
    /// # Errors
    ///
    /// Fails as [`read`](Self::read) does, and also if the file isn't valid UTF-8.
    pub fn text(&self, path: &str) -> Result<String> {
        let bytes = self.read(path)?;
        let text = str::from_utf8(&bytes)
            .map_err(|_| anyhow!("{path} isn't UTF-8 text: save it with the UTF-8 encoding"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }
}

/// Returns the canonical path of a file inside `folder`. Every failure gives the same error, so
/// that it doesn't reveal which files exist elsewhere.
fn confined_path(folder: &Path, path: &str) -> Result<PathBuf> {
    let is_plain =
        Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)));
    if is_plain
        && let Ok(root) = folder.canonicalize()
        && let Ok(file) = folder.join(path).canonicalize()
        && file.starts_with(root)
    {
        return Ok(file);
    }
    bail!("there is no {path:?} within {}", folder.display())
}

/// Normalizes a path to use only `/`, with no `.` and no needless `..`, so that each file has one
/// name in a save.
pub fn normalize_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(&last)) if last != ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// Resolves `path`, which is written inside `file`, relative to that file's folder.
pub fn resolve_relative(file: &str, path: &str) -> String {
    normalize_path(&if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{file}/../{path}")
    })
}
