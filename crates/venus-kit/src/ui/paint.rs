//! Draws a menu that has been laid out.

use venus_2d::TextStyle;
use venus_2d::prelude::*;

use super::item::{Item, Kind, List};
use super::layout::{Layout, inset, line_pitch, track, wrapped_style};
use crate::theme::{Theme, draw_arrow};

pub fn menu(list: &mut DrawList, theme: &Theme, layout: &Layout, focus: usize, has_panel: bool) {
    // This is above the HUD and fades.
    let mut brush = Brush { list, theme, depth: Depth::HUD.with_y(1.0) };
    let Rect { min, max } = layout.panel;
    if has_panel {
        brush.fill(Rect { min: Vec2::ZERO, max: brush.list.view().size }, theme.backdrop);
        theme.panel.draw(brush.list, brush.depth, layout.panel);
    }
    for (index, item) in layout.items.iter().enumerate() {
        if let Some(area) = item.area {
            brush.item(item, area, index == focus && item.takes_focus());
        }
    }
    for (sign, y) in [(-1, min.y + theme.padding * 0.75), (1, max.y - theme.padding * 0.875)] {
        if layout.has_more(sign) {
            draw_arrow(
                brush.list,
                brush.depth,
                theme,
                vec2(layout.panel.center().x, y),
                sign as f32,
            );
        }
    }
}

struct Brush<'a> {
    list: &'a mut DrawList,
    theme: &'a Theme,
    depth: Depth,
}

