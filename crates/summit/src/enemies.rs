//! Goats, which patrol a ledge, and bats, which find their way to the hero.

use venus_kit::prelude::*;

use crate::hero::{self, Hero, Hurt, Respawn};

const BAT_SPEED: f32 = 48.0;
/// A bat wakes within the first of these distances, and goes home beyond the second.
const BAT_RANGE: (f32, f32) = (84.0, 160.0);
const BOUNCE_SPEED: f32 = 250.0;

/// It hurts, unless the hero lands on it. It is back at the next visit.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "enemy", requires(NotRemembered))]
pub struct Enemy {}

/// It walks until it meets a wall, spikes or a drop, and turns round.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "goat")]
struct Goat {}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "bat")]
#[serde(default)]
struct Bat {
    /// Where it sleeps. Its first tick fills this in.
    roost: Option<Vec2>,
    is_hunting: bool,
}

pub fn add(engine: &mut Engine) -> Result<()> {
    engine.add_subsystem(each_tick("goats", patrol))?;
    engine.add_subsystem(each_tick("bats", hunt))?;
    engine.add_subsystem(on_event("bats go home", |Respawn, entities, _| {
        for (bat, at) in entities.query_mut::<(&mut Bat, &mut Transform)>() {
            (bat.is_hunting, at.position) = (false, bat.roost.unwrap_or(at.position));
        }
        Ok(())
    }))?;
    Ok(engine.add_subsystem(each_tick("fights", fight))?)
}

fn patrol(entities: &mut Entities, _: &mut Tick) -> Result<()> {
    type Goats<'a> = Filtered<(&'a mut Platformer, &'a mut Sprite, &'a Transform), With<Goat>>;
    entities.queries::<(Goats, (&TileMap, &Transform))>(|(mut goats, maps)| {
        let blocks =
            |point| maps.iter().any(|(map, place)| map.blocks(map.cell_at(place.unapply(point))));
        for (goat, sprite, at) in goats.iter_mut() {
            let sign = if goat.faces_left { -1.0 } else { 1.0 };
            let ahead = at.position + vec2(10.0 * sign, 0.0);
            let turns = blocks(ahead) || !blocks(ahead + vec2(0.0, 12.0));
            goat.direction.x = if turns { -sign } else { sign };
            sprite.flip_x = goat.direction.x < 0.0;
        }
        Ok(())
    })
}

fn hunt(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let Some((_, hero, prey)) = hero::find(entities) else { return Ok(()) };
    let is_safe = hero.pose.is_some() || Dialogue::is_open(tick);
    let bats = entities.query::<(EntityId, &Bat, &Transform)>();
    for (id, bat, at) in
        bats.map(|(id, bat, at)| (id, bat.clone(), at.position)).collect::<Vec<_>>()
    {
        let (roost, range) =
            (bat.roost.unwrap_or(at), if bat.is_hunting { BAT_RANGE.1 } else { BAT_RANGE.0 });
        let finder = Pathfinder::of(entities, 0)?.diagonals().limit(1000);
        let way_to = |goal: Vec2| finder.points(at, goal).ok().map(|points| points[0]);
        let chase = (!is_safe && at.distance(prey) < range).then(|| way_to(prey)).flatten();
        let next = chase.or_else(|| way_to(roost)).unwrap_or(roost);
        drop(finder);
        if chase.is_some() && !bat.is_hunting {
            tick.emit(PlaySound::new("bat").at(at));
        }
        if let Some((bat, body, sprite)) =
            entities.query_one_mut::<(&mut Bat, &mut Body, &mut Sprite)>(id)
        {
            *bat = Bat { roost: Some(roost), is_hunting: chase.is_some() };
            body.velocity =
                body.velocity.lerp(((next - at) * 8.0).clamp_length_max(BAT_SPEED), 0.15);
            sprite.play(if !bat.is_hunting && at.distance(roost) < 1.0 {
                "bat-asleep"
            } else {
                "bat"
            });
        }
    }
    Ok(())
}

fn fight(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let Some((id, Hero { pose: None, .. }, at)) = hero::find(entities) else { return Ok(()) };
    let (contacts, queue) = tick.split::<&Contacts>()?;
    let Some(enemy) =
        contacts.of(id).map(|contact| contact.b).find(|&other| entities.has::<Enemy>(other))
    else {
        return Ok(());
    };
    let enemy_at = Transform::in_world(entities, enemy).position;
    if at.y > enemy_at.y - 5.0 {
        queue.emit(Hurt);
        return Ok(());
    }
    queue.despawn(enemy);
    queue.emit(Burst::new("poof", enemy_at));
    queue.emit(PlaySound::new("stomp"));
    entities.single_mut::<(&Hero, &mut Body)>()?.1.velocity.y = -BOUNCE_SPEED;
    Ok(())
}
