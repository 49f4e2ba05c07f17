//! Puts islands to sleep, and wakes them.
//!
//! An island is a group of dynamic bodies that contacts and joints connect. It falls asleep when
//! all of them have been nearly still for a while. It wakes when something that moves touches it,
//! or when one of its two fingerprints changes: that of its bodies, or that of the walls near them.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use hashbrown::HashMap;
use venus_ecs::prelude::*;

use super::bodies::{Bodies, SPECULATIVE_DISTANCE, Status};
use super::contact::RigidContact;
use super::fingerprint;
use super::joints::Joints;
use super::state::{ContactForces, Island, LayerState};
use crate::physics::context::StepContext;
use crate::physics::fixture_index::FixtureIndex;
use crate::physics::simulation::Simulation;
use crate::physics::union_find::UnionFind;
use crate::physics::{Body, Contact, Contacts};
use crate::tiles::TileMap;

/// For how many seconds an island must be still.
const TIME_TO_SLEEP: f32 = 0.5;
/// A body is still if no point of it moves more than this many margins in a second.
const MAX_SPEED: f32 = 10.0;
const NO_ISLAND: u32 = u32::MAX;

#[derive(Default)]
pub struct Sleep {
    /// For each body, the index of its sleeping island.
    island_of: Vec<u32>,
    /// For each body, the sum of its joints' fingerprints.
    joint_prints: Vec<u64>,
    /// The bodies of the island that was last looked up.
    members: Vec<u32>,
    walls: WallMemory,
    sets: UnionFind,
    /// For the lowest body of each set, whether the set stays awake.
    is_restless: Vec<bool>,
    /// The same for whether it touches or is jointed to anything that isn't dynamic.
    is_held: Vec<bool>,
}

/// Looking up the walls near an island is slow, so the result is kept until any wall changes.
#[derive(Default)]
struct WallMemory {
    fingerprint: u64,
    maps: Vec<(TileMap, Affine2)>,
    /// The fingerprint of the walls near each island, by that of its bodies.
    near_islands: HashMap<u64, u64>,
}

impl Sleep {
    /// Marks the bodies of the unchanged islands as asleep, and wakes the other islands.
    pub fn find_sleepers(
        &mut self,
        state: &mut LayerState,
        simulation: &mut Simulation,
        bodies: &mut Bodies,
        joints: &Joints,
        walls: &FixtureIndex,
        context: &StepContext,
    ) {
        if state.islands.is_empty() {
            return;
        }
        self.prepare(simulation, bodies, joints, state.islands.len());
        self.island_of.clear();
        self.island_of.resize(bodies.list.len(), NO_ISLAND);
        let mut kept = 0;
        state.islands.retain(|island| {
            if self.fingerprints(island, simulation, bodies, walls, context)
                != Some(island.fingerprints)
            {
                state.forces.extend(&island.forces);
                return false;
            }
            for &body in &self.members {
                (bodies.list[body as usize].status, self.island_of[body as usize]) =
                    (Status::Asleep, kept);
            }
            kept += 1;
            true
        });
    }

    fn prepare(
        &mut self,
        simulation: &Simulation,
        bodies: &Bodies,
        joints: &Joints,
        island_count: usize,
    ) {
        self.joint_prints.clear();
        self.joint_prints.resize(bodies.list.len(), 0);
        for &(body, print) in &joints.fingerprints {
            self.joint_prints[body as usize] = self.joint_prints[body as usize].wrapping_add(print);
        }
        let still = simulation
            .details
            .iter()
            .zip(&bodies.list)
            .filter(|(_, body)| body.status == Status::Still);
        let walls = still
            .flat_map(|(details, _)| &simulation.fixtures[details.fixtures.clone()])
            .filter(|wall| !wall.sensor);
        let fingerprint = walls.fold(0u64, |sum, wall| {
            let root = simulation.bodies[wall.body as usize].root.slot() as u64;
            sum.wrapping_add(fingerprint::of_fixture(wall, &simulation.vertices) ^ root)
        });
        let (memory, maps) = (&mut self.walls, &simulation.maps.0);
        let has_same_maps = memory.maps.len() == maps.len()
            && memory.maps.iter().zip(maps).all(|((map, to_world), new)| {
                map.shares_shapes_with(&new.map) && *to_world == new.to_world
            });
        if !has_same_maps
            || fingerprint != memory.fingerprint
            || memory.near_islands.len() > 2 * island_count + 64
        {
            memory.near_islands.clear();
            memory.fingerprint = fingerprint;
            memory.maps.clear();
            memory.maps.extend(maps.iter().map(|placed| (placed.map.clone(), placed.to_world)));
        }
    }

