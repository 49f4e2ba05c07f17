//! A player that goes for the nearest pickup, then the door. It only reads the world, so it goes on
//! from a save as it would have.

use std::collections::{HashSet, VecDeque};

use venus_2d::prelude::*;

use crate::enemies::Enemy;
use crate::hero::Hero;
use crate::treasure::{Door, Pickup};

const CELL: f32 = 16.0;
const MOST_CELLS: usize = 4000;
const REACH: f32 = 24.0;

pub fn input(engine: &Engine, player: u8) -> Result<Input> {
    let Some((_, own)) =
        engine.query::<(&Hero, &Transform)>().find(|(hero, _)| hero.player == player)
    else {
        return Ok(Input::default());
    };
    let mut enemies = engine.query::<(&Enemy, &Transform)>().map(|(_, place)| place);
    let threat = enemies
        .find(|enemy| enemy.position.distance(own.position) < REACH + 6.0 * (enemy.scale - 1.0));
    if let Some(enemy) = threat {
        let swing = engine.ticks().is_multiple_of(4).then_some("swing at mouse");
        return Ok(Input::holding(engine, swing)?.with_pointer(enemy.position));
    }
    let mut goals: Vec<_> =
        engine.query::<(&Pickup, &Transform)>().map(|(_, place)| place.position).collect();
    if goals.is_empty() {
        goals.extend(engine.query::<(&Door, &Transform)>().map(|(_, place)| place.position));
    }
    let way =
        next_stop(engine, own.position, &goals).map_or(Vec2::ZERO, |stop| stop - own.position);
    let sides =
        [("move.left", -way.x), ("move.right", way.x), ("move.up", -way.y), ("move.down", way.y)];
    Input::holding(
        engine,
        sides.into_iter().filter(|&(_, far)| far > 2.0).map(|(action, _)| action),
    )
}

/// Searches from all goals at once, until it comes next to the hero.
fn next_stop(engine: &Engine, from: Vec2, goals: &[Vec2]) -> Option<Vec2> {
    let cell_of = |point: Vec2| (point / CELL).floor().as_ivec2();
    let maps: Vec<_> = engine.query::<(&TileMap, &Transform)>().on_layer(0).collect();
    let is_free =
        |point| maps.iter().all(|(map, place)| !map.blocks(map.cell_at(place.unapply(point))));
    let mut seen: HashSet<_> = goals.iter().copied().map(cell_of).collect();
    if let Some(&near) = goals.iter().find(|&&goal| cell_of(goal) == cell_of(from)) {
        return Some(near);
    }
    let mut open: VecDeque<_> = goals.iter().copied().collect();
    while let Some(stop) = open.pop_front().filter(|_| seen.len() < MOST_CELLS) {
        for step in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let cell = cell_of(stop).saturating_add(step);
            let middle = (cell.as_vec2() + 0.5) * CELL;
            if cell == cell_of(from) {
                return Some(stop);
            } else if seen.insert(cell) && is_free(middle) {
                open.push_back(middle);
            }
        }
    }
    None
}
