//! The things in a level that the hero takes, lights, opens or walks through.

use venus_kit::prelude::*;

use crate::hero::{self, Hero};

#[derive(Clone, Copy, Default, Serialize, Deserialize, Component)]
#[component(save = "pickup")]
#[serde(rename_all = "snake_case")]
enum Pickup {
    #[default]
    Gem,
    Key,
}

/// A checkpoint. Lighting it saves the game.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "camp")]
struct Camp {}

/// It rises once the hero touches it with the key.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "door")]
struct Door {}

/// A passage to another level.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "exit")]
pub struct Exit {
    /// The level's name.
    #[component(picker = "level")]
    to: String,
    /// The name of the entity there at which the hero arrives.
    entry: String,
}

/// It thuds when it is struck, and when it comes down.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "heavy")]
#[serde(default)]
struct Heavy {
    last_spin: f32,
}

pub fn add(engine: &mut Engine) -> Result<()> {
    engine.register_event::<Exit>("travel")?;
    engine.add_subsystem(each_tick("touches", touch))?;
    engine.add_subsystem(each::<(&mut Heavy, &Body)>("thuds", |(heavy, body), tick| {
        if (std::mem::replace(&mut heavy.last_spin, body.spin) - body.spin).abs() > 0.7 {
            tick.emit(PlaySound::new("thud"));
            tick.emit(Shake::new(5.0, 0.4));
        }
        Ok(())
    }))?;
    engine.add_subsystem(on_event("travel", |exit: &Exit, entities, tick| {
        let hero = entities.single::<(EntityId, &Hero)>()?.0;
        tick.change_level(&exit.to, &SceneOptions::new().arrive_at(&exit.entry, hero));
        hero::pose(entities, None)
    }))?;
    Ok(engine.add_subsystem(on_event("arrivals", |_: &LevelEntered, entities, tick| {
        for (id, hero, at) in entities.query_mut::<(EntityId, &mut Hero, &Transform)>() {
            hero.checkpoint = at.position;
            tick.emit(Teleported(id));
            tick.emit(Request::Autosave);
        }
        Ok(())
    }))?)
}

pub fn leave_by(exit: Exit, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    tick.emit(PlaySound::new("travel"));
    Fade::through(0.7).then(tick, exit)?;
    hero::pose(entities, Some("climb"))
}

/// Lights a fire that isn't lit, and returns whether it did.
pub fn light(entities: &mut Entities, id: EntityId, clip: &str) -> bool {
    let Some((sprite, embers)) = entities.query_one_mut::<(&mut Sprite, &mut Emitter)>(id) else {
        return false;
    };
    match &mut sprite.parts[..] {
        [glow, fire] if *fire.clip != *clip => {
            (glow.tint, embers.rate) = (Color([255, 170, 70, 110]), embers.burst as f32);
            fire.play(clip);
            true
        }
        _ => false,
    }
}

fn touch(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let Some((id, before @ Hero { pose: None, .. }, _)) = hero::find(entities) else {
        return Ok(());
    };
    let mut hero = before.clone();
    for other in tick.resource::<Contacts>()?.of(id).map(|contact| contact.b).collect::<Vec<_>>() {
        let at = Transform::in_world(entities, other).position;
        if let Some(&pickup) = entities.get::<Pickup>(other) {
            take(pickup, &mut hero, at, tick);
            tick.despawn(other);
        } else if entities.has::<Camp>(other) {
            hero.checkpoint = at;
            if light(entities, other, "camp-lit") {
                tick.emit(PlaySound::new("camp"));
                tick.emit(Burst::new("gold", at));
                tick.emit(Request::Autosave);
            }
        } else if entities.has::<Door>(other) && std::mem::take(&mut hero.has_key) {
            let rise = Tween::step(0.9, Ease::QuadInOut).by("2d:transform.position.y", -32.0);
            tick.add(other, rise.despawning());
            tick.emit(PlaySound::new("door"));
            tick.emit(Shake::new(2.0, 0.9));
        }
    }
    *entities.single_mut::<&mut Hero>()? = hero;
    Ok(())
}

fn take(pickup: Pickup, hero: &mut Hero, at: Vec2, tick: &mut Tick) {
    match pickup {
        Pickup::Gem => {
            hero.gems += 1;
            tick.emit(PlaySound::new("gem").with_pitch(1.0 + 0.06 * (hero.gems % 4) as f32));
            tick.emit(Burst::new("sparkle", at));
        }
        Pickup::Key => {
            hero.has_key = true;
            tick.emit(PlaySound::new("key"));
            tick.emit(Burst::new("gold", at));
            tick.emit(StartDialogue::new("key"));
        }
    }
}
