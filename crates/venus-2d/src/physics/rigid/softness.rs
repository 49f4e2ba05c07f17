//! The length of a substep, and how stiff constraints are within it.

use std::f32::consts::TAU;

use crate::physics::context::StepContext;

/// A damped spring, as the coefficients with which one substep solves it implicitly.
#[derive(Clone, Copy, Default)]
pub struct Softness {
    /// The speed that it asks for, for each unit of error.
    pub bias_rate: f32,
    /// The fraction of a rigid constraint's impulse that it applies.
    pub scale: f32,
}

impl Softness {
    /// A constraint on velocities alone.
    pub const RIGID: Self = Self { bias_rate: 0.0, scale: 1.0 };

    pub fn new(frequency: f32, damping: f32, dt: f32) -> Self {
        let omega = TAU * frequency;
        let resistance = 2.0 * damping + dt * omega;
        Self { bias_rate: omega / resistance, scale: 1.0 - 1.0 / (1.0 + dt * omega * resistance) }
    }
}

pub struct Substep {
    pub count: u32,
    pub dt: f32,
    pub inverse_dt: f32,
    pub between_bodies: Softness,
    pub with_walls: Softness,
    /// For the contacts of a light body that is between a heavy one and a wall.
    pub squeezed: Softness,
    pub joints: Softness,
    pub chains: Softness,
    /// The highest speed at which an overlap is pushed out: between bodies, and from a wall. The
    /// second is higher, so that a wall that is moved by its `Transform` takes bodies along.
    pub max_push_speeds: [f32; 2],
    /// A contact point whose gap is wider than this bears no load.
    pub open_distance: f32,
}

impl Substep {
    pub fn new(context: &StepContext, count: u32) -> Self {
        let dt = context.dt / count as f32;
        // Each frequency is a fraction of the substeps' rate. In a long stack or chain, warm
        // starting makes a spring unstable above about 0.22, times the root of how often it is
        // solved in a pass. A wall doesn't pass a push on, so its contacts can be stiffer.
        let spring = |fraction: f32, damping| Softness::new(fraction / dt, damping, dt);
        Self {
            count,
            dt,
            inverse_dt: 1.0 / dt,
            between_bodies: spring(0.18, 10.0),
            with_walls: spring(0.3, 10.0),
            squeezed: spring(0.5, 20.0),
            joints: spring(0.25, 1.0),
            chains: spring(0.5, 1.0),
            max_push_speeds: [600.0, 6000.0].map(|margins| margins * context.margin),
            open_distance: 4.0 * context.margin,
        }
    }
}
