//! Converts variable frame times into ticks of a fixed length.

use super::Engine;
use crate::error::Error;

/// A fixed timestep. It accumulates real time, and runs the ticks that are due.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # let mut engine = Engine::new();
/// let mut clock = FixedStep::new(0.25)?;
/// assert_eq!(clock.advance(&mut engine, 0.125)?, 0);
/// assert_eq!(clock.advance(&mut engine, 0.5)?, 2);
/// assert_eq!(clock.fraction(), 0.5);
/// # anyhow::Ok(())
/// ```
#[doc(alias("FixedUpdate", "timestep", "accumulator"))]
#[derive(Clone, Debug)]
pub struct FixedStep {
    dt: f32,
    max_ticks: u32,
    /// The seconds that no tick has covered yet. It is always less than `dt`.
    accumulator: f64,
}

impl FixedStep {
    /// Creates a timestep with ticks of `dt` seconds, and at most 8 ticks per frame.
    ///
    /// # Errors
    ///
    /// Returns [`Error::BadTime`] unless `dt` is finite and greater than 0.
    pub fn new(dt: f32) -> Result<Self, Error> {
        if !(dt > 0.0 && dt.is_finite()) {
            return Err(Error::BadTime { what: "a fixed dt", value: dt, wanted: "more than 0" });
        }
        Ok(Self { dt, max_ticks: 8, accumulator: 0.0 })
    }

    /// Sets the maximum number of ticks per frame, which is at least 1. Time beyond the maximum is
    /// dropped, so that a slow machine gets a slow game instead of ever longer frames.
    #[must_use]
    pub fn max_ticks(mut self, max_ticks: u32) -> Self {
        self.max_ticks = max_ticks.max(1);
        self
    }

    /// Adds a frame of `seconds`, runs the ticks that are due, and returns how many ran.
    ///
    /// # Errors
    ///
    /// Fails if `seconds` is negative or not finite, or if a tick fails. The frame's remaining
    /// ticks are then dropped.
    pub fn advance(&mut self, engine: &mut Engine, seconds: f32) -> Result<u32, Error> {
        let due = self.due(seconds)?;
        for _ in 0..due {
            engine.step(self.dt)?;
        }
        Ok(due)
    }

    /// Like [`advance`](Self::advance), but only returns how many ticks are due. Use it in a loop
    /// that has something to do before each tick.
    ///
    /// # Errors
    ///
    /// Returns [`Error::BadTime`] if `seconds` is negative or not finite.
    pub fn due(&mut self, seconds: f32) -> Result<u32, Error> {
        Error::check_time("a frame's time", seconds)?;
        let dt = f64::from(self.dt);
        let total = self.accumulator + f64::from(seconds);
        self.accumulator = total % dt;
        let ticks = ((total - self.accumulator) / dt).round() as u32;
        Ok(ticks.min(self.max_ticks))
    }

    /// Returns the length of one tick, in seconds.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Returns how much of the next tick has passed, from 0 to 1, for interpolation.
    #[doc(alias("alpha", "overstep_fraction"))]
    pub fn fraction(&self) -> f32 {
        (self.accumulator / f64::from(self.dt)) as f32
    }
}
