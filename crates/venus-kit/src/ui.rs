//! Menus, in the immediate mode: a menu is the code that lists its widgets in each frame.
//!
//! `begin` reads the devices, and aims what they did at the widgets of the previous frame, since only
//! those have places. Each widget's call adds an item, and takes the event that was aimed at its index.
//! `end` lays the items out in rows, and draws them. Nothing here is in the world.

mod input;
mod item;
mod layout;
mod navigation;
mod paint;
mod text_entry;
mod widgets;

use std::collections::BTreeMap;

use input::Reader;
use item::{Event, Item};
use layout::Layout;
use navigation::Cursor;
use text_entry::Entry;
use venus_2d::PlaySound;
use venus_2d::prelude::*;

use crate::theme::{Theme, sound};

/// Shows menus, which work by keyboard, gamepad, mouse and touch. In each frame, call
/// [`begin`](Self::begin), then a method for each widget, and then [`end`](Self::end).
///
/// ```
/// # use venus_kit::prelude::*;
/// # let (mut devices, mut list) = (Devices::new(), DrawList::new(vec2(320.0, 180.0)));
/// let (mut ui, mut volume) = (Ui::default(), 0.5);
/// // In each frame:
/// ui.begin("options", &mut devices, &list, 1.0 / 60.0);
/// ui.heading("Options");
/// ui.slider("Volume", &mut volume, 0.0..=1.0, 0.1);
/// let is_done = ui.button("Back") || ui.back();
/// ui.end(&mut devices, &mut list);
/// if is_done {
///     ui.close(&mut devices);
/// }
/// ```
#[doc(alias("Menu", "Gui"))]
#[derive(Default)]
pub struct Ui {
    /// The look and sound.
    pub theme: Theme,
    reader: Reader,
    /// The name of the menu that is shown, and each menu's focus and scrolling.
    menu: String,
    cursors: BTreeMap<String, Cursor>,
    /// The previous frame's items.
    shown: Layout,
    entry: Option<Entry>,
    frame: Current,
}

/// What belongs to one frame.
#[derive(Default)]
struct Current {
    items: Vec<Item>,
    event: Option<(usize, Event)>,
    /// A field whose editing has ended, with its text.
    typed: Option<(usize, String)>,
    is_back: bool,
    /// The rows of a list that fit the view.
    max_rows: usize,
    /// While widgets go side by side, the index of the first.
    row_start: Option<usize>,
    is_disabled: bool,
    /// Where a menu without a panel is.
    bare_at: Option<Vec2>,
    sound: Option<PlaySound>,
}

impl Ui {
    /// Creates one with this theme.
    pub fn new(theme: Theme) -> Self {
        Self { theme, ..Self::default() }
    }

    /// Starts a frame of the menu that has this name, and reads the input. Each name remembers its own
    /// focus. The input stays [captured](Devices::set_captured) until [`close`](Self::close).
    pub fn begin(&mut self, menu: &str, devices: &mut Devices, list: &DrawList, seconds: f32) {
        let max_rows =
            (layout::room(&self.theme, list.view().size).y / self.theme.row_height()) as usize;
        self.frame = Current { max_rows, ..Current::default() };
        devices.set_captured(true);
        let mut input = self.reader.read(devices, list, seconds);
        self.follow_entry(menu, devices, &mut input);
        let has_keyboard = self.entry.as_ref().is_some_and(Entry::shows_keyboard);
        let menu = if has_keyboard { text_entry::KEYBOARD } else { menu };
        if self.menu != menu {
            (self.menu, self.shown) = (menu.to_owned(), Layout::default());
        }
        if self.entry.is_none() || has_keyboard {
            let cursor = self.cursors.entry(self.menu.clone()).or_default();
            let before = cursor.focus;
            self.frame.event = cursor.navigate(&self.shown, &input, &self.theme);
            self.frame.is_back = input.back && !self.shown.items.is_empty() && self.entry.is_none();
            if cursor.focus != before {
                self.frame.sound = sound(&self.theme.focus_sound);
            }
        }
    }

    /// Draws the menu, above the HUD. It returns the theme's sound for what happened, for you to emit.
    pub fn end(&mut self, devices: &mut Devices, list: &mut DrawList) -> Option<PlaySound> {
        self.finish_entry(devices);
        let Current { items, bare_at, sound, .. } = std::mem::take(&mut self.frame);
        let cursor = self.cursors.entry(self.menu.clone()).or_default();
        self.shown = Layout::new(items, &self.theme, list.view().size, bare_at, cursor);
        paint::menu(list, &self.theme, &self.shown, cursor.focus, bare_at.is_none());
        sound
    }

    /// Gives the input back to the game, and forgets where each menu's focus was.
    pub fn close(&mut self, devices: &mut Devices) {
        devices.end_text_entry();
        devices.set_captured(false);
        *self = Self::new(std::mem::take(&mut self.theme));
    }

    /// Makes a menu begin at its first widget again, as a question before a deletion should.
    pub fn forget(&mut self, menu: &str) {
        self.cursors.remove(menu);
    }

    /// Returns whether the player has asked to go back, with Escape or the gamepad's east button.
    pub fn back(&self) -> bool {
        self.frame.is_back
    }

    /// Shows this frame's menu without a panel or a backdrop, as on a title screen. `anchor` places it,
    /// from (0, 0) at the top left of the view to (1, 1) at its bottom right.
    pub fn bare(&mut self, anchor: Vec2) {
        self.frame.bare_at = Some(anchor);
    }

    /// Puts the widgets that `add` adds side by side, and returns its result.
    pub fn row<T>(&mut self, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.row_start;
        self.frame.row_start = outer.or(Some(self.frame.items.len()));
        let result = add(self);
        self.frame.row_start = outer;
        result
    }

    /// Greys out the widgets that `add` adds, unless `is_enabled`, and returns its result.
    #[doc(alias = "disabled")]
    pub fn enabled<T>(&mut self, is_enabled: bool, add: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.is_disabled;
        self.frame.is_disabled |= !is_enabled;
        let result = add(self);
        self.frame.is_disabled = outer;
        result
    }
}
