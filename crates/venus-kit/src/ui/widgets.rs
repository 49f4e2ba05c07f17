//! The widgets.

use std::ops::RangeInclusive;

use venus_2d::Picture;

use super::Ui;
use super::item::{Event, Item, Kind, List};
use super::text_entry::{Entry, KEYBOARD};
use crate::theme::sound;

/// # Widgets
impl Ui {
    /// Adds centred text, which wraps.
    pub fn label(&mut self, text: &str) {
        self.add(text, Kind::Label);
    }

    /// Adds centred text in the theme's style for headings.
    pub fn heading(&mut self, text: &str) {
        self.add(text, Kind::Heading);
    }

    /// Adds a picture, at its own size.
    #[doc(alias = "image")]
    pub fn picture(&mut self, picture: &Picture) {
        self.add("", Kind::Picture(picture.clone()));
    }

    /// Adds empty space of this height, or in a row of this width.
    pub fn space(&mut self, length: f32) {
        self.add("", Kind::Space(length.max(0.0)));
    }

    /// Adds a button, and returns whether it was pressed.
    pub fn button(&mut self, label: &str) -> bool {
        self.button_with(label, "")
    }

    /// Like [`button`](Self::button), with more text at its right end.
    pub fn button_with(&mut self, label: &str, detail: &str) -> bool {
        let is_pressed = self.take_press();
        self.add(label, Kind::Button { detail: detail.to_owned() });
        is_pressed
    }

    /// Adds a switch, and returns whether `value` has changed.
    #[doc(alias = "checkbox")]
    pub fn toggle(&mut self, label: &str, value: &mut bool) -> bool {
        let is_pressed = self.take_press();
        *value ^= is_pressed;
        self.add(label, Kind::Toggle(*value));
        is_pressed
    }

    /// Adds a slider that moves by `step`, and returns whether `value` has changed. With a step of 0, a
    /// drag is continuous, and a key moves it by a twentieth.
    pub fn slider(
        &mut self,
        label: &str,
        value: &mut f32,
        range: RangeInclusive<f32>,
        step: f32,
    ) -> bool {
        let ((low, high), old) = (range.into_inner(), *value);
        let wanted = match self.event() {
            Some(Event::Drag(part)) => Some(low + (high - low) * part),
            Some(Event::Step(sign)) => {
                Some(old + sign as f32 * if step > 0.0 { step } else { (high - low) / 20.0 })
            }
            _ => None,
        };
        if let Some(wanted) = wanted {
            // Dividing by the reciprocal gives 0.9, where multiplying by 0.1 gives 0.90000004.
            let stepped = low + ((wanted - low) / step).round() / step.recip();
            *value =
                if wanted >= high || step <= 0.0 { wanted } else { stepped }.max(low).min(high);
        }
        let part = (*value - low) / (high - low);
        self.add(label, Kind::Slider(if part > 0.0 { part.min(1.0) } else { 0.0 }));
        let has_changed = wanted.is_some() && *value != old;
        if has_changed && step > 0.0 {
            self.frame.sound = sound(&self.theme.focus_sound);
        }
        has_changed
    }

    /// Adds a field for a line of at most `max_length` characters, and returns whether the player has
    /// just finished editing it. Only then is `text` changed. For a gamepad or a finger, it shows a
    /// keyboard.
    #[doc(alias("input", "line_edit"))]
    pub fn text_field(&mut self, label: &str, text: &mut String, max_length: usize) -> bool {
        let (index, mut is_done) = (self.frame.items.len(), false);
        if let Some((_, typed)) = self.frame.typed.take_if(|typed| typed.0 == index) {
            (*text, is_done) = (typed, true);
        }
        if self.take_press() {
            self.forget(KEYBOARD);
            self.entry = Some(Entry::new(
                (&self.menu, index),
                label,
                text,
                max_length,
                self.reader.lacks_keyboard,
            ));
        }
        let edited = self.entry.as_ref().and_then(|entry| entry.text_of(index));
        self.add(
            label,
            Kind::Field { text: edited.unwrap_or(text).to_owned(), is_edited: edited.is_some() },
        );
        is_done
    }

    /// Adds a list that shows `rows` of its entries at a time, or as many as fit the view. It returns
    /// whether an entry was pressed, which makes that one `selected`. Left and right leave the list.
    pub fn list(&mut self, entries: &[impl AsRef<str>], selected: &mut usize, rows: usize) -> bool {
        let (index, count, rows) =
            (self.frame.items.len(), entries.len(), rows.min(self.frame.max_rows).max(1));
        let last = count.saturating_sub(1);
        let has_focus = self.cursors.get(&self.menu).is_some_and(|cursor| cursor.focus == index);
        let (mut first, old_cursor, mut width) =
            match self.shown.items.get(index).map(|item| &item.kind) {
                Some(Kind::List(list)) => {
                    (list.first, (list.selected == *selected).then_some(list.cursor), list.width)
                }
                _ => (0, None, 0.0),
            };
        let mut cursor = old_cursor.filter(|_| has_focus).unwrap_or(*selected);
        match self.event() {
            Some(Event::Step(steps)) => {
                cursor = cursor.saturating_add_signed(steps as isize);
                self.frame.sound = sound(&self.theme.focus_sound);
            }
            Some(Event::Pick(index)) => cursor = index,
            Some(Event::Scroll(rows)) => first = first.saturating_add_signed(rows as isize),
            _ => {}
        }
        let cursor = cursor.min(last);
        if old_cursor != Some(cursor) {
            first = first.min(cursor).max((cursor + 1).saturating_sub(rows));
        }
        let (first, is_pressed) =
            (first.min(count.saturating_sub(rows)), count > 0 && self.take_press());
        if is_pressed {
            *selected = cursor;
        }
        let shown: Vec<_> = entries[first..].iter().take(rows).map(AsRef::as_ref).collect();
        let longest = entries.iter().map(AsRef::as_ref).max_by_key(|entry| entry.len());
        for entry in shown.iter().copied().chain(longest) {
            width = self.theme.text.measure(entry).x.ceil().max(width);
        }
        let entries = shown.into_iter().map(str::to_owned).collect();
        self.add(
            "",
            Kind::List(List { entries, first, selected: *selected, cursor, width, count, rows }),
        );
        is_pressed
    }

    pub(super) fn add(&mut self, label: &str, kind: Kind) {
        let is_beside = self.frame.row_start.is_some_and(|start| start < self.frame.items.len());
        let is_enabled = !self.frame.is_disabled;
        self.frame.items.push(Item {
            kind,
            label: label.to_owned(),
            is_beside,
            is_enabled,
            area: None,
            lines: None,
        });
    }

    /// Returns the event for the widget that is added next. While a field is edited, there is none.
    fn event(&self) -> Option<Event> {
        let (index, event) = self.frame.event?;
        (index == self.frame.items.len() && !self.frame.is_disabled && self.entry.is_none())
            .then_some(event)
    }

    fn take_press(&mut self) -> bool {
        let is_pressed = matches!(self.event(), Some(Event::Press | Event::Pick(_)));
        if is_pressed {
            self.frame.sound = sound(&self.theme.press_sound);
        }
        is_pressed
    }
}
