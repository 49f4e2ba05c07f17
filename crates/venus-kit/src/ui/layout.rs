//! Places a menu's items: in a column of rows, as many as fit the view.

use std::ops::Range;

use venus_2d::TextStyle;
use venus_2d::prelude::*;

use super::item::{Item, Kind};
use super::navigation::Cursor;
use crate::theme::Theme;

/// A slider's track and a field's text take this many line heights.
const CONTROL_WIDTH: f32 = 6.0;

#[derive(Default)]
pub struct Layout {
    pub items: Vec<Item>,
    /// The items of each row, and the rows that are in view. A label by itself has a row for each line.
    pub rows: Vec<Range<usize>>,
    visible: Range<usize>,
    pub panel: Rect,
}

impl Layout {
    pub fn new(
        items: Vec<Item>,
        theme: &Theme,
        view: Vec2,
        anchor: Option<Vec2>,
        cursor: &mut Cursor,
    ) -> Self {
        let mut layout = Self { items, ..Self::default() };
        for (index, item) in layout.items.iter().enumerate() {
            match layout.rows.last_mut().filter(|_| item.is_beside) {
                Some(row) => row.end += 1,
                None => layout.rows.push(index..index + 1),
            }
        }
        layout.settle_focus(cursor);
        let room = room(theme, view);
        let naturals: Vec<_> =
            layout.items.iter().map(|item| natural_width(item, theme).min(room.x)).collect();
        // Without a panel, a logo may be wider than the buttons.
        let overhangs = |row: &Range<usize>| {
            anchor.is_some()
                && matches!(layout.items[row.clone()], [Item { kind: Kind::Picture(_), .. }])
        };
        let row_widths = layout.rows.iter().filter(|row| !overhangs(row));
        let row_widths = row_widths.map(|row| stacked(&naturals[row.clone()], theme));
        let width = row_widths.fold(theme.min_width, f32::max).min(room.x).ceil();
        let widths = layout.widths(&naturals, width, theme);
        let heights = layout.split_and_measure_rows(&widths, theme);
        layout.scroll(&heights, room.y, theme, cursor);

        let size = vec2(width, stacked(&heights, theme).min(room.y)) + 2.0 * theme.padding;
        let min = (theme.spacing
            + (view - 2.0 * theme.spacing - size) * anchor.unwrap_or(Vec2::splat(0.5)))
        .round();
        layout.panel = Rect { min, max: min + size };
        let mut y = min.y + theme.padding;
        for row in layout.visible.clone() {
            let mut x = min.x + theme.padding;
            for index in layout.rows[row].clone() {
                let (min, max) = (vec2(x, y), vec2(x + widths[index], y + heights[row]));
                let line = row - layout.rows.partition_point(|other| other.end <= index);
                let (item, area) =
                    (&mut layout.items[index], Rect { min: min.round(), max: max.round() });
                if let Some(lines) = &mut item.lines {
                    *lines = if item.area.is_some() { lines.start } else { line }..line + 1;
                }
                item.area.get_or_insert(area);
                x = max.x + theme.spacing;
            }
            y += heights[row] + theme.spacing;
        }
        layout
    }

    /// A row's spare width goes to its elastic items, or else to all of them.
    fn widths(&self, naturals: &[f32], width: f32, theme: &Theme) -> Vec<f32> {
        let mut widths = Vec::new();
        for row in &self.rows {
            let spare = width - stacked(&naturals[row.clone()], theme);
            let has_elastic = self.items[row.clone()].iter().any(Item::is_elastic);
            let share = |index: usize| {
                if has_elastic && !self.items[index].is_elastic() {
                    0.0
                } else {
                    naturals[index].max(1.0)
                }
            };
            let total: f32 = row.clone().map(share).sum();
            widths.extend(
                row.clone().map(|index| (naturals[index] + spare * share(index) / total).max(0.0)),
            );
        }
        widths
    }

    /// Gives each line of a label a row, so that a long one can scroll, and returns the rows' heights.
    fn split_and_measure_rows(&mut self, widths: &[f32], theme: &Theme) -> Vec<f32> {
        let (mut heights, pitch) = (Vec::new(), line_pitch(theme));
        for row in std::mem::take(&mut self.rows) {
            let height_of = |index: usize| height(&self.items[index], theme, widths[index]);
            let mut rest = row.clone().map(height_of).fold(0.0, f32::max);
            if let [item @ Item { kind: Kind::Label, .. }] = &mut self.items[row.clone()] {
                item.lines = Some(0..0);
                while pitch > 0.0 && rest - theme.spacing - theme.line_height() > pitch / 2.0 {
                    self.rows.push(row.clone());
                    heights.push(pitch - theme.spacing);
                    rest -= pitch;
                }
            }
            self.rows.push(row);
            heights.push(rest);
        }
        heights
    }

