//! Gives ggrs the checksums that it compares, and keeps the worlds that they are of.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use ggrs::{Frame, GameStateCell};
use venus_ecs::Snapshot;
use venus_ecs::anyhow::{Context, Result};

use crate::settings::Terms;
use crate::timeline::Timeline;

/// A lost checksum makes a peer notice one check later, so the worlds of earlier ones are written too.
const WRITTEN: usize = 3;

pub struct Checks {
    every: u32,
    most_kept: usize,
    /// A checksum costs a save, so it waits until its tick can't be run again.
    waiting: BTreeMap<Frame, GameStateCell<()>>,
    /// With the engine's own tick.
    kept: VecDeque<(Frame, u64, Snapshot)>,
}

impl Checks {
    pub fn new(terms: &Terms) -> Self {
        let under_way = (2 * terms.spread()).div_ceil(terms.check_every.into()) as usize;
        let (waiting, kept) = Default::default();
        Self { every: terms.check_every, most_kept: WRITTEN + under_way, waiting, kept }
    }

    pub fn note_save(&mut self, frame: Frame, cell: GameStateCell<()>) {
        cell.save(frame, None, None);
        if frame > 0 && frame.unsigned_abs().is_multiple_of(self.every) {
            self.waiting.insert(frame, cell);
        }
    }

    /// ggrs's frame 0 is the timeline's tick `start`.
    pub fn fill_in(&mut self, timeline: &Timeline, start: u64) -> Result<()> {
        let tick_of = |frame: Frame| start + u64::from(frame.unsigned_abs());
        while let Some(entry) =
            self.waiting.first_entry().filter(|entry| tick_of(*entry.key()) <= timeline.confirmed)
        {
            let (frame, cell) = entry.remove_entry();
            let (world, tick) =
                (timeline.world_at(tick_of(frame)), timeline.engine_tick(tick_of(frame)));
            let checksum = world
                .checksum()
                .with_context(|| format!("can't compare tick {tick} with the peers'"))?;
            cell.save(frame, None, Some(checksum.into()));
            self.kept.push_back((frame, tick, world.clone()));
            self.kept.drain(..self.kept.len().saturating_sub(self.most_kept));
        }
        Ok(())
    }

    /// Returns the file of `frame` itself.
    pub fn write(&self, frame: Frame, player: u8, folder: &Path) -> Result<PathBuf> {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("can't make {}", folder.display()))?;
        let worlds = self.kept.iter().rev().skip_while(|(kept, ..)| *kept != frame).take(WRITTEN);
        let files = worlds.map(|(_, tick, world)| {
            let file = folder.join(format!("desync-tick-{tick}-player-{player}.json"));
            world.save(&file)?;
            Ok(file)
        });
        files
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .next()
            .context("that tick's world is no longer kept")
    }
}
