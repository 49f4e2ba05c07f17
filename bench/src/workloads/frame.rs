//! Ten frames of a shooter: 30 systems, 50 archetypes and about 20,000 entities.
//!
//! Turrets fire bullets, a grid finds the enemies that they touch, each touch is an event that does
//! damage, and a dead enemy bursts into particles and is replaced. `game.rs` has the rules, and each
//! library's file has what its users would write around them. The other libraries also have a tuned
//! form, with `for_each` in place of `for` loops, and in Bevy without change detection.

mod game;
mod in_bevy;
mod in_hecs;
mod in_venus;

use crate::components::{Digest, tick};
use crate::harness::{BEVY, Case, HECS, VENUS, case};

/// By then, as many entities are spawned as despawned.
const WARM_UP_FRAMES: usize = 200;

#[inline(always)]
fn visit<const TUNED: bool, I: IntoIterator>(query: I, mut body: impl FnMut(I::Item)) {
    if TUNED {
        return query.into_iter().for_each(body);
    }
    for item in query {
        body(item);
    }
}

fn ten_frames<W: Digest + 'static>(
    label: (&'static str, &'static str),
    mut world: W,
    frame: fn(&mut W),
    score: fn(&W) -> u64,
) -> Case {
    (0..WARM_UP_FRAMES).for_each(|_| frame(&mut world));
    let run = move |world: &mut W| (0..10).for_each(|_| frame(world));
    case(label, world, run, move |world| world.digest() ^ score(world))
}

pub fn cases() -> Vec<Case> {
    in_venus::check_size(WARM_UP_FRAMES);
    vec![
        ten_frames((VENUS, "each"), in_venus::new(), tick, in_venus::score),
        ten_frames((HECS, "usual"), in_hecs::new(), in_hecs::frame::<false>, in_hecs::score),
        ten_frames((HECS, "tuned"), in_hecs::new(), in_hecs::frame::<true>, in_hecs::score),
        ten_frames((BEVY, "usual"), in_bevy::new::<false>(), in_bevy::frame, in_bevy::score),
        ten_frames((BEVY, "tuned"), in_bevy::new::<true>(), in_bevy::frame, in_bevy::score),
    ]
}
