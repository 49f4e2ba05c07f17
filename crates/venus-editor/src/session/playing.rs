//! Plays, pauses, steps and stops the level.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use venus_2d::prelude::*;

use super::opening::level_snapshot;
use super::{HISTORY_BYTES, Mode, Session};
use crate::error::{ApiError, ApiResult};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    down: Vec<Key>,
    /// The mouse's position in the world.
    pointer: Option<Vec2>,
}

impl Session {
    pub(super) fn ensure_not_playing(&self, action: &str) -> ApiResult<()> {
        match self.mode {
            Mode::Playing => Err(ApiError::new(
                409,
                format!("the level is being played: stop it, then {action}"),
            )),
            Mode::Editing | Mode::Attached => Ok(()),
        }
    }

    /// Sets the edited level aside, and enables the game's subsystems.
    pub(super) fn leave_level(&mut self, engine: &mut Engine) {
        self.level_before_play = self.undo_stack.is_unsaved().then(|| level_snapshot(engine));
        engine.branch_history(HISTORY_BYTES);
        self.mode = Mode::Playing;
        self.set_subsystems_enabled(engine, true);
        // Restoring counts as a load, which makes subsystems build their caches.
        engine.restore(&engine.snapshot());
        self.monitor.restart(engine);
        engine.take_event_log();
        self.devices = Devices::new();
        self.keys_down.clear();
    }

    /// Starts or resumes play. With `ticks`, it runs only that many ticks and then pauses.
    pub fn play(&mut self, engine: &mut Engine, ticks: Option<u32>) -> ApiResult<()> {
        if self.mode == Mode::Editing {
            self.leave_level(engine);
            if let Err(error) = self.run_on_play(engine) {
                self.stop(engine);
                return Err(error.into());
            }
        }
        self.is_paused = ticks.is_some();
        self.tick_error = None;
        self.requested_ticks += ticks.unwrap_or(0);
        self.revision += 1;
        if self.mode == Mode::Playing {
            for _ in 0..self.ticks_to_run(engine, 0) {
                self.tick(engine);
            }
        }
        Ok(())
    }

    fn run_on_play(&mut self, engine: &mut Engine) -> Result<()> {
        self.setup.on_play.as_mut().map_or(Ok(()), |on_play| on_play(engine))
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    pub fn fail(&mut self, error: String) {
        self.tick_error = Some(error);
        self.is_paused = true;
        self.revision += 1;
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        if self.mode == Mode::Playing {
            self.set_subsystems_enabled(engine, false);
            engine.discard_branch();
            engine.discard_input();
            self.timeline.clear();
            self.level_before_play = None;
            self.mode = Mode::Editing;
            self.is_paused = true;
            self.tick_error = None;
            self.revision += 1;
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused
    }

    pub fn ticks_to_run(&mut self, engine: &mut Engine, due: u32) -> u32 {
        let ticks =
            std::mem::take(&mut self.requested_ticks) + if self.is_paused { 0 } else { due };
        if ticks == 0 {
            return 0;
        }
        self.revision += u64::from(ticks);
        self.has_played = self.mode == Mode::Attached;
        self.timeline.forget_future(engine);
        if std::mem::take(&mut self.awaits_on_play)
            && let Err(error) = self.run_on_play(engine)
        {
            self.fail(format!("{error:#}"));
            return 0;
        }
        ticks
    }

    /// Runs one tick, or plays the next one of a recording.
    pub fn tick(&mut self, engine: &mut Engine) {
        if self.tick_error.is_some() {
            return;
        }
        self.guarded(engine, |session, engine| {
            if let Some(replay) = session.timeline.replay() {
                session.is_paused |= !replay.step(engine)?;
                return Ok(());
            }
            // This fails only if the game has no `Controls`, and then it needs no keys.
            let _ = session.devices.feed(engine, 1);
            Ok(engine.step(session.setup.dt)?)
        });
    }

    /// Runs the game's code. An error pauses the level, and a panic is caught so that unsaved work isn't lost.
    pub(super) fn guarded(
        &mut self,
        engine: &mut Engine,
        run: impl FnOnce(&mut Self, &mut Engine) -> Result<()>,
    ) {
        match catch_unwind(AssertUnwindSafe(|| run(self, engine))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.fail(error.to_string()),
            Err(_) => self.fail("the game panicked: its output says why".into()),
        }
        self.collect_events(engine);
    }

    pub fn collect_events(&mut self, engine: &mut Engine) {
        self.monitor.collect(engine);
        self.timeline.collect(engine);
    }

    pub fn set_keys(&mut self, Keys { down, pointer }: Keys) {
        for &key in &self.keys_down {
            if !down.contains(&key) {
                self.devices.release(key);
            }
        }
        for &key in &down {
            self.devices.press(key);
        }
        self.keys_down = down;
        self.devices.pointer =
            pointer.filter(|pointer| pointer.is_finite()).unwrap_or(self.devices.pointer);
    }
}
