//! Runs the ticks of a frame, at the pace of the other sides.

use venus_ecs::prelude::*;

use super::Side;
use crate::event::Event;
use crate::input::PackedInput;
use crate::packet::Role;
use crate::roster::Frame;

/// A spectator keeps up to this many ticks in reserve, so that jitter doesn't show.
const SPECTATOR_RESERVE: u64 = 10;
/// A side that is behind runs at most this many extra ticks in a frame.
const MAX_EXTRA_TICKS: u64 = 16;
/// A member that is ahead by more than this many ticks skips one in `SKIP_INTERVAL`.
const MAX_LEAD: f32 = 0.9;
const SKIP_INTERVAL: u64 = 8;
/// The lead is averaged over about this many ticks, so that jitter makes nobody skip.
const LEAD_SMOOTHING: f32 = 32.0;

/// Returns the input of the next local player.
pub type Sample<'a> = &'a mut dyn FnMut(&Engine) -> Result<PackedInput>;

impl Side {
    pub(super) fn has_run(&self) -> bool {
        self.timeline.current() > self.log.first()
    }

    /// Returns whether ticks may run. The founders wait for each other.
    pub(super) fn has_begun(&self) -> bool {
        match self.role {
            Role::Playing => self.has_run() || self.unready_members().is_empty(),
            role => role == Role::Following,
        }
    }

    pub(super) fn advance(&mut self, engine: &mut Engine, due: u32, sample: Sample) -> Result<()> {
        // This side may have just come to suspect the others, or to have a game.
        self.confirm();
        let beats = self.beats..self.beats + u64::from(due);
        self.beats = beats.end;
        if !self.has_begun() {
            return Ok(());
        }
        if !self.has_run() {
            self.stalled = 0.0;
        }
        if !std::mem::replace(&mut self.has_started, true) {
            self.peers.events.push(Event::Started);
        }
        self.rollback_depth = self.timeline.correct(engine, |tick| self.log.inputs(tick));
        self.finalize()?;
        let skipped = beats.filter(|&beat| self.skips(beat, due)).count();
        let wanted = self.ticks_behind().min(u64::from(due) + MAX_EXTRA_TICKS);
        for _ in 0..wanted.max(u64::from(due) - skipped as u64) {
            if !self.can_step() {
                break;
            }
            self.add_own_frames(engine, sample)?;
            self.timeline.step(engine, self.log.inputs(self.timeline.current()));
            self.confirm();
            // What was just confirmed may drop a member at a tick that has already run.
            self.rollback_depth += self.timeline.correct(engine, |tick| self.log.inputs(tick));
            self.finalize()?;
        }
        Ok(())
    }

    fn can_step(&mut self) -> bool {
        let window = match self.role {
            Role::Playing => self.shared.prediction_window as u64,
            Role::Following => 0,
            _ => return false,
        };
        let end = self.timeline.last().min(self.log.confirmed() + window);
        !self.waits_for_spectators() && self.timeline.current() < end
    }

    fn add_own_frames(&mut self, engine: &Engine, sample: Sample) -> Result<()> {
        let Some((place, own)) = self.own() else { return Ok(()) };
        while self.next_frame <= self.timeline.current() + self.shared.input_delay as u64 {
            let inputs = own.seats.iter().map(|_| sample(engine)).collect::<Result<_>>()?;
            let command = self.next_command();
            self.log.add_frame(place, self.next_frame, Frame { inputs, command });
            self.next_frame += 1;
        }
        Ok(())
    }

    fn finalize(&mut self) -> Result<()> {
        while self.timeline.finalized() < self.timeline.current().min(self.log.confirmed()) {
            self.timeline.finalize_next();
            self.checks.on_finalized(&self.timeline)?;
        }
        Ok(())
    }

    /// Returns whether this member leaves out a tick, so that the slowest one catches up.
    fn skips(&mut self, beat: u64, due: u32) -> bool {
        let (bound, mut skips) = (self.shared.max_latency() as f32, false);
        for (_, index) in self.partners() {
            let remote = &mut self.peers.remotes[index];
            if self.role != Role::Playing || !remote.is(Role::Playing, self.game) {
                remote.lead = 0.0;
                continue;
            }
            let (tick, arrival) = remote.progress;
            let reported = (self.timeline.current() + u64::from(due)) as f64 - tick as f64;
            let age = remote.latency() + (self.peers.clock - arrival) as f32;
            let lead = (reported as f32 - age / self.shared.dt).clamp(-bound, bound);
            remote.lead += (lead - remote.lead) / LEAD_SMOOTHING;
            skips |= beat.is_multiple_of(SKIP_INTERVAL) && remote.lead > MAX_LEAD;
        }
        for remote in &mut self.peers.remotes {
            remote.lead -= f32::from(skips);
        }
        skips
    }

    /// Returns how many ticks this side is behind all the others.
    fn ticks_behind(&self) -> u64 {
        let current = self.timeline.current();
        let Some((_, own)) = self.own() else {
            let reserve = if self.peers.local.players.is_empty() { SPECTATOR_RESERVE } else { 0 };
            return self.log.confirmed().saturating_sub(current + reserve);
        };
        // An estimate that is too high would speed all sides up for good, so it serves only to enter.
        let is_entering = own.since > self.log.first() && current < own.first_input;
        let ticks = self.partners().into_iter().map(|(_, index)| {
            let remote = &self.peers.remotes[index];
            let under_way = if is_entering { remote.latency() / self.shared.dt } else { 0.0 };
            remote.status.current.saturating_add(under_way as u64)
        });
        ticks.min().unwrap_or(0).saturating_sub(current)
    }
}
