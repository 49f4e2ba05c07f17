//! The keys and mouse buttons.

use serde::{Deserialize, Serialize};

/// Calls the macro `$then` with the list of keyboard keys, which have the same names in macroquad.
macro_rules! with_keyboard {
    ($then:ident) => {
        $then! {
            A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
            Key0 Key1 Key2 Key3 Key4 Key5 Key6 Key7 Key8 Key9
            F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
            Up Down Left Right Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown
            LeftShift RightShift LeftControl RightControl LeftAlt RightAlt
            Apostrophe Comma Minus Period Slash Semicolon Equal LeftBracket Backslash RightBracket
            GraveAccent Kp0 Kp1 Kp2 Kp3 Kp4 Kp5 Kp6 Kp7 Kp8 Kp9
            KpDecimal KpDivide KpMultiply KpSubtract KpAdd KpEnter
        }
    };
}
#[cfg(feature = "window")]
pub(crate) use with_keyboard;

macro_rules! declare {
    ($($Key:ident)*) => {
        /// A keyboard key, a mouse button, or one notch of the mouse wheel. It is saved by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[doc(alias("KeyCode", "MouseButton"))]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it all")]
        pub enum Key {
            $($Key,)*
            MouseLeft,
            MouseMiddle,
            MouseRight,
            WheelUp,
            WheelDown,
        }
    };
}
with_keyboard!(declare);
