//! Character controllers, which turn a player's input or an AI's intent into a body's velocity.

mod platformer;
mod surroundings;
mod top_down;

pub use platformer::{Jumped, Landed, Platformer};
pub use surroundings::Ladder;
pub use top_down::TopDown;
use venus_2d::prelude::*;

use crate::dialogue::Dialogue;

/// The plugin for [`Platformer`] and [`TopDown`]. Its subsystem `"controllers"` runs after the controls
/// and before physics. While a [`Dialogue`] is open, players' controllers get no input.
#[derive(Clone, Debug)]
#[must_use]
pub struct Controllers {
    axis: String,
    jump: String,
}

impl Default for Controllers {
    fn default() -> Self {
        Self { axis: "move".into(), jump: "jump".into() }
    }
}

impl Controllers {
    /// Creates the plugin, which reads the axis `"move"`, and for a platformer the action `"jump"`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axis that steers.
    pub fn axis(self, name: &str) -> Self {
        Self { axis: name.to_owned(), ..self }
    }

    /// Sets the action that jumps.
    pub fn jump(self, name: &str) -> Self {
        Self { jump: name.to_owned(), ..self }
    }
}

impl Plugin for Controllers {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<Platformer>()?;
        venus_ecs::register::<TopDown>()?;
        venus_ecs::register::<Ladder>()?;
        engine.require_plugin::<Physics>();
        let options = Options::new().after_optional("controls").before_optional("physics");
        Ok(engine.add_subsystem_with(Steering(self), options)?)
    }
}

struct Steering(Controllers);

impl Subsystem for Steering {
    fn name(&self) -> String {
        "controllers".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<(TopDown, Body)>().then::<(Platformer, Body)>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        match group.round() {
            0 => self.steer_top_down(group, tick),
            _ => self.steer_platformers(group, tick),
        }
    }
}

impl Steering {
    fn steer_top_down(&self, group: &mut Group, tick: &Tick) -> Result<()> {
        let (axis, is_talking) = (&self.0.axis, Dialogue::is_open(tick));
        for (controller, body) in group.query_mut::<(&mut TopDown, &mut Body)>() {
            if let Some(player) = controller.player {
                let direction = Pad::of(tick, player)?.axis(axis)?;
                controller.direction = if is_talking { Vec2::ZERO } else { direction };
            }
            controller.drive(body, tick.dt());
        }
        Ok(())
    }

    fn steer_platformers(&self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let (Controllers { axis, jump }, is_talking) = (&self.0, Dialogue::is_open(tick));
        for id in group.ids() {
            let Some((&controller, &body)) = group.query_one::<(&Platformer, &Body)>(id) else {
                continue;
            };
            let (mut controller, mut body) = (controller, body);
            if let Some(player) = controller.player {
                let pad = Pad::of(tick, player)?;
                (controller.direction, controller.jump) = (pad.axis(axis)?, pad.held(jump)?);
                if is_talking {
                    controller.hold_still();
                }
            }
            let around = surroundings::Surroundings::of(group, id);
            controller.drive(id, &mut body, &around, tick)?;
            if let Some(places) = group.query_one_mut::<(&mut Platformer, &mut Body)>(id) {
                (*places.0, *places.1) = (controller, body);
            }
        }
        Ok(())
    }
}
