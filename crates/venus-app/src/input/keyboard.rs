//! Keys go by their position, so that WASD works in any layout. Text goes by the layout.

use venus_2d::{Devices, Key};
use winit::event::KeyEvent;
use winit::keyboard::{KeyCode, NamedKey, PhysicalKey};

use super::set_key;

pub fn on_key(devices: &mut Devices, event: &KeyEvent) {
    if let PhysicalKey::Code(code) = event.physical_key
        && let Some(key) = key_at(code)
        && !event.repeat
    {
        set_key(devices, key, event.state.is_pressed());
    }
    if event.state.is_pressed() {
        let is_backspace = event.logical_key == NamedKey::Backspace;
        devices.type_text(if is_backspace { "\u{8}" } else { event.text.as_deref().unwrap_or("") });
    }
}

fn key_at(code: KeyCode) -> Option<Key> {
    macro_rules! keys {
        ($($same:ident)*; $($code:ident => $key:ident),*) => {
            match code {
                $(KeyCode::$same => Some(Key::$same),)*
                $(KeyCode::$code => Some(Key::$key),)*
                _ => None,
            }
        };
    }
    keys! {
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Space Enter Escape Tab Backspace Insert Delete
        Home End PageUp PageDown Comma Minus Period Slash Semicolon Equal Backslash;
        KeyA => A, KeyB => B, KeyC => C, KeyD => D, KeyE => E, KeyF => F, KeyG => G, KeyH => H,
        KeyI => I, KeyJ => J, KeyK => K, KeyL => L, KeyM => M, KeyN => N, KeyO => O, KeyP => P,
        KeyQ => Q, KeyR => R, KeyS => S, KeyT => T, KeyU => U, KeyV => V, KeyW => W, KeyX => X,
        KeyY => Y, KeyZ => Z,
        Digit0 => Key0, Digit1 => Key1, Digit2 => Key2, Digit3 => Key3, Digit4 => Key4,
        Digit5 => Key5, Digit6 => Key6, Digit7 => Key7, Digit8 => Key8, Digit9 => Key9,
        ArrowUp => Up, ArrowDown => Down, ArrowLeft => Left, ArrowRight => Right,
        ShiftLeft => LeftShift, ShiftRight => RightShift, ControlLeft => LeftControl,
        ControlRight => RightControl, AltLeft => LeftAlt, AltRight => RightAlt,
        Quote => Apostrophe, BracketLeft => LeftBracket, BracketRight => RightBracket,
        Backquote => GraveAccent,
        Numpad0 => Kp0, Numpad1 => Kp1, Numpad2 => Kp2, Numpad3 => Kp3, Numpad4 => Kp4,
        Numpad5 => Kp5, Numpad6 => Kp6, Numpad7 => Kp7, Numpad8 => Kp8, Numpad9 => Kp9,
        NumpadDecimal => KpDecimal, NumpadDivide => KpDivide, NumpadMultiply => KpMultiply,
        NumpadSubtract => KpSubtract, NumpadAdd => KpAdd, NumpadEnter => KpEnter
    }
}
