//! What the rigid body solver saves, besides its components.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::contact::{ContactId, RigidContact};

/// The resource with the rigid body solver's contact forces and sleeping islands. Physics maintains
/// it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:solver", heap_size = SolverState::heap_size, hints(resource, internal))]
pub struct SolverState(pub Vec<LayerState>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LayerState {
    pub layer: i32,
    /// Those of the awake bodies.
    pub forces: Vec<ContactForces>,
    /// Snapshots share these, so a sleeping island costs them almost nothing.
    pub islands: Vec<Arc<Island>>,
}

/// The forces at a contact's two points and along its surface, from which the next tick starts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ContactForces(pub ContactId, pub [f32; 3]);

/// A group of sleeping bodies that touch or are jointed, and so must wake together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Island {
    pub bodies: Vec<EntityId>,
    pub forces: Vec<ContactForces>,
    /// The hashes of its bodies and of the walls near them, from when it fell asleep.
    pub fingerprints: [u64; 2],
}

impl SolverState {
    fn heap_size(&self, other: Option<&Self>) -> usize {
        let mut bytes = size_of_val(&self.0[..]);
        for state in &self.0 {
            let others =
                other.and_then(|other| other.0.iter().find(|other| other.layer == state.layer));
            let others = others.map_or(&[][..], |other| &other.islands);
            let mut shared: Vec<_> = others.iter().map(Arc::as_ptr).collect();
            shared.sort_unstable();
            bytes += size_of_val(&state.forces[..]) + size_of_val(&state.islands[..]);
            for island in &state.islands {
                if shared.binary_search(&Arc::as_ptr(island)).is_err() {
                    bytes += size_of::<Island>()
                        + size_of_val(&island.bodies[..])
                        + size_of_val(&island.forces[..]);
                }
            }
        }
        bytes
    }
}

impl LayerState {
    pub fn is_empty(&self) -> bool {
        self.forces.is_empty() && self.islands.is_empty()
    }

    /// Gives each contact the forces that it had in the previous tick.
    pub fn warm_start(&mut self, contacts: &mut [RigidContact]) {
        self.forces.sort_by_key(|forces| forces.0.key());
        // The contacts are in a few sorted runs, so the search mostly goes on where it left off.
        let (mut next, mut last_key) = (0, 0);
        for contact in contacts {
            let key = contact.id().key();
            if key < last_key {
                next = 0;
            }
            last_key = key;
            while self.forces.get(next).is_some_and(|forces| forces.0.key() < key) {
                next += 1;
            }
            if let Some(&ContactForces(id, forces)) = self.forces.get(next)
                && id == contact.id()
                && forces.iter().sum::<f32>().is_finite()
            {
                contact.forces = forces;
            }
        }
    }
}
