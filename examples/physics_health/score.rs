//! Counts collisions and deaths. The counts are in a resource, so they are saved.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::components::{Body, Kind};
use crate::health::Death;
use crate::physics::Collision;

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "score")]
pub struct Score {
    pub collisions: u64,
    pub cars_lost: u64,
    pub planes_lost: u64,
}

pub struct Scoring;

impl Subsystem for Scoring {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, _: &Collision, _, tick| {
            tick.resource_mut::<Score>()?.collisions += 1;
            Ok(())
        });
        init.on(|_, death: &Death, entities, tick| {
            let score = tick.resource_mut::<Score>()?;
            match entities.get::<Body>(death.0).map(|body| body.kind) {
                Some(Kind::Plane) => score.planes_lost += 1,
                _ => score.cars_lost += 1,
            }
            Ok(())
        });
        Ok(())
    }
}

impl Score {
    pub fn summary<'a>(&self, ticks: u64, bodies: impl Iterator<Item = &'a Body>) -> String {
        let Self { collisions, cars_lost, planes_lost } = self;
        let (alive, deaths) = (bodies.count(), cars_lost.saturating_add(*planes_lost));
        format!(
            "tick {ticks}: {alive} alive, {collisions} collisions, \
             {deaths} deaths ({cars_lost} cars, {planes_lost} planes)"
        )
    }
}
