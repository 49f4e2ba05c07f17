//! Replaces the level, and takes snapshots of it for saving.

use venus_2d::prelude::*;

use super::{HISTORY_BYTES, Mode, Session, with_level_settings};
use crate::error::{ApiError, ApiResult};

pub enum Source {
    Text(String),
    Template(Option<String>),
}

impl Session {
    pub fn template_names(&self) -> Vec<String> {
        self.setup.templates.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Replaces the level, and returns a snapshot of the new one. After an error, the old level is
    /// unchanged.
    pub fn open(
        &mut self,
        engine: &mut Engine,
        source: Source,
        force: &[String],
    ) -> ApiResult<Snapshot> {
        ApiError::unless_forced(
            self.undo_stack.is_unsaved(),
            "unsaved",
            force,
            "the current level has unsaved changes",
        )?;
        self.stop(engine);
        // Start from the empty world, or the previous level's resources would remain.
        let fill = |engine: &mut Engine| {
            engine.restore(&self.empty_world);
            match &source {
                Source::Text(text) => Ok(engine.deserialize(text)?),
                Source::Template(None) => Ok(()),
                Source::Template(Some(wanted)) => {
                    match self.setup.templates.iter_mut().find(|(name, _)| name == wanted) {
                        Some((_, fill)) => fill(engine),
                        None => bail!("there is no template {wanted:?}"),
                    }
                }
            }
        };
        let before = engine.snapshot();
        engine.begin_edit("open");
        let filled = with_level_settings(engine, fill);
        if filled.is_err() {
            if engine.has_history() {
                engine.discard_edit();
            } else {
                engine.restore(&before);
            }
        }
        engine.end_edit();
        filled?;
        if self.mode == Mode::Editing {
            engine.stop_history();
            engine.start_history(HISTORY_BYTES);
        }
        self.undo_stack.restart();
        self.revision += 1;
        Ok(with_level_settings(engine, |engine| engine.snapshot()))
    }

    /// Returns a snapshot of the level to write on another thread, and the step to pass to
    /// `mark_saved` afterwards.
    pub fn snapshot_level(&mut self, engine: &mut Engine) -> ApiResult<(Snapshot, u64)> {
        self.ensure_not_playing("save")?;
        Ok((
            with_level_settings(engine, |engine| engine.snapshot()),
            self.undo_stack.current_serial(),
        ))
    }

    pub fn mark_saved(&mut self, step: u64) {
        self.undo_stack.saved_serial = step;
    }
}
