//! Plays, pauses, steps and stops the level.

use serde::Deserialize;
use venus_2d::prelude::*;

use super::{Mode, Session};
use crate::error::{ApiError, ApiResult};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    down: Vec<Key>,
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

    /// Starts or resumes play. With `ticks`, it runs only that many ticks and then pauses.
    pub fn play(&mut self, engine: &mut Engine, ticks: Option<u32>) -> ApiResult<()> {
        if self.mode == Mode::Editing {
            engine.begin_edit("play");
            self.mode = Mode::Playing;
            self.set_subsystems_enabled(engine, true);
            // Restoring counts as a load, which makes subsystems build their caches.
            engine.restore(&engine.snapshot());
            self.monitor.restart(engine);
            self.devices = Devices::new();
            self.keys_down.clear();
            if let Some(on_play) = &mut self.setup.on_play
                && let Err(error) = on_play(engine)
            {
                self.stop(engine);
                return Err(error.into());
            }
        }
        self.is_paused = ticks.is_some();
        self.tick_error = None;
        self.requested_ticks += ticks.unwrap_or(0);
        self.revision += 1;
        if self.mode == Mode::Playing {
            for _ in 0..std::mem::take(&mut self.requested_ticks) {
                self.tick(engine);
            }
        }
        Ok(())
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        if self.mode == Mode::Playing {
            self.set_subsystems_enabled(engine, false);
            engine.discard_edit();
            engine.end_edit();
            engine.discard_input();
            self.mode = Mode::Editing;
            self.is_paused = true;
            self.tick_error = None;
            self.revision += 1;
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused
    }

    pub fn ticks_to_run(&mut self, due: u32) -> u32 {
        let ticks =
            std::mem::take(&mut self.requested_ticks) + if self.is_paused { 0 } else { due };
        self.revision += u64::from(ticks);
        ticks
    }

    /// Runs one tick. An error pauses the level, and a panic is caught so that unsaved work isn't
    /// lost.
    pub fn tick(&mut self, engine: &mut Engine) {
        if self.tick_error.is_some() {
            return;
        }
        // This fails only if the game has no `Controls`, and then it needs no keys.
        let _ = self.devices.feed(engine, 1);
        let step = std::panic::AssertUnwindSafe(|| {
            engine.step(self.setup.dt).map_err(|error| error.to_string())
        });
        let result = std::panic::catch_unwind(step)
            .unwrap_or_else(|_| Err("the game panicked: its output says why".into()));
        self.tick_error = result.err();
        self.is_paused |= self.tick_error.is_some();
        self.monitor.collect(engine);
    }

    pub fn set_keys(&mut self, Keys { down }: Keys) {
        for &key in &self.keys_down {
            if !down.contains(&key) {
                self.devices.release(key);
            }
        }
        for &key in &down {
            self.devices.press(key);
        }
        self.keys_down = down;
    }
}
