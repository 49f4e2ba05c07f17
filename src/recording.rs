//! A recording: the events that it can hold, its lines, and the file being written.

mod event_types;
mod line;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

pub use event_types::EventTypes;
pub use line::{HEADER, Line, Pairs, read_lines};

use crate::error::Error;

pub struct Recorder {
    file: File,
    path: PathBuf,
    /// The subsystems that the file has as switched off.
    pub off: Vec<String>,
    pub ticks: u64,
    /// The running turn has undone or redone something.
    pub has_travelled: bool,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self, Error> {
        let file = File::create(path).map_err(|cause| failure(path, cause))?;
        let mut recorder =
            Self { file, path: path.to_owned(), off: Vec::new(), ticks: 0, has_travelled: false };
        recorder.write(HEADER)?;
        Ok(recorder)
    }

    /// Unbuffered, so that a crash loses no more than the line being written.
    pub fn write(&mut self, line: &str) -> Result<(), Error> {
        let written = self.file.write_all(format!("{line}\n").as_bytes());
        written.map_err(|cause| failure(&self.path, cause))
    }
}

fn failure(path: &Path, cause: std::io::Error) -> Error {
    Error::Io { path: path.to_owned(), writing: true, cause }
}
