//! A widget as it is in one frame, and what can happen to it.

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
    pub count: usize,
    pub rows: usize,
}

#[derive(Clone, PartialEq)]
pub enum Event {
    /// It was confirmed or clicked.
    Press,
    /// A slider or a list's selection goes a step up or down.
    Step(i32),
    /// A slider is dragged to this part of its track.
    Drag(f32),
    /// A list's entry with this index is clicked.
    Pick(usize),
    /// A list is scrolled by this many rows.
    Scroll(i32),
    /// A field's editing has ended with this text.
    Typed(String),
}

impl Item {
    pub fn takes_focus(&self) -> bool {
        self.is_enabled
            && !matches!(self.kind, Kind::Label | Kind::Heading | Kind::Picture(_) | Kind::Space(_))
    }
}
