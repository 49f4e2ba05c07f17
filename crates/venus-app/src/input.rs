//! Turns the events of the keyboard, gamepads and touch screens into calls of `Devices`.

#[cfg(any(feature = "gamepads", not(target_os = "linux")))]
mod gamepads;
mod keyboard;
mod pointer;
mod touch;

#[cfg(any(feature = "gamepads", not(target_os = "linux")))]
pub use gamepads::Gamepads;
pub use keyboard::on_key;
pub use pointer::{Wheel, mouse_key};
pub use touch::TouchControls;

use venus_2d::{Devices, Key};

fn set_key(devices: &mut Devices, key: Key, is_down: bool) {
    if is_down {
        devices.press(key);
    } else {
        devices.release(key);
    }
}