    /// Fills `members`, and returns the island's fingerprints as they are now. Returns `None` if
    /// one of its bodies is gone, isn't dynamic, or is in another island.
    fn fingerprints(
        &mut self,
        island: &Island,
        simulation: &mut Simulation,
        bodies: &Bodies,
        walls: &FixtureIndex,
        context: &StepContext,
    ) -> Option<[u64; 2]> {
        let mut own = 0u64;
        self.members.clear();
        for &id in &island.bodies {
            let body = simulation
                .find_body(id)
                .filter(|&body| bodies.list[body as usize].status == Status::Waking)?;
            let print = fingerprint::of_body(body as usize, simulation, context.gravity);
            own = own.wrapping_add(print).wrapping_add(self.joint_prints[body as usize]);
            self.members.push(body);
        }
        let near = self
            .walls
            .near_islands
            .entry(own)
            .or_insert_with(|| walls_near(&self.members, simulation, bodies, walls, context));
        Some([own, *near])
    }

    /// Wakes the islands of these sleeping bodies, and returns whether there were any.
    pub fn wake_islands_of(
        &mut self,
        touched: &[u32],
        state: &mut LayerState,
        simulation: &Simulation,
        bodies: &mut Bodies,
    ) -> bool {
        if touched.is_empty() {
            return false;
        }
        let mut is_touched = vec![false; state.islands.len()];
        for &body in touched {
            is_touched[self.island_of[body as usize] as usize] = true;
        }
        let mut is_touched = is_touched.into_iter();
        for island in state.islands.extract_if(.., |_| is_touched.next() == Some(true)) {
            state.forces.extend(&island.forces);
            for body in island.bodies.iter().filter_map(|&id| simulation.find_body(id)) {
                bodies.list[body as usize].status = Status::Waking;
            }
        }
        true
    }

    /// Updates each awake body's time at rest, and returns whether an island can fall asleep.
    pub fn find_resting_islands(
        &mut self,
        simulation: &mut Simulation,
        bodies: &Bodies,
        contacts: &[RigidContact],
        joints: &Joints,
        context: &StepContext,
    ) -> bool {
        let awake = || bodies.awake.iter().map(|awake| awake.index);
        if !awake().fold(false, |any, body| {
            update_rest_time(body as usize, simulation, bodies, context) | any
        }) {
            return false;
        }
        let is_awake = |body: &u32| bodies.list[*body as usize].status == Status::Awake;
        self.sets.reset(bodies.list.len());
        let pairs = contacts
            .iter()
            .map(|contact| contact.plane.bodies)
            .chain(joints.constraints.iter().map(|joint| joint.bodies));
        for pair in pairs.clone().filter(|pair| pair.iter().all(is_awake)) {
            self.sets.join(pair);
        }
        // A sleeping body would be carried off by a parent that moves.
        let root = |body: u32| {
            simulation.find_body(simulation.bodies[body as usize].root).filter(is_awake)
        };
        for body in awake() {
            self.sets.join([body, root(body).unwrap_or(body)]);
        }
        // However slowly it falls, an island that nothing holds isn't at rest.
        self.is_held.clear();
        self.is_held.resize(bodies.list.len(), false);
        for body in pairs.filter(|pair| !pair.iter().all(is_awake)).flatten() {
            self.is_held[self.sets.find(body) as usize] = true;
        }
        self.is_restless.clear();
        self.is_restless.resize(bodies.list.len(), false);
        for body in awake() {
            let has_rested = simulation.details[body as usize]
                .component
                .as_ref()
                .is_some_and(|body| body.rest_time >= TIME_TO_SLEEP);
            let set = self.sets.find(body) as usize;
            let has_weight =
                context.gravity * simulation.bodies[body as usize].gravity_scale != Vec2::ZERO;
            self.is_restless[set] |=
                !has_rested || root(body).is_none() || (has_weight && !self.is_held[set]);
        }
        awake().any(|body| !self.is_restless[self.sets.find(body) as usize])
    }

    /// Stores the contacts' forces. Returns the islands that fall asleep, which take theirs along.
    pub fn store(
        &mut self,
        state: &mut LayerState,
        simulation: &Simulation,
        bodies: &Bodies,
        contacts: &[RigidContact],
        has_new_islands: bool,
    ) -> Vec<Island> {
        let loaded = contacts.iter().filter(|contact| contact.forces != [0.0; 3]);
        let forces = |contact: &RigidContact| ContactForces(contact.id(), contact.forces);
        state.forces.clear();
        if !has_new_islands {
            state.forces.extend(loaded.map(forces));
            return Vec::new();
        }
        let mut islands = Vec::<Island>::new();
        self.island_of.clear();
        self.island_of.resize(bodies.list.len(), NO_ISLAND);
        for body in bodies.awake.iter().map(|awake| awake.index) {
            let set = self.sets.find(body) as usize;
            if !self.is_restless[set] {
                if self.island_of[set] == NO_ISLAND {
                    self.island_of[set] = islands.len() as u32;
                    islands.push(Island::default());
                }
                islands[self.island_of[set] as usize]
                    .bodies
                    .push(simulation.bodies[body as usize].id);
            }
        }
        for contact in loaded {
            let island = self.island_of[self.sets.find(contact.plane.bodies[1]) as usize];
            islands
                .get_mut(island as usize)
                .map_or(&mut state.forces, |island| &mut island.forces)
                .push(forces(contact));
        }
        islands
    }

