//! Pip: what they carry, how they look, and how they get hurt and come back.

use venus_kit::prelude::*;

/// The gems in all levels together.
pub const GEMS: u32 = 40;
/// No level is this deep, so whoever gets here has fallen out of one.
const ABYSS: f32 = 1200.0;
const HARD_LANDING: f32 = 150.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "hero")]
#[serde(default)]
pub struct Hero {
    pub gems: u32,
    pub has_key: bool,
    pub has_won: bool,
    /// How often they have been hurt.
    pub tumbles: u32,
    /// Where they come back after that.
    pub checkpoint: Vec2,
    /// The clip that plays while the player has no control.
    pub pose: Option<String>,
}

/// The event that sends the hero back to the checkpoint.
pub struct Hurt;

/// The event for their return, while the picture is dark.
#[derive(Serialize, Deserialize)]
pub struct Respawn;

pub fn add(engine: &mut Engine) -> Result<()> {
    engine.register_event::<Respawn>("respawn")?;
    Ok(engine.add_subsystem(Heroics)?)
}

/// Returns the hero and their position. The title screen has none.
pub fn find(entities: &impl ReadEntities) -> Option<(EntityId, &Hero, Vec2)> {
    let (id, hero, at) = entities.query_all::<(EntityId, &Hero, &Transform)>().next()?;
    Some((id, hero, at.position))
}

/// Takes the control from the player and plays a clip, or with `None` gives it back.
pub fn pose(entities: &mut Entities, clip: Option<&str>) -> Result<()> {
    let (hero, platformer) = entities.single_mut::<(&mut Hero, &mut Platformer)>()?;
    hero.pose = clip.map(str::to_owned);
    (platformer.player, platformer.direction) = (clip.is_none().then_some(0), Vec2::ZERO);
    Ok(())
}

struct Heroics;

impl Subsystem for Heroics {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, Hurt, entities, tick| hurt(entities, tick));
        init.on(|_, Respawn, entities, tick| {
            let (id, hero, at, body) =
                entities.single_mut::<(EntityId, &Hero, &mut Transform, &mut Body)>()?;
            (at.position, body.velocity) = (hero.checkpoint, Vec2::ZERO);
            tick.emit(Teleported(id));
            pose(entities, None)
        });
        init.on(|_, &Jumped { entity: id, .. }, entities, tick| {
            kick_up_dust(entities, id, tick, "jump");
            Ok(())
        });
        init.on(|_, landed: &Landed, entities, tick| {
            if landed.speed > HARD_LANDING {
                kick_up_dust(entities, landed.entity, tick, "land");
            }
            Ok(())
        });
        Ok(())
    }

    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let Some((.., at)) = find(entities) else { return arrive(entities, tick) };
        if at.y > ABYSS || [-3.0, 3.0].iter().any(|&x| has_spikes(entities, at + vec2(x, 0.0))) {
            tick.emit(Hurt);
        }
        let (hero, platformer, body, sprite) =
            entities.single_mut::<(&Hero, &Platformer, &Body, &mut Sprite)>()?;
        let clip = match &hero.pose {
            Some(clip) => clip,
            None if platformer.is_climbing() => "climb",
            None if !body.is_grounded() && body.velocity.y < 0.0 => "jump",
            None if !body.is_grounded() => "fall",
            None if platformer.direction.x != 0.0 => "run",
            None => "idle",
        };
        sprite.play(clip);
        sprite.flip_x = platformer.faces_left;
        sprite.parts[0].speed =
            if clip == "climb" && body.velocity.y.abs() < 1.0 { 0.0 } else { 1.0 };
        Ok(())
    }
}

/// A level that has no hero gets one at its start, so the editor can play any of them.
fn arrive(entities: &Entities, tick: &mut Tick) -> Result<()> {
    if let Some(start) = entities.find("start") {
        let at = Transform::in_world(entities, start);
        let hero = Hero { checkpoint: at.position, ..Hero::default() };
        tick.spawn_prefab(Prefab::from("hero").with((at, hero)))?;
    }
    Ok(())
}

/// Spikes fill only the lower half of their cell, so they hurt once the hero's middle is in it.
fn has_spikes(entities: &Entities, point: Vec2) -> bool {
    entities.query::<(&TileMap, &Transform)>().any(|(map, place)| {
        map.info(map.cell_at(place.unapply(point - vec2(0.0, 3.0))))
            .is_some_and(|tile| tile.class == "spikes")
    })
}

fn hurt(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let (hero, at, body) = entities.single_mut::<(&mut Hero, &Transform, &mut Body)>()?;
    if hero.pose.is_some() {
        return Ok(());
    }
    hero.tumbles += 1;
    body.velocity = vec2(-0.5 * body.velocity.x, -190.0);
    tick.emit(Burst::new("ouch", at.position));
    tick.emit(PlaySound::new("hurt"));
    tick.emit(Shake::new(4.0, 0.3));
    Fade::through(1.0).then(tick, Respawn)?;
    pose(entities, Some("hurt"))
}

fn kick_up_dust(entities: &Entities, id: EntityId, tick: &mut Tick, sound: &str) {
    if entities.has::<Hero>(id) {
        tick.emit(Burst::new("dust", Transform::in_world(entities, id).position + vec2(0.0, 6.0)));
        tick.emit(PlaySound::new(sound));
    }
}
