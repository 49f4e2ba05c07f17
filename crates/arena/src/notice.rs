//! A message at the bottom of the screen, for a program that runs arena in a loop of its own.

use venus_app::prelude::*;

use crate::hud::{GOLD, INK};

#[derive(Default)]
pub struct Notice {
    text: String,
    seconds: f32,
}

impl Notice {
    pub fn show(&mut self, text: impl ToString, seconds: f32) {
        self.text = text.to_string();
        self.seconds = seconds;
    }

    pub fn is_over(&self) -> bool {
        self.seconds <= 0.0
    }

    pub fn is_showing(&self, text: &str) -> bool {
        !self.is_over() && self.text == text
    }

    pub fn draw(&mut self, list: &mut DrawList, seconds: f32) {
        let view = list.view().size;
        let lines = if self.is_over() { Vec::new() } else { wrapped(&self.text, view.x - 8.0) };
        for (line, row) in lines.iter().rev().zip(0u16..) {
            let size = DrawList::text_size(line);
            let at = vec2(
                ((view.x - size.x) / 2.0).floor().max(4.0),
                view.y - 12.0 - 11.0 * f32::from(row),
            );
            list.fill(Depth::HUD, Rect { min: at - 3.0, max: at + size + 3.0 }, INK.faded(0.8));
            list.text(Depth::HUD, at, 1.0, line, GOLD);
        }
        self.seconds -= seconds;
    }
}

fn wrapped(text: &str, width: f32) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split([' ', '\n']) {
        match lines.last_mut().map(|line| (format!("{line} {word}"), line)) {
            Some((longer, line)) if DrawList::text_size(&longer).x <= width => *line = longer,
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
