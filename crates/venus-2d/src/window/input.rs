//! Passes the window's events on, in order, so that a tap within one frame isn't lost.

use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};

use crate::controls::{Devices, Key, with_keyboard};

pub struct Listener<'d>(pub &'d mut Devices);

fn of_key(code: KeyCode) -> Option<Key> {
    macro_rules! same_name {
        ($($Key:ident)*) => {
            match code {
                $(KeyCode::$Key => Some(Key::$Key),)*
                _ => None,
            }
        };
    }
    with_keyboard!(same_name)
}

fn of_button(button: MouseButton) -> Option<Key> {
    match button {
        MouseButton::Left => Some(Key::MouseLeft),
        MouseButton::Middle => Some(Key::MouseMiddle),
        MouseButton::Right => Some(Key::MouseRight),
        MouseButton::Unknown => None,
    }
}

impl EventHandler for Listener<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, _: bool) {
        of_key(code).into_iter().for_each(|key| self.0.press(key));
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        of_key(code).into_iter().for_each(|key| self.0.release(key));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, _: f32, _: f32) {
        of_button(button).into_iter().for_each(|key| self.0.press(key));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        of_button(button).into_iter().for_each(|key| self.0.release(key));
    }

    fn mouse_wheel_event(&mut self, _: f32, upward: f32) {
        if upward != 0.0 {
            let key = if upward > 0.0 { Key::WheelUp } else { Key::WheelDown };
            self.0.press(key);
            self.0.release(key);
        }
    }

    /// It is also sent when the window loses focus.
    fn window_minimized_event(&mut self) {
        self.0.release_all();
    }
}
