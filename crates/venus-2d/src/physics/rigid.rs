//! The rigid body solver, which follows the soft step method of Box2D v3. A tick has these steps:
//!
//! 1. `joints` reads the joints, and `sleep` wakes the islands in or near which anything has
//!    changed.
//! 2. `collide` finds the contact manifolds of the awake bodies, including speculative ones for the
//!    shapes that will meet in this tick. Touching a sleeping island wakes it.
//! 3. Each substep applies gravity, and the previous substep's impulses (warm starting). It solves
//!    each constraint once as a stiff spring, moves the bodies, applies `restitution`, and solves
//!    each again without the spring. That relaxation takes back the speed that pushing out overlaps
//!    added.
//! 4. `continuous` keeps fast bodies from passing through walls.
//! 5. `characters` are moved by the default solver's sweep, so they behave as they do there.
//! 6. The results are written back, and `sleep` puts the islands that have come to rest to sleep.
//!
//! Contacts, islands and the order of the constraints are found anew in each tick. What outlasts a
//! tick is in `state`, and in the `Body` and `Joint` components.

mod bodies;
mod characters;
mod collide;
mod contact;
mod contact_solver;
mod continuous;
mod fingerprint;
mod joint_ends;
mod joint_passes;
mod joint_solver;
mod joints;
mod lanes;
mod meeting;
mod pin_solver;
mod restitution;
mod sleep;
mod softness;
mod state;

use std::mem;

use bodies::Bodies;
use characters::Characters;
use collide::Collisions;
use contact_solver::ContactSolver;
use joint_passes::JointPasses;
use joints::Joints;
use restitution::Restitution;
use sleep::Sleep;
use softness::Substep;
use state::{LayerState, SolverState};
use venus_ecs::prelude::*;

use crate::physics::context::StepContext;
use crate::physics::crush::CrushDetector;
use crate::physics::narrow_phase::NarrowPhase;
use crate::physics::per_layer::PerLayer;
use crate::physics::simulation::{ContactPlane, Simulation};
use crate::physics::step::{Reports, Solver};
use crate::physics::{Contacts, Joint};

pub struct RigidSolver {
    substeps: u32,
    /// The saved state of the layers that this tick hasn't reached yet.
    waiting: Vec<LayerState>,
    buffers: PerLayer<Buffers>,
}

#[derive(Default)]
struct Buffers {
    bodies: Bodies,
    joints: Joints,
    sleep: Sleep,
    collisions: Collisions,
    contact_solver: ContactSolver,
    joint_passes: JointPasses,
    restitution: Restitution,
    characters: Characters,
    /// It has the sensors' pairs, and the characters' contacts with walls.
    narrow_phase: NarrowPhase,
    hits: Vec<ContactPlane>,
    crush: CrushDetector,
}

impl RigidSolver {
    pub fn new(engine: &mut Engine, substeps: u32) -> Self {
        engine.insert_resource(SolverState::default());
        Self { substeps, waiting: Vec::new(), buffers: PerLayer::default() }
    }
}

impl Solver for RigidSolver {
    fn begin(&mut self, tick: &mut Tick) -> Result<bool> {
        let (is_first_tick, takes_time) = (tick.ticks() == 0, tick.dt() > 0.0);
        let state = tick.resource_mut::<SolverState>()?;
        if is_first_tick {
            // The contacts of sleeping bodies were just cleared.
            state.0.clear();
        }
        if takes_time {
            self.waiting.clear();
            self.waiting.append(&mut state.0);
        }
        Ok(takes_time)
    }

    fn step(
        &mut self,
        simulation: &mut Simulation,
        group: &mut Group,
        tick: &mut Tick,
        context: &StepContext,
        reports: &mut Reports,
    ) -> Result<()> {
        let layer = group.layer();
        if simulation.bodies.len() == 1 && group.query::<&Joint>().next().is_none() {
            return Ok(());
        }
        let saved = self.waiting.iter_mut().find(|state| state.layer == layer);
        let mut state = LayerState { layer, ..saved.map(mem::take).unwrap_or_default() };
        let (buffers, substep) = (self.buffers.get(layer), Substep::new(context, self.substeps));
        let previous = tick.resource::<Contacts>()?;
        buffers.collide(simulation, group, &mut state, previous, context, &substep);
        buffers.solve(simulation, context, &substep);
        buffers.report(simulation, previous, context, reports);
        buffers.write_back(simulation, group, tick, &mut state, context, &substep);
        if !state.is_empty() {
            tick.resource_mut::<SolverState>()?.0.push(state);
        }
        Ok(())
    }
}