    /// Adds islands that have just fallen asleep to `state`, with their fingerprints.
    #[expect(clippy::too_many_arguments)]
    pub fn add_islands(
        &mut self,
        islands: Vec<Island>,
        state: &mut LayerState,
        simulation: &mut Simulation,
        bodies: &Bodies,
        joints: &Joints,
        walls: &FixtureIndex,
        context: &StepContext,
    ) {
        self.prepare(simulation, bodies, joints, state.islands.len() + islands.len());
        for island in islands {
            if let Some(fingerprints) =
                self.fingerprints(&island, simulation, bodies, walls, context)
            {
                state.islands.push(Arc::new(Island { fingerprints, ..island }));
            }
        }
    }
}

/// Returns the fingerprint of the motionless walls that these bodies touch or nearly touch.
fn walls_near(
    members: &[u32],
    simulation: &mut Simulation,
    bodies: &Bodies,
    walls: &FixtureIndex,
    context: &StepContext,
) -> u64 {
    let Simulation { bodies: solver_bodies, details, fixtures, vertices, maps, jointed, .. } =
        simulation;
    let (mut sum, vertex_count) = (0u64, vertices.len());
    let own = members.iter().flat_map(|&body| &fixtures[details[body as usize].fixtures.clone()]);
    for fixture in own.filter(|fixture| !fixture.sensor) {
        let area = fixture.hull.bounds.grown(Vec2::splat(SPECULATIVE_DISTANCE * context.margin));
        walls.for_each_in(&area, |wall| {
            let wall = &fixtures[wall];
            if bodies.list[wall.body as usize].status == Status::Still
                && wall.should_collide(fixture, solver_bodies, jointed)
            {
                maps.for_each_part(wall, area, Vec2::ZERO, vertices, |part, vertices| {
                    sum = sum.wrapping_add(fingerprint::of_fixture(part, vertices));
                });
                vertices.truncate(vertex_count);
            }
        });
    }
    sum
}

/// Returns whether the body has been still for long enough to sleep.
#[inline]
fn update_rest_time(
    index: usize,
    simulation: &mut Simulation,
    bodies: &Bodies,
    context: &StepContext,
) -> bool {
    let (body, details) = (&simulation.bodies[index], &mut simulation.details[index]);
    let Some(component) = &mut details.component else { return false };
    let max_speed = MAX_SPEED * context.margin;
    // Pushing out an overlap moves a body without giving it speed.
    let is_still = !bodies.list[index].is_restless && {
        let sizes = simulation.fixtures[details.fixtures.clone()]
            .iter()
            .map(|fixture| bodies.radius(fixture).max(fixture.hull.bounds.size().x / 2.0));
        let radius = sizes.fold(max_speed, f32::max);
        body.velocity.length() + component.spin.abs() * radius < max_speed
            && body.displacement.length() + details.turn.abs() * radius < max_speed * context.dt
    };
    component.rest_time =
        if is_still { (component.rest_time + context.dt).min(TIME_TO_SLEEP) } else { 0.0 };
    component.rest_time >= TIME_TO_SLEEP
}

pub fn put_to_sleep(islands: &[Island], group: &mut Group) {
    for &id in islands.iter().flat_map(|island| &island.bodies) {
        if let Some(body) = group.get_mut::<Body>(id) {
            *body = Body { velocity: Vec2::ZERO, spin: 0.0, rest_time: 0.0, asleep: true, ..*body };
        }
    }
}

/// Adds the previous tick's contacts of the bodies that have slept through this one.
pub fn keep_contacts(
    previous: &Contacts,
    simulation: &Simulation,
    bodies: &Bodies,
    contacts: &mut Vec<Contact>,
) {
    if bodies.list.iter().all(|body| body.status != Status::Asleep) {
        return;
    }
    let status = |id| {
        let fixture = simulation.find_fixture(id).filter(|fixture| !fixture.sensor)?;
        Some(bodies.list[fixture.body as usize].status)
    };
    contacts.extend(previous.iter().filter(|contact| {
        matches!(
            (status(contact.a), status(contact.b)),
            (Some(Status::Asleep), Some(Status::Asleep | Status::Still))
                | (Some(Status::Still), Some(Status::Asleep))
        )
    }));
}
