//! Turns the broad phase's pairs into constraints, and those into contacts.

use glam::Vec2;

use super::solver::Constraint;
use super::stage::{Mover, Piece, Stage, UPRIGHT};
use super::sweep::{WallIndex, Walls};
use super::{Conditions, Contact, Contacts};
use crate::geometry::{Convex, Corners, Gap, cast, gap, sortable};

/// A dynamic piece that touches a static or kinematic one.
struct AtWall {
    piece: u32,
    wall: Piece,
    /// From the wall.
    gap: Gap,
    /// The deepest first, and of equals those that meet face to face.
    rank: f32,
}

#[derive(Default)]
pub struct Findings {
    /// Those with walls come last, so that walls have the last word.
    pub constraints: Vec<Constraint>,
    at_walls: Vec<AtWall>,
    /// Pairs that can touch, but not push.
    watched: Vec<(u32, u32)>,
}

impl Findings {
    pub fn find(&mut self, stage: &mut Stage, walls: &WallIndex, now: &Conditions) {
        let Stage { movers, pieces, corners, maps, index, .. } = stage;
        self.constraints.clear();
        self.at_walls.clear();
        self.watched.clear();
        index.rects.for_each_pair(|first, second| {
            let (a, b) = (&pieces[first], &pieces[second]);
            if !a.meets(b, movers) {
                return;
            }
            let dynamic = [a, b].map(|piece| movers[piece.mover as usize].is_dynamic());
            if a.sensor || b.sensor || dynamic == [false; 2] {
                let pair = if b.map.is_some() { (second, first) } else { (first, second) };
                self.watched
                    .extend(pieces[pair.1].map.is_none().then_some((pair.0 as u32, pair.1 as u32)));
            } else if dynamic == [true; 2] {
                self.constraints.extend(between_bodies(
                    [a, b],
                    movers,
                    &mut walls.with(maps, corners),
                    now,
                ));
            } else {
                let (wall, piece) = if dynamic[0] { (b, first) } else { (a, second) };
                let (own, mover) = (&pieces[piece].hull, &movers[pieces[piece].mover as usize]);
                maps.parts(
                    wall,
                    own.bounds.grown(Vec2::splat(now.margin)),
                    Vec2::ZERO,
                    corners,
                    |wall, corners| {
                        let shapes = [corners.get(&wall.hull), corners.get(own)];
                        let gap = gap(shapes[0], shapes[1], Vec2::ZERO);
                        if gap.distance <= now.margin
                            && wall.stops(mover, gap.normal, gap.distance >= -now.margin)
                        {
                            let rank = gap.distance
                                - shared_width(shapes, gap.normal).min(now.margin) / 10.0;
                            self.at_walls.push(AtWall {
                                piece: piece as u32,
                                wall: *wall,
                                gap,
                                rank,
                            });
                        }
                    },
                );
            }
        });
        self.at_walls
            .sort_by_cached_key(|at| u64::from(at.piece) << 32 | u64::from(sortable(at.rank)));
        for touching in self.at_walls.chunk_by(|a, b| a.piece == b.piece) {
            let (piece, start) = (&pieces[touching[0].piece as usize], self.constraints.len());
            for (position, &AtWall { ref wall, gap, .. }) in touching.iter().enumerate() {
                if !touching[..position]
                    .iter()
                    .any(|nearer| nearer.hides(wall, gap.normal, corners, now))
                {
                    self.constraints.push(Constraint::new([wall, piece], gap, movers, now));
                }
            }
            lift_out(&mut movers[piece.mover as usize], &self.constraints[start..], now);
        }
    }