impl Buffers {
    fn collide(
        &mut self,
        simulation: &mut Simulation,
        group: &mut Group,
        state: &mut LayerState,
        previous: &Contacts,
        context: &StepContext,
        substep: &Substep,
    ) {
        let Self { bodies, joints, sleep, collisions, .. } = self;
        joints.gather(simulation, group, substep);
        bodies.reset(simulation, context);
        collisions.index_walls(simulation, bodies, context);
        sleep.find_sleepers(state, simulation, bodies, joints, &collisions.walls, context);
        bodies.start_awake(simulation, context, substep);
        collisions.clear();
        collisions.collide_with_walls(0, simulation, bodies, previous, context);
        let (touched, awake_count) = (
            collisions.touched_sleepers(simulation, bodies, previous, context),
            bodies.awake.len(),
        );
        if sleep.wake_islands_of(touched, state, simulation, bodies) {
            bodies.start_awake(simulation, context, substep);
            collisions.collide_with_walls(awake_count, simulation, bodies, previous, context);
        }
        self.narrow_phase.clear();
        collisions.collide_pairs(simulation, bodies, &mut self.narrow_phase, previous, context);
        state.warm_start(&mut collisions.contacts);
        joints.keep_awake_ones(bodies);
    }

    fn solve(&mut self, simulation: &mut Simulation, context: &StepContext, substep: &Substep) {
        let Self {
            bodies,
            joints,
            collisions,
            contact_solver,
            joint_passes,
            restitution,
            characters,
            ..
        } = self;
        let contacts = &mut collisions.contacts;
        characters.prepare(simulation, bodies, contacts, context);
        contact_solver.prepare(contacts, bodies, substep);
        joint_passes.prepare(&joints.constraints, bodies);
        restitution.prepare(contacts, simulation, context);
        restitution.bounce(contacts, bodies, substep);
        for _ in 0..substep.count {
            bodies.integrate_velocities();
            joint_passes.warm_start(&joints.constraints, bodies);
            contact_solver.warm_start(bodies);
            joint_passes.solve(&mut joints.constraints, bodies, substep);
            contact_solver.solve(bodies, substep);
            bodies.integrate_positions(substep);
            restitution.bounce(contacts, bodies, substep);
            joint_passes.relax(&mut joints.constraints, bodies, substep);
            contact_solver.relax(bodies, substep);
        }
        contact_solver.finish(contacts, substep);
        joint_passes.finish(&mut joints.constraints);
        bodies.finish(simulation, substep);
        self.hits.clear();
        continuous::sweep_fast_bodies(simulation, bodies, collisions, context, &mut self.hits);
        characters.finish(simulation, bodies, &collisions.contacts, joints, context, substep);
        characters.sweep(
            simulation,
            &collisions.walls,
            &mut self.narrow_phase,
            context,
            &mut self.hits,
        );
        bodies.move_driven(simulation);
    }

    fn report(
        &mut self,
        simulation: &mut Simulation,
        previous: &Contacts,
        context: &StepContext,
        reports: &mut Reports,
    ) {
        let Self { bodies, collisions, narrow_phase, hits, .. } = self;
        sleep::keep_contacts(previous, simulation, bodies, &mut reports.contacts);
        reports.contacts.extend(hits.iter().map(ContactPlane::touching));
        for contact in &mut collisions.contacts {
            contact.report(simulation, bodies, context, &mut reports.contacts);
        }
        narrow_phase.report_contacts(simulation, context, previous, &mut reports.contacts);
        let solved = collisions.contacts.iter().filter_map(contact::RigidContact::plane_at_end);
        let planes = narrow_phase.planes_at_end(hits, &simulation.bodies).chain(solved);
        let start = reports.crushed.len();
        self.crush.detect(planes, &simulation.bodies, context, &mut reports.crushed);
        for body in
            reports.crushed[start..].iter().filter_map(|event| simulation.find_body(event.entity))
        {
            bodies.list[body as usize].is_restless = true;
        }
    }

    fn write_back(
        &mut self,
        simulation: &mut Simulation,
        group: &mut Group,
        tick: &mut Tick,
        state: &mut LayerState,
        context: &StepContext,
        substep: &Substep,
    ) {
        let Self { bodies, joints, sleep, collisions, .. } = self;
        joints.write_back(bodies, group, tick, context, substep);
        let has_new_islands =
            sleep.find_resting_islands(simulation, bodies, &collisions.contacts, joints, context);
        bodies.write_back(simulation, group);
        let new_islands =
            sleep.store(state, simulation, bodies, &collisions.contacts, has_new_islands);
        if new_islands.is_empty() {
            return;
        }
        // Their fingerprints must be those that the next tick will compute from the components.
        sleep::put_to_sleep(&new_islands, group);
        let error = simulation.error.take();
        simulation.gather(group, group.layer());
        joints.gather(simulation, group, substep);
        simulation.error = error;
        bodies.reset(simulation, context);
        collisions.index_walls(simulation, bodies, context);
        sleep.add_islands(
            new_islands,
            state,
            simulation,
            bodies,
            joints,
            &collisions.walls,
            context,
        );
    }
}
