//! Keeps bodies from passing through walls.
//!
//! Speculative contacts stop a body at the walls that were in its way when the tick began. But it
//! may since have been struck, deflected or pressed. So a circle at the core of each of its
//! fixtures is swept along the way that it really took. A shape may then overlap a wall, but its
//! centre stays on the right side, and the next tick's contacts push it out there.

use glam::Vec2;

use super::bodies::Bodies;
use super::collide::Collisions;
use crate::physics::context::StepContext;
use crate::physics::simulation::{ContactPlane, Fixture, Simulation, SolverBody};
use crate::physics::sweep::Walls;

/// The radius of a core, as a fraction of that of the circle that fits in the shape.
const CORE_SIZE: f32 = 0.5;

pub fn sweep_fast_bodies(
    simulation: &mut Simulation,
    bodies: &mut Bodies,
    collisions: &Collisions,
    context: &StepContext,
    hits: &mut Vec<ContactPlane>,
) {
    if collisions.walls.is_empty() {
        return;
    }
    let Simulation { bodies: solver_bodies, details, fixtures, vertices, maps, jointed, .. } =
        simulation;
    let mut cores = Vec::new();
    for index in bodies.awake.iter().map(|awake| awake.index as usize) {
        let body = &solver_bodies[index];
        let own =
            fixtures[details[index].fixtures.clone()].iter().filter(|fixture| !fixture.sensor);
        let is_near_wall = |fixture: &Fixture| {
            collisions.walls.has_any_in(&fixture.hull.bounds.swept(body.displacement))
        };
        if body.walks
            || body.displacement.length_squared() < context.slop() * context.slop()
            || !own.clone().any(is_near_wall)
        {
            continue;
        }
        let vertex_count = vertices.len();
        cores.clear();
        for fixture in own {
            let (center, radius) = vertices.get(&fixture.hull).inner_circle();
            cores.push(Fixture {
                hull: vertices.add_circle(center, radius * CORE_SIZE),
                ..*fixture
            });
        }
        let start = SolverBody {
            displacement: Vec2::ZERO,
            correction: body.displacement - body.velocity * context.dt,
            gravity_scale: 0.0,
            // A body that is partly through a one-way platform must not come to rest on its core.
            drops: true,
            ..*body
        };
        let (mut walls, hit_count) =
            (Walls { fixtures, maps, jointed, index: &collisions.walls, vertices }, hits.len());
        let end = walls.move_and_slide(start, &cores, solver_bodies, context, hits);
        if hits.len() > hit_count {
            (solver_bodies[index].displacement, solver_bodies[index].velocity) =
                (end.displacement, end.velocity);
            let displacement = &mut bodies.displacements[index];
            (displacement.x, displacement.y) = end.displacement.into();
        }
        vertices.truncate(vertex_count);
    }
}
