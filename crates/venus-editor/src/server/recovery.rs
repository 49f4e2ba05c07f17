//! Keeps unsaved work in a file, so that it outlasts Ctrl+C and crashes.
//!
//! The file is the level as Save would write it. Each run of the editor has its own, so that no later
//! run overwrites what an earlier one has left.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use venus_ecs::prelude::*;

use crate::folder::{Folder, Kind, RECOVERY_PREFIX};

#[derive(Default)]
pub struct Recovery {
    /// This run's file.
    file: Option<String>,
    /// The last edit that it holds.
    pub serial: Option<u64>,
    pub error: Option<String>,
}

/// Returns the name of the level in a recovery file, unless it had none.
pub fn level_name(file: &str) -> Option<&str> {
    file.strip_prefix(RECOVERY_PREFIX)?.split_once('-').map(|(_, name)| name)
}

impl Recovery {
    pub fn write(
        &mut self,
        folder: &Folder,
        level: Option<&str>,
        text: &str,
        serial: u64,
    ) -> Result<()> {
        let file = self.file.get_or_insert_with(|| {
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
            format!(
                "{RECOVERY_PREFIX}{now}{}",
                level.map_or(".json".to_owned(), |name| format!("-{name}"))
            )
        });
        folder.write(Kind::Recovery, file, text)?;
        self.serial = Some(serial);
        Ok(())
    }

    /// Deletes this run's file, whose work has been saved or discarded.
    pub fn discard(&mut self, folder: &Folder) {
        let removed = std::mem::take(self).file.map(|file| folder.remove(Kind::Recovery, &file));
        self.error = removed.and_then(Result::err).map(|error| format!("{error:#}"));
    }

    pub fn adopt(&mut self, file: String) {
        self.file = Some(file);
    }

    /// Lists the files of other runs, the latest first.
    pub fn others(&self, folder: &Folder) -> Result<Value> {
        let files = folder
            .names(Kind::Recovery)?
            .into_iter()
            .rev()
            .filter(|file| Some(file) != self.file.as_ref());
        let described = files.map(|file| {
            let written = folder.stamp(Kind::Recovery, &file).and_then(|(_, time)| time?.duration_since(UNIX_EPOCH).ok());
            json!({"file": file, "name": level_name(&file), "time": written.map(|time| time.as_secs())})
        });
        Ok(described.collect())
    }
}
