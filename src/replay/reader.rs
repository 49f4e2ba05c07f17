//! Reads a recording one line at a time, so that its length doesn't matter.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::format::{HEADER, Line};
use crate::error::{Error, LoadError, LoadProblem};
use crate::json::locate;
use crate::serialize::decode_log;

/// A smaller file is read at once. It may then be a pipe, be in any encoding that a save may, and be
/// overwritten while it plays.
const MAX_BUFFERED_BYTES: u64 = 16 << 20;

enum Source {
    Memory(Cursor<String>),
    File(BufReader<File>),
}

/// The place where a line starts.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LineStart {
    offset: u64,
    lines_before: usize,
}

pub struct RecordingReader {
    path: PathBuf,
    source: Source,
    /// Where `source` stands.
    offset: u64,
    /// The line with the starting state.
    pub start: LineStart,
    /// Just past the last complete line.
    pub end: LineStart,
    pub first_tick: u64,
    pub ticks: u64,
    pub is_complete: bool,
    pub ends_in_crash: bool,
}

impl RecordingReader {
    /// Opens a recording, and checks every line of it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut file = File::open(path).map_err(|cause| read_error(path, cause))?;
        let source = if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_BUFFERED_BYTES) {
            Source::File(BufReader::new(file))
        } else {
            let mut bytes = Vec::new();
            let limit = crate::world::SaveSettings::default().max_bytes as u64;
            file.by_ref()
                .take(limit)
                .read_to_end(&mut bytes)
                .map_err(|cause| read_error(path, cause))?;
            Source::Memory(Cursor::new(decode_log(&bytes, path)?))
        };
        let (start, end) = Default::default();
        let mut reader = Self {
            path: path.to_owned(),
            source,
            offset: 0,
            start,
            end,
            first_tick: 0,
            ticks: 0,
            is_complete: false,
            ends_in_crash: false,
        };
        reader.read_header()?;
        reader.scan()?;
        Ok(reader)
    }

    fn read_header(&mut self) -> Result<(), Error> {
        let mut position = LineStart::default();
        let header = self.read_text(&mut position)?.unwrap_or_default();
        self.start = position;
        let header = header.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&header);
        let header = serde_json::from_slice::<serde_json::Value>(header).unwrap_or_default();
        let problem = match header["venus-replay"].as_u64() {
            Some(1) => return Ok(()),
            Some(found @ 2..) => {
                LoadProblem::TooNew { found: found.try_into().unwrap_or(u32::MAX), supported: 1 }
            }
            _ => LoadProblem::Invalid(format!(
                "this is not a recording: the first line must be {HEADER}, in UTF-8"
            )),
        };
        Err(self.error(position.lines_before.max(1), problem))
    }

    fn scan(&mut self) -> Result<(), Error> {
        let mut position = self.start;
        let Some(Line { state: Some(state), dt: None, end, .. }) =
            self.parse_next(&mut position)?
        else {
            let problem = "the starting state is missing or cut short, so there is nothing to play";
            return Err(
                self.error(self.start.lines_before + 1, LoadProblem::Invalid(problem.into()))
            );
        };
        self.first_tick =
            locate(&state, &["tick"]).ok().and_then(|tick| tick.parse().ok()).unwrap_or(0);
        (self.end, self.is_complete) = (position, end);
        let mut last_tick_crashed = false;
        while let Some(line) = self.parse_next(&mut position)? {
            self.ticks += u64::from(line.dt.is_some() && !line.crashed);
            last_tick_crashed = line.dt.is_some() && line.crashed;
            (self.end, self.is_complete, self.ends_in_crash) = (position, line.end, line.crashed);
        }
        self.ticks += u64::from(last_tick_crashed);
        Ok(())
    }

    /// Returns the line at `position`, and moves that past it. Returns `None` at the end.
    pub fn next(&mut self, position: &mut LineStart) -> Result<Option<Line>, Error> {
        while position.offset < self.end.offset {
            let Some(line) = self.parse_next(position)? else {
                let problem = "the file has changed since it was opened: open it again";
                return Err(
                    self.error(position.lines_before + 1, LoadProblem::Invalid(problem.into()))
                );
            };
            // A game that went on after a panic has restored its world, so that call left no trace.
            if !line.crashed || *position == self.end {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn parse_next(&mut self, position: &mut LineStart) -> Result<Option<Line>, Error> {
        let Some(bytes) = self.read_text(position)? else { return Ok(None) };
        let is_json = |json: &&str| serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok();
        let parsed = match str::from_utf8(&bytes).ok().filter(is_json) {
            Some(json) => Line::parse(position.lines_before, json.trim()),
            // A crash truncated the last line.
            None if !bytes.ends_with(b"\n") => return Ok(None),
            None => {
                Err("the line is damaged: delete it and all below, to play up to it".to_owned())
            }
        };
        parsed
            .map(Some)
            .map_err(|problem| self.error(position.lines_before, LoadProblem::Invalid(problem)))
    }

    /// Returns the next line that isn't blank, with its line feed if it has one.
    fn read_text(&mut self, position: &mut LineStart) -> Result<Option<Vec<u8>>, Error> {
        let source: &mut dyn SeekableLines = match &mut self.source {
            Source::Memory(text) => text,
            Source::File(file) => file,
        };
        let mut bytes = Vec::new();
        while bytes.trim_ascii().is_empty() {
            bytes.clear();
            // Seeking discards the buffer, so it is done only for a jump.
            if std::mem::replace(&mut self.offset, u64::MAX) != position.offset {
                source
                    .seek(SeekFrom::Start(position.offset))
                    .map_err(|cause| read_error(&self.path, cause))?;
            }
            let len = source
                .read_until(b'\n', &mut bytes)
                .map_err(|cause| read_error(&self.path, cause))?;
            self.offset = position.offset + len as u64;
            if len == 0 {
                return Ok(None);
            }
            *position = LineStart { offset: self.offset, lines_before: position.lines_before + 1 };
        }
        Ok(Some(bytes))
    }

    fn error(&self, line: usize, problem: LoadProblem) -> Error {
        Error::Load(LoadError::on_line(line, problem)).in_file(&self.path)
    }

    /// Adds the file's path and a line's number to an error.
    pub fn error_at(&self, line: &Line, error: Error) -> Error {
        match error {
            Error::Load(mut error) => {
                error.line = line.number;
                Error::Load(error).in_file(&self.path)
            }
            other => self.error(line.number, LoadProblem::Invalid(other.to_string())),
        }
    }
}

trait SeekableLines: BufRead + Seek {}

impl<T: BufRead + Seek> SeekableLines for T {}

fn read_error(path: &Path, cause: io::Error) -> Error {
    Error::Io { path: path.to_owned(), writing: false, cause }
}