    /// After all have moved.
    pub fn report(
        &self,
        stage: &mut Stage,
        now: &Conditions,
        before: &Contacts,
        touches: &mut Vec<Contact>,
    ) {
        let Stage { movers, pieces, corners, maps, .. } = stage;
        for constraint in &self.constraints {
            let &Constraint { entities: [a, b], gap: Gap { normal, distance }, .. } = constraint;
            let still_touches = constraint.distance(movers) <= now.margin;
            if still_touches || constraint.has_pushed() || distance < -now.margin {
                touches.push(Contact::new(a, b, normal, distance));
            }
            let upward = normal.dot(now.up());
            if still_touches && upward.abs() >= UPRIGHT {
                let (upper, lower) = if upward > 0.0 { (1, a) } else { (0, b) };
                let upper = &mut movers[constraint.movers[upper] as usize];
                upper.ground = upper.ground.or(upper.is_dynamic().then_some(lower));
            }
        }
        for &(a, b) in &self.watched {
            let (a, b) = (&pieces[a as usize], &pieces[b as usize]);
            let motion = movers[b.mover as usize].shift - movers[a.mover as usize].shift;
            let kept = corners.len();
            maps.parts(a, b.hull.bounds, motion, corners, |a, corners| {
                let (first, second) = (corners.get(&a.hull), corners.get(&b.hull));
                let Gap { normal, distance } = gap(first, second, motion);
                let contact = Contact::new(a.entity, b.entity, normal, distance);
                if distance < 0.0 {
                    touches.push(contact);
                } else if !before.has(&contact) {
                    // It may have passed right through.
                    let impact = cast(first, second, Vec2::ZERO, motion, now.slack());
                    touches.extend(
                        impact.map(|impact| Contact::new(a.entity, b.entity, impact.normal, 0.0)),
                    );
                }
            });
            corners.truncate(kept);
        }
    }
}

impl AtWall {
    /// Whether `other` lies wholly behind this wall's face. Then a touch from another side is only
    /// the seam between two tiles, and would snag.
    fn hides(&self, other: &Piece, normal: Vec2, corners: &Corners, now: &Conditions) -> bool {
        let (face, origin) = (self.gap.normal, self.wall.hull.bounds.min);
        let [own, others] =
            [&self.wall, other].map(|piece| corners.get(&piece.hull).reach(face, origin));
        face.dot(normal) < 1.0 - 1e-6 && others <= own + now.slack()
    }
}

/// How much of the two lies side by side, across `normal`.
fn shared_width(shapes: [Convex; 2], normal: Vec2) -> f32 {
    let origin = shapes[0].corners[0].point;
    let reach = |axis| shapes[0].reach(axis, origin).min(shapes[1].reach(axis, origin));
    reach(normal.perp()) + reach(-normal.perp())
}

#[inline]
fn between_bodies(
    pieces @ [a, b]: [&Piece; 2],
    movers: &[Mover],
    walls: &mut Walls,
    now: &Conditions,
) -> Option<Constraint> {
    let shapes @ [first, second] = pieces.map(|piece| walls.corners.get(&piece.hull));
    let [own, other] = pieces.map(|piece| &movers[piece.mover as usize]);
    let motion = (other.velocity - own.velocity) * now.dt;
    let mut gap = gap(first, second, Vec2::ZERO);
    if gap.distance > now.margin {
        // A slow pair is left to overlap a little. Looking ahead would make a row of crates snag.
        let thinner = a.hull.bounds.size().min(b.hull.bounds.size()).min_element();
        (motion.length_squared() * 16.0 > thinner * thinner || a.top.or(b.top).is_some())
            .then_some(())?;
        let impact = cast(first, second, Vec2::ZERO, motion, now.slack())?;
        // They must meet before either meets a wall, or else on the ways that walls leave them.
        let [(own_way, own_free), (other_way, other_free)] =
            pieces.map(|piece| walls.foresee(piece, movers, now));
        if impact.time > own_free.min(other_free) {
            cast(
                walls.corners.get(&a.hull),
                walls.corners.get(&b.hull),
                Vec2::ZERO,
                other_way - own_way,
                now.slack(),
            )?;
        }
        gap = Gap {
            normal: impact.normal,
            distance: -impact.normal.dot(motion) * impact.time - now.slack(),
        };
    } else if first.radius + second.radius == 0.0 && shared_width(shapes, gap.normal) < now.margin {
        // Corner to corner.
        return None;
    }
    let is_outside = gap.distance >= -now.margin;
    let stops = a.stops(other, gap.normal, is_outside) && b.stops(own, -gap.normal, is_outside);
    stops.then(|| Constraint::new(pieces, gap, movers, now))
}

/// At once, since a sweep can't tell a seam from a wall while it starts inside one.
fn lift_out(mover: &mut Mover, walls: &[Constraint], now: &Conditions) {
    for _ in 0..walls.len().min(3) {
        for &Constraint { gap: Gap { normal, distance }, .. } in walls {
            let distance = distance + normal.dot(mover.shift);
            if distance < -now.slack() / 2.0 {
                mover.shift -= normal * distance;
            }
        }
    }
}
