//! Desync detection: gives ggrs the checksums to compare, and keeps the worlds that they came from.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use ggrs::{Frame, GameStateCell};
use venus_ecs::Snapshot;
use venus_ecs::anyhow::{Context, Result};

use crate::settings::SharedSettings;
use crate::timeline::Timeline;

/// How many worlds a desync report saves. If a checksum packet is lost, that peer notices the
/// desync one check later, so the worlds of earlier checks are saved too.
const SAVES_PER_DESYNC: usize = 3;

pub struct DesyncDetector {
    interval: u32,
    max_worlds: usize,
    /// The frames that need a checksum. Computing one costs a save, so it waits until the frame is
    /// confirmed.
    pending: BTreeMap<Frame, GameStateCell<()>>,
    /// The recently checked worlds, each with its ggrs frame and the engine's tick.
    worlds: VecDeque<(Frame, u64, Snapshot)>,
}

impl DesyncDetector {
    pub fn new(shared: &SharedSettings) -> Self {
        let in_flight =
            (2 * shared.max_confirmation_lag()).div_ceil(shared.check_every.into()) as usize;
        Self {
            interval: shared.check_every,
            max_worlds: SAVES_PER_DESYNC + in_flight,
            pending: BTreeMap::new(),
            worlds: VecDeque::new(),
        }
    }

    pub fn on_save_request(&mut self, frame: Frame, cell: GameStateCell<()>) {
        cell.save(frame, None, None);
        if frame > 0 && frame.unsigned_abs().is_multiple_of(self.interval) {
            self.pending.insert(frame, cell);
        }
    }

    /// Computes the checksums of the pending frames that are now confirmed. ggrs's frame 0 is the
    /// timeline's tick `start`.
    pub fn compute_checksums(&mut self, timeline: &Timeline, start: u64) -> Result<()> {
        let tick_of = |frame: Frame| start + u64::from(frame.unsigned_abs());
        while let Some(entry) =
            self.pending.first_entry().filter(|entry| tick_of(*entry.key()) <= timeline.confirmed)
        {
            let (frame, cell) = entry.remove_entry();
            let (world, tick) =
                (timeline.world_at(tick_of(frame)), timeline.engine_tick(tick_of(frame)));
            let checksum = world
                .checksum()
                .with_context(|| format!("can't compute the checksum of tick {tick}"))?;
            cell.save(frame, None, Some(checksum.into()));
            self.worlds.push_back((frame, tick, world.clone()));
            self.worlds.drain(..self.worlds.len().saturating_sub(self.max_worlds));
        }
        Ok(())
    }

    /// Saves the worlds of `frame` and of the checks before it, and returns the file of `frame`.
    pub fn write(&self, frame: Frame, player: u8, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("can't create the folder {}", folder.display()))?;
        let newest_first = self.worlds.iter().rev().skip_while(|(checked, ..)| *checked != frame);
        let mut first_file = None;
        for (_, tick, world) in newest_first.take(SAVES_PER_DESYNC) {
            let file = folder.join(format!("desync-tick-{tick}-player-{player}.json"));
            world.save(&file)?;
            first_file.get_or_insert(file);
        }
        first_file.context("that tick's world is no longer kept")
    }
}
