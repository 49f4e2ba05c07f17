//! The default solver, in which collisions never rotate a body. A tick has these steps:
//!
//! 1. Gravity, forces and drag change the velocities.
//! 2. The broad phase finds the pairs of fixtures whose swept bounds overlap. `narrow_phase` turns
//!    them into contact constraints, and moves bodies out of walls.
//! 3. `solver` corrects velocities and overlaps with sequential impulses, and `energy` limits
//!    bounces.
//! 4. `sweep` moves each dynamic body with continuous collision detection against the walls.
//! 5. `impact_zones` separates the bodies that have sunk into each other nevertheless.
//! 6. `narrow_phase` reports the contacts, including those of sensors.
//!
//! Nothing but the components outlasts a tick.

use venus_ecs::prelude::*;

use super::context::StepContext;
use super::crush::CrushDetector;
use super::energy::EnergyLimit;
use super::fixture_index::FixtureIndex;
use super::hierarchy::Hierarchy;
use super::impact_zones::ImpactZones;
use super::narrow_phase::NarrowPhase;
use super::simulation::{ContactPlane, Simulation};
use super::step::{Reports, Solver};
use super::{Joint, solver};

/// Its fields are buffers.
#[derive(Default)]
pub struct SimpleSolver {
    fixtures: FixtureIndex,
    /// The walls have a broad phase of their own, because there are usually far fewer of them.
    walls: FixtureIndex,
    narrow_phase: NarrowPhase,
    energy: EnergyLimit,
    hits: Vec<ContactPlane>,
    zones: ImpactZones,
    crush: CrushDetector,
}

impl Solver for SimpleSolver {
    fn step(
        &mut self,
        simulation: &mut Simulation,
        group: &mut Group,
        tick: &mut Tick,
        context: &StepContext,
        reports: &mut Reports,
    ) -> Result<()> {
        if let Some((id, _)) = group.query::<(EntityId, &Joint)>().next() {
            simulation.leave_out(id, || {
                "its `Joint` needs the other solver: add the plugin as `Physics::new().rigid_bodies()`".into()
            });
        }
        // Only the static body is there, so nothing can move.
        if simulation.bodies.len() == 1 {
            return Ok(());
        }
        for index in 0..simulation.bodies.len() {
            if simulation.bodies[index].is_dynamic() {
                simulation.accelerate(index, context);
            }
        }
        self.collide(simulation, context);
        let Self { walls, narrow_phase, energy, hits, .. } = self;
        let (constraints, bodies) = (&mut narrow_phase.constraints, &mut simulation.bodies);
        solver::limit_slopes(constraints, bodies, context);
        energy.before_solving(constraints, bodies);
        solver::solve(constraints, bodies, context);
        energy.after_solving(constraints, bodies, context);
        hits.clear();
        for index in 0..simulation.bodies.len() {
            simulation.sweep(index, walls, context, hits);
        }
        reports.contacts.extend(hits.iter().map(ContactPlane::touching));
        self.zones.resolve(simulation, narrow_phase, hits, walls, context, &mut reports.contacts);
        narrow_phase.report_contacts(simulation, context, tick.resource()?, &mut reports.contacts);
        let planes = narrow_phase.planes_at_end(hits, &simulation.bodies);
        self.crush.detect(planes, &simulation.bodies, context, &mut reports.crushed);

        let hierarchy = &mut Hierarchy::default();
        for index in 0..simulation.bodies.len() {
            let details = &mut simulation.details[index];
            details.turn = details.component.as_ref().map_or(0.0, |body| body.spin * context.dt);
            simulation.write_back(index, group, hierarchy);
        }
        Ok(())
    }
}

impl SimpleSolver {
    fn collide(&mut self, simulation: &mut Simulation, context: &StepContext) {
        let all = simulation.fixtures.iter().enumerate();
        let entry = |(index, fixture)| (index, simulation.swept_bounds(fixture, context));
        self.walls.build(all.clone().filter(|(_, fixture)| simulation.is_wall(fixture)).map(entry));
        self.fixtures.build(all.map(entry));
        self.narrow_phase.clear();
        self.fixtures.for_each_pair(|first, second| {
            self.narrow_phase.add_pair([first, second], simulation, &self.walls, context);
        });
        self.narrow_phase.finish(simulation, context);
    }
}
