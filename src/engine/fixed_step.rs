//! Turns real frame times into ticks of one length.

use super::Engine;
use crate::error::Error;

/// Runs as many ticks of a fixed length as real time has made due.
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
#[derive(Clone, Debug)]
pub struct FixedStep {
    dt: f32,
    max_ticks: u32,
    /// Seconds, less than `dt`.
    owed: f64,
}

impl FixedStep {
    /// Ticks of `dt` seconds, which must be more than 0; at most 8 a frame.
    pub fn new(dt: f32) -> Result<Self, Error> {
        if !(dt > 0.0 && dt.is_finite()) {
            return Err(Error::BadTime { what: "a fixed dt", value: dt, wanted: "more than 0" });
        }
        Ok(Self { dt, max_ticks: 8, owed: 0.0 })
    }

    /// Caps the ticks of one frame (at least 1). Time beyond the cap is dropped, so that a slow
    /// machine gets a slow game, and not ever longer frames.
    #[must_use]
    pub fn max_ticks(mut self, max_ticks: u32) -> Self {
        self.max_ticks = max_ticks.max(1);
        self
    }

    /// Runs the ticks that a frame of `seconds` makes due, and says how many. An error ends the
    /// frame: its other ticks are dropped.
    pub fn advance(&mut self, engine: &mut Engine, seconds: f32) -> Result<u32, Error> {
        let due = self.due(seconds)?;
        (0..due).try_for_each(|_| engine.step(self.dt))?;
        Ok(due)
    }

    /// Like [`advance`](Self::advance), but leaves running the ticks to you: for a loop that has
    /// something to do before each.
    pub fn due(&mut self, seconds: f32) -> Result<u32, Error> {
        Error::check_time("a frame's time", seconds)?;
        let (dt, owed) = (f64::from(self.dt), self.owed + f64::from(seconds));
        self.owed = owed % dt;
        Ok((((owed - self.owed) / dt).round() as u32).min(self.max_ticks))
    }

    /// The seconds of one tick.
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// How much of the next tick has passed, from 0 to 1, for interpolation.
    pub fn fraction(&self) -> f32 {
        (self.owed / f64::from(self.dt)) as f32
    }
}
