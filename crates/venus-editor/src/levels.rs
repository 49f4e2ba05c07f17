//! The level folder. Only regular files that are directly inside it are read or written.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use venus_ecs::prelude::*;

const MAX_LEVEL_BYTES: u64 = 1 << 30;

pub struct Levels(PathBuf);

/// A file's size and modification time, which show cheaply whether it may have changed.
pub type FileStamp = Option<(u64, Option<SystemTime>)>;

fn is_level_name(name: &str) -> bool {
    let is_forbidden =
        |character: char| character.is_control() || r#"/\:*?"<>|"#.contains(character);
    name.ends_with(".json")
        && !name.starts_with('.')
        && name.len() <= 200
        && !name.contains(is_forbidden)
}

impl Levels {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let real = fs::create_dir_all(&folder).and_then(|()| folder.canonicalize());
        Ok(Self(
            real.with_context(|| format!("can't use {} as the level folder", folder.display()))?,
        ))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let files = self
            .0
            .read_dir()?
            .flatten()
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
        let mut names: Vec<_> = files
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| is_level_name(name))
            .collect();
        names.sort();
        Ok(names)
    }

    /// Validates a level's name, and returns its path with its metadata if the file exists.
    fn find(&self, name: &str) -> Result<(PathBuf, Option<fs::Metadata>)> {
        ensure!(
            is_level_name(name),
            "{name:?} is not a valid level name: write one like \"cave.json\", with no folder"
        );
        let path = self.0.join(name);
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Ok((path, Some(metadata))),
            Ok(_) => bail!("{name} is a link or a folder: levels must be plain files"),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok((path, None)),
            Err(error) => Err(error).with_context(|| format!("can't access {name}")),
        }
    }

    pub fn stamp(&self, name: &str) -> FileStamp {
        self.find(name).ok()?.1.map(|metadata| (metadata.len(), metadata.modified().ok()))
    }

    /// Returns a level's contents, or `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (path, Some(metadata)) = self.find(name)? else { return Ok(None) };
        ensure!(metadata.len() <= MAX_LEVEL_BYTES, "{name} has more than {MAX_LEVEL_BYTES} bytes");
        fs::read(path).map(Some).with_context(|| format!("can't read {name}"))
    }

    /// The old file stays whole until the new one is.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (path, old) = self.find(name)?;
        ensure!(
            !old.is_some_and(|facts| facts.permissions().readonly()),
            "{name} is read-only: save it under another name"
        );
        Ok(venus_ecs::write_atomically(path, bytes)?)
    }
}
