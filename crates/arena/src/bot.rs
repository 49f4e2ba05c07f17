//! A computer player that collects the nearest pickup, and then goes to the door. It keeps no state
//! of its own, so it continues from a save exactly as it would have without one.

use std::collections::{HashSet, VecDeque};

use venus_app::prelude::*;

use crate::enemies::Enemy;
use crate::hero::Hero;
use crate::level::Door;
use crate::treasure::Pickup;

const CELL_SIZE: f32 = 16.0;
const MAX_SEARCHED_CELLS: usize = 4000;
const ATTACK_RANGE: f32 = 24.0;

pub fn input(engine: &Engine, player: u8) -> Result<Input> {
    let Some((_, hero_transform)) =
        engine.query::<(&Hero, &Transform)>().find(|(hero, _)| hero.player == player)
    else {
        return Ok(Input::default());
    };
    let mut enemies = engine.query::<Filtered<&Transform, With<Enemy>>>();
    let threat = enemies.find(|enemy| {
        enemy.position.distance(hero_transform.position) < ATTACK_RANGE + 6.0 * (enemy.scale - 1.0)
    });
    if let Some(enemy) = threat {
        let swing = engine.ticks().is_multiple_of(4).then_some("swing at mouse");
        return Ok(Input::holding(engine, swing)?.with_pointer(enemy.position));
    }
    let pickups = engine.query::<Filtered<&Transform, With<Pickup>>>();
    let mut goals: Vec<_> = pickups.map(|transform| transform.position).collect();
    if goals.is_empty() {
        // A door that is always open leads back.
        let doors = engine.query::<(&Door, &Transform)>().filter(|(door, _)| !door.open);
        goals = doors.map(|(_, transform)| transform.position).collect();
    }
    let direction = next_waypoint(engine, hero_transform.position, &goals)
        .map_or(Vec2::ZERO, |waypoint| waypoint - hero_transform.position);
    let sides = [
        ("move.left", -direction.x),
        ("move.right", direction.x),
        ("move.up", -direction.y),
        ("move.down", direction.y),
    ];
    Input::holding(
        engine,
        sides.into_iter().filter(|&(_, distance)| distance > 2.0).map(|(action, _)| action),
    )
}

/// Returns the next point on the path to the nearest goal. It runs a breadth-first search from all
/// goals at once, until that reaches the hero's cell.
fn next_waypoint(engine: &Engine, from: Vec2, goals: &[Vec2]) -> Option<Vec2> {
    let cell_of = |point: Vec2| (point / CELL_SIZE).floor().as_ivec2();
    let maps: Vec<_> = engine.query::<(&TileMap, &Transform)>().on_layer(0).collect();
    let is_free = |point| {
        maps.iter().all(|(map, transform)| !map.blocks(map.cell_at(transform.unapply(point))))
    };
    let mut visited: HashSet<_> = goals.iter().copied().map(cell_of).collect();
    if let Some(&near) = goals.iter().find(|&&goal| cell_of(goal) == cell_of(from)) {
        return Some(near);
    }
    let mut frontier: VecDeque<_> = goals.iter().copied().collect();
    while let Some(waypoint) = frontier.pop_front()
        && visited.len() < MAX_SEARCHED_CELLS
    {
        for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let cell = cell_of(waypoint).saturating_add(step);
            let center = (cell.as_vec2() + 0.5) * CELL_SIZE;
            if cell == cell_of(from) {
                return Some(waypoint);
            } else if visited.insert(cell) && is_free(center) {
                frontier.push_back(center);
            }
        }
    }
    None
}
