//! Tweens: changes of components' numbers over time.
//!
//! A tween names its fields by path, so it is plain data, and is saved like any component. It plays
//! its steps once in each pass. A ping-pong tween's odd passes run backwards.

mod change;
mod value;

use change::Change;
use serde::{Deserialize, Serialize};
pub use value::TweenValue;
use venus_2d::prelude::*;

use crate::ease::Ease;

/// A pass that has less than this left is over, so that a second takes exactly 60 ticks of `1.0 / 60.0`.
const TOLERANCE: f64 = 1e-5;
/// A tween that repeats must be this long, or a tick would take too many passes.
const MIN_REPEATED_SECONDS: f64 = 1e-3;

/// Changes numbers in an entity's components over time. It needs the [`Tweens`] plugin. At its end it
/// is removed, and [`TweenEnded`] is emitted.
///
/// A field is named by its [path](Engine::get_json), and may be a number, a list of numbers such as a
/// vector, or a colour.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// engine.add_plugin(Tweens::new())?;
/// let rise_and_vanish = Tween::step(0.5, Ease::QuadOut)
///     .by("2d:transform.position.y", -16.0)
///     .then(0.25, Ease::Linear)
///     .to("2d:text.color", Color::WHITE.faded(0.0))
///     .despawning();
/// let points = engine.spawn((Transform::at(40.0, 80.0), Text::new("+100"), rise_and_vanish));
/// engine.step(0.5)?;
/// assert_eq!(engine.get::<Transform>(points).unwrap().position.y, 64.0);
/// engine.step(0.25)?;
/// assert!(!engine.contains(points));
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:tween")]
#[serde(default)]
#[must_use]
pub struct Tween {
    /// The name that its `TweenEnded` event has.
    name: String,
    /// The entity to change, which by default is the tween's own.
    target: Option<EntityId>,
    /// The steps, which play one after the other.
    steps: Vec<Step>,
    /// How often it plays. Without a number, it plays for ever.
    times: Option<u32>,
    /// Whether each play goes forwards and then backwards.
    ping_pong: bool,
    /// Whether its end despawns its entity.
    despawns: bool,
    /// The number of passes that are over.
    passes: u64,
    /// The seconds that have passed in this pass.
    time: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Step {
    seconds: f32,
    #[serde(default)]
    ease: Ease,
    #[serde(default)]
    changes: Vec<Change>,
}

impl Default for Tween {
    fn default() -> Self {
        Self {
            name: String::new(),
            target: None,
            steps: Vec::new(),
            times: Some(1),
            ping_pong: false,
            despawns: false,
            passes: 0,
            time: 0.0,
        }
    }
}

impl Tween {
    /// Creates a tween with one step of this length. Give the step its changes with [`to`](Self::to)
    /// and [`by`](Self::by), which all happen together.
    pub fn step(seconds: f32, ease: Ease) -> Self {
        Self::default().then(seconds, ease)
    }

    /// Adds a step after the last.
    #[doc(alias = "sequence")]
    pub fn then(mut self, seconds: f32, ease: Ease) -> Self {
        self.steps.push(Step { seconds, ease, changes: Vec::new() });
        self
    }

    /// Adds a step that changes nothing.
    #[doc(alias = "delay")]
    pub fn wait(self, seconds: f32) -> Self {
        self.then(seconds, Ease::Linear)
    }

    /// Makes the last step change a field to `value`, from what it is when the step first begins.
    pub fn to(self, path: &str, value: impl Into<TweenValue>) -> Self {
        self.add(Change::new(path, None, Some(value.into()), None))
    }

    /// Makes the last step add `amount` to a field. Each repetition starts from the same value.
    #[doc(alias = "relative")]
    pub fn by(self, path: &str, amount: impl Into<TweenValue>) -> Self {
        self.add(Change::new(path, None, None, Some(amount.into())))
    }

    /// Makes the last step change a field from one value to another.
    pub fn between<V: Into<TweenValue>>(self, path: &str, from: V, to: V) -> Self {
        self.add(Change::new(path, Some(from.into()), Some(to.into()), None))
    }

    fn add(mut self, change: Change) -> Self {
        let mut step = self.steps.pop().unwrap_or_default();
        step.changes.push(change);
        self.steps.push(step);
        self
    }

    /// Makes it play this many times.
    #[doc(alias = "repeat")]
    pub fn times(self, times: u32) -> Self {
        Self { times: Some(times), ..self }
    }

