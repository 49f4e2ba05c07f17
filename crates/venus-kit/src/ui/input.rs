//! Reads what the player does to a menu, whatever the device.

use venus_2d::prelude::*;

/// A held direction repeats after the first of these, and then at the second.
const REPEAT_SECONDS: (f32, f32) = (0.4, 0.09);

/// The last key of each is a letter, which is text while the player types.
const DIRECTIONS: [(IVec2, [Key; 4]); 4] = [
    (IVec2::NEG_Y, [Key::Up, Key::DPadUp, Key::LeftStickUp, Key::W]),
    (IVec2::Y, [Key::Down, Key::DPadDown, Key::LeftStickDown, Key::S]),
    (IVec2::NEG_X, [Key::Left, Key::DPadLeft, Key::LeftStickLeft, Key::A]),
    (IVec2::X, [Key::Right, Key::DPadRight, Key::LeftStickRight, Key::D]),
];

#[derive(Default)]
pub struct MenuInput {
    pub step: IVec2,
    /// 1 for Tab, and -1 with Shift.
    pub tab: i32,
    /// 1 for Page Down, and -1 for Page Up. A gamepad has its shoulder buttons for them.
    pub page: i32,
    pub confirm: bool,
    pub back: bool,
    pub wheel: i32,
    /// In the list's pixels.
    pub pointer: Vec2,
    pub has_pointer_moved: bool,
    pub is_pointer_pressed: bool,
    pub is_pointer_down: bool,
}

#[derive(Default)]
pub struct Reader {
    /// The key that is held, with its direction and the seconds until it repeats.
    held: Option<(Key, IVec2, f32)>,
    pointer: Option<Vec2>,
    /// A mouse moves before it is pressed, and a finger doesn't.
    is_mouse: bool,
    /// Whether the last press came from a gamepad or a finger.
    pub lacks_keyboard: bool,
}

impl Reader {
    pub fn read(&mut self, devices: &mut Devices, list: &DrawList, seconds: f32) -> MenuInput {
        let mut input = MenuInput { step: self.step(devices, seconds), ..MenuInput::default() };
        let is_typing = devices.text().is_some();
        for key in [Key::Enter, Key::KpEnter, Key::GamepadSouth, Key::Space] {
            if devices.take_press(key) && !(is_typing && key == Key::Space) {
                (input.confirm, self.lacks_keyboard) = (true, key.is_gamepad());
            }
        }
        input.back = devices.take_press(Key::Escape) | devices.take_press(Key::GamepadEast);
        for (sign, keys) in
            [(-1, [Key::PageUp, Key::LeftShoulder]), (1, [Key::PageDown, Key::RightShoulder])]
        {
            input.page += sign * i32::from(keys.iter().any(|&key| devices.take_press(key)));
        }
        let has_shift = devices.is_down(Key::LeftShift) || devices.is_down(Key::RightShift);
        input.tab = i32::from(devices.take_press(Key::Tab)) * if has_shift { -1 } else { 1 };
        input.wheel = i32::from(devices.take_press(Key::WheelDown))
            - i32::from(devices.take_press(Key::WheelUp));

        input.pointer = list.view().to_screen(devices.pointer);
        // The way through world space leaves a rounding error, which changes as the camera moves.
        input.has_pointer_moved =
            self.pointer.get_or_insert(input.pointer).distance(input.pointer) > 0.25;
        input.is_pointer_pressed = devices.take_press(Key::MouseLeft);
        input.is_pointer_down = devices.is_down(Key::MouseLeft);
        if input.has_pointer_moved {
            self.pointer = Some(input.pointer);
            self.is_mouse |= !input.is_pointer_pressed && !input.is_pointer_down;
        }
        if input.is_pointer_pressed {
            self.lacks_keyboard = !self.is_mouse;
        }
        input
    }

    fn step(&mut self, devices: &mut Devices, seconds: f32) -> IVec2 {
        let count = if devices.text().is_some() { 3 } else { 4 };
        for (direction, keys) in DIRECTIONS {
            if let Some(&key) = keys[..count].iter().find(|&&key| devices.take_press(key)) {
                self.held = Some((key, direction, REPEAT_SECONDS.0));
                return direction;
            }
        }
        self.held.take_if(|(key, ..)| !devices.is_down(*key));
        if let Some((_, direction, wait)) = &mut self.held {
            // One long frame must not count as a long press.
            *wait -= seconds.min(REPEAT_SECONDS.1);
            if *wait <= 0.0 {
                *wait = REPEAT_SECONDS.1;
                return *direction;
            }
        }
        IVec2::ZERO
    }
}
