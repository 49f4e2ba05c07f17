//! A run of frames, and where a time falls in it.

use crate::transform::is_positive;

/// The order in which a [`Clip`] plays its frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// First to last.
    #[default]
    Forward,
    /// Last to first.
    Reverse,
    /// There and back, showing each end once.
    PingPong,
    /// The same, from the last.
    PingPongReverse,
}

/// Some of a sheet's frames, each for its own time. At first it loops, forward.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Clip {
    frames: Vec<(usize, f32)>,
    direction: Direction,
    length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Length {
    Endless,
    Once,
    Passes(u32),
}

impl Clip {
    /// These frames of a sheet, each for `seconds`.
    pub fn new(frames: impl IntoIterator<Item = usize>, seconds: f32) -> Self {
        Self::timed(frames.into_iter().map(|frame| (frame, seconds)))
    }

    /// These frames of a sheet, each with its seconds.
    pub fn timed(frames: impl IntoIterator<Item = (usize, f32)>) -> Self {
        Self {
            frames: frames.into_iter().collect(),
            direction: Direction::Forward,
            length: Length::Endless,
        }
    }

    /// The same, in another order.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// The same, stopping on its last frame. A ping-pong goes there and back.
    pub fn once(self) -> Self {
        Self { length: Length::Once, ..self }
    }

    /// The same, stopping after this many passes, at least 1. Each way of a ping-pong is a pass.
    pub fn passes(self, passes: u32) -> Self {
        Self { length: Length::Passes(passes.max(1)), ..self }
    }

    /// What is wrong with it, in a sheet of `count` frames.
    pub(super) fn fault(&self, count: usize) -> Option<String> {
        let fault = |&(frame, seconds): &(usize, f32)| match frame < count {
            true => (!is_positive(seconds)).then(|| {
                format!("shows frame {frame} for {seconds} seconds: that must be more than 0")
            }),
            false => Some(format!("has frame {frame}, but the sheet has only {count}, from 0")),
        };
        self.frames
            .iter()
            .find_map(fault)
            .or_else(|| self.frames.is_empty().then(|| "has no frames".into()))
    }

    fn bounces(&self) -> bool {
        matches!(self.direction, Direction::PingPong | Direction::PingPongReverse)
            && self.frames.len() > 1
    }

    /// How many frames one loop shows.
    fn cycle(&self) -> usize {
        if self.bounces() { 2 * self.frames.len() - 2 } else { self.frames.len() }
    }

    fn step(&self, step: usize) -> (usize, f32) {
        let (step, last) = (step % self.cycle(), self.frames.len() - 1);
        let index = if step > last { self.cycle() - step } else { step };
        let is_reversed = matches!(self.direction, Direction::Reverse | Direction::PingPongReverse);
        self.frames[if is_reversed { last - index } else { index }]
    }

    fn seconds_of(&self, steps: usize) -> f32 {
        (0..steps).take_while(|_| !self.frames.is_empty()).map(|step| self.step(step).1).sum()
    }

    /// For one that stops: its whole loops, and the frames that it shows after them.
    fn ending(&self) -> Option<(u32, usize)> {
        let passes = match self.length {
            Length::Endless => return None,
            Length::Once => 1 + u32::from(self.bounces()),
            Length::Passes(passes) => passes,
        };
        Some(match self.bounces() {
            true => (passes / 2, if passes % 2 == 1 { self.frames.len() } else { 1 }),
            false => (passes - 1, self.frames.len()),
        })
    }

    /// How long it takes to stop, or to start again.
    pub fn seconds(&self) -> f32 {
        let cycle = self.seconds_of(self.cycle());
        self.ending().map_or(cycle, |(loops, rest)| loops as f32 * cycle + self.seconds_of(rest))
    }

    /// The sheet's frame that it shows after `time` seconds.
    pub fn frame_at(&self, time: f32) -> usize {
        if self.frames.is_empty() {
            return 0;
        }
        if let Some((_, rest)) = self.ending().filter(|_| time >= self.seconds()) {
            return self.step(rest - 1).0;
        }
        let (time, mut end) = (time.rem_euclid(self.seconds_of(self.cycle())), 0.0);
        let current = (0..self.cycle()).map(|step| self.step(step)).find(|&(_, seconds)| {
            end += seconds;
            time < end
        });
        current.unwrap_or(self.step(0)).0
    }

    /// Says whether it came to its end.
    pub(super) fn advance(&self, time: &mut f32, ended: &mut bool, seconds: f32) -> bool {
        let (later, total) = (*time + seconds, self.seconds());
        if self.length == Length::Endless {
            // Wrapped, so that an hour's play costs no precision.
            *time = if later.is_finite() { later.rem_euclid(total) } else { 0.0 };
            return later >= total || later < 0.0;
        }
        *time = later.max(0.0).min(total);
        !std::mem::replace(ended, later >= total) && *ended
    }
}
