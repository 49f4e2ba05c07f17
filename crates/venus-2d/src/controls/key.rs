//! The keys, and the buttons of mice and gamepads.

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
        /// A keyboard key, a mouse button, one notch of the mouse wheel, a gamepad's button, or one
        /// direction of a gamepad's stick. It is saved by name.
        ///
        /// A keyboard key is named after its position on a US keyboard. So `W` is the key above `S`,
        /// even where its cap says Z.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[doc(alias("KeyCode", "MouseButton", "GamepadButton"))]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names say it all")]
        pub enum Key {
            $($Key,)*
            MouseLeft,
            MouseMiddle,
            MouseRight,
            WheelUp,
            WheelDown,
            /// The lowest face button: A on an Xbox gamepad, and the cross on a PlayStation's.
            GamepadSouth,
            GamepadEast,
            GamepadWest,
            GamepadNorth,
            GamepadStart,
            GamepadSelect,
            DPadUp,
            DPadLeft,
            DPadDown,
            DPadRight,
            LeftShoulder,
            RightShoulder,
            LeftTrigger,
            RightTrigger,
            LeftStickUp,
            LeftStickLeft,
            LeftStickDown,
            LeftStickRight,
            LeftStickPress,
            RightStickUp,
            RightStickLeft,
            RightStickDown,
            RightStickRight,
            RightStickPress,
        }
    };
}
with_keyboard!(declare);

impl Key {
    // These are in the order of an axis's directions.
    pub(super) const LEFT_STICK: [Self; 4] =
        [Self::LeftStickUp, Self::LeftStickLeft, Self::LeftStickDown, Self::LeftStickRight];
    pub(super) const RIGHT_STICK: [Self; 4] =
        [Self::RightStickUp, Self::RightStickLeft, Self::RightStickDown, Self::RightStickRight];

    /// Returns whether this is one of a gamepad's buttons, triggers or stick directions.
    pub fn is_gamepad(self) -> bool {
        (Self::GamepadSouth..=Self::RightStickPress).contains(&self)
    }
}
