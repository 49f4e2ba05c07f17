//! The mouse's buttons and its wheel.

use venus_2d::{Devices, Key};
use winit::event::{MouseButton, MouseScrollDelta};

/// A touchpad scrolls in pixels. This many make one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

pub fn mouse_key(button: MouseButton) -> Option<Key> {
    match button {
        MouseButton::Left => Some(Key::MouseLeft),
        MouseButton::Middle => Some(Key::MouseMiddle),
        MouseButton::Right => Some(Key::MouseRight),
        _ => None,
    }
}

/// The part of a notch that has been scrolled.
#[derive(Default)]
pub struct Wheel(f32);

impl Wheel {
    pub fn scroll(&mut self, devices: &mut Devices, delta: MouseScrollDelta) {
        self.0 += match delta {
            MouseScrollDelta::LineDelta(_, lines) => lines,
            MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
        };
        if self.0.abs() >= 1.0 {
            let key = if std::mem::take(&mut self.0) > 0.0 { Key::WheelUp } else { Key::WheelDown };
            devices.press(key);
            devices.release(key);
        }
    }
}
