//! A terminal screen that reads single key presses.

use std::io::{Write, stdout};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use venus_ecs::prelude::*;

pub const KEYS: &str =
    "@ is you: push each $ onto a .\narrows or WASD walk, z undoes, y redoes, q quits";

/// Restores the terminal when it is dropped.
pub struct Screen;

impl Screen {
    pub fn open() -> Result<Self> {
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, cursor::Hide)?;
        Ok(Self)
    }

    pub fn show(&self, text: &str) -> Result<()> {
        execute!(stdout(), Clear(ClearType::All), cursor::MoveTo(0, 0))?;
        write!(stdout(), "{}", text.replace('\n', "\r\n"))?;
        Ok(stdout().flush()?)
    }

    /// Returns the next key as a character of `--moves`, or `q` to quit. Returns `None` for any
    /// other key, or after the timeout.
    pub fn key(&self, timeout: Duration) -> Result<Option<char>> {
        let event = event::poll(timeout)?.then(event::read).transpose()?;
        let Some(key) = event.as_ref().and_then(Event::as_key_press_event) else {
            return Ok(None);
        };
        Ok(match key.code {
            KeyCode::Up | KeyCode::Char('w') => Some('u'),
            KeyCode::Down | KeyCode::Char('s') => Some('d'),
            KeyCode::Left | KeyCode::Char('a') => Some('l'),
            KeyCode::Right | KeyCode::Char('d') => Some('r'),
            KeyCode::Char(character @ ('z' | 'y' | 'q')) => Some(character),
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => Some('q'),
            KeyCode::Esc => Some('q'),
            _ => None,
        })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(stdout(), cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
