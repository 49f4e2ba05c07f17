//! Edits a field's text, with the real keyboard or with one that is made of buttons.

use venus_2d::prelude::*;

use super::input::MenuInput;
use super::item::Kind;
use super::{Current, Ui};

/// The name of the menu that the on-screen keyboard is.
pub const KEYBOARD: &str = "\0keyboard";
const KEYS: [&str; 5] = ["qwertyuiop", "asdfghjkl'", "zxcvbnm,.-", "1234567890", "áäçéèíñóöü"];

pub struct Entry {
    /// The field's menu, and its index there.
    field: (String, usize),
    label: String,
    text: String,
    max_length: usize,
    has_keyboard: bool,
    has_shift: bool,
    is_done: bool,
}

impl Entry {
    pub fn new(
        (menu, index): (&str, usize),
        label: &str,
        text: &str,
        max_length: usize,
        has_keyboard: bool,
    ) -> Self {
        Self {
            field: (menu.to_owned(), index),
            label: label.to_owned(),
            text: text.to_owned(),
            // Text that is too long already may be shortened, but isn't cut.
            max_length: max_length.max(text.chars().count()),
            has_keyboard,
            has_shift: text.is_empty(),
            is_done: false,
        }
    }

    pub fn shows_keyboard(&self) -> bool {
        self.has_keyboard
    }

    pub fn text_of(&self, index: usize) -> Option<&str> {
        (self.field.1 == index).then_some(&self.text)
    }
}

impl Ui {
    /// Takes what was typed since the last frame, and ends the editing if the player has.
    pub(super) fn follow_entry(&mut self, menu: &str, devices: &Devices, input: &mut MenuInput) {
        let Some(mut entry) = self.entry.take().filter(|entry| entry.field.0 == menu) else {
            return;
        };
        entry.text = devices.text().unwrap_or(&entry.text).chars().take(entry.max_length).collect();
        let is_enter = input.confirm && !self.reader.lacks_keyboard;
        let leaves =
            input.confirm || input.is_pointer_pressed || input.tab != 0 || input.step.y != 0;
        if entry.is_done || is_enter || leaves && !entry.has_keyboard {
            // A click or a move goes on to its widget, but Enter must not begin the next edit.
            (self.frame.typed, input.confirm) = (Some((entry.field.1, entry.text)), false);
        } else if !std::mem::take(&mut input.back) {
            self.entry = Some(entry);
        }
    }

    /// Puts the on-screen keyboard in the place of the menu, and tells the devices what the text is.
    pub(super) fn finish_entry(&mut self, devices: &mut Devices) {
        let Some(mut entry) = self.entry.take() else {
            devices.end_text_entry();
            return;
        };
        if self.menu == KEYBOARD {
            let Current { event, sound, .. } = std::mem::take(&mut self.frame);
            self.frame = Current { event, sound, ..Current::default() };
            self.keyboard(&mut entry);
        }
        devices.start_text_entry(&entry.text);
        self.entry = Some(entry);
    }

    fn keyboard(&mut self, entry: &mut Entry) {
        self.add(&entry.label, Kind::Field { text: entry.text.clone(), is_edited: true });
        if let Some(field) = self.frame.items.last_mut() {
            field.is_enabled = false;
        }
        let mut typed = None;
        for keys in KEYS {
            let keys = if entry.has_shift { keys.to_uppercase() } else { keys.to_owned() };
            self.row(|ui| {
                for key in keys.chars() {
                    typed = ui.button(&key.to_string()).then_some(key).or(typed);
                }
            });
        }
        self.row(|ui| {
            entry.has_shift ^= ui.button("Aa");
            typed = ui.button("    Space    ").then_some(' ').or(typed);
            if ui.button("Del") {
                entry.text.pop();
            }
            entry.is_done = ui.button("OK");
        });
        if let Some(key) = typed.filter(|_| entry.text.chars().count() < entry.max_length) {
            entry.text.push(key);
            entry.has_shift = false;
        }
    }
}
