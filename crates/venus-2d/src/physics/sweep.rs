//! Moves each dynamic body up to the walls on its way, and along them.

use glam::Vec2;

use super::gather::{Maps, Mover, Piece, PieceIndex, Stage, UPRIGHT};
use super::{Conditions, Contact};
use crate::geometry::{BroadPhase, Corners, cast};

/// A body that meets more walls than this in one tick stays at the last.
const MOST_HITS: usize = 8;

struct Hit {
    /// Of the motion that was tried.
    time: f32,
    normal: Vec2,
    own: Piece,
    wall: Piece,
}

/// What a body can't push, with an index of its own, since there is usually far less of it.
#[derive(Default)]
pub struct WallIndex {
    pieces: Vec<Piece>,
    index: PieceIndex,
}

struct Walls<'s> {
    pieces: &'s [Piece],
    maps: &'s Maps,
    index: &'s BroadPhase,
    corners: &'s mut Corners,
}

pub fn move_all(
    stage: &mut Stage,
    walls: &mut WallIndex,
    now: &Conditions,
    touches: &mut Vec<Contact>,
) {
    let Stage { movers, pieces, corners, maps, .. } = stage;
    walls.pieces.clear();
    walls.pieces.extend(
        pieces.iter().filter(|piece| !piece.sensor && !movers[piece.mover as usize].is_dynamic()),
    );
    walls.index.build(&walls.pieces, movers, now.dt, now.margin);
    let has_walls = !walls.pieces.is_empty();
    let mut walls = Walls { pieces: &walls.pieces, maps, index: &walls.index.rects, corners };
    let mut rest = &pieces[..];
    for number in 0..movers.len() {
        let own;
        (own, rest) =
            rest.split_at(rest.iter().take_while(|piece| piece.mover as usize == number).count());
        let mover = &mut movers[number];
        if has_walls && mover.is_dynamic() {
            movers[number] = walls.slide(*mover, own, movers, now, touches);
        } else {
            mover.shift += mover.velocity * now.dt + mover.push;
        }
    }
}

impl Walls<'_> {
    fn slide(
        &mut self,
        mut mover: Mover,
        own: &[Piece],
        movers: &[Mover],
        now: &Conditions,
        touches: &mut Vec<Contact>,
    ) -> Mover {
        // The part of the tick that is left.
        let mut left = 1.0;
        for _ in 0..MOST_HITS {
            let motion = (mover.velocity * now.dt + mover.push) * left;
            let Some(Hit { time, normal, own, wall }) =
                self.first_hit(&mover, own, left, movers, now)
            else {
                mover.shift += motion;
                break;
            };
            mover.shift += motion * time;
            left *= 1.0 - time;
            mover.push -= normal * normal.dot(mover.push).min(0.0);

            let relative = mover.velocity - movers[wall.mover as usize].velocity;
            let closing = (-normal.dot(relative)).max(0.0);
            let rebound = now.rebound(closing, own.bounce.max(wall.bounce));
            let most = own.friction.max(wall.friction) * (closing + rebound);
            let grip = normal.perp().dot(relative).max(-most).min(most);
            mover.velocity += normal * (closing + rebound) - normal.perp() * grip;
            if rebound == 0.0 && normal.dot(now.up()) >= UPRIGHT {
                mover.ground = Some(wall.entity);
            }
            touches.push(Contact::new(wall.entity, own.entity, normal, 0.0));
        }
        mover
    }

    #[inline]
    fn first_hit(
        &mut self,
        mover: &Mover,
        own: &[Piece],
        left: f32,
        movers: &[Mover],
        now: &Conditions,
    ) -> Option<Hit> {
        let motion = (mover.velocity * now.dt + mover.push) * left;
        let mut first: Option<(f32, Hit)> = None;
        for own in own.iter().filter(|own| !own.sensor) {
            self.index.for_each_in(&own.hull.bounds.moved(mover.shift).swept(motion), |wall| {
                let wall = &self.pieces[wall];
                if !own.meets(wall, movers) {
                    return;
                }
                // As the wall sees it, which may move too.
                let way = movers[wall.mover as usize].velocity * now.dt;
                let (offset, motion) = (mover.shift - way * (1.0 - left), motion - way * left);
                let kept = self.corners.len();
                self.maps.parts(
                    wall,
                    own.hull.bounds.moved(offset),
                    motion,
                    self.corners,
                    |wall, corners| {
                        let Some(impact) = cast(
                            corners.get(&wall.hull),
                            corners.get(&own.hull),
                            offset,
                            motion,
                            now.slack(),
                        ) else {
                            return;
                        };
                        let closing = -impact.normal.dot(motion);
                        // Rounding mustn't hold a body that slides along a wall that it is in.
                        let least = if impact.from_inside { now.slack() / 8.0 } else { 0.0 };
                        let is_first = first.as_ref().is_none_or(|(time, _)| impact.time < *time);
                        if is_first
                            && closing > least
                            && wall.stops(mover, impact.normal, !impact.from_inside)
                        {
                            // Back to where they only touch.
                            let time = (impact.time - now.slack() / closing).max(0.0);
                            first = Some((
                                impact.time,
                                Hit { time, normal: impact.normal, own: *own, wall: *wall },
                            ));
                        }
                    },
                );
                self.corners.truncate(kept);
            });
        }
        first.map(|(_, hit)| hit)
    }
}
