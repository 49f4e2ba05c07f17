//! The on-screen stick and buttons. A finger that lands on neither acts as the mouse.
//!
//! All positions are in the draw list's pixels.

use std::collections::BTreeMap;

use venus_2d::prelude::*;

use super::set_key;
use crate::layout::OVERLAY;

const SIDES: [(&str, Vec2); 4] =
    [("up", Vec2::NEG_Y), ("left", Vec2::NEG_X), ("down", Vec2::Y), ("right", Vec2::X)];

/// A finger counts as on a control within this many times its radius.
const REACH: f32 = 1.5;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Stick,
    /// It may slide from one button to another.
    Buttons,
    Pointer,
}

#[derive(Clone, Default)]
pub struct TouchControls {
    /// The axis that the stick moves.
    pub stick: Option<String>,
    /// The action of each button.
    pub buttons: Vec<String>,
    pub view: Vec2,
    /// The controls appear at a touch, and go at a key press.
    pub is_shown: bool,
    fingers: BTreeMap<u64, (Role, Vec2)>,
}

impl TouchControls {
    /// Returns an error if a control names an action or an axis that wasn't declared.
    pub fn check(&self, engine: &Engine) -> Result<()> {
        if let Some(axis) = &self.stick {
            Pad::of(engine, 0)?.axis(axis)?;
        }
        self.buttons.iter().try_for_each(|action| Pad::of(engine, 0)?.held(action).map(drop))
    }

    /// Records that a finger landed or moved. If it acts as the mouse, this returns true.
    pub fn touch(&mut self, devices: &mut Devices, finger: u64, at: Vec2) -> bool {
        self.is_shown = true;
        let role = match self.fingers.get(&finger) {
            Some(&(role, _)) => role,
            None if devices.is_captured() => Role::Pointer,
            None if self.button_at(at).is_some() => Role::Buttons,
            None if self.stick.is_some() && self.lean(at).length() < 2.0 * REACH => Role::Stick,
            None => Role::Pointer,
        };
        self.fingers.insert(finger, (role, at));
        self.apply(devices, role);
        role == Role::Pointer
    }

    pub fn lift(&mut self, devices: &mut Devices, finger: u64) {
        if let Some((role, _)) = self.fingers.remove(&finger) {
            self.apply(devices, role);
        }
    }

    fn apply(&self, devices: &mut Devices, role: Role) {
        match (role, &self.stick) {
            (Role::Stick, Some(axis)) => {
                let lean = self.knob();
                let lean = if lean.length() < devices.dead_zone { Vec2::ZERO } else { lean };
                for (side, direction) in SIDES {
                    devices.set_action(&format!("{axis}.{side}"), lean.dot(direction));
                }
            }
            (Role::Buttons, _) => {
                for (index, action) in self.buttons.iter().enumerate() {
                    devices.set_action(action, self.is_pressed(index).into());
                }
            }
            _ => set_key(devices, Key::MouseLeft, self.fingers_on(Role::Pointer).next().is_some()),
        }
    }

    fn fingers_on(&self, role: Role) -> impl Iterator<Item = Vec2> {
        self.fingers.values().filter(move |finger| finger.0 == role).map(|finger| finger.1)
    }

    fn radius(&self) -> f32 {
        (self.view.min_element() * 0.09).round()
    }

    fn stick_center(&self) -> Vec2 {
        vec2(2.5 * self.radius(), self.view.y - 2.5 * self.radius())
    }

    fn lean(&self, at: Vec2) -> Vec2 {
        (at - self.stick_center()) / self.radius()
    }

    fn knob(&self) -> Vec2 {
        let finger = self.fingers_on(Role::Stick).next();
        finger.map_or(Vec2::ZERO, |at| self.lean(at).clamp_length_max(1.0))
    }

    /// The buttons fill rows of two, from the bottom right corner.
    fn button_center(&self, index: usize) -> Vec2 {
        self.view - (vec2((index % 2) as f32, (index / 2) as f32) * 2.5 + 1.75) * self.radius()
    }

    fn button_at(&self, at: Vec2) -> Option<usize> {
        let distance = |&index: &usize| self.button_center(index).distance(at);
        let nearest = (0..self.buttons.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|index| distance(index) < REACH * self.radius())
    }

    fn is_pressed(&self, index: usize) -> bool {
        self.fingers_on(Role::Buttons).any(|at| self.button_at(at) == Some(index))
    }

    pub fn draw(&self, list: &mut DrawList) {
        let (radius, shade) = (self.radius(), Color::BLACK.faded(0.35));
        if self.stick.is_some() {
            let knob = self.stick_center() + self.knob() * radius;
            fill_disc(list, self.stick_center(), 1.75 * radius, shade);
            fill_disc(list, knob, 0.75 * radius, Color::WHITE.faded(0.45));
        }
        for (index, action) in self.buttons.iter().enumerate() {
            let (center, size) = (self.button_center(index), DrawList::text_size(action));
            fill_disc(list, center, radius, shade);
            let opacity = if self.is_pressed(index) { 0.5 } else { 0.15 };
            fill_disc(list, center, radius - 1.0, Color::WHITE.faded(opacity));
            let scale = (1.7 * radius / size.x).min(radius / 8.0);
            let scale = if scale > 1.0 { scale.floor() } else { scale };
            list.text(OVERLAY, (center - size * scale / 2.0).round(), scale, action, Color::WHITE);
        }
    }
}

fn fill_disc(list: &mut DrawList, center: Vec2, radius: f32, color: Color) {
    let (center, rows) = (center.round(), radius as i32);
    for row in -rows..rows {
        let y = row as f32 + 0.5;
        let half = (radius * radius - y * y).sqrt().round();
        list.fill(OVERLAY, Rect::around(center + vec2(0.0, y), vec2(2.0 * half, 1.0)), color);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_thumbs_steer_and_press_while_a_third_finger_clicks() {
        let (mut engine, mut devices) = (Engine::new(), Devices::new());
        let controls = Controls::new().action("jump", []).action("fire", []);
        engine.add_plugin(controls.action("click", [Key::MouseLeft])).unwrap();
        let mut touch = TouchControls {
            stick: Some("move".into()),
            buttons: vec!["jump".into(), "fire".into()],
            view: vec2(320.0, 180.0),
            ..TouchControls::default()
        };
        touch.check(&engine).unwrap();
        let mut tick = |devices: &mut Devices| {
            devices.feed(&mut engine, 1).unwrap();
            engine.step(0.1).unwrap();
            let pad = Pad::of(&engine, 0).unwrap();
            (
                pad.axis("move").unwrap(),
                ["jump", "fire", "click"].map(|name| pad.held(name).unwrap()),
            )
        };
        touch.touch(&mut devices, 1, touch.stick_center());
        touch.touch(&mut devices, 2, touch.button_center(0));
        assert_eq!(tick(&mut devices), (Vec2::ZERO, [true, false, false]));
        touch.touch(&mut devices, 1, touch.stick_center() + vec2(200.0, 0.0));
        touch.touch(&mut devices, 2, touch.button_center(1));
        assert!(touch.touch(&mut devices, 3, vec2(160.0, 20.0)));
        assert_eq!(tick(&mut devices), (Vec2::X, [false, true, true]));
        for finger in 1..=3 {
            touch.lift(&mut devices, finger);
        }
        assert_eq!(tick(&mut devices), (Vec2::ZERO, [false; 3]));

        devices.set_captured(true);
        assert!(touch.touch(&mut devices, 4, touch.button_center(0)));
    }
}
