//! Reads text files, and replaces files atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::load::{error_after, too_large};
use crate::error::{Error, LoadProblem};
use crate::world::SaveSettings;

pub fn read_text(path: &Path, settings: &SaveSettings) -> Result<String, Error> {
    decode(&read_bytes(path, settings)?, path)
}

/// Decodes a file that a crash may have truncated in the middle of a character.
pub fn decode_log(bytes: &[u8], path: &Path) -> Result<String, Error> {
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => decode(&bytes[..error.valid_up_to()], path),
        _ => decode(bytes, path),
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
    let path = follow_links(path)?;
    let folder = path.parent().unwrap_or(&path);

    // `create_new` gives the usual permissions. tempfile's own files are private to their owner.
    let mut builder = tempfile::Builder::new();
    let mut new = builder.prefix(".venus-save-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file()
        .sync_all()
        .or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })?;
    let mut new = new.into_temp_path();
    retry_while(is_blocked, || fs::rename(&new, &path))?;
    new.disable_cleanup(true);
    // This makes the rename survive a power cut, on systems where a folder can be synced.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Returns the file that `path` finally names, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    // This is Linux's own limit.
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// On macOS a sync is `F_FULLFSYNC`, which network shares and some other file systems refuse.
fn is_unsupported(error: &io::Error) -> bool {
    const ENOTTY: i32 = 25;
    const ENOTSUP: i32 = 45;
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
        || (cfg!(target_vendor = "apple") && matches!(error.raw_os_error(), Some(ENOTTY | ENOTSUP)))
}

/// On Windows, a virus scanner or an indexer blocks a rename while it has either file open.
fn is_blocked(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows)
        && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

/// Repeats `attempt` for about two seconds, with growing pauses.
fn retry_while(
    is_temporary: fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    for doublings in 0..11 {
        match attempt() {
            Err(error) if is_temporary(&error) => {
                std::thread::sleep(Duration::from_millis(1 << doublings))
            }
            outcome => return outcome,
        }
    }
    attempt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_blocked_rename_is_retried() {
        use io::ErrorKind::{NotFound, ResourceBusy};
        let is_busy = |error: &io::Error| error.kind() == ResourceBusy;
        let mut failures = vec![ResourceBusy; 3];
        assert!(
            retry_while(is_busy, || failures.pop().map_or(Ok(()), |kind| Err(kind.into()))).is_ok()
        );
        let mut failures = vec![ResourceBusy, NotFound];
        let outcome =
            retry_while(is_busy, || failures.pop().map_or(Ok(()), |kind| Err(kind.into())));
        assert_eq!((outcome.unwrap_err().kind(), failures.len()), (NotFound, 1));
    }

    #[test]
    fn a_refused_sync_is_told_from_a_failed_one() {
        assert!(is_unsupported(&io::ErrorKind::Unsupported.into()));
        assert!(!is_unsupported(&io::ErrorKind::StorageFull.into()));
    }
}
