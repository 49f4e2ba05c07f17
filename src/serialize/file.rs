//! Files on disk: reading them in any encoding that editors write, and replacing them whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::SaveSettings;
use super::document::{Loaded, error_after, too_large};
use crate::error::{Error, LoadProblem};

pub fn read_text(path: &Path, settings: &SaveSettings) -> Result<String, Error> {
    decode(read_bytes(path, settings)?).map_err(|error| Error::Load(error).in_file(path))
}

/// Like `read_text`, for a file that a crash may have cut within a letter.
pub fn read_log(path: &Path) -> Result<String, Error> {
    let mut bytes = read_bytes(path, &SaveSettings::default())?;
    if let Err(cut) = str::from_utf8(&bytes)
        && cut.error_len().is_none()
    {
        bytes.truncate(cut.valid_up_to());
    }
    decode(bytes).map_err(|error| Error::Load(error).in_file(path))
}

fn read_bytes(path: &Path, settings: &SaveSettings) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::Io { path: path.to_owned(), writing: false, cause };
    let file = File::open(path).map_err(failed)?;
    let limit = settings.max_bytes as u64;
    let stated = file.metadata().map_err(failed)?.len();
    let mut bytes = Vec::new();
    if stated <= limit {
        bytes.reserve_exact(stated as usize);
        // A pipe or a device states no length.
        file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    }
    let fits = stated.max(bytes.len() as u64) <= limit;
    if fits { Ok(bytes) } else { Err(Error::Load(too_large(settings)).in_file(path)) }
}

/// JSON starts with an ASCII character, so a zero byte tells UTF-16 even without a byte order mark.
fn decode(bytes: Vec<u8>) -> Loaded<String> {
    let undecodable = |before: &str, encoding| {
        let problem = format!("this isn't {encoding} text: save the file as UTF-8");
        error_after(before, LoadProblem::Syntax(problem))
    };
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                undecodable(&String::from_utf8_lossy(valid), "UTF-8")
            });
        }
    };
    let (units, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(units.len());
    for letter in char::decode_utf16(units.iter().copied().map(unit)) {
        text.push(letter.map_err(|_| undecodable(&text, "UTF-16"))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(undecodable(&text, "UTF-16")) }
}

/// Writes beside the file, syncs and renames, so that the old file stays whole until the new is.
pub fn write_whole(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, text.as_bytes()).map_err(|cause| Error::Io {
        path: path.to_owned(),
        writing: true,
        cause,
    })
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
    // A link stays a link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (draft_path, mut draft) = create_beside(&path)?;
    let written = old
        .map_or(Ok(()), |old| draft.set_permissions(old.permissions()))
        .and_then(|()| draft.write_all(bytes))
        .and_then(|()| draft.sync_all());
    drop(draft);
    if let Err(error) = written.and_then(|()| fs::rename(&draft_path, &path)) {
        let _ = fs::remove_file(&draft_path);
        return Err(error);
    }
    // This makes the rename last through a power cut, where the system lets a folder be synced.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let _ = File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all());
    Ok(())
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".venus-save-{number}.tmp"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((draft, created?)),
        }
    }
}