impl Brush<'_> {
    fn item(&mut self, item: &Item, area: Rect, is_focused: bool) {
        let theme = self.theme;
        match &item.kind {
            Kind::Label | Kind::Heading => {
                let (mut style, mut at) =
                    (wrapped_style(item, theme, area.size().x), area.center());
                if let Some(lines) = &item.lines {
                    at.y =
                        area.min.y + theme.spacing / 2.0 - lines.start as f32 * line_pitch(theme);
                    (style.align.y, style.visible_lines) = (0.0, Some(lines.clone()));
                }
                style.draw(self.list, self.depth, at.floor(), &item.label);
            }
            Kind::Picture(picture) => {
                let min = (area.center() - picture.size() / 2.0).round();
                let place = Rect { min, max: min + picture.size() };
                self.list.picture(self.depth, place, picture.clone(), Color::WHITE);
            }
            Kind::Space(_) => {}
            Kind::List(list) => self.entries(list, area, is_focused),
            _ => self.widget(item, area, is_focused),
        }
    }

    fn widget(&mut self, item: &Item, area: Rect, is_focused: bool) {
        let theme = self.theme;
        let (background, color) = match (is_focused, item.is_enabled) {
            (true, _) => (&theme.focus, theme.accent),
            (_, true) => (&theme.button, theme.text.color),
            _ => (&theme.button, theme.muted.faded(0.6)),
        };
        background.draw(self.list, self.depth, area);
        let (mut room, track) = (area.grown(vec2(-inset(theme), 0.0)), track(area, theme));
        let (unit, on) = (theme.unit(), if item.is_enabled { theme.accent } else { color });
        match &item.kind {
            Kind::Button { detail } if detail.is_empty() => {
                return self.text(&theme.aligned(0.5, color), area, &item.label);
            }
            Kind::Button { detail } => {
                let label =
                    theme.text.measure(&item.label).x.min(room.size().x / 2.0) + inset(theme);
                let rest = Rect { min: room.min + vec2(label, 0.0), ..room };
                self.text(&theme.aligned(1.0, theme.muted), rest, detail);
                room.max.x -= theme.text.measure(detail).x.min(rest.size().x);
            }
            &Kind::Toggle(is_on) => {
                let center = vec2(room.max.x - 8.0 * unit, area.center().y.round());
                self.fill(
                    Rect::around(center, vec2(16.0, 8.0) * unit),
                    if is_on { on.faded(0.45) } else { SHADOW },
                );
                let knob = center + vec2(if is_on { 4.0 } else { -4.0 }, 0.0) * unit;
                self.fill(
                    Rect::around(knob, Vec2::splat(6.0 * unit)),
                    if is_on { on } else { theme.muted },
                );
                room.max.x -= 18.0 * unit;
            }
            &Kind::Slider(part) => {
                let bar = Rect::around(
                    vec2(track.center().x, area.center().y.round()),
                    vec2(track.size().x, 4.0 * unit),
                );
                let end = (bar.min.x + bar.size().x * part).round();
                self.fill(bar, SHADOW);
                self.fill(Rect { max: vec2(end, bar.max.y), ..bar }, on);
                self.fill(
                    Rect::around(vec2(end, bar.center().y), vec2(2.0, 8.0) * unit),
                    theme.text.color,
                );
                room.max.x = track.min.x;
            }
            Kind::Field { text, is_edited } => {
                let left = room.min.x + theme.text.measure(&item.label).x + inset(theme);
                let well = Rect { min: vec2(left.round().min(track.min.x), area.min.y), ..track };
                self.field(text, well.grown(vec2(0.0, -theme.spacing)), *is_edited, unit);
                room.max.x = well.min.x;
            }
            _ => {}
        }
        self.text(&theme.aligned(0.0, color), room, &item.label);
    }

    /// A text that is too long shows its end, where the player types.
    fn field(&mut self, text: &str, well: Rect, is_edited: bool, unit: f32) {
        let style = self.theme.aligned(0.0, self.theme.text.color).with_markup(false);
        let room = well.grown(vec2(-2.0 * unit, 0.0));
        let ends = text.char_indices().rev().map(|(start, _)| &text[start..]);
        let fitting = ends.take_while(|end| style.measure(end).x <= room.size().x - unit);
        let text = fitting.last().unwrap_or_default();
        self.fill(well, SHADOW);
        self.text(&style, room, text);
        if is_edited {
            let x = (room.min.x + style.measure(text).x).round();
            self.fill(
                Rect::new(x, well.min.y + unit, unit, well.size().y - 2.0 * unit),
                self.theme.accent,
            );
        }
    }

    fn entries(&mut self, list: &List, area: Rect, is_focused: bool) {
        let (theme, height) = (self.theme, self.theme.row_height());
        let background = if is_focused && list.count == 0 { &theme.focus } else { &theme.button };
        background.draw(self.list, self.depth, area);
        for (row, entry) in list.entries.iter().enumerate() {
            let place =
                Rect::new(area.min.x, area.min.y + row as f32 * height, area.size().x, height);
            let is_selected = list.first + row == list.selected;
            if is_focused && list.first + row == list.cursor {
                theme.focus.draw(self.list, self.depth, place);
            } else if is_selected {
                self.fill(place.grown(-Vec2::ONE), theme.accent.faded(0.2));
            }
            let color = if is_selected { theme.accent } else { theme.text.color };
            self.text(&theme.aligned(0.0, color), place.grown(vec2(-inset(theme), 0.0)), entry);
        }
        if list.count > list.rows {
            let bar = area.grown(Vec2::splat(-theme.spacing));
            let [top, bottom] = [list.first, list.first + list.rows]
                .map(|row| bar.size().y * row as f32 / list.count as f32);
            let thumb = Rect::new(
                bar.max.x - theme.spacing,
                bar.min.y + top,
                theme.spacing,
                (bottom - top).max(2.0),
            );
            self.fill(thumb, theme.muted);
        }
    }

    /// Draws one line within `room`. If it is too long, it ends in dots.
    fn text(&mut self, style: &TextStyle, room: Rect, text: &str) {
        let at = vec2(room.min.x + room.size().x * style.align.x, room.center().y).round();
        let fits = |text: &str| style.measure(text).x <= room.size().x + 1.0;
        if fits(text) {
            return style.draw(self.list, self.depth, at, text);
        }
        let ends: Vec<_> = text.char_indices().map(|(end, _)| end).collect();
        let shortened = |&end: &usize| format!("{}...", text[..end].trim_end());
        let count = ends.partition_point(|end| fits(&shortened(end)));
        style.draw(self.list, self.depth, at, &shortened(ends[..count].last().unwrap_or(&0)));
    }

    fn fill(&mut self, area: Rect, color: Color) {
        self.list.fill(self.depth, area, color);
    }
}

const SHADOW: Color = Color([0, 0, 0, 110]);
