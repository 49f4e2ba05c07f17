//! Cameras that follow, zoom and shake.
//!
//! Only the settings are saved. Where a camera looks is in its transient `Framing`, which the draw list
//! interpolates just as it does the target, so the two never jitter against each other.

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_2d::{Framing, Teleported};
use venus_ecs::{LevelEntered, LevelLeft, TickPhase};

use crate::ease::smoothing;
use crate::setters::setters;

/// A target that moves further than this in a tick has been teleported.
const MAX_STEP: f32 = 64.0;
/// The look-ahead is smoothed over this many seconds, so that a turn doesn't jolt the view.
const LEAD_SECONDS: f32 = 0.5;

/// Makes a [`Camera`] follow smoothly. It needs the [`Cameras`] plugin. Put it on the player, or give
/// it a [`target`](Self::target).
///
/// A change of [`Camera::zoom`] is smoothed too. The view cuts to its target after a load, a
/// [`Teleported`] event, or a jump of over 64 pixels, as at most changes of level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "kit:camera-follow", requires(Camera, Rig, Framing))]
#[serde(default)]
#[non_exhaustive]
pub struct CameraFollow {
    /// The entity to follow, which by default is the camera's own. While it is gone, the view stays.
    pub target: Option<EntityId>,
    /// The shift from the target to the centre of the view.
    pub offset: Vec2,
    /// The seconds in which the view covers two thirds of the way. It is 0.15 by default, and 0 is rigid.
    #[component(range = 0.0..)]
    pub smoothing: f32,
    /// The size of the box within which the target moves without moving the view.
    pub dead_zone: Vec2,
    /// For each axis, the seconds of the target's motion by which the view leads it.
    pub look_ahead: Vec2,
    /// Whether the view stays within the tile maps that have no parallax and don't repeat, in place of
    /// [`Camera::bounds`]. They are measured at each change of level.
    pub within_maps: bool,
}

setters!(CameraFollow:
    with_target(target: EntityId),
    with_offset(offset: Vec2),
    with_smoothing(smoothing: f32),
    with_dead_zone(dead_zone: Vec2),
    with_look_ahead(look_ahead: Vec2),
    with_within_maps(within_maps: bool),
);

impl Default for CameraFollow {
    fn default() -> Self {
        Self {
            target: None,
            offset: Vec2::ZERO,
            smoothing: 0.15,
            dead_zone: Vec2::ZERO,
            look_ahead: Vec2::ZERO,
            within_maps: false,
        }
    }
}

/// The event that shakes every [`Camera`]. A weaker shake doesn't replace one that is under way.
#[doc(alias = "screen_shake")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Shake {
    /// How far the view moves at the start, in world pixels.
    pub strength: f32,
    /// The seconds in which it dies away.
    pub seconds: f32,
}

impl Shake {
    /// Creates the event.
    pub fn new(strength: f32, seconds: f32) -> Self {
        Self { strength, seconds }
    }
}

#[derive(Clone, Copy, Default, Component)]
#[component(transient)]
struct Rig {
    /// Where the target was in the previous tick.
    last_seen: Option<Vec2>,
    /// The centre of the dead zone, which the target drags along.
    anchor: Vec2,
    lead: Vec2,
    /// What is left of the shake.
    shake: Shake,
}

/// The plugin for [`CameraFollow`] and [`Shake`]. Its subsystem `"cameras"` runs in the last phase.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cameras;

impl Cameras {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for Cameras {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<CameraFollow>()?;
        engine.register_event::<Shake>("kit:shake")?;
        Ok(engine.add_subsystem_with(CameraSubsystem, Options::new().phase(TickPhase::Last))?)
    }
}

struct CameraSubsystem;

impl Subsystem for CameraSubsystem {
    fn name(&self) -> String {
        "cameras".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Camera>()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, shake: &Shake, entities, _| {
            let is_valid = shake.strength.is_finite() && shake.seconds > 0.0;
            for rig in entities.query_mut::<&mut Rig>() {
                if is_valid && shake.strength >= rig.shake.strength {
                    rig.shake = *shake;
                }
            }
            Ok(())
        });
        init.on(|_, &Teleported(target), entities, tick| {
            for id in followers(entities) {
                if entities
                    .get::<CameraFollow>(id)
                    .is_some_and(|it| it.target.unwrap_or(id) == target)
                {
                    cut(entities, id);
                    if id != target {
                        tick.emit(Teleported(id));
                    }
                }
            }
            Ok(())
        });
        // A level changes after the tick, and the next frame must already show it rightly.
        init.on(|_, _: &LevelEntered, entities, _| refit(entities));
        init.on(|_, _: &LevelLeft, entities, _| refit(entities));
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        for id in group.ids() {
            if group.query_one::<(&Rig, &Framing)>(id).is_none() {
                tick.add(id, Rig::default());
                tick.add(id, group.get::<Framing>(id).copied().unwrap_or_default());
            }
            follow(group.entities_mut(), id, tick.dt());
            if let Some((rig, framing)) = group.query_one_mut::<(&mut Rig, &mut Framing)>(id) {
                framing.offset = rig.advance_shake(tick);
            }
        }
        Ok(())
    }
}

