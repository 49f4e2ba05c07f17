//! Reads text files, and replaces files atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::load::{error_after, too_large};
use crate::error::{Error, LoadProblem};
use crate::world::SaveSettings;

pub fn read_text(path: &Path, settings: &SaveSettings) -> Result<String, Error> {
    decode(&read_bytes(path, settings)?, path)
}

/// Works like `read_text`, for a file that a crash may have truncated in the middle of a character.
pub fn read_log(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path, &SaveSettings::default())?;
    match str::from_utf8(&bytes) {
        Err(error) if error.error_len().is_none() => decode(&bytes[..error.valid_up_to()], path),
        _ => decode(&bytes, path),
    }
}

fn read_bytes(path: &Path, settings: &SaveSettings) -> Result<Vec<u8>, Error> {
    let io_error = |cause| Error::Io { path: path.to_owned(), writing: false, cause };
    let file = File::open(path).map_err(io_error)?;
    let limit = settings.max_bytes as u64;
    let reported_len = file.metadata().map_err(io_error)?.len();
    let mut bytes = Vec::new();
    if reported_len <= limit {
        bytes.reserve_exact(reported_len as usize);
        // A pipe or a device reports no length, so the read is limited too.
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(io_error)?;
    }
    let fits = reported_len.max(bytes.len() as u64) <= limit;
    if fits { Ok(bytes) } else { Err(Error::Load(too_large(settings)).in_file(path)) }
}

fn decode(bytes: &[u8], path: &Path) -> Result<String, Error> {
    // A byte order mark overrides this. Without one, JSON's first character is ASCII.
    let unmarked = match bytes {
        [1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = unmarked.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let problem = format!("this isn't {} text: save the file as UTF-8", encoding.name());
    Err(Error::Load(error_after(before, LoadProblem::Syntax(problem))).in_file(path))
}

/// Replaces a file's contents, as [`Engine::save`](crate::Engine::save) does. If the write fails or
/// the program is killed, the old contents stay intact.
///
/// The file keeps its permissions, and a symbolic link stays a link.
///
/// # Errors
///
/// Returns [`Error::Io`] if the file is read-only or can't be written.
///
/// # Examples
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scores.txt");
/// venus_ecs::write_atomically(&path, "1200\n")?;
/// assert_eq!(std::fs::read_to_string(&path)?, "1200\n");
/// # anyhow::Ok(())
/// ```
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    let path = path.as_ref();
    let replaced = replace(path, contents.as_ref());
    replaced.map_err(|cause| Error::Io { path: path.to_owned(), writing: true, cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A rename would replace a device or a pipe, and not write to it.
        return fs::write(path, bytes);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);

    // `create_new` gives the usual permissions. tempfile's own files are private to their owner.
    let mut builder = tempfile::Builder::new();
    let mut new = builder.prefix(".venus-save-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.into_temp_path().persist(&path)?;
    // This makes the rename survive a power cut, on systems where a folder can be synced.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
