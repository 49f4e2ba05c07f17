//! Slimes that chase and bite, and bats that only fly.

use venus_app::prelude::*;

use crate::effects::puff;
use crate::hero::{HEARTS, Hero};
use crate::level::{Progress, start};

const WALLS: u32 = 1;
const KNOCKBACK_SPEED: f32 = 220.0;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "enemy")]
#[serde(default)]
pub struct Enemy {
    hearts: u8,
    speed: f32,
    sight: f32,
    /// The remaining seconds of knockback, during which the enemy doesn't steer.
    stunned: f32,
}

impl Default for Enemy {
    fn default() -> Self {
        Self { hearts: 2, speed: 38.0, sight: 100.0, stunned: 0.0 }
    }
}

/// Marks a collider that hurts the enemies that it touches.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "blade")]
struct Blade;

/// Makes an entity fly in a figure of eight.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "flyer")]
#[serde(default)]
struct Flyer {
    angle: f32,
}

pub fn flight() -> impl Subsystem {
    each::<(&mut Flyer, &mut Body)>("flight", |(flyer, body), tick| {
        flyer.angle = (flyer.angle + 0.8 * tick.dt()) % std::f32::consts::TAU;
        let wave = |angle| Transform::default().with_rotation(angle).direction().x;
        body.velocity = vec2(55.0 * wave(flyer.angle), 35.0 * wave(2.0 * flyer.angle));
        Ok(())
    })
}

pub struct Chase;

impl Subsystem for Chase {
    fn requirements(&self) -> Requirements {
        Requirements::group::<Enemy>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let space = Space::of(group, tick, group.layer());
        let heroes = group.entities().query::<(&Hero, &Transform)>().on_layer(group.layer());
        let heroes: Vec<_> = heroes.map(|(_, transform)| transform.position).collect();
        for (enemy, transform, body, sprite) in
            group.query_mut::<(&mut Enemy, &Transform, &mut Body, &mut Sprite)>()
        {
            enemy.stunned = (enemy.stunned - tick.dt()).max(0.0);
            sprite.tint = if enemy.stunned > 0.0 { Color::rgb(255, 90, 90) } else { Color::WHITE };
            let distance = |hero: &Vec2| hero.distance(transform.position);
            let in_sight = heroes.iter().filter(|hero| {
                distance(hero) < enemy.sight
                    && space.ray(transform.position, **hero, WALLS).is_none()
            });
            let target = in_sight.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let (dt, random) = (tick.dt(), tick.resource_mut::<Random>()?);
            if enemy.stunned > 0.0 {
                continue;
            }
            if let Some(&hero) = target {
                body.velocity = (hero - transform.position).normalize_or_zero() * enemy.speed;
            } else if random.chance(dt) {
                body.velocity = vec2(random.float(-60.0..60.0), random.float(-60.0..60.0));
            }
        }
        Ok(())
    }
}

pub struct Combat;

impl Subsystem for Combat {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, ContactBegan(contact): &ContactBegan, entities, tick| {
            match contact.both_ways().into_iter().find(|contact| entities.has::<Blade>(contact.a)) {
                Some(cut) => {
                    hurt_enemy(cut.b, entities.parent(cut.a).unwrap_or(cut.a), entities, tick)
                }
                None => Ok(()),
            }
        });
        Ok(())
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Hero>()
    }

    /// Bites use the current contacts, and not `ContactBegan`, because a slime that stays close
    /// bites again.
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        for id in group.ids() {
            let bite =
                tick.resource::<Contacts>()?.of(id).find(|contact| group.has::<Enemy>(contact.b));
            let respawn_position = start(group);
            let hero = group.query_one_mut::<(&mut Hero, &mut Body, &mut Transform)>(id);
            let (Some(bite), Some((hero @ Hero { safe: 0.0, .. }, body, transform))) = (bite, hero)
            else {
                continue;
            };
            hero.hearts = hero.hearts.saturating_sub(1);
            hero.safe = 1.2;
            tick.emit(PlaySound::new("hurt").at(transform.position));
            body.velocity = -bite.normal * KNOCKBACK_SPEED;
            if hero.hearts == 0 {
                puff(transform.position, tick)?;
                hero.hearts = HEARTS;
                transform.position = respawn_position;
                tick.resource_mut::<Progress>()?.score /= 2;
            }
        }
        Ok(())
    }
}

fn hurt_enemy(id: EntityId, by: EntityId, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    let [from, at] = [by, id].map(|id| Transform::in_world(entities, id).position);
    if let Some((enemy, body)) = entities.query_one_mut::<(&mut Enemy, &mut Body)>(id) {
        enemy.hearts = enemy.hearts.saturating_sub(1);
        enemy.stunned = 0.35;
        tick.emit(PlaySound::new("hit").at(at));
        body.velocity = (at - from).normalize_or_zero() * KNOCKBACK_SPEED / body.mass;
        if enemy.hearts == 0 && tick.despawn(id) {
            tick.resource_mut::<Progress>()?.score += 25;
            puff(at, tick)?;
        }
    }
    Ok(())
}
