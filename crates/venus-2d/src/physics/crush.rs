//! Finds the bodies that are squeezed between walls.

use glam::Vec2;
use venus_ecs::EntityId;

use super::context::StepContext;
use super::simulation::{ContactPlane, SolverBody};
use crate::geometry::Separation;

/// How much room a body must lack to be crushed, in margins.
const MIN_DEPTH: f32 = 5.0;
/// Two normals are opposed if their dot product is below this. A blunter wedge pushes a body out.
const MAX_DOT: f32 = -0.7;

/// The event for a dynamic body that has too little room between two static or kinematic colliders,
/// as under a press or in a closing door. It comes in every tick in which that is so.
///
/// A kinematic body also crushes through a row of dynamic ones, and each of those gets an event.
#[doc(alias("squashed", "squished", "pinched"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crushed {
    /// The entity of the body.
    pub entity: EntityId,
    /// The entities of the two colliders or tile maps.
    pub between: [EntityId; 2],
    /// How much room is missing, in pixels.
    pub depth: f32,
}

/// One side of a contact, at the end of the tick.
#[derive(Clone, Copy)]
struct Side {
    body: u32,
    other_body: u32,
    other: EntityId,
    /// Its normal points from the body to the other one.
    separation: Separation,
}

/// A body that is pushed by a wall, directly or through the bodies before it.
struct Step {
    body: u32,
    previous: Option<usize>,
    /// The sum of the distances on the way from the wall.
    distance: f32,
}

#[derive(Default)]
pub struct CrushDetector {
    sides: Vec<Side>,
    steps: Vec<Step>,
    /// For each body, the last search that reached it.
    visits: Vec<usize>,
}

impl CrushDetector {
    /// `planes` are the contacts, with their separations as they are at the end of the tick.
    pub fn detect(
        &mut self,
        planes: impl Iterator<Item = ContactPlane> + Clone,
        bodies: &[SolverBody],
        context: &StepContext,
        events: &mut Vec<Crushed>,
    ) {
        let is_wall = |body: u32| !bodies[body as usize].is_dynamic();
        let advances = |side: &Side| {
            bodies[side.other_body as usize].velocity.dot(side.separation.normal) < 0.0
        };
        let touching = planes.filter(|plane| plane.separation.distance <= context.margin);
        self.sides.clear();
        self.sides.extend(
            touching
                .clone()
                .filter(|plane| is_wall(plane.bodies[0]))
                .map(|plane| Side::of(&plane, 1)),
        );
        if self.sides.iter().any(advances) {
            let between_bodies = touching.filter(|plane| !is_wall(plane.bodies[0]));
            self.sides
                .extend(between_bodies.flat_map(|plane| [0, 1].map(|own| Side::of(&plane, own))));
        } else if self.sides.iter().all(|side| side.separation.distance >= -context.margin) {
            return;
        }
        self.sides.sort_by_key(|side| side.body);
        self.visits.clear();
        self.visits.resize(bodies.len(), usize::MAX);
        let start = events.len();
        for (search, wall) in
            self.sides.iter().enumerate().filter(|(_, side)| is_wall(side.other_body))
        {
            self.steps.clear();
            self.steps.push(Step {
                body: wall.body,
                previous: None,
                distance: wall.separation.distance,
            });
            let mut next = 0;
            while let Some(&Step { body, distance, .. }) = self.steps.get(next) {
                let first = self.sides.partition_point(|side| side.body < body);
                let own = self.sides[first..].iter().take_while(|side| side.body == body);
                for side in own.filter(|side| side.opposes(wall.separation.normal)) {
                    let distance = distance + side.separation.distance;
                    let visit = &mut self.visits[side.other_body as usize];
                    if !is_wall(side.other_body) {
                        if advances(wall) && std::mem::replace(visit, search) != search {
                            self.steps.push(Step {
                                body: side.other_body,
                                previous: Some(next),
                                distance,
                            });
                        }
                        continue;
                    }
                    let row = std::iter::successors(Some(&self.steps[next]), |step| {
                        Some(&self.steps[step.previous?])
                    });
                    // Each contact in a row may overlap a little without being crushed.
                    if distance
                        < -(MIN_DEPTH - 2.0 + 2.0 * row.clone().count() as f32) * context.margin
                    {
                        events.extend(row.map(|step| Crushed {
                            entity: bodies[step.body as usize].id,
                            between: [wall.other.min(side.other), wall.other.max(side.other)],
                            depth: -distance,
                        }));
                    }
                }
                next += 1;
            }
        }
        events[start..].sort_by(|a, b| a.entity.cmp(&b.entity).then(b.depth.total_cmp(&a.depth)));
        events.dedup_by_key(|event| event.entity);
    }
}

impl Side {
    fn of(plane: &ContactPlane, own: usize) -> Self {
        let Separation { normal, distance } = plane.separation;
        Self {
            body: plane.bodies[own],
            other_body: plane.bodies[1 - own],
            other: plane.entities[1 - own],
            separation: Separation { normal: if own == 0 { normal } else { -normal }, distance },
        }
    }

    fn opposes(&self, normal: Vec2) -> bool {
        self.separation.normal.dot(normal) < MAX_DOT
    }
}
