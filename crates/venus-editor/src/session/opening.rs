//! Replaces the level, and takes snapshots of it for saving.

use venus_2d::prelude::*;

use super::{Mode, Session, keep_history, timeline, undo, with_level_settings};
use crate::error::{ApiError, ApiResult};
use crate::level::Pins;

pub enum Source {
    File(String),
    /// The text of a level that was never saved.
    Recovered(String),
    Template(Option<String>),
}

/// What a recovery file should hold.
pub enum Unsaved {
    Nothing,
    Same,
    /// The level, with the number of its last edit.
    Level(Box<Snapshot>, u64),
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
        let message = "the current level has unsaved changes";
        ApiError::unless_forced(self.undo_stack.is_unsaved(), "unsaved", force, message)?;
        let wipes_game = self.has_played && matches!(source, Source::Template(_));
        ApiError::unless_forced(
            wipes_game,
            "unsaved",
            force,
            "the running game would be replaced, with all its progress",
        )?;
        self.stop(engine);
        keep_history(engine);
        // Start from the empty world, or the previous level's resources would remain.
        let fill = |engine: &mut Engine| {
            engine.restore(&self.empty_world);
            match &source {
                Source::File(text) | Source::Recovered(text) => engine.deserialize(text)?,
                Source::Template(None) => {}
                Source::Template(Some(wanted)) => {
                    match self.setup.templates.iter_mut().find(|(name, _)| name == wanted) {
                        Some((_, fill)) => fill(engine)?,
                        None => bail!("there is no template {wanted:?}"),
                    }
                }
            }
            Ok(true)
        };
        undo::step(engine, timeline::OPENING, |engine| with_level_settings(engine, fill))?;
        self.undo_stack.restart();
        if matches!(source, Source::Recovered(_)) {
            self.undo_stack.saved_serial = None;
        }
        self.clipboard.forget_level();
        self.timeline.clear();
        self.tick_error = None;
        self.has_played = false;
        self.awaits_on_play = self.mode == Mode::Attached;
        self.revision += 1;
        Ok(level_snapshot(engine))
    }

    /// Adds the pins, which the server's thread has found in the file. Undo starts from here.
    pub fn finish_opening(&mut self, engine: &mut Engine, pins: Pins) {
        engine.edit(timeline::OPENING, |engine| engine.insert_resource(pins));
        if self.mode == Mode::Editing {
            engine.stop_history();
            keep_history(engine);
        }
        self.revision += 1;
    }

    /// Returns a snapshot of the level to write on another thread, the step to pass to `mark_saved`
    /// afterwards, and whether it has been played. `replaced` is the level that it would overwrite.
    pub fn snapshot_level(
        &mut self,
        engine: &mut Engine,
        replaced: Option<&str>,
        force: &[String],
    ) -> ApiResult<(Snapshot, u64, bool)> {
        self.ensure_not_playing("save")?;
        if let Some(name) = replaced {
            let message = format!(
                "the game has been played since {name} was opened, and may be in another level by now. Saving would replace {name} with the world as it is now"
            );
            ApiError::unless_forced(self.has_played, "played", force, message)?;
        }
        Ok((level_snapshot(engine), self.undo_stack.current_serial(), self.has_played))
    }

    pub fn mark_saved(&mut self, step: u64) {
        self.undo_stack.saved_serial = Some(step);
    }

    /// `known` is the edit that the recovery file has.
    pub fn unsaved_level(&self, engine: &mut Engine, known: Option<u64>) -> Unsaved {
        let serial = self.undo_stack.current_serial();
        match &self.level_before_play {
            _ if !self.undo_stack.is_unsaved() => Unsaved::Nothing,
            _ if known == Some(serial) => Unsaved::Same,
            Some(level) => Unsaved::Level(Box::new(level.clone()), serial),
            None => Unsaved::Level(Box::new(level_snapshot(engine)), serial),
        }
    }
}

pub fn level_snapshot(engine: &mut Engine) -> Snapshot {
    with_level_settings(engine, |engine| engine.snapshot())
}
