//! Saves a game by itself, without ever replacing a save that is worth more.

use venus_2d::prelude::*;

use super::Game;
use super::saves::cant_save;
use crate::storage::{Slots, check_name, fingerprint};

/// The slot for a world in which something went wrong.
pub const RECOVERY_SLOT: &str = "recovery";

#[derive(Default)]
pub struct Autosave {
    slot: String,
    seconds: f32,
    /// The seconds of play since the last attempt.
    played: f32,
    /// The fingerprint of the world at the last autosave, or at the start.
    saved: Option<u64>,
    /// Whether a player has pressed anything since this run last saved in the slot.
    has_input: bool,
    /// The slot that is used while another window has the real one.
    copy: Option<String>,
}

/// # Autosaves
impl Game {
    /// Saves in this slot after every `seconds` of play, when the window is hidden or loses focus,
    /// and at the end. It does nothing in a run with `--load`, `--replay` or the editor, whose world
    /// isn't the player's own.
    ///
    /// If two windows of the game save in the slot, the one that was played last keeps it. The other's
    /// save goes to a slot such as `"auto copy 1"`, with a warning.
    ///
    /// # Errors
    ///
    /// Returns an error if the slot's name is invalid.
    pub fn autosave(&mut self, slot: &str, seconds: f32) -> Result<()> {
        check_name("slot", slot)?;
        if !self.has_foreign_world() {
            // A slot that can't be read now counts as another window's later, and so is left alone.
            let _ = self.saves.slots.look_at(&self.saves.store, slot);
            self.start_autosave(slot, seconds);
        }
        Ok(())
    }

    fn start_autosave(&mut self, slot: &str, seconds: f32) {
        let saved = self.engine.serialize().ok().map(|save| fingerprint(save.as_bytes()));
        self.saves.autosave =
            Some(Autosave { slot: slot.to_owned(), seconds, saved, ..Default::default() });
    }

    /// Saves any change in the [autosave](Self::autosave)'s slot at once. Without one, it does nothing.
    ///
    /// # Errors
    ///
    /// Fails as [`save`](Self::save) does.
    pub fn autosave_now(&mut self) -> Result<()> {
        self.advance_autosave(0.0, true)
    }

    /// Stops saving automatically, as on the way back to a title screen.
    pub fn stop_autosave(&mut self) {
        self.saves.autosave = None;
    }

    /// Loads a slot if it exists, and then [autosaves](Self::autosave) in it every 30 seconds. Call it
    /// at the end of set-up, and the game goes on where the player left it.
    ///
    /// If the slot can't be loaded, that is a warning, and the game starts afresh. The unreadable
    /// save is kept, as a slot such as `"auto unreadable 1"`.
    ///
    /// # Errors
    ///
    /// Returns an error if the slot's name is invalid.
    #[doc(alias = "continue")]
    pub fn resume(&mut self, slot: &str) -> Result<()> {
        check_name("slot", slot)?;
        if self.has_foreign_world() {
            return Ok(());
        }
        let exists = Slots::exists(&self.saves.store, slot).unwrap_or(true);
        let loaded = if exists { self.load(slot) } else { Ok(()) };
        if exists && loaded.is_ok() {
            let place = self.saves.store.describe("");
            self.print(format!("resumed from the slot {slot:?}, in {place}"));
        }
        self.start_autosave(slot, 30.0);
        self.tolerate(loaded.context("the game starts afresh, and keeps the old save"))
    }

    pub(super) fn note_input(&mut self) -> Result<()> {
        let Some(autosave) = &mut self.saves.autosave else { return Ok(()) };
        for player in 0..self.players {
            if autosave.has_input {
                break;
            }
            let pad = Pad::of(&self.engine, player)?;
            let is_held = |(action, _)| pad.held(action).is_ok_and(|is_held| is_held);
            autosave.has_input = Bindings::of(&self.engine, 0)?.any(is_held);
        }
        Ok(())
    }

    /// Counts `seconds` of play, and saves if that is due. With `is_leaving`, any change at all is.
    pub(crate) fn advance_autosave(&mut self, seconds: f32, is_leaving: bool) -> Result<()> {
        let Some(mut autosave) = self.saves.autosave.take() else { return Ok(()) };
        autosave.played += seconds;
        let is_due = is_leaving || seconds > 0.0 && autosave.played >= autosave.seconds;
        let saved = if is_due { self.run_autosave(&mut autosave) } else { Ok(()) };
        let slot = &self.saves.autosave.insert(autosave).slot;
        saved.with_context(|| cant_save(slot))
    }

    fn run_autosave(&mut self, autosave: &mut Autosave) -> Result<()> {
        autosave.played = 0.0;
        let save = self.engine.serialize()?;
        let world = Some(fingerprint(save.as_bytes()));
        if world != autosave.saved {
            let slot = self.choose_slot(autosave)?;
            self.store_save(&slot, &save)?;
            autosave.has_input &= slot != autosave.slot;
            autosave.saved = world;
        }
        Ok(())
    }

    fn choose_slot(
        &mut self,
        Autosave { slot, has_input, copy, .. }: &mut Autosave,
    ) -> Result<String> {
        // The next start must not resume into the same error.
        if self.saves.is_failing {
            return Ok(RECOVERY_SLOT.to_owned());
        }
        let store = &mut self.saves.store;
        if self.saves.slots.is_foreign(store, slot)? {
            let clash = format!("another window has saved in the slot {slot:?}");
            if !*has_input {
                let name =
                    copy.clone().map_or_else(|| Slots::free_name(store, slot, "copy"), Ok)?;
                self.notices.warn(format!("{clash}, so this one saves in {name:?}"));
                return Ok(copy.insert(name).clone());
            }
            let name = Slots::set_aside(store, slot, "copy")?;
            self.notices.warn(format!("{clash}: its save is now {name:?}"));
        }
        Ok(slot.clone())
    }

    /// Returns whether the world comes from `--load`, `--replay` or the editor, and isn't the player's
    /// own. Such a run should skip its title screen.
    pub fn has_foreign_world(&self) -> bool {
        self.flags.first_of(&["--load", "--replay", "--edit", "--attach"]).is_some()
    }
}
