//! What the app draws over the game. None of it is in the world.

mod notices;
mod stats;

pub use notices::Notices;
pub use stats::Stats;
use venus_2d::prelude::*;

use crate::layout::OVERLAY;

const SHADE: Color = Color([24, 20, 36, 215]);
const GOLD: Color = Color::rgb(255, 233, 138);
const RED: Color = Color::rgb(255, 140, 130);
const LINE_HEIGHT: f32 = 9.0;

/// Returns the size of the font's pixels, which keeps text readable in a large view.
fn text_scale(list: &DrawList) -> f32 {
    (list.view().size.min_element() / 240.0).round().max(1.0)
}

/// Draws a line of text on a dark strip, whose top left corner is at `at`.
fn draw_line(list: &mut DrawList, at: Vec2, text: &str, color: Color) {
    let scale = text_scale(list);
    let size = vec2(DrawList::text_size(text).x + 6.0, LINE_HEIGHT) * scale;
    list.fill(OVERLAY, Rect { min: at, max: at + size }, SHADE);
    list.text(OVERLAY, at + vec2(3.0, 2.0) * scale, scale, text, color);
}
