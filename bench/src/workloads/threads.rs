//! Runs a heavy computation for each of 10,000 entities, serially and on rayon's threads.

use venus_ecs::prelude::*;

use crate::components::*;
use crate::harness::*;

pub fn orbit(position: &mut Position, velocity: &Velocity) {
    for _ in 0..100 {
        let pull = (position.x * position.x + position.y * position.y + 1.0).sqrt();
        position.x += velocity.x - position.y / pull;
        position.y += velocity.y + position.x / pull;
    }
}

pub fn cases() -> Vec<Case> {
    let venus = |variant, step: fn(&mut Group, &mut Tick)| {
        let mut engine = engine_with(step);
        engine.spawn_batch((0..10_000).map(mover));
        case((VENUS, variant), engine, tick, Digest::digest)
    };
    vec![
        venus("serial", |group, _| {
            group.query_mut::<(&mut Position, &Velocity)>().for_each(|(p, v)| orbit(p, v));
        }),
        venus("parallel", |group, tick| {
            let visit = group.par_for_each_mut::<(&mut Position, &Velocity)>(tick, |(p, v), _| {
                orbit(p, v);
                Ok(())
            });
            visit.unwrap();
        }),
    ]
}
