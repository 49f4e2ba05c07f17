//! Reads gamepads through gilrs.

use std::collections::HashMap;

use gilrs::ev::filter::axis_dpad_to_button;
use gilrs::{Axis, Button, EventType, Filter, GamepadId, Gilrs, GilrsBuilder};
use venus_2d::prelude::*;

pub struct Gamepads {
    gilrs: Gilrs,
    numbers: HashMap<GamepadId, u8>,
}

impl Gamepads {
    pub fn open(devices: &mut Devices) -> Result<Self> {
        // `Devices` has its own dead zone, so gilrs must pass on the raw positions.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        let gilrs =
            builder.with_force_feedback(false).build().map_err(|error| anyhow!("{error}"))?;
        // A gamepad that was plugged in before the start sends no event for that.
        let numbers = gilrs.gamepads().map(|(id, _)| (id, devices.connect_gamepad())).collect();
        Ok(Self { gilrs, numbers })
    }

    pub fn poll(&mut self, devices: &mut Devices) {
        while let Some(event) =
            self.gilrs.next_event().filter_ev(&axis_dpad_to_button, &mut self.gilrs)
        {
            self.gilrs.update(&event);
            let number = *self.numbers.entry(event.id).or_insert_with(|| devices.connect_gamepad());
            match event.event {
                EventType::ButtonChanged(button, value, _) => {
                    if let Some(key) = key_of(button) {
                        devices.set_button(number, key, value);
                    }
                }
                EventType::Disconnected => {
                    self.numbers.remove(&event.id);
                    devices.disconnect_gamepad(number);
                }
                _ => {}
            }
        }
        for (&id, &number) in &self.numbers {
            let gamepad = self.gilrs.gamepad(id);
            let stick = |x, y| vec2(gamepad.value(x), -gamepad.value(y));
            let left = stick(Axis::LeftStickX, Axis::LeftStickY);
            devices.set_sticks(number, left, stick(Axis::RightStickX, Axis::RightStickY));
        }
    }
}

fn key_of(button: Button) -> Option<Key> {
    Some(match button {
        Button::South => Key::GamepadSouth,
        Button::East => Key::GamepadEast,
        Button::West => Key::GamepadWest,
        Button::North => Key::GamepadNorth,
        Button::Start => Key::GamepadStart,
        Button::Select => Key::GamepadSelect,
        Button::DPadUp => Key::DPadUp,
        Button::DPadLeft => Key::DPadLeft,
        Button::DPadDown => Key::DPadDown,
        Button::DPadRight => Key::DPadRight,
        Button::LeftTrigger => Key::LeftShoulder,
        Button::RightTrigger => Key::RightShoulder,
        Button::LeftTrigger2 => Key::LeftTrigger,
        Button::RightTrigger2 => Key::RightTrigger,
        Button::LeftThumb => Key::LeftStickPress,
        Button::RightThumb => Key::RightStickPress,
        _ => return None,
    })
}
