//! Writes files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// Also creates the file's folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let written =
        fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| fs::write(path, bytes));
    written.with_context(|| format!("can't write {}", path.display()))
}
