//! Steps the engine and rolls it back. Ticks are counted here from the start of the game.

use std::collections::VecDeque;

use venus_ecs::anyhow::Error;
use venus_ecs::prelude::*;

use crate::confirmed::EventBuffer;
use crate::input::PackedInput;
use crate::roster::TickInputs;
use crate::settings::SharedSettings;

/// Gives the game one player's input for the next tick.
pub type ApplyInput = Box<dyn FnMut(&mut Engine, u8, Option<PackedInput>) -> Result<()>>;
pub type PlayerHook = Box<dyn FnMut(&mut Engine, u8) -> Result<()>>;

pub struct Timeline {
    apply: ApplyInput,
    pub on_join: PlayerHook,
    pub on_leave: PlayerHook,
    shared: SharedSettings,
    /// The value of `engine.ticks()` at the start of the game.
    first_engine_tick: u64,
    /// A ring buffer with the world after each recent tick.
    snapshots: Vec<Snapshot>,
    /// The last tick that is never rolled back.
    finalized: u64,
    /// The inputs that each later tick was run with.
    used: VecDeque<TickInputs>,
    furthest_simulated: u64,
    pub event_buffers: Vec<Box<dyn EventBuffer>>,
    /// The errors of ticks that aren't finalized yet. They wait, because a tick may fail only
    /// because of a wrong prediction.
    errors: VecDeque<(u64, Error)>,
}

impl Timeline {
    pub fn new(engine: &Engine, shared: SharedSettings, apply: ApplyInput) -> Self {
        let mut snapshots = vec![engine.snapshot()];
        snapshots.resize_with(shared.prediction_window + 2, Snapshot::default);
        Self {
            apply,
            on_join: Box::new(|_, _| Ok(())),
            on_leave: Box::new(|_, _| Ok(())),
            shared,
            first_engine_tick: engine.ticks(),
            snapshots,
            finalized: 0,
            used: VecDeque::new(),
            furthest_simulated: 0,
            event_buffers: Vec::new(),
            errors: VecDeque::new(),
        }
    }

    /// Takes the engine's world as the final one of `tick`.
    pub fn restart_at(&mut self, engine: &Engine, tick: u64) {
        self.first_engine_tick = engine.ticks().wrapping_sub(tick);
        (self.finalized, self.furthest_simulated) = (tick, tick);
        self.used.clear();
        self.keep_world(engine);
    }

    pub fn current(&self) -> u64 {
        self.finalized + self.used.len() as u64
    }

    pub fn finalized(&self) -> u64 {
        self.finalized
    }

    /// Returns the tick at which the game ends.
    pub fn last(&self) -> u64 {
        self.shared.last_tick.map_or(u64::MAX, |last| last.saturating_sub(self.first_engine_tick))
    }

    /// Converts a timeline tick to the value of `engine.ticks()`.
    pub fn engine_tick(&self, tick: u64) -> u64 {
        self.first_engine_tick.wrapping_add(tick)
    }

    fn snapshot_index(&self, tick: u64) -> usize {
        (tick % self.snapshots.len() as u64) as usize
    }

    pub fn world_at(&self, tick: u64) -> &Snapshot {
        &self.snapshots[self.snapshot_index(tick)]
    }

    fn keep_world(&mut self, engine: &Engine) {
        let index = self.snapshot_index(self.current());
        engine.snapshot_into(&mut self.snapshots[index]);
    }

    /// Runs again all ticks from the first one whose inputs have changed. Returns their number.
    pub fn correct(&mut self, engine: &mut Engine, inputs: impl Fn(u64) -> TickInputs) -> u64 {
        let mut ticks = (self.finalized..).zip(&self.used);
        let Some((first, _)) = ticks.find(|&(tick, used)| inputs(tick) != *used) else { return 0 };
        let end = self.current();
        self.rewind(engine, first);
        for tick in first..end {
            self.step(engine, inputs(tick));
        }
        end - first
    }

    pub fn rewind(&mut self, engine: &mut Engine, tick: u64) {
        if tick < self.current() {
            engine.restore(self.world_at(tick));
        }
        self.used.truncate((tick - self.finalized) as usize);
        for buffer in &mut self.event_buffers {
            buffer.discard_after(tick);
        }
        self.errors.retain(|(error_tick, _)| *error_tick <= tick);
    }

    pub fn step(&mut self, engine: &mut Engine, inputs: TickInputs) {
        self.used.push_back(inputs);
        let current = self.current();
        let result = if current <= self.furthest_simulated {
            engine.rerun(|engine| self.simulate(engine, inputs))
        } else {
            self.simulate(engine, inputs)
        };
        self.furthest_simulated = self.furthest_simulated.max(current);
        if let Err(error) = result {
            self.errors.push_back((current, error));
        }
        for buffer in &mut self.event_buffers {
            buffer.stamp(current);
        }
        self.keep_world(engine);
    }

    /// The tick runs even if an input fails, so that all sides count the same ticks.
    fn simulate(&mut self, engine: &mut Engine, tick: TickInputs) -> Result<()> {
        let mut result = Ok(());
        for (&input, player) in tick.inputs[..self.shared.players].iter().zip(0..) {
            let changed = match (tick.was_present.contains(player), input.is_some()) {
                (false, true) => (self.on_join)(engine, player),
                (true, false) => (self.on_leave)(engine, player),
                _ => Ok(()),
            };
            let applied = (self.apply)(engine, player, input);
            result = result.and(changed).and(applied);
        }
        let stepped = engine.step(self.shared.dt).map_err(Error::from);
        result.and(stepped)
    }

    /// Marks the next tick as final, and releases its events.
    pub fn finalize_next(&mut self) {
        self.used.pop_front();
        self.finalized += 1;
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
