//! Steps the engine and rolls it back. Ticks are counted here from the start of the session.

use std::collections::VecDeque;

use venus_ecs::anyhow::Error;
use venus_ecs::prelude::*;

use crate::confirmed::EventBuffer;
use crate::input::PackedInput;
use crate::settings::SharedSettings;

/// Gives the game one player's input for the next tick.
pub type ApplyInput = Box<dyn FnMut(&mut Engine, u8, Option<PackedInput>) -> Result<()>>;

pub struct Timeline {
    apply: ApplyInput,
    dt: f32,
    /// The value of `engine.ticks()` at the start of the session.
    first_engine_tick: u64,
    /// The last tick to simulate. Later ticks are only counted.
    last: u64,
    /// A ring buffer with the world after each recent tick.
    snapshots: Vec<Snapshot>,
    current: u64,
    furthest_simulated: u64,
    /// The last tick that was simulated with every player's real input.
    pub confirmed: u64,
    /// The last tick that is never rolled back, even if a player disconnects.
    finalized: u64,
    pub event_buffers: Vec<Box<dyn EventBuffer>>,
    /// The errors of ticks that aren't finalized yet. They wait, because a tick may fail only
    /// because of a wrong prediction.
    errors: VecDeque<(u64, Error)>,
}

impl Timeline {
    pub fn new(engine: &Engine, shared: &SharedSettings, apply: ApplyInput) -> Self {
        let mut snapshots = vec![engine.snapshot()];
        snapshots.resize_with(
            shared.prediction_window + shared.max_confirmation_lag() as usize + 2,
            Snapshot::default,
        );
        let (first_engine_tick, event_buffers, errors) =
            (engine.ticks(), Vec::new(), VecDeque::new());
        let last = shared.last_tick.map_or(u64::MAX, |last| last - first_engine_tick);
        Self {
            apply,
            dt: shared.dt,
            first_engine_tick,
            last,
            snapshots,
            current: 0,
            furthest_simulated: 0,
            confirmed: 0,
            finalized: 0,
            event_buffers,
            errors,
        }
    }

    pub fn current(&self) -> u64 {
        self.current
    }

    pub fn finalized(&self) -> u64 {
        self.finalized
    }

    pub fn has_ended_by(&self, tick: u64) -> bool {
        tick >= self.last
    }

    /// Converts a timeline tick to the value of `engine.ticks()`.
    pub fn engine_tick(&self, tick: u64) -> u64 {
        self.first_engine_tick.wrapping_add(tick.min(self.last))
    }

    fn snapshot_index(&self, tick: u64) -> usize {
        (tick.min(self.last) % self.snapshots.len() as u64) as usize
    }

    pub fn world_at(&self, tick: u64) -> &Snapshot {
        &self.snapshots[self.snapshot_index(tick)]
    }

    /// Returns whether the timeline can still be rolled back to `tick`.
    pub fn can_rewind_to(&self, tick: u64) -> bool {
        (self.finalized..=self.current).contains(&tick)
    }

    pub fn rewind(&mut self, engine: &mut Engine, tick: u64) {
        if tick < self.current.min(self.last) {
            engine.restore(self.world_at(tick));
        }
        self.current = tick;
        self.confirmed = self.confirmed.min(tick);
        for buffer in &mut self.event_buffers {
            buffer.discard_after(tick);
        }
        self.errors.retain(|(error_tick, _)| *error_tick <= tick);
    }

    /// Simulates one tick. `inputs` has an element for each player, which is `None` if it has left.
    pub fn step(&mut self, engine: &mut Engine, inputs: &[Option<PackedInput>]) {
        self.current += 1;
        if self.current > self.last {
            return;
        }
        let mut simulate = |engine: &mut Engine| {
            // The tick runs even if an input fails, so that all peers count the same ticks.
            let mut result = Ok(());
            for (&input, player) in inputs.iter().zip(0..) {
                let applied = (self.apply)(engine, player, input);
                result = result.and(applied);
            }
            let stepped = engine.step(self.dt).map_err(Error::from);
            result.and(stepped)
        };
        let result = if self.current <= self.furthest_simulated {
            engine.rerun(simulate)
        } else {
            simulate(engine)
        };
        self.furthest_simulated = self.furthest_simulated.max(self.current);
        if let Err(error) = result {
            self.errors.push_back((self.current, error));
        }
        for buffer in &mut self.event_buffers {
            buffer.stamp(self.current);
        }
        let snapshot_index = self.snapshot_index(self.current);
        engine.snapshot_into(&mut self.snapshots[snapshot_index]);
    }

    /// Marks the ticks up to `tick` as final, and releases their events.
    pub fn finalize(&mut self, tick: u64) {
        self.finalized = self.finalized.max(tick);
        for buffer in &mut self.event_buffers {
            buffer.release_until(self.finalized);
        }
    }

    /// Returns the first error among the finalized ticks, and drops the others among them.
    pub fn take_error(&mut self) -> Result<()> {
        let count = self.errors.partition_point(|(error_tick, _)| *error_tick <= self.finalized);
        let first = self.errors.drain(..count).next();
        match first {
            Some((tick, error)) => {
                Err(error.context(format!("tick {} failed", self.engine_tick(tick))))
            }
            None => Ok(()),
        }
    }
}
