//! Steps and rewinds the engine. Ticks are counted here from the session's start.

use std::collections::VecDeque;

use venus_ecs::anyhow::Error;
use venus_ecs::prelude::*;

use crate::confirmed::Holding;
use crate::input::Packed;
use crate::settings::Terms;

/// Hands the game one player's input for the next tick.
pub type Apply = Box<dyn FnMut(&mut Engine, u8, Option<Packed>) -> Result<()>>;

pub struct Timeline {
    apply: Apply,
    dt: f32,
    /// The engine's own count at the start.
    origin: u64,
    /// Ticks after it are counted, but not run.
    last: u64,
    /// The world after each recent tick.
    ring: Vec<Snapshot>,
    now: u64,
    furthest: u64,
    /// Up to here, this side has run on everyone's true inputs.
    pub confirmed: u64,
    /// Up to here nothing is run again, even if a player vanishes.
    settled: u64,
    pub held: Vec<Box<dyn Holding>>,
    /// A tick that was run on a wrong guess may fail for that alone.
    failures: VecDeque<(u64, Error)>,
}

impl Timeline {
    pub fn new(engine: &Engine, terms: &Terms, apply: Apply) -> Self {
        let mut ring = Vec::from_iter([engine.snapshot()]);
        ring.resize_with(terms.window + terms.spread() as usize + 2, Snapshot::default);
        let (origin, held, failures) = (engine.ticks(), Vec::new(), VecDeque::new());
        let last = terms.last_tick.map_or(u64::MAX, |last| last - origin);
        Self {
            apply,
            dt: terms.dt,
            origin,
            last,
            ring,
            now: 0,
            furthest: 0,
            confirmed: 0,
            settled: 0,
            held,
            failures,
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn settled(&self) -> u64 {
        self.settled
    }

    pub fn has_ended_by(&self, tick: u64) -> bool {
        tick >= self.last
    }

    /// What `engine.ticks()` is there.
    pub fn engine_tick(&self, tick: u64) -> u64 {
        self.origin.wrapping_add(tick.min(self.last))
    }

    fn slot(&self, tick: u64) -> usize {
        (tick.min(self.last) % self.ring.len() as u64) as usize
    }

    pub fn world_at(&self, tick: u64) -> &Snapshot {
        &self.ring[self.slot(tick)]
    }

    /// Whether it is recent enough to rewind to.
    pub fn reaches(&self, tick: u64) -> bool {
        (self.settled..=self.now).contains(&tick)
    }

    pub fn rewind(&mut self, engine: &mut Engine, tick: u64) {
        if tick < self.now.min(self.last) {
            engine.restore(self.world_at(tick));
        }
        (self.now, self.confirmed) = (tick, self.confirmed.min(tick));
        self.held.iter_mut().for_each(|held| held.forget_after(tick));
        self.failures.retain(|(at, _)| *at <= tick);
    }

    /// `inputs` has one for each player, with `None` for one that has left.
    pub fn step(&mut self, engine: &mut Engine, inputs: &[Option<Packed>]) {
        self.now += 1;
        if self.now > self.last {
            return;
        }
        let mut run = |engine: &mut Engine| {
            // The tick is run whatever fails, so that all peers count alike.
            let applied =
                inputs.iter().zip(0..).map(|(&input, player)| (self.apply)(engine, player, input));
            let applied = Vec::from_iter(applied.filter_map(Result::err));
            applied.into_iter().chain(engine.step(self.dt).err().map(Error::from)).next()
        };
        let failure = if self.now <= self.furthest { engine.rerun(run) } else { run(engine) };
        self.furthest = self.furthest.max(self.now);
        self.failures.extend(failure.map(|error| (self.now, error)));
        self.held.iter_mut().for_each(|held| held.date(self.now));
        let slot = self.slot(self.now);
        engine.snapshot_into(&mut self.ring[slot]);
    }

    pub fn settle(&mut self, tick: u64) {
        self.settled = self.settled.max(tick);
        self.held.iter_mut().for_each(|held| held.release_until(self.settled));
    }

    /// The first failure among the settled ticks. Later ones there are dropped with it.
    pub fn take_failure(&mut self) -> Result<()> {
        let count = self.failures.partition_point(|(at, _)| *at <= self.settled);
        let first = self.failures.drain(..count).next();
        first.map_or(Ok(()), |(at, error)| {
            Err(error.context(format!("tick {} failed", self.engine_tick(at))))
        })
    }
}
