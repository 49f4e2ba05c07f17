//! The level folder. Only plain files that lie right in it are read or written.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::SystemTime;

use venus_ecs::prelude::*;

const MOST_BYTES: u64 = 1 << 30;

pub struct Levels(PathBuf);

/// It tells cheaply that a file may have changed.
pub type Stamp = Option<(u64, Option<SystemTime>)>;

fn is_level_name(name: &str) -> bool {
    let is_odd = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    name.ends_with(".json") && !name.starts_with('.') && name.len() <= 200 && !name.contains(is_odd)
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

    /// With the file's facts, if it exists.
    fn find(&self, name: &str) -> Result<(PathBuf, Option<fs::Metadata>)> {
        ensure!(
            is_level_name(name),
            "{name:?} is no level's name: write one like \"cave.json\", with no folder"
        );
        let path = self.0.join(name);
        match path.symlink_metadata() {
            Ok(facts) if facts.is_file() => Ok((path, Some(facts))),
            Ok(_) => bail!("{name} is a link or a folder: levels must be plain files"),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok((path, None)),
            Err(error) => Err(error).with_context(|| format!("can't reach {name}")),
        }
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        self.find(name).ok()?.1.map(|facts| (facts.len(), facts.modified().ok()))
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (path, Some(facts)) = self.find(name)? else { return Ok(None) };
        ensure!(facts.len() <= MOST_BYTES, "{name} has more than {MOST_BYTES} bytes");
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
