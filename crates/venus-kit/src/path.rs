//! Moves entities along paths, as platforms and patrols do.

use std::iter::once;

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_2d::{BodyKind, Region};

use crate::ease::Ease;
use crate::setters::setters;

/// A body that is off its path comes back at no more than this many times its speed.
const MAX_CATCH_UP: f32 = 16.0;

/// What a [`PathFollower`] does at its last point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PathMode {
    /// It goes back the way it came, and starts again.
    #[default]
    PingPong,
    /// It goes straight to where it started, and starts again.
    Loop,
    /// It stops, and [`PathEnded`] is emitted.
    Once,
}

/// Moves an entity along straight lines. It needs the [`Paths`] plugin. A kinematic or dynamic [`Body`]
/// is moved by its velocity, so a platform carries its riders.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// let path = PathFollower::new([vec2(96.0, 0.0)]).with_wait(0.5).with_ease(Ease::SineInOut);
/// engine.spawn((Transform::at(40.0, 100.0), Collider::rect(32.0, 8.0), Body::kinematic(), path));
/// ```
#[doc(alias("MovingPlatform", "waypoints", "patrol"))]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:path", requires(Transform))]
#[serde(default)]
#[non_exhaustive]
pub struct PathFollower {
    /// The points to visit, relative to where the entity starts. If there are none, it follows the line
    /// or polygon of its [`Region`].
    pub points: Vec<Vec2>,
    /// Its mean speed between two points, in pixels per second. It is 40 by default, and 0 stops it.
    #[component(range = 0.0..)]
    pub speed: f32,
    /// The seconds that it rests at each point.
    #[component(range = 0.0..)]
    pub wait: f32,
    /// How it speeds up and slows down between two points.
    pub ease: Ease,
    /// What it does at the last point.
    pub mode: PathMode,
    /// Where it started. Its first tick fills this in.
    origin: Option<Vec2>,
    /// The number of the stretch between two points that it is on.
    leg: usize,
    /// How far along that stretch it is, in pixels and before easing.
    travelled: f32,
    /// The seconds that it has rested at the end of that stretch.
    rested: f32,
}

setters!(PathFollower:
    with_speed(speed: f32),
    with_wait(wait: f32),
    with_ease(ease: Ease),
    with_mode(mode: PathMode),
);

impl Default for PathFollower {
    fn default() -> Self {
        Self::new([])
    }
}

impl PathFollower {
    /// Creates a follower of these [`points`](Self::points).
    pub fn new(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self {
            points: points.into_iter().collect(),
            speed: 40.0,
            wait: 0.0,
            ease: Ease::Linear,
            mode: PathMode::PingPong,
            origin: None,
            leg: 0,
            travelled: 0.0,
            rested: 0.0,
        }
    }

    fn legs(&self) -> usize {
        match self.mode {
            PathMode::PingPong => 2 * self.points.len(),
            PathMode::Loop => self.points.len() + 1,
            PathMode::Once => self.points.len(),
        }
    }

    /// Returns the point at which a leg starts.
    fn corner(&self, leg: usize) -> Vec2 {
        let index = match self.mode {
            PathMode::PingPong => leg.min(self.legs().saturating_sub(leg)),
            PathMode::Loop => leg % self.legs(),
            PathMode::Once => leg.min(self.points.len()),
        };
        index.checked_sub(1).map_or(Vec2::ZERO, |index| self.points[index])
    }

    fn length(&self) -> f32 {
        self.corner(self.leg).distance(self.corner(self.leg.saturating_add(1)))
    }

    fn has_ended(&self) -> bool {
        self.mode == PathMode::Once && self.leg >= self.legs()
    }

    /// Returns its position relative to its origin, after `dt` more seconds.
    fn advance(&mut self, mut dt: f32) -> Vec2 {
        // The bound is for a path that takes no time at all.
        for _ in 0..=self.legs() {
            if self.speed == 0.0 || self.has_ended() {
                break;
            }
            let moving = ((self.length() - self.travelled).max(0.0) / self.speed).min(dt);
            let resting = (self.wait - self.rested).max(0.0).min(dt - moving);
            self.travelled += moving * self.speed;
            self.rested += resting;
            dt = dt - moving - resting;
            if dt <= 0.0 {
                break;
            }
            (self.leg, self.travelled, self.rested) = (self.leg.saturating_add(1), 0.0, 0.0);
            if self.mode != PathMode::Once && self.leg >= self.legs() {
                self.leg = 0;
            }
        }
        let part = self.ease.apply(self.travelled / self.length());
        self.corner(self.leg).lerp(self.corner(self.leg.saturating_add(1)), part)
    }

    fn start(&mut self, transform: &mut Transform, region: Option<&Region>) -> Vec2 {
        if let Some(Region::Line(points) | Region::Polygon(points)) = region
            && let ([], [first, others @ ..]) = (&self.points[..], &points[..])
        {
            let start = transform.apply(*first);
            self.points = others.iter().map(|&point| transform.apply(point) - start).collect();
            transform.position = start;
        }
        *self.origin.insert(transform.position)
    }
}

/// The event for a [`PathFollower`] that has come to the end of [`PathMode::Once`], and has rested there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathEnded {
    /// The follower.
    pub entity: EntityId,
}

/// The plugin that moves every [`PathFollower`]. Its subsystem `"paths"` runs before physics.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Paths;

impl Paths {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for Paths {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<PathFollower>()?;
        let follow = each::<Follower>("paths", follow);
        Ok(engine.add_subsystem_with(follow, Options::new().before_optional("physics"))?)
    }
}

type Follower<'a> =
    (EntityId, &'a mut PathFollower, &'a mut Transform, Option<&'a mut Body>, Option<&'a Region>);

fn follow((id, path, transform, body, region): Follower, tick: &mut Tick) -> Result<()> {
    let numbers = path.points.iter().map(|point| point.length()).chain(once(path.speed));
    ensure!(
        numbers.chain(once(path.wait)).all(|number| (0.0..=f32::MAX).contains(&number)),
        "the path of {id} is invalid: its points must be finite, and its speed and wait 0 or more"
    );
    let origin = path.origin.unwrap_or_else(|| path.start(transform, region));
    let had_ended = path.has_ended();
    let goal = origin + path.advance(tick.dt());
    if path.has_ended() && !had_ended {
        tick.emit(PathEnded { entity: id });
    }
    let has_physics = tick.resource::<Gravity>().is_ok();
    match body.filter(|body| has_physics && body.kind != BodyKind::Static) {
        Some(body) if tick.dt() > 0.0 => {
            let velocity = (goal - transform.position) / tick.dt();
            body.velocity = velocity.clamp_length_max(MAX_CATCH_UP * path.speed);
        }
        Some(_) => {}
        None => transform.position = goal,
    }
    Ok(())
}
