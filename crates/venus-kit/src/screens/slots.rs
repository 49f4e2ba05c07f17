//! The screen that starts, continues and deletes saved games.

use std::time::UNIX_EPOCH;

use venus_app::prelude::*;

use super::running::{Running, Screen};

const AUTOSAVE_SECONDS: f32 = 30.0;

impl Running {
    pub(super) fn open_slots(&mut self, game: &Game) -> Result<()> {
        self.slots = game.slots()?;
        self.stack.push(Screen::Slots);
        Ok(())
    }

    pub(super) fn slots(&mut self, game: &mut Game) -> Result<()> {
        self.heading("Choose a slot");
        let mut names: Vec<_> = (1..=self.screens.slots).map(|number| number.to_string()).collect();
        // The app sets saves aside under other names, such as "recovery", and those must be in reach.
        let others: Vec<_> = self
            .slots
            .iter()
            .map(|slot| slot.name.clone())
            .filter(|name| !names.contains(name))
            .collect();
        names.extend(others);
        let (mut chosen, delete) = (None, self.say("Delete"));
        for name in names {
            let slot = self.slots.iter().find(|slot| slot.name == name);
            let (summary, time) = match slot {
                None => (self.say("New game"), " ".into()),
                // Its first line, which has the summary and the time, is damaged.
                Some(slot) if slot.saved_at == UNIX_EPOCH => (self.say("Unknown save"), " ".into()),
                Some(slot) => {
                    (slot.summary.clone(), clock(slot.ticks as f64 * f64::from(game.dt())))
                }
            };
            let label = format!("{name}   {summary}");
            let (plays, deletes) = self
                .ui
                .row(|ui| (ui.button_with(&label, &time), slot.is_some() && ui.button(&delete)));
            if deletes {
                self.stack.push(Screen::Delete(name));
            } else if plays {
                chosen = Some(name);
            }
        }
        self.back_button();
        chosen.map_or(Ok(()), |slot| self.play_slot(game, &slot))
    }

    fn play_slot(&mut self, game: &mut Game, slot: &str) -> Result<()> {
        // Another window may have saved in it since the list was made.
        let exists = game.slots()?.iter().any(|other| other.name == slot);
        self.begin_game(game, |running, game| {
            if exists {
                game.load(slot)?
            } else {
                running.new_game(game)?
            }
            // Play must never begin without this.
            game.autosave(slot, AUTOSAVE_SECONDS)?;
            running.has_slot = true;
            Ok(())
        })?;
        if exists { Ok(()) } else { game.save(slot) }
    }

    pub(super) fn delete(&mut self, game: &mut Game, slot: &str) -> Result<()> {
        self.heading("Delete this game for good?");
        let summary =
            self.slots.iter().find(|other| other.name == slot).map_or("", |slot| &slot.summary);
        self.ui.label(&format!("{slot}   {summary}"));
        self.back_button();
        if self.button("Delete") {
            self.stack.pop();
            game.delete_slot(slot)?;
            self.slots = game.slots()?;
        }
        Ok(())
    }
}

fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
