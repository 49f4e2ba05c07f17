//! Moves a menu's focus, scrolls it, and finds the widget that the input is for.

use venus_2d::prelude::*;

use super::input::MenuInput;
use super::item::{Event, Kind};
use super::layout::{Layout, track};
use crate::theme::Theme;

/// A menu's state between frames.
#[derive(Default)]
pub struct Cursor {
    pub focus: usize,
    /// The first row that is in view.
    pub scroll: usize,
    /// Whether the next layout must scroll to the focus.
    pub reveals_focus: bool,
    grip: Option<Grip>,
}

/// A press of the pointer that hasn't been released.
#[derive(Clone, Copy)]
struct Grip {
    item: Option<usize>,
    is_on_track: bool,
    /// Where it began, or last scrolled.
    y: f32,
    has_scrolled: bool,
}

impl Cursor {
    pub fn navigate(
        &mut self,
        shown: &Layout,
        input: &MenuInput,
        theme: &Theme,
    ) -> Option<(usize, Event)> {
        if shown.items.is_empty() {
            self.grip = None;
            return None;
        }
        self.point(shown, input, theme).or_else(|| self.steer(shown, input))
    }

    fn steer(&mut self, shown: &Layout, input: &MenuInput) -> Option<(usize, Event)> {
        let (IVec2 { mut x, y }, mut tab) = (input.step, input.tab);
        match shown.items.get(self.focus).filter(|item| item.takes_focus()).map(|item| &item.kind) {
            Some(Kind::Slider(_)) if x != 0 => return Some((self.focus, Event::Step(x))),
            Some(Kind::List(list)) => {
                let steps = y + input.page * list.rows as i32;
                if steps < 0 && list.cursor > 0 || steps > 0 && list.cursor + 1 < list.count {
                    return Some((self.focus, Event::Step(steps)));
                }
                // This is the quick way out of a long list.
                tab += std::mem::take(&mut x);
            }
            _ => {}
        }
        let next = match (x, y, tab) {
            (0, 0, 0) => None,
            (0, 0, tab) => self.next_among(shown, 0..shown.items.len(), tab),
            (0, y, _) => self.next_row(shown, y),
            (x, ..) => self.next_among(shown, shown.rows[shown.row_of(self.focus)].clone(), x),
        };
        if let Some(next) = next {
            (self.focus, self.reveals_focus) = (next, true);
        }
        input.confirm.then_some((self.focus, Event::Press))
    }

    fn next_among(
        &self,
        shown: &Layout,
        among: std::ops::Range<usize>,
        sign: i32,
    ) -> Option<usize> {
        let mut others = around(self.focus.saturating_sub(among.start), among.len(), sign)
            .map(|index| among.start + index);
        others.find(|&index| shown.items[index].takes_focus())
    }

    fn next_row(&mut self, shown: &Layout, sign: i32) -> Option<usize> {
        let (row, across) = (shown.row_of(self.focus), shown.across(self.focus));
        let next = around(row, shown.rows.len(), sign).find_map(|row| {
            let others = shown.rows[row].clone().filter(|&index| shown.items[index].takes_focus());
            others.min_by_key(|&index| ((shown.across(index) - across).abs() * 1e3) as u32)
        });
        // Text that lies in the way is scrolled through, line by line, before the focus moves on.
        let ahead =
            next.map(|next| shown.row_of(next)).filter(|&to| (to as i32 - row as i32) * sign > 0);
        if shown.has_more(sign) && ahead.is_none_or(|to| shown.rows_out_of_view(to, sign) > 1) {
            self.scroll_by(sign);
            return None;
        }
        next
    }

    fn scroll_by(&mut self, rows: i32) {
        self.scroll = self.scroll.saturating_add_signed(rows as isize);
    }

    fn point(
        &mut self,
        shown: &Layout,
        input: &MenuInput,
        theme: &Theme,
    ) -> Option<(usize, Event)> {
        let at = input.pointer;
        let mut areas = shown.items.iter().enumerate().filter(|(_, item)| item.takes_focus());
        let hit = areas
            .find_map(|(index, item)| Some((index, item.area.filter(|area| area.contains(at))?)));
        let hovered = hit.map(|(index, _)| index);
        if input.is_pointer_pressed || input.has_pointer_moved && self.grip.is_none() {
            self.focus = hovered.unwrap_or(self.focus);
        }
        if input.is_pointer_pressed {
            let is_on_track = hit.is_some_and(|(index, area)| {
                matches!(shown.items[index].kind, Kind::Slider(_))
                    && at.x >= track(area, theme).min.x - theme.padding
            });
            self.grip = Some(Grip { item: hovered, is_on_track, y: at.y, has_scrolled: false });
        }
        let Some(mut grip) = self.grip.take() else {
            return self.scroll_over(shown, hovered, input.wheel);
        };
        let rows = ((grip.y - at.y) / theme.row_height()) as i32;
        grip.y -= rows as f32 * theme.row_height();
        grip.has_scrolled |= rows != 0;
        self.grip = input.is_pointer_down.then_some(grip);
        if grip.is_on_track {
            let track = track(shown.items.get(grip.item?)?.area?, theme);
            return Some((grip.item?, Event::Drag((at.x - track.min.x) / track.size().x)));
        }
        if input.is_pointer_down || grip.has_scrolled {
            return self.scroll_over(shown, grip.item, rows);
        }
        let (index, area) = hit.filter(|_| hovered == grip.item)?;
        let Kind::List(list) = &shown.items[index].kind else { return Some((index, Event::Press)) };
        let row = ((at.y - area.min.y) / theme.row_height()) as usize;
        (row < list.entries.len()).then_some((index, Event::Pick(list.first + row)))
    }

    /// Scrolls the item if it is a long list, and otherwise the menu.
    fn scroll_over(
        &mut self,
        shown: &Layout,
        item: Option<usize>,
        rows: i32,
    ) -> Option<(usize, Event)> {
        match item.and_then(|index| shown.items.get(index)).map(|item| &item.kind) {
            _ if rows == 0 => {}
            Some(Kind::List(list)) if list.count > list.rows => {
                return Some((item?, Event::Scroll(rows)));
            }
            _ => self.scroll_by(rows),
        }
        None
    }
}

/// Iterates over the other indices below `count`, going up or down from `start` and round the end.
fn around(start: usize, count: usize, sign: i32) -> impl Iterator<Item = usize> {
    (1..count).map(move |step| if sign > 0 { start + step } else { start + count - step } % count)
}
