//! Particles fly, leave a trail and are despawned. A hook spawns a replacement for each one.

use venus_ecs::prelude::*;

use crate::bit_set::BitSet;

pub const LIFETIME: u32 = 50;
const TRAIL_POINTS: usize = 4;

#[derive(Clone, Component)]
pub struct Particle {
    position: [f32; 2],
    velocity: [f32; 2],
    age: u32,
}

/// The trail is pooled, so a new particle reuses the buffer of a despawned one.
#[derive(Clone, Default, Component)]
#[component(pooled)]
pub struct Trail(pub Vec<[f32; 2]>);

#[derive(Clone, Default, Component)]
#[component(manager = BitSet<Fading>)]
pub struct Fading;

#[derive(Clone, Default, Component)]
pub struct Counts {
    pub entered: u64,
    pub exited: u64,
}

pub fn particle(number: u64, age: u32) -> Particle {
    let velocity = [(number % 41) as f32 - 20.0, 30.0 + (number % 13) as f32];
    Particle { position: [0.0; 2], velocity, age }
}

pub struct Fountain;

impl Subsystem for Fountain {
    fn requirements(&self) -> Requirements {
        Requirements::group::<(Particle, Trail)>()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_enter(self.requirements(), |_, _, _, tick| {
            tick.resource_mut::<Counts>()?.entered += 1;
            Ok(())
        });
        init.on_exit(self.requirements(), |_, _, _, tick| {
            let (counts, queue) = tick.split::<&mut Counts>()?;
            counts.exited += 1;
            let trail: Trail = queue.fresh();
            queue.spawn((particle(counts.exited, 0), trail));
            Ok(())
        });
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let dt = tick.dt();
        for (id, particle, Trail(trail)) in
            group.query_mut::<(EntityId, &mut Particle, &mut Trail)>()
        {
            if trail.len() == TRAIL_POINTS {
                trail.remove(0);
            }
            trail.push(particle.position);
            particle.velocity[1] -= 60.0 * dt;
            particle.position =
                [0, 1].map(|axis| particle.position[axis] + particle.velocity[axis] * dt);
            particle.age += 1;
            if particle.age == LIFETIME - 10 {
                tick.add(id, Fading);
            } else if particle.age == LIFETIME {
                tick.despawn(id);
            }
        }
        Ok(())
    }
}
