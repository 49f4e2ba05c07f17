//! Easing curves. They use only libm, so they are the same on every platform.

use std::f32::consts::{FRAC_PI_2, TAU};

use serde::{Deserialize, Serialize};

/// How a change speeds up and slows down. An `In` curve starts gently, and an `Out` curve ends gently.
/// `Back` and `Elastic` overshoot.
#[doc(alias = "Easing")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Ease {
    #[default]
    Linear,
    SineIn,
    SineOut,
    SineInOut,
    QuadIn,
    QuadOut,
    QuadInOut,
    CubicIn,
    CubicOut,
    CubicInOut,
    BackIn,
    BackOut,
    BackInOut,
    ElasticIn,
    ElasticOut,
    BounceIn,
    BounceOut,
}

impl Ease {
    /// Returns how much of a change is done after this part of its time. It is exactly 0 at 0 and
    /// before, and exactly 1 at 1 and after.
    pub fn apply(self, time: f32) -> f32 {
        use Ease::*;
        if !(time > 0.0 && time < 1.0) {
            return if time >= 1.0 { 1.0 } else { 0.0 };
        }
        let curve: fn(f32) -> f32 = match self {
            Linear => return time,
            SineIn | SineOut | SineInOut => |t| 1.0 - libm::cosf(t * FRAC_PI_2),
            QuadIn | QuadOut | QuadInOut => |t| t * t,
            CubicIn | CubicOut | CubicInOut => |t| t * t * t,
            // This overshoots by a tenth.
            BackIn | BackOut | BackInOut => |t| t * t * (2.70158 * t - 1.70158),
            ElasticIn | ElasticOut => |t| t * t * t * t * libm::cosf((1.0 - t) * 3.25 * TAU),
            BounceIn | BounceOut => |t| height_of_ball(1.0 - t),
        };
        match self {
            SineOut | QuadOut | CubicOut | BackOut | ElasticOut | BounceOut => {
                1.0 - curve(1.0 - time)
            }
            SineInOut | QuadInOut | CubicInOut | BackInOut if time < 0.5 => curve(2.0 * time) / 2.0,
            SineInOut | QuadInOut | CubicInOut | BackInOut => 1.0 - curve(2.0 - 2.0 * time) / 2.0,
            _ => curve(time),
        }
    }
}

/// A ball falls from a height of 1, and keeps half of its speed at each of three bounces.
fn height_of_ball(time: f32) -> f32 {
    let (mut from_top, mut speed) = (time * 2.75, 1.0);
    while from_top > speed && speed > 0.125 {
        from_top -= 1.5 * speed;
        speed /= 2.0;
    }
    speed * speed - from_top * from_top
}

/// Returns the part of the way to its goal that a smoothed value covers in `dt`. It covers about two
/// thirds in `seconds`, at any tick rate.
pub fn smoothing(seconds: f32, dt: f32) -> f32 {
    if seconds > 0.0 { 1.0 - libm::expf(-dt / seconds) } else { 1.0 }
}