    /// Moves the focus to the nearest widget, if its own is gone or disabled.
    fn settle_focus(&self, cursor: &mut Cursor) {
        let widgets = (0..self.items.len()).filter(|&index| self.items[index].takes_focus());
        cursor.focus = widgets.min_by_key(|index| index.abs_diff(cursor.focus)).unwrap_or(0);
    }

    fn scroll(&mut self, heights: &[f32], room: f32, theme: &Theme, cursor: &mut Cursor) {
        let fits = |rows: Range<usize>| rows.len() <= 1 || stacked(&heights[rows], theme) <= room;
        let first_to_show = |end: usize| (0..end).find(|&start| fits(start..end)).unwrap_or(0);
        if std::mem::take(&mut cursor.reveals_focus) && !self.rows.is_empty() {
            let row = self.row_of(cursor.focus);
            let is_first = !self.items[..self.rows[row].start].iter().any(Item::takes_focus);
            cursor.scroll =
                cursor.scroll.min(if is_first { 0 } else { row }).max(first_to_show(row + 1));
        }
        cursor.scroll = cursor.scroll.min(first_to_show(heights.len()));
        let ends = (cursor.scroll..=heights.len()).take_while(|&end| fits(cursor.scroll..end));
        self.visible = cursor.scroll..ends.last().unwrap_or(0);
    }

    pub fn row_of(&self, item: usize) -> usize {
        self.rows.partition_point(|row| row.start <= item).saturating_sub(1)
    }

    /// Returns how far along its row an item is, from 0 to 1. A row's only item counts as its first.
    pub fn across(&self, item: usize) -> f32 {
        let row = &self.rows[self.row_of(item)];
        item.saturating_sub(row.start) as f32 / (row.len() - 1).max(1) as f32
    }

    /// Returns how far a row is above the view, for a `sign` of -1, or below it.
    pub fn rows_out_of_view(&self, row: usize, sign: i32) -> usize {
        if sign < 0 {
            self.visible.start.saturating_sub(row)
        } else {
            (row + 1).saturating_sub(self.visible.end)
        }
    }

    /// Returns whether rows are hidden above, for a `sign` of -1, or below.
    pub fn has_more(&self, sign: i32) -> bool {
        if sign < 0 { self.visible.start > 0 } else { self.visible.end < self.rows.len() }
    }
}

/// Returns the largest size of a menu's contents.
pub fn room(theme: &Theme, view: Vec2) -> Vec2 {
    (view - 2.0 * (theme.padding + theme.spacing)).max(Vec2::ONE)
}

/// Returns the distance from one line of a label to the next.
pub fn line_pitch(theme: &Theme) -> f32 {
    theme.text.measure("\n").y - theme.text.measure("").y
}

fn stacked(lengths: &[f32], theme: &Theme) -> f32 {
    lengths.iter().sum::<f32>() + lengths.len().saturating_sub(1) as f32 * theme.spacing
}

/// Returns the space between a widget's side and its text.
pub fn inset(theme: &Theme) -> f32 {
    (theme.row_height() / 3.0).round()
}

/// Returns the part of a slider's or a field's area that has its value.
pub fn track(area: Rect, theme: &Theme) -> Rect {
    let width = (CONTROL_WIDTH * theme.line_height()).min(area.size().x / 2.0).round();
    let right = area.max.x - inset(theme);
    Rect { min: vec2(right - width, area.min.y), max: vec2(right, area.max.y) }
}

pub fn wrapped_style(item: &Item, theme: &Theme, width: f32) -> TextStyle {
    let style = if matches!(item.kind, Kind::Heading) { &theme.heading } else { &theme.text };
    // Areas are rounded, which must not break one more line.
    style.clone().with_wrap(width + 1.0).with_align(Vec2::splat(0.5))
}

fn natural_width(item: &Item, theme: &Theme) -> f32 {
    let (width_of, line) = (|text: &str| theme.text.measure(text).x.ceil(), theme.line_height());
    let beside_label = match &item.kind {
        Kind::Label => return width_of(&item.label),
        Kind::Heading => return theme.heading.measure(&item.label).x.ceil(),
        Kind::Picture(picture) => return picture.size().x,
        Kind::Space(length) => return *length,
        Kind::Button { detail } if detail.is_empty() => 0.0,
        Kind::Button { detail } => width_of(detail) + line,
        Kind::Toggle(_) => 2.0 * line,
        Kind::Slider(_) | Kind::Field { .. } => (CONTROL_WIDTH + 1.0) * line,
        Kind::List(list) => list.width + line,
    };
    (width_of(&item.label) + beside_label + 2.0 * inset(theme)).max(1.125 * theme.row_height())
}

fn height(item: &Item, theme: &Theme, width: f32) -> f32 {
    match &item.kind {
        Kind::Label | Kind::Heading => {
            wrapped_style(item, theme, width).measure(&item.label).y.ceil() + theme.spacing
        }
        Kind::Picture(picture) => picture.size().y,
        Kind::Space(length) => *length,
        Kind::List(list) => list.rows as f32 * theme.row_height(),
        _ => theme.row_height(),
    }
}
