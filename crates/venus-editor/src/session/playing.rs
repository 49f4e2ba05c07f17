//! Plays, pauses, steps and stops the level.

use serde::Deserialize;
use venus_2d::prelude::*;

use super::{Mode, Session};
use crate::refusal::{Answer, Refusal};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    down: Vec<Key>,
}

impl Session {
    pub(super) fn ensure_not_playing(&self, verb: &str) -> Answer<()> {
        match self.mode {
            Mode::Playing => {
                Err(Refusal::new(409, format!("the level is being played: stop it, then {verb}")))
            }
            Mode::Editing | Mode::Attached => Ok(()),
        }
    }

    /// Runs on, or with `ticks` runs just those and pauses.
    pub fn play(&mut self, engine: &mut Engine, ticks: Option<u32>) -> Answer<()> {
        if self.mode == Mode::Editing {
            engine.begin_edit("play");
            self.mode = Mode::Playing;
            self.switch_subsystems(engine, true);
            // As after a load, so that subsystems build their caches.
            engine.restore(&engine.snapshot());
            self.monitor.restart(engine);
            (self.devices, self.keys_down) = Default::default();
            self.setup
                .on_play
                .as_mut()
                .map_or(Ok(()), |prepare| prepare(engine))
                .inspect_err(|_| self.stop(engine))?;
        }
        (self.is_paused, self.failure) = (ticks.is_some(), None);
        self.ticks_asked += ticks.unwrap_or(0);
        self.revision += 1;
        if self.mode == Mode::Playing {
            (0..std::mem::take(&mut self.ticks_asked)).for_each(|_| self.tick(engine));
        }
        Ok(())
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    pub fn stop(&mut self, engine: &mut Engine) {
        if self.mode == Mode::Playing {
            self.switch_subsystems(engine, false);
            engine.discard_edit();
            engine.end_edit();
            engine.discard_input();
            (self.mode, self.is_paused, self.failure) = (Mode::Editing, true, None);
            self.revision += 1;
        }
    }

    pub fn is_running(&self) -> bool {
        !self.is_paused
    }

    pub fn ticks_to_run(&mut self, due: u32) -> u32 {
        let ticks = std::mem::take(&mut self.ticks_asked) + if self.is_paused { 0 } else { due };
        self.revision += u64::from(ticks);
        ticks
    }

    /// A failure pauses the level, and a panic doesn't take the unsaved work with it.
    pub fn tick(&mut self, engine: &mut Engine) {
        if self.failure.is_some() {
            return;
        }
        // A game without controls takes no keys.
        let _ = self.devices.feed(engine, 1);
        let step = std::panic::AssertUnwindSafe(|| {
            engine.step(self.setup.dt).map_err(|error| error.to_string())
        });
        let outcome = std::panic::catch_unwind(step)
            .unwrap_or_else(|_| Err("the game panicked: its output says why".into()));
        self.failure = outcome.err();
        self.is_paused |= self.failure.is_some();
        self.monitor.collect(engine);
    }

    pub fn set_keys(&mut self, Keys { down }: Keys) {
        self.keys_down
            .iter()
            .filter(|key| !down.contains(key))
            .for_each(|&key| self.devices.release(key));
        down.iter().for_each(|&key| self.devices.press(key));
        self.keys_down = down;
    }
}
