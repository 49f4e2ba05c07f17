//! Damages the entities that collide, and emits an event for each death.

use venus_ecs::on_event;
use venus_ecs::prelude::*;

use crate::components::Health;
use crate::physics::Collision;

/// The event for an entity that has died. Its handlers can still read the entity.
pub struct Death(pub EntityId);

pub fn damage() -> impl Subsystem {
    on_event("Damage", |&Collision(a, b), entities, tick| {
        for id in [a, b] {
            // It may have died of an earlier collision in this tick.
            let Some(health) = entities.get_mut::<Health>(id) else { continue };
            health.0 = health.0.saturating_sub(1);
            if health.0 <= 0 {
                tick.despawn_with(id, Death(id));
            }
        }
        Ok(())
    })
}
