//! The controller of a character that runs, jumps and climbs.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use super::surroundings::Surroundings;
use crate::setters::setters;

/// A stick must lean this far to climb or to drop.
const LEAN: f32 = 0.5;
/// A timer that has run out by less than this still counts, so that 0.1 s is exactly 6 ticks of 1/60 s.
const TOLERANCE: f32 = 1e-4;
/// A drop starts at this speed, and ignores one-way platforms for this long.
const DROP_SPEED: f32 = 60.0;
const DROP_SECONDS: f32 = 0.08;
/// After a jump or a push from a ladder, it can't be grabbed again for this long.
const REGRAB_SECONDS: f32 = 0.25;

/// Runs, jumps and climbs with a [`Body`], which it makes a [character](Body::walks). It needs the
/// [`Controllers`](crate::Controllers) plugin, and gravity that points down.
///
/// Up or down grabs a [ladder](crate::Ladder). Down and jump drops through a one-way platform.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// engine.add_plugin(Controls::new().action("jump", [Key::Space]))?;
/// engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0)))?;
/// engine.add_plugin(Controllers::new())?;
/// engine.spawn((Collider::rect(10.0, 14.0), Platformer::default().with_jump_height(56.0)));
/// # venus_ecs::anyhow::Ok(())
/// ```
#[doc(alias("CharacterController", "PlatformerController"))]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:platformer", requires(Transform, Collider, Body))]
#[serde(default)]
#[non_exhaustive]
pub struct Platformer {
    /// The player who steers it, which is 0 by default. Without one, your code sets `direction` and `jump`.
    pub player: Option<u8>,
    /// Its top running speed, in pixels per second. It is 100 by default.
    #[component(range = 0.0..)]
    pub speed: f32,
    /// How quickly it starts and stops on the ground, in pixels per second squared. It is 1000 by default.
    #[component(range = 0.0..)]
    pub acceleration: f32,
    /// The same in the air, which is 700 by default.
    #[component(range = 0.0..)]
    pub air_acceleration: f32,
    /// The height of a jump whose button is held, in pixels. It is 54 by default.
    #[component(range = 0.0..)]
    pub jump_height: f32,
    /// The most that it still rises once the button is released, which is 12 pixels by default.
    #[component(range = 0.0..)]
    pub min_jump_height: f32,
    /// The seconds after leaving the ground in which it can still jump. It is 0.1 by default.
    #[component(range = 0.0..)]
    pub coyote_time: f32,
    /// The seconds for which a press waits for the ground. It is 0.1 by default.
    #[component(range = 0.0..)]
    pub jump_buffer: f32,
    /// The speed at which a fall stops getting faster, which is 320 by default.
    #[component(range = 0.0..)]
    pub max_fall_speed: f32,
    /// Its speed on a ladder, which is 60 by default.
    #[component(range = 0.0..)]
    pub climb_speed: f32,
    /// Where it is asked to go: x runs, and y climbs.
    pub direction: Vec2,
    /// Whether its jump button is down.
    pub jump: bool,
    /// Whether it last ran to the left.
    pub faces_left: bool,
    /// What it remembers between ticks.
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    was_jump_down: bool,
    /// Whether it rises from a jump that releasing the button can still cut short.
    is_jumping: bool,
    is_climbing: bool,
    /// While it is in the air, its downward speed in the last tick.
    falling: Option<f32>,
    // The seconds that are left of each.
    coyote: Option<f32>,
    buffer: Option<f32>,
    drop: Option<f32>,
    regrab: Option<f32>,
}

setters!(Platformer:
    with_player(player: Option<u8>),
    with_speed(speed: f32),
    with_acceleration(acceleration: f32),
    with_air_acceleration(air_acceleration: f32),
    with_jump_height(jump_height: f32),
    with_min_jump_height(min_jump_height: f32),
    with_coyote_time(coyote_time: f32),
    with_jump_buffer(jump_buffer: f32),
    with_max_fall_speed(max_fall_speed: f32),
    with_climb_speed(climb_speed: f32),
);

impl Default for Platformer {
    fn default() -> Self {
        Self {
            player: Some(0),
            speed: 100.0,
            acceleration: 1000.0,
            air_acceleration: 700.0,
            jump_height: 54.0,
            min_jump_height: 12.0,
            coyote_time: 0.1,
            jump_buffer: 0.1,
            max_fall_speed: 320.0,
            climb_speed: 60.0,
            direction: Vec2::ZERO,
            jump: false,
            faces_left: false,
            state: State::default(),
        }
    }
}

/// The event for a [`Platformer`] that has jumped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jumped {
    /// The character.
    pub entity: EntityId,
}

/// The event for a [`Platformer`] that came down on the ground in the previous tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landed {
    /// The character.
    pub entity: EntityId,
    /// How fast it fell, in pixels per second.
    pub speed: f32,
}

impl Platformer {
    /// Returns whether it is on a ladder.
    pub fn is_climbing(&self) -> bool {
        self.state.is_climbing
    }

    /// Ignores this tick's input. A button that is down now doesn't count as pressed later.
    pub(super) fn hold_still(&mut self) {
        (self.direction, self.state.was_jump_down, self.state.buffer) =
            (Vec2::ZERO, self.jump, None);
    }

