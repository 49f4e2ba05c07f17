//! Keeps a failed tick from costing the player their game.
//!
//! After an error the later subsystems don't run, so playing on blindly could kill the hero. The game
//! is saved and halted instead, until the player chooses to go on. A panic leaves the world unfit to
//! save, so it is first put back to a recent snapshot.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use venus_2d::prelude::*;

use crate::game::{Game, RECOVERY_SLOT};
use crate::host;

const GO_ON: [Key; 3] = [Key::Enter, Key::GamepadStart, Key::MouseLeft];

/// The most play that a panic takes back.
const SNAPSHOT_SECONDS: f32 = 1.0;

/// An error this soon after another is the same trouble, and doesn't halt the game again.
const QUIET_SECONDS: f32 = 5.0;

#[derive(Default)]
pub struct Recovery {
    /// The error that the game is halted for, and what the player can do.
    halt: Option<(String, String)>,
    /// The seconds of play for which errors are only shown.
    quiet: f32,
    snapshot: Option<Snapshot>,
    snapshot_age: f32,
    /// The game's count of loads when the snapshot was taken.
    loads: u32,
}

impl Recovery {
    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    pub fn go_on(&mut self) {
        self.halt = None;
    }

    /// Halts until the editor goes on, which has paused the game.
    pub fn leave_to_editor(&mut self, error: String) {
        self.halt = Some((error, "The editor has paused the game: press Play there.".to_owned()));
    }

    /// Runs a tick, and returns its error.
    pub fn guard(
        &mut self,
        game: &mut Game,
        tick: impl FnOnce(&mut Game) -> Result<()>,
    ) -> Option<String> {
        // In a browser a panic can't be caught.
        if !host::IS_BROWSER {
            self.renew_snapshot(game);
        }
        self.quiet -= game.dt;
        game.saves.is_failing = self.quiet > 0.0;
        let error = match panic::catch_unwind(AssertUnwindSafe(|| tick(game))) {
            Ok(Ok(())) => return None,
            Ok(Err(error)) => format!("{error:#}"),
            Err(payload) => {
                if let Some(snapshot) = &self.snapshot {
                    game.engine.restore(snapshot);
                }
                self.quiet = 0.0;
                format!("the game panicked, and went back a moment: {}", panic_message(&*payload))
            }
        };
        game.notices.warn(error.clone());
        game.saves.is_failing = true;
        if std::mem::replace(&mut self.quiet, QUIET_SECONDS) <= 0.0 {
            let saved = rescue(game);
            self.halt = Some((error.clone(), format!("{saved}. Press Enter to go on.")));
        }
        Some(error)
    }

    /// Keeps the messages on the screen, until the player goes on.
    pub fn update(&mut self, game: &mut Game) {
        // Menus and the editor change the world without a tick, so this counts real time.
        self.snapshot_age += game.frame_seconds;
        let Some((error, advice)) = &self.halt else { return };
        if GO_ON.iter().any(|&key| game.devices.take_press(key)) {
            self.halt = None;
        } else {
            game.notices.warn(error.clone());
            game.notify(advice, 0.1);
        }
    }

    fn renew_snapshot(&mut self, game: &Game) {
        match &mut self.snapshot {
            Some(_) if self.snapshot_age < SNAPSHOT_SECONDS && self.loads == game.saves.loads => {
                return;
            }
            Some(snapshot) => game.engine.snapshot_into(snapshot),
            None => self.snapshot = Some(game.engine.snapshot()),
        }
        (self.snapshot_age, self.loads) = (0.0, game.saves.loads);
    }
}

/// Saves the game after an error, and prints and returns what came of that.
pub fn rescue(game: &mut Game) -> String {
    let outcome = if game.flags.first_of(&["--replay"]).is_some() {
        "the replay has stopped".to_owned()
    } else {
        let saved = game
            .save(RECOVERY_SLOT)
            .map(|()| format!("the game is saved in the slot {RECOVERY_SLOT:?}"));
        saved.unwrap_or_else(|error| format!("{error:#}"))
    };
    host::print_warning(&outcome);
    outcome
}

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref().copied()).unwrap_or("it gave no reason")
}
