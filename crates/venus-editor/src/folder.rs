//! The level folder. Only regular files that are directly inside it are read or written.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use venus_ecs::prelude::*;

const MAX_FILE_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// A file's size and modification time, which show cheaply whether it may have changed.
pub type FileStamp = Option<(u64, Option<SystemTime>)>;

/// The kinds of file in the folder. A request can name only the kind that it is for.
#[derive(Clone, Copy)]
pub enum Kind {
    Level,
    Recording,
    Recovery,
    Settings,
}

pub const RECOVERY_PREFIX: &str = ".recovery-";
pub const SETTINGS: &str = ".editor.json";

impl Kind {
    fn includes(self, name: &str) -> bool {
        let is_forbidden =
            |character: char| character.is_control() || r#"/\:*?"<>|"#.contains(character);
        let is_plain = !name.starts_with('.') && name.len() <= 200;
        !name.contains(is_forbidden)
            && match self {
                Self::Level => is_plain && name.ends_with(".json"),
                Self::Recording => is_plain && name.ends_with(".replay"),
                Self::Recovery => name.starts_with(RECOVERY_PREFIX) && name.ends_with(".json"),
                Self::Settings => name == SETTINGS,
            }
    }
}

impl Folder {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let real = fs::create_dir_all(&folder).and_then(|()| folder.canonicalize());
        Ok(Self(
            real.with_context(|| format!("can't use {} as the level folder", folder.display()))?,
        ))
    }

    pub fn names(&self, kind: Kind) -> Result<Vec<String>> {
        let files = self
            .0
            .read_dir()?
            .flatten()
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let names = files.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names = Vec::from_iter(names.filter(|name| kind.includes(name)));
        names.sort();
        Ok(names)
    }

    /// Validates a file's name, and returns its path with its metadata if the file exists.
    pub fn find(&self, kind: Kind, name: &str) -> Result<(PathBuf, Option<fs::Metadata>)> {
        match kind {
            _ if kind.includes(name) => {}
            Kind::Level => bail!(
                "{name:?} is not a valid level name: write one like \"cave.json\", with no folder"
            ),
            _ => bail!("{name:?} is not one of the names that `levels` lists"),
        }
        let path = self.0.join(name);
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Ok((path, Some(metadata))),
            Ok(_) => bail!("{name} is a link or a folder: levels must be plain files"),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok((path, None)),
            Err(error) => Err(error).with_context(|| format!("can't access {name}")),
        }
    }

    pub fn stamp(&self, kind: Kind, name: &str) -> FileStamp {
        self.find(kind, name).ok()?.1.map(|metadata| (metadata.len(), metadata.modified().ok()))
    }

    /// Returns a file's contents, or `None` if there is no such file.
    fn read(&self, kind: Kind, name: &str) -> Result<Option<Vec<u8>>> {
        let (path, Some(metadata)) = self.find(kind, name)? else { return Ok(None) };
        ensure!(metadata.len() <= MAX_FILE_BYTES, "{name} has more than {MAX_FILE_BYTES} bytes");
        fs::read(path).map(Some).with_context(|| format!("can't read {name}"))
    }

    pub fn text(&self, kind: Kind, name: &str) -> Result<Option<String>> {
        let text = self.read(kind, name)?.map(String::from_utf8).transpose().ok();
        text.with_context(|| format!("{name} isn't UTF-8 text: save it with the UTF-8 encoding"))
    }

    /// The old file stays whole until the new one is.
    pub fn write(&self, kind: Kind, name: &str, text: &str) -> Result<()> {
        let (path, old) = self.find(kind, name)?;
        ensure!(
            !old.is_some_and(|facts| facts.permissions().readonly()),
            "{name} is read-only: save it under another name"
        );
        Ok(venus_ecs::write_atomically(path, text)?)
    }

    pub fn remove(&self, kind: Kind, name: &str) -> Result<()> {
        let (path, Some(_)) = self.find(kind, name)? else { return Ok(()) };
        fs::remove_file(path).with_context(|| format!("can't delete {name}"))
    }
}
