//! Forwards the window's input events in order, so that a press and a release within one frame
//! aren't lost.

use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};

use crate::controls::{Devices, Key, with_keyboard};

pub struct Listener<'d>(pub &'d mut Devices);

fn convert_key(code: KeyCode) -> Option<Key> {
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

fn convert_button(button: MouseButton) -> Option<Key> {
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
        if let Some(key) = convert_key(code) {
            self.0.press(key);
        }
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        if let Some(key) = convert_key(code) {
            self.0.release(key);
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, _: f32, _: f32) {
        if let Some(key) = convert_button(button) {
            self.0.press(key);
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, _: f32, _: f32) {
        if let Some(key) = convert_button(button) {
            self.0.release(key);
        }
    }

    fn mouse_wheel_event(&mut self, _: f32, upward: f32) {
        if upward != 0.0 {
            let key = if upward > 0.0 { Key::WheelUp } else { Key::WheelDown };
            self.0.press(key);
            self.0.release(key);
        }
    }

    /// miniquad also sends this event when the window loses focus.
    fn window_minimized_event(&mut self) {
        self.0.release_all();
    }
}
