//! Runs a game without a window, as fast as it goes. In a room, it keeps to real time.

use venus_2d::prelude::*;
use web_time::Instant;

use super::{HAS_FILES, Runner};
use crate::flags::DEFAULT_TICKS;
use crate::host;

impl Runner {
    /// `scale` is the size of a screenshot's pixels.
    pub fn run_headless(mut self, scale: f32) -> Result<()> {
        self.game.list.pixel_scale = Vec2::splat(scale);
        if self.game.is_in_room() {
            return self.run_in_real_time(scale);
        }
        let recorded = self.replay.as_ref().map(|replay| replay.recorded_ticks());
        // One more frame plays whatever followed the recording's last tick.
        let recorded = recorded.map(|ticks| (ticks.end() - ticks.start()).saturating_add(1));
        let frames = match (self.game.flags.value::<u64>("--ticks")?, recorded) {
            (Some(ticks), Some(recorded)) => ticks.min(recorded),
            (None, Some(recorded)) => recorded,
            _ if self.game.hooks.driver.is_some() => u64::MAX,
            (ticks, None) => ticks.unwrap_or(DEFAULT_TICKS),
        };
        for _ in 0..frames {
            if self.game.is_quitting {
                break;
            }
            self.update_silently(self.game.dt)?;
        }
        self.report(scale)
    }

    fn run_in_real_time(mut self, scale: f32) -> Result<()> {
        let mut last_frame = Instant::now();
        host::repeat(move || {
            let now = Instant::now();
            self.update_silently((now - std::mem::replace(&mut last_frame, now)).as_secs_f32())?;
            let goes_on = self.game.is_in_room() && !self.game.is_quitting;
            if !goes_on {
                self.report(scale)?;
            }
            Ok(goes_on)
        })
    }

    fn update_silently(&mut self, seconds: f32) -> Result<()> {
        self.update(seconds)?;
        while self.sounds.try_recv().is_ok() {}
        Ok(())
    }

    fn report(&mut self, scale: f32) -> Result<()> {
        self.finish()?;
        if HAS_FILES && let Some(path) = self.game.flags.value::<String>("--screenshot")? {
            self.draw()?;
            screenshot(&self.game.list, &self.game.assets, scale, &path)?;
        }
        let (game, summary) = (&self.game, self.game.summary()?);
        let separator = if summary.is_empty() { "" } else { ", " };
        game.print(format!("tick {}{separator}{summary}", game.engine.ticks()));
        game.print(format!("checksum {:016x}", game.engine.checksum()?));
        Ok(())
    }
}

fn screenshot(list: &DrawList, assets: &Assets, scale: f32, path: &str) -> Result<()> {
    Ok(venus_ecs::write_atomically(path, Painter::new(assets.clone()).png(list, scale)?)?)
}
