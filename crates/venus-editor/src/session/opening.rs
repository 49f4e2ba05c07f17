//! Replaces the level, and hands it out to be saved.

use venus_2d::prelude::*;

use super::{HISTORY_BYTES, Mode, Session, as_a_level};
use crate::refusal::{Answer, Refusal};

pub enum Source {
    Text(String),
    Template(Option<String>),
}

impl Session {
    pub fn template_names(&self) -> Vec<String> {
        self.setup.templates.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Replaces the level, and returns it as it was opened. After an error, the old one is as it was.
    pub fn open(
        &mut self,
        engine: &mut Engine,
        source: Source,
        force: &[String],
    ) -> Answer<Snapshot> {
        Refusal::unless_forced(
            self.steps.is_unsaved(),
            "unsaved",
            force,
            "the present level has unsaved changes",
        )?;
        self.stop(engine);
        // Or the last level's resources would stay.
        let fill = |engine: &mut Engine| {
            engine.restore(&self.blank);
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
        let filled = as_a_level(engine, fill);
        match (&filled, engine.has_history()) {
            (Ok(()), _) => {}
            (Err(_), true) => engine.discard_edit(),
            (Err(_), false) => engine.restore(&before),
        }
        engine.end_edit();
        filled?;
        if self.mode == Mode::Editing {
            engine.stop_history();
            engine.start_history(HISTORY_BYTES);
        }
        self.steps.restart();
        self.revision += 1;
        Ok(as_a_level(engine, |engine| engine.snapshot()))
    }

    /// The level, to be written on another thread; and what to tell `mark_saved` then.
    pub fn snapshot_level(&mut self, engine: &mut Engine) -> Answer<(Snapshot, u64)> {
        self.ensure_not_playing("save")?;
        Ok((as_a_level(engine, |engine| engine.snapshot()), self.steps.present()))
    }

    pub fn mark_saved(&mut self, step: u64) {
        self.steps.saved = step;
    }
}
