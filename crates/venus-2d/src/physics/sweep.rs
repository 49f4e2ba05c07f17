//! Moves each dynamic body up to the walls on its way, and along them.

use glam::Vec2;

use super::stage::{Maps, Mover, Piece, PieceIndex, Stage, UPRIGHT};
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

pub struct Walls<'s> {
    pieces: &'s [Piece],
    maps: &'s Maps,
    index: &'s BroadPhase,
    pub corners: &'s mut Corners,
}

impl WallIndex {
    pub fn build(&mut self, Stage { pieces, movers, .. }: &Stage, now: &Conditions) {
        self.pieces.clear();
        self.pieces.extend(
            pieces
                .iter()
                .filter(|piece| !piece.sensor && !movers[piece.mover as usize].is_dynamic()),
        );
        self.index.build(&self.pieces, movers, now.dt, now.margin);
    }

    pub fn with<'s>(&'s self, maps: &'s Maps, corners: &'s mut Corners) -> Walls<'s> {
        Walls { pieces: &self.pieces, maps, index: &self.index.rects, corners }
    }
}

pub fn move_all(
    stage: &mut Stage,
    walls: &WallIndex,
    now: &Conditions,
    touches: &mut Vec<Contact>,
) {
    let Stage { movers, pieces, corners, maps, .. } = stage;
    let (mut walls, mut rest) = (walls.with(maps, corners), &pieces[..]);
    for number in 0..movers.len() {
        let own;
        (own, rest) =
            rest.split_at(rest.iter().take_while(|piece| piece.mover as usize == number).count());
        let mover = &mut movers[number];
        if !walls.pieces.is_empty() && mover.is_dynamic() {
            movers[number] = walls.slide(*mover, own, movers, now, touches);
        } else {
            mover.shift += mover.velocity * now.dt + mover.push;
        }
    }
}

impl Walls<'_> {
    /// Where walls will let a piece go, and for what part of the tick it goes straight.
    pub fn foresee(&mut self, piece: &Piece, movers: &[Mover], now: &Conditions) -> (Vec2, f32) {
        let (mover, own) = (movers[piece.mover as usize], std::slice::from_ref(piece));
        let first = self.first_hit(&mover, own, mover.velocity * now.dt, 1.0, movers, now);
        (
            self.slide(mover, own, movers, now, &mut Vec::new()).shift,
            first.map_or(1.0, |hit| hit.time),
        )
    }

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
            let Some(hit) = self.first_hit(&mover, own, motion, left, movers, now) else {
                mover.shift += motion;
                break;
            };
            mover.shift += motion * hit.time;
            left *= 1.0 - hit.time;
            touches.push(hit.turn(&mut mover, movers, now));
        }
        let up = now.up();
        if mover.walks && mover.stood_on.is_some() && up.dot(mover.velocity) <= 0.0 {
            // As far as the steepest floor, or the one that it stood on, can have dropped away.
            let sinking = movers
                .iter()
                .filter(|other| Some(other.id) == mover.stood_on)
                .map(|ground| -up.dot(ground.velocity) * now.dt);
            let down = -up
                * (1.1 * up.perp_dot(mover.shift).abs() + sinking.fold(0.0, f32::max) + now.margin);
            if let Some(hit) =
                self.first_hit(&mover, own, down, 0.0, movers, now).filter(|hit| hit.is_floor(now))
            {
                mover.shift += down * hit.time;
                touches.push(hit.turn(&mut mover, movers, now));
            }
        }
        mover
    }

    /// `motion` takes the part of the tick that is `left`.
    #[inline]
    fn first_hit(
        &mut self,
        mover: &Mover,
        own: &[Piece],
        motion: Vec2,
        left: f32,
        movers: &[Mover],
        now: &Conditions,
    ) -> Option<Hit> {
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

impl Hit {
    fn is_floor(&self, now: &Conditions) -> bool {
        self.normal.dot(now.up()) >= UPRIGHT
    }

    /// Makes the mover bounce, or go on along the wall.
    fn turn(&self, mover: &mut Mover, movers: &[Mover], now: &Conditions) -> Contact {
        let (&Self { normal, ref own, ref wall, .. }, up) = (self, now.up());
        let wall_velocity = movers[wall.mover as usize].velocity;
        let closing = normal.dot(wall_velocity - mover.velocity).max(0.0);
        let rebound = now.rebound(closing, own.bounce.max(wall.bounce));
        let stands = rebound == 0.0 && self.is_floor(now);
        if stands && mover.walks {
            // The climb is a push, so none of it is left as speed at the top.
            mover.velocity -= up * up.dot(mover.velocity).min(0.0);
            let inward = normal.dot((wall_velocity - mover.velocity) * now.dt - mover.push);
            mover.push += up * (inward.max(0.0) / normal.dot(up));
        } else {
            let most = if mover.walks {
                0.0
            } else {
                own.friction.max(wall.friction) * (closing + rebound)
            };
            let grip = normal.perp().dot(mover.velocity - wall_velocity).max(-most).min(most);
            mover.velocity += normal * (closing + rebound) - normal.perp() * grip;
            mover.push -= normal * normal.dot(mover.push).min(0.0);
        }
        mover.ground = stands.then_some(wall.entity).or(mover.ground);
        Contact::new(wall.entity, own.entity, normal, 0.0)
    }
}
