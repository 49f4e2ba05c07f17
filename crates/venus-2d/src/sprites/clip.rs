//! An animation clip, and the frame that it shows at a given time.

use super::Part;
use crate::numbers::is_positive;

/// The order in which a [`Clip`] plays its frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// Plays from the first frame to the last.
    #[default]
    Forward,
    /// Plays from the last frame to the first.
    Reverse,
    /// Plays forward and then backward, showing each end frame once.
    PingPong,
    /// Plays backward and then forward, showing each end frame once.
    PingPongReverse,
}

/// An animation: a sequence of a sheet's frames, each with its own duration. By default it plays
/// forward and loops.
#[doc(alias = "Animation")]
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Clip {
    frames: Vec<(usize, f32)>,
    direction: Direction,
    repeat: Repeat,
    /// The length of one cycle, which every sprite needs in every tick and frame.
    cycle_seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Repeat {
    Forever,
    Once,
    Passes(u32),
}

impl Clip {
    /// Creates a clip that shows each of these frames for `seconds`.
    pub fn new(frames: impl IntoIterator<Item = usize>, seconds: f32) -> Self {
        Self::timed(frames.into_iter().map(|frame| (frame, seconds)))
    }

    /// Creates a clip from pairs of a frame index and a duration in seconds.
    pub fn timed(frames: impl IntoIterator<Item = (usize, f32)>) -> Self {
        Self {
            frames: frames.into_iter().collect(),
            direction: Direction::Forward,
            repeat: Repeat::Forever,
            cycle_seconds: 0.0,
        }
        .direction(Direction::Forward)
    }

    /// Sets the order in which the frames play.
    pub fn direction(self, direction: Direction) -> Self {
        let clip = Self { direction, ..self };
        Self { cycle_seconds: clip.seconds_of(clip.cycle()), ..clip }
    }

    /// Makes the clip play once and stop on its last frame. A ping-pong clip plays in both
    /// directions first.
    pub fn once(self) -> Self {
        Self { repeat: Repeat::Once, ..self }
    }

    /// Makes the clip stop after this many passes, or after one if `passes` is 0. Each direction of
    /// a ping-pong clip counts as a pass.
    #[doc(alias = "repeat")]
    pub fn passes(self, passes: u32) -> Self {
        Self { repeat: Repeat::Passes(passes.max(1)), ..self }
    }

    /// Describes why the clip is invalid for a sheet of `count` frames, if it is.
    pub(super) fn problem(&self, count: usize) -> Option<String> {
        for &(frame, seconds) in &self.frames {
            if frame >= count {
                return Some(format!(
                    "has frame {frame}, but the sheet has only {count} frames, numbered from 0"
                ));
            }
            if !is_positive(seconds) {
                return Some(format!(
                    "shows frame {frame} for {seconds} seconds: the duration must be more than 0"
                ));
            }
        }
        self.frames.is_empty().then(|| "has no frames".into())
    }

    fn is_ping_pong(&self) -> bool {
        matches!(self.direction, Direction::PingPong | Direction::PingPongReverse)
            && self.frames.len() > 1
    }

    /// Returns the number of frames that one loop shows.
    fn cycle(&self) -> usize {
        if self.is_ping_pong() { 2 * self.frames.len() - 2 } else { self.frames.len() }
    }

    /// Returns the frame index and the duration at this position in a cycle.
    fn step(&self, step: usize) -> (usize, f32) {
        let last = self.frames.len() - 1;
        let index = if step > last { self.cycle() - step } else { step };
        let is_reversed = matches!(self.direction, Direction::Reverse | Direction::PingPongReverse);
        self.frames[if is_reversed { last - index } else { index }]
    }

    fn seconds_of(&self, steps: usize) -> f32 {
        let steps = if self.frames.is_empty() { 0 } else { steps };
        (0..steps).map(|step| self.step(step).1).sum()
    }

    /// For a clip that stops, returns the number of whole loops and the number of frames after
    /// them.
    fn ending(&self) -> Option<(u32, usize)> {
        let passes = match self.repeat {
            Repeat::Forever => return None,
            Repeat::Once => 1 + u32::from(self.is_ping_pong()),
            Repeat::Passes(passes) => passes,
        };
        if self.is_ping_pong() {
            Some((passes / 2, if passes % 2 == 1 { self.frames.len() } else { 1 }))
        } else {
            Some((passes - 1, self.frames.len()))
        }
    }

    /// Returns the clip's duration in seconds. For a looping clip, that is the duration of one
    /// loop.
    #[doc(alias = "duration")]
    pub fn seconds(&self) -> f32 {
        let cycle = self.cycle_seconds;
        self.ending().map_or(cycle, |(loops, rest)| loops as f32 * cycle + self.seconds_of(rest))
    }

    /// Returns the index of the sheet's frame that the clip shows after `time` seconds.
    pub fn frame_at(&self, time: f32) -> usize {
        if self.frames.is_empty() {
            return 0;
        }
        if let Some((_, rest)) = self.ending()
            && time >= self.seconds()
        {
            return self.step(rest - 1).0;
        }
        let time = wrapped(time, self.cycle_seconds);
        let mut end = 0.0;
        for step in 0..self.cycle() {
            let (frame, seconds) = self.step(step);
            end += seconds;
            if time < end {
                return frame;
            }
        }
        self.step(0).0
    }

    /// Returns the index of the sheet's frame that `part` shows, whichever way it plays.
    pub fn frame_of(&self, part: &Part) -> usize {
        if part.speed < 0.0 {
            // Backwards, a frame begins at the time at which it otherwise ends.
            self.frame_at(self.time_backwards(part).next_down().max(0.0))
        } else {
            self.frame_at(part.time)
        }
    }

    /// A part that hasn't played yet begins at the clip's end, if it plays backwards.
    fn time_backwards(&self, part: &Part) -> f32 {
        let has_stopped = part.ended && self.repeat != Repeat::Forever;
        if part.time == 0.0 && !has_stopped { self.seconds() } else { part.time }
    }

    /// Advances `part` by a tick of `dt` seconds, and returns whether the clip reached its end in
    /// this call. Backwards, its end is the time 0.
    pub(super) fn advance(&self, part: &mut Part, dt: f32) -> bool {
        let (seconds, total) = (dt * part.speed, self.seconds());
        let is_backwards = seconds < 0.0;
        let time = if is_backwards { self.time_backwards(part) } else { part.time } + seconds;
        let is_at_end = if is_backwards { time <= 0.0 } else { time >= total };
        if self.repeat == Repeat::Forever {
            // The time wraps around, so that it loses no precision in a long game.
            part.time = if time.is_finite() { wrapped(time, total) } else { 0.0 };
            return is_at_end;
        }
        let had_ended_backwards = part.ended && part.time <= 0.0;
        if had_ended_backwards && seconds == 0.0 {
            return false;
        }
        let was_at_end = part.ended && had_ended_backwards == is_backwards;
        part.time = time.max(0.0).min(total);
        part.ended = is_at_end;
        is_at_end && !was_at_end
    }
}

/// `rem_euclid` is slow, and rarely has anything to do.
fn wrapped(time: f32, period: f32) -> f32 {
    if (0.0..period).contains(&time) { time } else { time.rem_euclid(period) }
}