fn followers(entities: &Entities) -> Vec<EntityId> {
    entities.query::<(EntityId, &CameraFollow)>().map(|(id, _)| id).collect()
}

fn cut(entities: &mut Entities, id: EntityId) {
    if let Some(rig) = entities.get_mut::<Rig>(id) {
        rig.last_seen = None;
    }
    follow(entities, id, 0.0);
}

/// Streaming changes the levels around a target that stays, so only a target that has moved makes a cut.
fn refit(entities: &mut Entities) -> Result<()> {
    for id in followers(entities) {
        follow(entities, id, 0.0);
        measure_bounds(entities, id);
    }
    Ok(())
}

fn measure_bounds(entities: &mut Entities, id: EntityId) {
    let is_wanted = entities.get::<CameraFollow>(id).is_some_and(|follow| follow.within_maps);
    let maps = entities.query::<(EntityId, &TileMap, Without<Parallax>)>();
    let areas = maps.filter(|(_, map, _)| is_wanted && map.repeat == [false; 2]).filter_map(
        |(id, map, _)| {
            let (area, place) = (map.bounds()?, Transform::in_world(entities, id));
            let (a, b) = (place.apply(area.min), place.apply(area.max));
            Some(Rect { min: a.min(b), max: a.max(b) })
        },
    );
    let bounds = areas.reduce(Rect::union);
    if let Some(framing) = entities.get_mut::<Framing>(id) {
        framing.bounds = bounds;
    }
}

fn follow(entities: &mut Entities, id: EntityId, dt: f32) {
    let Some(&follow) = entities.get::<CameraFollow>(id) else {
        if let Some((rig, framing)) = entities.query_one_mut::<(&mut Rig, &mut Framing)>(id)
            && rig.last_seen.take().is_some()
        {
            *framing = Framing::default();
        }
        return;
    };
    let target = follow.target.unwrap_or(id);
    let at = Transform::in_world(entities, target).position;
    if entities.entity(target).is_none() || !at.is_finite() {
        return;
    }
    let Some((camera, rig, framing)) =
        entities.query_one_mut::<(&Camera, &mut Rig, &mut Framing)>(id)
    else {
        return;
    };
    if rig.last_seen.replace(at).is_none_or(|last| last.distance(at) > MAX_STEP) {
        (rig.anchor, rig.lead) = (at, Vec2::ZERO);
        (framing.center, framing.zoom) = (Some(at + follow.offset), Some(camera.zoom));
        measure_bounds(entities, id);
    } else if dt > 0.0 {
        let reach = follow.dead_zone.abs() / 2.0;
        let anchor = rig.anchor.max(at - reach).min(at + reach);
        let lead = (anchor - rig.anchor) / dt * follow.look_ahead;
        (rig.anchor, rig.lead) = (anchor, rig.lead.lerp(lead, smoothing(LEAD_SECONDS, dt)));
        let (goal, part) = (anchor + rig.lead + follow.offset, smoothing(follow.smoothing, dt));
        framing.center = framing.center.map(|center| center.lerp(goal, part));
        framing.zoom = framing.zoom.map(|zoom| zoom + (camera.zoom - zoom) * part);
    }
}

impl Rig {
    /// Returns this tick's shift. It takes nothing from the game's own random numbers.
    fn advance_shake(&mut self, tick: &Tick) -> Vec2 {
        let Shake { strength, seconds } = self.shake;
        if seconds <= 0.0 {
            return Vec2::ZERO;
        }
        let left = (seconds - tick.dt()).max(0.0);
        self.shake = Shake::new(strength * left / seconds, left);
        let mut random = Random::new(tick.ticks());
        vec2(random.float(-1.0..1.0), random.float(-1.0..1.0)) * strength
    }
}
