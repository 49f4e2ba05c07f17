//! A widget as it is in one frame, and what can happen to it.

use std::ops::Range;

use venus_2d::Picture;
use venus_2d::prelude::*;

pub struct Item {
    pub kind: Kind,
    pub label: String,
    /// Whether it is beside the previous item, and not below it.
    pub is_beside: bool,
    pub is_enabled: bool,
    /// It is `None` while the item is scrolled out of view.
    pub area: Option<Rect>,
    /// The lines of a label that are in view, if it scrolls line by line.
    pub lines: Option<Range<usize>>,
}

pub enum Kind {
    Label,
    Heading,
    Picture(Picture),
    Space(f32),
    Button {
        detail: String,
    },
    Toggle(bool),
    /// The part of its track that is filled.
    Slider(f32),
    Field {
        text: String,
        is_edited: bool,
    },
    List(List),
}

pub struct List {
    /// The entries that are in view, which begin with the one at `first`.
    pub entries: Vec<String>,
    pub first: usize,
    pub selected: usize,
    /// The entry that a press would select.
    pub cursor: usize,
    /// The width of the widest entry so far, so that scrolling doesn't resize the menu.
    pub width: f32,
    pub count: usize,
    pub rows: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    /// It was confirmed or clicked.
    Press,
    /// A slider or a list's cursor goes this many steps up or down.
    Step(i32),
    /// A slider is dragged to this part of its track.
    Drag(f32),
    /// A list's entry with this index is clicked.
    Pick(usize),
    /// A list is scrolled by this many rows.
    Scroll(i32),
}

impl Item {
    /// Returns whether it can make use of a row's spare width.
    pub fn is_elastic(&self) -> bool {
        match &self.kind {
            Kind::Button { detail } => !detail.is_empty(),
            kind => !matches!(kind, Kind::Picture(_) | Kind::Space(_)),
        }
    }

    pub fn takes_focus(&self) -> bool {
        self.is_enabled
            && !matches!(self.kind, Kind::Label | Kind::Heading | Kind::Picture(_) | Kind::Space(_))
    }
}