    /// Makes it play for ever.
    pub fn looping(self) -> Self {
        Self { times: None, ..self }
    }

    /// Makes each play go forwards and then backwards.
    #[doc(alias = "yoyo")]
    pub fn ping_pong(self) -> Self {
        Self { ping_pong: true, ..self }
    }

    /// Gives it a name for its [`TweenEnded`] event.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Makes it change another entity than its own, which lets one entity have several tweens. If that
    /// entity is despawned, the tween ends.
    pub fn on(self, target: EntityId) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Makes its end despawn its own entity.
    pub fn despawning(self) -> Self {
        Self { despawns: true, ..self }
    }

    fn is_over(&self) -> bool {
        self.times.is_some_and(|times| self.passes >= u64::from(times) << u8::from(self.ping_pong))
    }

    fn advance(&mut self, group: &mut Group, target: EntityId, dt: f32) -> Result<()> {
        let lengths = self.steps.iter().map(|step| step.seconds);
        if let Some(seconds) = lengths.clone().find(|seconds| !(0.0..=f32::MAX).contains(seconds)) {
            bail!("a step takes {seconds} seconds: it must be 0 or more");
        }
        let length: f64 = lengths.map(f64::from).sum();
        ensure!(
            length >= MIN_REPEATED_SECONDS || self.times.is_some_and(|times| times <= 1),
            "it repeats, but takes no time: give a step some seconds"
        );
        let mut until = self.time + f64::from(dt);
        while !self.is_over() {
            let is_done = until >= length - TOLERANCE;
            self.play(group, target, if is_done { f64::INFINITY } else { until })?;
            if !is_done {
                self.time = until;
                break;
            }
            (self.passes, self.time, until) = (self.passes + 1, 0.0, (until - length).max(0.0));
            // A pass that has just ended shows its end, and not the start of the next.
            if until < TOLERANCE {
                break;
            }
        }
        Ok(())
    }

    /// Applies the steps that lie between the tween's time and `until`, in the order of this pass.
    fn play(&mut self, group: &mut Group, target: EntityId, until: f64) -> Result<()> {
        let (is_backwards, count) = (self.ping_pong && self.passes % 2 == 1, self.steps.len());
        let mut end = 0.0;
        for index in 0..count {
            let step = &mut self.steps[if is_backwards { count - 1 - index } else { index }];
            let start = end;
            end += f64::from(step.seconds);
            if start > until {
                break;
            }
            if end > self.time || self.time == 0.0 {
                let part = if until >= end { 1.0 } else { (until - start) as f32 / step.seconds };
                let part = step.ease.apply(if is_backwards { 1.0 - part } else { part });
                step.changes.iter_mut().try_for_each(|change| change.apply(group, target, part))?;
            }
        }
        Ok(())
    }
}

/// The event for a [`Tween`] that has ended. Its handler may add the next one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TweenEnded {
    /// The entity that had the tween.
    pub entity: EntityId,
    /// The tween's [name](Tween::named), which is empty by default.
    pub name: String,
}

/// The plugin that plays every [`Tween`]. Its subsystem `"tweens"` runs before physics.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Tweens;

impl Tweens {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for Tweens {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<Tween>()?;
        Ok(engine.add_subsystem_with(TweenSubsystem, Options::new().before_optional("physics"))?)
    }
}

struct TweenSubsystem;

impl Subsystem for TweenSubsystem {
    fn name(&self) -> String {
        "tweens".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Tween>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let mut outcome = Ok(());
        for entity in group.ids() {
            // It is taken out, since it changes the world that it is in.
            let Some(mut tween) = group.get_mut::<Tween>(entity).map(std::mem::take) else {
                continue;
            };
            let target = tween.target.unwrap_or(entity);
            let is_gone = group.entity(target).is_none();
            if !is_gone {
                let played = tween.advance(group, target, tick.dt());
                outcome = outcome
                    .and(played.with_context(|| format!("the tween of {entity} can't play")));
            }
            if is_gone || tween.is_over() {
                tick.remove::<Tween>(entity);
                tick.emit(TweenEnded { entity, name: tween.name.clone() });
                if tween.despawns {
                    tick.despawn(entity);
                }
            }
            if let Some(place) = group.get_mut::<Tween>(entity) {
                *place = tween;
            }
        }
        outcome
    }
}
