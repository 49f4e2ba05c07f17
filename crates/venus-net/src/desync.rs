//! Desync detection: the checksums of recent confirmed ticks, with the worlds that they came from.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use venus_ecs::Snapshot;
use venus_ecs::anyhow::{Context, Result};

use crate::fingerprint::shared_part;
use crate::settings::SharedSettings;
use crate::timeline::Timeline;

/// How many worlds a desync report saves. If a checksum is lost, that peer notices the desync one
/// check later, so the worlds of earlier checks are saved too.
const SAVES_PER_DESYNC: usize = 3;
/// A packet repeats the checksums of about this many ticks.
const REPEATED_TICKS: usize = 12;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Check {
    pub tick: u64,
    pub checksum: u32,
}

pub struct Checks {
    interval: u32,
    capacity: usize,
    /// Each check comes with the engine's tick and its world.
    recent: VecDeque<(Check, u64, Snapshot)>,
}

impl Checks {
    pub fn new(shared: &SharedSettings) -> Self {
        let in_flight = (2 * shared.max_latency() + 2).div_ceil(shared.check_every.into()) as usize;
        let capacity = SAVES_PER_DESYNC + in_flight;
        Self { interval: shared.check_every, capacity, recent: VecDeque::new() }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Computes the checksum of the tick that was just finalized, if one is due.
    pub fn on_finalized(&mut self, timeline: &Timeline) -> Result<()> {
        let tick = timeline.finalized();
        if tick.is_multiple_of(self.interval.into()) {
            let (world, engine_tick) =
                (shared_part(timeline.world_at(tick).clone()), timeline.engine_tick(tick));
            let checksum = world
                .checksum()
                .with_context(|| format!("can't compute the checksum of tick {engine_tick}"))?;
            self.recent.push_back((Check { tick, checksum: checksum as u32 }, engine_tick, world));
            self.recent.drain(..self.recent.len().saturating_sub(self.capacity));
        }
        Ok(())
    }

    pub fn newest(&self) -> Vec<Check> {
        let count = REPEATED_TICKS.div_ceil(self.interval as usize);
        self.recent.iter().rev().take(count).map(|(check, ..)| *check).collect()
    }

    /// Returns whether the other side's checksum is known to differ from this side's.
    pub fn contradicts(&self, other: Check) -> bool {
        self.recent.iter().any(|(own, ..)| own.tick == other.tick && own.checksum != other.checksum)
    }

    /// Saves the worlds of `tick` and of the checks before it, and returns the file of `tick`.
    pub fn write(&self, tick: u64, side: &str, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("can't create the folder {}", folder.display()))?;
        let newest_first = self.recent.iter().rev().skip_while(|(check, ..)| check.tick != tick);
        let mut first_file = None;
        for (_, engine_tick, world) in newest_first.take(SAVES_PER_DESYNC) {
            let file = folder.join(format!("desync-tick-{engine_tick}-{side}.json"));
            world.save(&file)?;
            first_file.get_or_insert(file);
        }
        first_file.context("that tick's world is no longer kept")
    }
}