    pub(super) fn drive(
        &mut self,
        id: EntityId,
        body: &mut Body,
        around: &Surroundings,
        tick: &mut Tick,
    ) -> Result<()> {
        let (dt, state) = (tick.dt(), &mut self.state);
        for timer in [&mut state.coyote, &mut state.buffer, &mut state.drop, &mut state.regrab] {
            *timer = timer.map(|seconds| seconds - dt).filter(|&seconds| seconds > -TOLERANCE);
        }
        if !std::mem::replace(&mut state.was_jump_down, self.jump) && self.jump {
            state.buffer = Some(self.jump_buffer);
        }
        if body.is_grounded()
            && let Some(speed) = state.falling.take()
        {
            tick.emit(Landed { entity: id, speed });
        }
        self.grab_or_let_go(body, around);
        if body.is_grounded() && self.state.drop.is_none() || self.is_climbing() {
            self.state.coyote = Some(self.coyote_time);
        }
        let gravity = tick.resource::<Gravity>()?.0.y * body.gravity_scale;
        if self.state.buffer.is_some() && self.state.coyote.take().is_some() {
            ensure!(
                gravity > 0.0,
                "{id} can't jump without gravity: give `Physics` one that points down"
            );
            if self.jump_or_drop(body, around, gravity, dt) {
                tick.emit(Jumped { entity: id });
            }
        }
        (body.walks, body.drops) = (true, self.state.drop.is_some());
        if self.is_climbing() {
            self.climb(body, around, dt);
            // Physics adds this tick's gravity afterwards.
            body.velocity.y -= gravity * dt;
        } else {
            self.run(body, dt);
            self.rise_or_fall(body, gravity, dt);
        }
        Ok(())
    }

    fn grab_or_let_go(&mut self, body: &mut Body, around: &Surroundings) {
        let Vec2 { x, y } = self.direction;
        let wants_ladder = y.abs() >= LEAN;
        if !wants_ladder && !self.is_climbing() {
            return;
        }
        let has_ladder = if y < LEAN {
            around.ladder().is_some()
        } else {
            around.ladder_below().is_some() || !body.is_grounded() && around.ladder().is_some()
        };
        if self.is_climbing() {
            // It never climbs this fast, so the game has knocked it off.
            if body.velocity.abs().cmpgt(vec2(self.speed, self.climb_speed) + 1.0).any() {
                self.leap_off();
            } else if !has_ladder || !wants_ladder && x.abs() >= LEAN {
                (self.state.is_climbing, body.velocity.y) = (false, 0.0);
            }
        } else if has_ladder && self.state.regrab.is_none() {
            (self.state.is_climbing, self.state.is_jumping, self.state.falling) =
                (true, false, None);
        }
    }

    fn leap_off(&mut self) {
        (self.state.is_climbing, self.state.regrab) = (false, Some(REGRAB_SECONDS));
    }

    /// Returns whether it jumped.
    fn jump_or_drop(
        &mut self,
        body: &mut Body,
        around: &Surroundings,
        gravity: f32,
        dt: f32,
    ) -> bool {
        self.state.buffer = None;
        let is_on_platform = body.ground.is_some_and(|ground| around.can_drop_through(ground));
        let drops = self.direction.y >= LEAN && (is_on_platform || self.is_climbing());
        if self.is_climbing() {
            self.leap_off();
        }
        if drops {
            (self.state.drop, body.velocity.y) = (Some(DROP_SECONDS), DROP_SPEED);
        } else {
            (self.state.is_jumping, body.velocity.y) =
                (true, -launch_speed(self.jump_height, gravity, dt));
        }
        !drops
    }

    fn climb(&mut self, body: &mut Body, around: &Surroundings, dt: f32) {
        let y = if self.direction.y.abs() >= LEAN { self.direction.y.signum() } else { 0.0 };
        let below = around.ladder_below();
        let off_center = around.ladder().or(below).map_or(0.0, |x| x - around.area.center().x);
        let x = if dt > 0.0 { (off_center / dt).max(-self.speed).min(self.speed) } else { 0.0 };
        body.velocity = vec2(x, y * self.climb_speed);
        // The top of a ladder is usually a one-way platform, but what it stands on must hold.
        body.drops = y > 0.0 && below.is_some();
    }

    fn run(&mut self, body: &mut Body, dt: f32) {
        // Two keys give a unit vector, but holding up or down must not slow the run.
        let Vec2 { x, y } = self.direction;
        let lean = if x == 0.0 {
            0.0
        } else {
            x / x.abs().max(y.abs()) * self.direction.length().min(1.0)
        };
        if x != 0.0 {
            self.faces_left = x < 0.0;
        }
        let most = dt * if body.is_grounded() { self.acceleration } else { self.air_acceleration };
        body.velocity.x += (lean * self.speed - body.velocity.x).max(-most).min(most);
    }

    fn rise_or_fall(&mut self, body: &mut Body, gravity: f32, dt: f32) {
        self.state.is_jumping &= body.velocity.y < 0.0;
        if !self.jump && std::mem::take(&mut self.state.is_jumping) {
            body.velocity.y = body.velocity.y.max(-launch_speed(self.min_jump_height, gravity, dt));
        }
        body.velocity.y = body.velocity.y.min((self.max_fall_speed - gravity * dt).max(0.0));
        if !body.is_grounded() {
            self.state.falling = Some((body.velocity.y + gravity * dt).max(0.0));
        }
    }
}

/// Returns the speed that reaches a height. Physics applies gravity before it moves a body, which costs
/// half a tick of it.
fn launch_speed(height: f32, gravity: f32, dt: f32) -> f32 {
    (2.0 * gravity * height).max(0.0).sqrt() + gravity * dt / 2.0
}
