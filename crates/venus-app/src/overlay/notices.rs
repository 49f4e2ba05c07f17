//! Messages at the bottom of the screen.

use venus_2d::prelude::*;

use super::{GOLD, LINE_HEIGHT, RED, draw_line, text_scale};
use crate::host;

const WARNING_SECONDS: f32 = 8.0;
const MAX_WARNINGS: usize = 3;
/// The console has the whole text of a longer message.
const MAX_LINES: usize = 6;

struct Message {
    text: String,
    seconds: f32,
}

#[derive(Default)]
pub struct Notices {
    notice: Option<Message>,
    warnings: Vec<Message>,
}

impl Notices {
    /// Replaces the previous notice.
    pub fn notify(&mut self, text: String, seconds: f32) {
        self.notice = Some(Message { text, seconds });
    }

    /// Shows a warning and prints it. One that keeps coming is printed only once.
    pub fn warn(&mut self, text: String) {
        match self.warnings.iter_mut().find(|warning| warning.text == text) {
            Some(warning) => warning.seconds = WARNING_SECONDS,
            None => {
                host::print_warning(&text);
                self.warnings.push(Message { text, seconds: WARNING_SECONDS });
            }
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        for message in self.warnings.iter_mut().chain(&mut self.notice) {
            message.seconds -= seconds;
        }
        self.warnings.retain(|warning| warning.seconds > 0.0);
        self.notice.take_if(|notice| notice.seconds <= 0.0);
    }

    /// The lines of `status` go below the messages.
    pub fn draw(&self, status: &[String], list: &mut DrawList) {
        let (view, scale) = (list.view().size, text_scale(list));
        let warnings = self.warnings.iter().rev().take(MAX_WARNINGS).map(|it| (&it.text, RED));
        let status = status.iter().rev().map(|line| (line, Color::WHITE));
        let mut bottom = view.y - 3.0 * scale;
        for (text, color) in
            status.chain(self.notice.iter().map(|it| (&it.text, GOLD))).chain(warnings)
        {
            let mut lines = wrapped(text, view.x / scale - 10.0);
            lines.truncate(MAX_LINES);
            for line in lines.iter().rev() {
                let width = (DrawList::text_size(line).x + 6.0) * scale;
                bottom -= LINE_HEIGHT * scale;
                draw_line(list, vec2(((view.x - width) / 2.0).floor(), bottom), line, color);
            }
            bottom -= 2.0 * scale;
        }
    }
}

/// Breaks text into lines at spaces, and within a word, such as a path, that is too wide by itself.
fn wrapped(text: &str, width: f32) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for character in text.chars().take(1000) {
        line.push(if character.is_whitespace() { ' ' } else { character });
        if DrawList::text_size(line.trim_end()).x > width {
            let last = line.len() - character.len_utf8().min(line.len());
            let rest = line.split_off(line.rfind(' ').map_or(last, |space| space + 1));
            lines.push(line.trim_end().to_owned());
            line = rest;
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_words_are_broken_and_no_letter_is_lost() {
        let width = DrawList::text_size("abcde").x;
        assert_eq!(wrapped("ab c\nabcdeabcdé a", width), ["ab c", "abcde", "abcdé", "a"]);
    }
}
