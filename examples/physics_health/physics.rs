//! Moves bodies, and publishes their collisions.

use std::collections::HashMap;

use venus_ecs::prelude::*;

use crate::components::{Arena, Body};

pub struct Collision(pub EntityId, pub EntityId);

#[derive(Default)]
pub struct Physics {
    /// A spatial hash of the bodies that have moved so far. It is only used for lookups and never
    /// iterated, so the hash order can't affect the game.
    grid: HashMap<[i64; 2], Vec<(EntityId, Body)>>,
}

impl Subsystem for Physics {
    fn requirements(&self) -> Requirements {
        Requirements::group::<Body>()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, hit: &Collision, entities, _| {
            if let Some((a, b)) = entities.query_pair_mut::<&mut Body>(hit.0, hit.1) {
                std::mem::swap(&mut a.velocity, &mut b.velocity);
            }
            Ok(())
        });
        Ok(())
    }

    /// This is called once for each layer, so a plane never collides with a car.
    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let &Arena(size) = tick.resource()?;
        ensure!(
            size.iter().all(|&side| side > 0.0),
            "the arena is {size:?}: both sides must be more than 0"
        );
        self.grid.clear();
        for (id, body) in group.query_mut::<(EntityId, &mut Body)>() {
            body.position = [0, 1].map(|axis| {
                (body.position[axis] + body.velocity[axis] * tick.dt()).rem_euclid(size[axis])
            });
            // A cell is as wide as a body, so only the nine cells around it can hold a hit.
            let [x, y] = body.position.map(|coordinate| i64::from(coordinate as i32));
            let neighbours = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| [x + dx, y + dy]));
            for (other_id, other) in neighbours.filter_map(|cell| self.grid.get(&cell)).flatten() {
                if collide(body, other) {
                    tick.emit(Collision(*other_id, id));
                }
            }
            self.grid.entry([x, y]).or_default().push((id, body.clone()));
        }
        Ok(())
    }
}

/// Returns whether the bodies touch and are approaching each other, so that one crash counts once.
fn collide(a: &Body, b: &Body) -> bool {
    let [dx, dy] = [0, 1].map(|axis| b.position[axis] - a.position[axis]);
    let [dvx, dvy] = [0, 1].map(|axis| b.velocity[axis] - a.velocity[axis]);
    dx * dx + dy * dy < 1.0 && dx * dvx + dy * dvy < 0.0
}
