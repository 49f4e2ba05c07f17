//! The copy of each layer's shapes that physics and spatial queries share.

use std::sync::{Arc, Mutex, PoisonError};

use venus_ecs::prelude::*;

use super::per_layer::PerLayer;
use super::simulation::Simulation;

/// The resource that holds the simulations between uses. Whoever takes one gathers the world into
/// it first, so it is only a cache, and snapshots can share it.
#[derive(Clone, Default, Component)]
#[component(transient)]
pub struct SharedSimulations(Arc<Mutex<PerLayer<Option<Arc<Simulation>>>>>);

impl SharedSimulations {
    /// Updates the layer's simulation with `work`, and returns it. While the result is kept, the
    /// next call has to start with an empty one.
    pub fn update(&self, layer: i32, work: impl FnOnce(&mut Simulation)) -> Arc<Simulation> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let unused = lock().get(layer).take().filter(|kept| Arc::strong_count(kept) == 1);
        let mut simulation = unused.unwrap_or_default();
        work(Arc::get_mut(&mut simulation).expect("nothing else refers to it"));
        *lock().get(layer) = Some(simulation.clone());
        simulation
    }
}
