//! The default solver's last resort against dynamic bodies that sink into each other.
//!
//! A few iterations can't stop a long row of bodies, or a heavy one that presses a light one
//! against a wall. Nor do they know that a wall will stop a body later in the tick. So after the
//! sweep, each pair that has sunk too deep is moved apart and joined into a rigid impact zone,
//! which from then on moves as one body. A zone that reaches a wall is immovable. This is done
//! along gravity and across it separately, so bodies in a zone can still slide past each other.
//!
//! A tick in which no pair sinks is left exactly as it is.

use glam::{Vec2, vec2};

use super::Contact;
use super::context::StepContext;
use super::fixture_index::FixtureIndex;
use super::narrow_phase::{NarrowPhase, NearPair};
use super::simulation::{ContactPlane, STATIC_BODY, Simulation};
use super::sweep::Walls;
use crate::geometry::{shape_cast, sort_key};

/// Each pass visits the pairs in the order opposite to the last one's, so a row needs only a few.
const MAX_PASSES: usize = 6;
/// How far two bodies may overlap for more than a moment, in margins.
const ALLOWED_OVERLAP: f32 = 3.0;
/// By how much of the thinner one two bodies may overlap when they meet, as the narrow phase lets
/// them.
const FIRST_OVERLAP: f32 = 0.25;
/// A deeper overlap must shrink to this fraction in each tick.
const RECOVERY: f32 = 0.8;

/// A pair that must not sink.
#[derive(Clone, Copy)]
struct Link {
    bodies: [u32; 2],
    normal: Vec2,
    /// How much closer the two may still come. It is negative if they have sunk.
    slack: f32,
    /// A bouncy pair keeps its velocities, so that it bounces in the next tick.
    is_bouncy: bool,
    /// For a pair that isn't known to collide, its index among the near pairs.
    unconfirmed: Option<u32>,
}

/// A body in a union-find forest of zones.
#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// The changes of position and of velocity along the axis, in addition to those of its parent.
    change: Vec2,
    /// For a root, that of the whole zone.
    inverse_mass: f32,
}

#[derive(Default)]
pub struct ImpactZones {
    links: Vec<Link>,
    nodes: Vec<Node>,
    /// Each link's position along the axis in the high half, and its index in the low half.
    order: Vec<u64>,
}

impl ImpactZones {
    /// `hits` are the sweep's. A pair that turns out to collide is added to `contacts`.
    pub fn resolve(
        &mut self,
        simulation: &mut Simulation,
        narrow_phase: &NarrowPhase,
        hits: &[ContactPlane],
        walls: &FixtureIndex,
        context: &StepContext,
        contacts: &mut Vec<Contact>,
    ) {
        for axis in [context.up, context.up.perp()] {
            self.find_links(axis, simulation, narrow_phase, hits, context);
            let near_pairs = &narrow_phase.near_pairs;
            if self
                .links
                .iter()
                .all(|link| link.sinks(Vec2::ZERO, near_pairs, simulation).is_none())
            {
                continue;
            }
            self.order.clear();
            self.order.extend(self.links.iter().zip(0..).map(|(link, index)| {
                let position = simulation.details[link.bodies[1] as usize].transform.position;
                u64::from(sort_key(position.dot(axis))) << 32 | index
            }));
            self.order.sort_unstable();
            self.nodes.clear();
            self.nodes.extend(simulation.bodies.iter().zip(0..).map(|(body, index)| Node {
                parent: if body.is_dynamic() { index } else { STATIC_BODY },
                change: Vec2::ZERO,
                inverse_mass: body.inverse_mass,
            }));
            for _ in 0..MAX_PASSES {
                if !self.join_sinking_pairs(axis, near_pairs, simulation, contacts) {
                    break;
                }
                self.order.reverse();
            }
            self.apply(axis, simulation, walls, context);
        }
    }

    /// Lists the pairs that face each other more along `axis` than across it.
    fn find_links(
        &mut self,
        axis: Vec2,
        simulation: &Simulation,
        narrow_phase: &NarrowPhase,
        hits: &[ContactPlane],
        context: &StepContext,
    ) {
        let Simulation { bodies, fixtures, .. } = simulation;
        let is_along = |plane: &ContactPlane| plane.separation.normal.dot(axis).abs() >= 0.7;
        let link = |plane: &ContactPlane, min_distance: f32, is_bouncy: bool| {
            let distance = plane.current_distance(bodies);
            let is_wall = !bodies[plane.bodies[0] as usize].is_dynamic();
            let slack = if is_wall { distance.max(0.0) } else { distance - min_distance };
            Link {
                bodies: plane.bodies,
                normal: plane.separation.normal,
                slack,
                is_bouncy,
                unconfirmed: None,
            }
        };
        self.links.clear();
        for constraint in
            narrow_phase.constraints.iter().filter(|constraint| is_along(&constraint.plane))
        {
            let (start, allowed) =
                (constraint.plane.separation.distance, ALLOWED_OVERLAP * context.margin);
            let min_distance = if start < -0.75 * allowed {
                (start * RECOVERY).min(-allowed)
            } else {
                -constraint.thinnest * FIRST_OVERLAP
            };
            self.links.push(link(&constraint.plane, min_distance, constraint.restitution > 0.0));
        }
        self.links.extend(
            hits.iter().filter(|plane| is_along(plane)).map(|plane| link(plane, 0.0, false)),
        );
        for (pair, index) in
            narrow_phase.near_pairs.iter().zip(0..).filter(|(pair, _)| is_along(&pair.plane))
        {
            let [a, b] = pair.fixtures.map(|fixture| &fixtures[fixture as usize]);
            let link = link(
                &pair.plane,
                -a.thinnest(b) * FIRST_OVERLAP,
                a.restitution.max(b.restitution) > 0.0,
            );
            self.links.push(Link { unconfirmed: Some(index), ..link });
        }
    }

    /// Returns whether it joined any.
    fn join_sinking_pairs(
        &mut self,
        axis: Vec2,
        near_pairs: &[NearPair],
        simulation: &Simulation,
        contacts: &mut Vec<Contact>,
    ) -> bool {
        let (mut has_joined, nodes) = (false, &mut self.nodes[..]);
        for link in self.order.iter().map(|&entry| &self.links[entry as u32 as usize]) {
            let [(a, change_a), (b, change_b)] = link.bodies.map(|body| find(nodes, body));
            let (change, normal) = (change_b - change_a, link.normal);
            if a == b {
                continue;
            }
            let Some(depth) = link.sinks(axis * change.x, near_pairs, simulation) else { continue };
            let [velocity_a, velocity_b] =
                link.bodies.map(|body| simulation.bodies[body as usize].velocity);
            let velocity = velocity_b - velocity_a + axis * change.y;
            let slant = normal.dot(axis);
            // It takes away no more than the speed along the axis, so that it adds no energy.
            let approach =
                (-normal.dot(velocity) / slant.abs()).min(-axis.dot(velocity) * slant.signum());
            let speed = if link.is_bouncy { 0.0 } else { approach.max(0.0) };
            join(nodes, [a, b], vec2(depth / slant, speed * slant.signum()));
            has_joined = true;
            contacts
                .extend(link.unconfirmed.map(|index| near_pairs[index as usize].plane.touching()));
        }
        has_joined
    }

    fn apply(
        &mut self,
        axis: Vec2,
        simulation: &mut Simulation,
        walls: &FixtureIndex,
        context: &StepContext,
    ) {
        let Simulation { bodies, details, fixtures, vertices, maps, jointed, .. } = simulation;
        let mut walls = Walls { fixtures, maps, jointed, index: walls, vertices };
        for index in 0..bodies.len() {
            let (_, change) = find(&mut self.nodes, index as u32);
            if change != Vec2::ZERO {
                let own = &fixtures[details[index].fixtures.clone()];
                let motion = walls.clip(&bodies[index], own, axis * change.x, bodies, context);
                bodies[index].displacement += motion;
                bodies[index].velocity += axis * change.y;
            }
        }
    }
}

impl Link {
    /// Returns how far the pair must move apart, if the second body is moved by a further `shift`.
    #[inline(always)]
    fn sinks(&self, shift: Vec2, near_pairs: &[NearPair], simulation: &Simulation) -> Option<f32> {
        let depth = Some(-self.slack - self.normal.dot(shift)).filter(|&depth| depth > 0.0)?;
        match self.unconfirmed {
            Some(index) => confirm(&near_pairs[index as usize], shift, simulation),
            None => Some(depth),
        }
    }
}

/// Returns the overlap of a pair that has crossed its plane, unless it did so beside the other
/// shape.
fn confirm(pair: &NearPair, shift: Vec2, simulation: &Simulation) -> Option<f32> {
    let Simulation { bodies, fixtures, vertices, .. } = simulation;
    let [a, b] = pair.fixtures.map(|fixture| &fixtures[fixture as usize]);
    let motion =
        bodies[b.body as usize].displacement - bodies[a.body as usize].displacement + shift;
    shape_cast(
        vertices.get(&a.hull),
        vertices.get(&b.hull),
        Vec2::ZERO,
        motion,
        a.thinnest(b) * FIRST_OVERLAP,
    )?;
    Some(-pair.plane.separation.distance - pair.plane.separation.normal.dot(motion))
}

/// Returns the root of a body's zone, and the body's whole change.
#[inline]
fn find(nodes: &mut [Node], mut index: u32) -> (u32, Vec2) {
    let mut change = Vec2::ZERO;
    loop {
        let parent_index = nodes[index as usize].parent;
        let parent = nodes[parent_index as usize];
        let node = &mut nodes[index as usize];
        if parent.parent != parent_index {
            // Halving the path keeps later searches short.
            *node = Node { parent: parent.parent, change: node.change + parent.change, ..*node };
        }
        change += node.change;
        if node.parent == index {
            return (index, change);
        }
        index = node.parent;
    }
}

/// Joins two zones, after moving them apart by `change` in a way that keeps their momentum.
fn join(nodes: &mut [Node], roots: [u32; 2], change: Vec2) {
    let [a, b] = nodes.get_disjoint_mut(roots.map(|root| root as usize)).expect("the zones differ");
    let share = a.inverse_mass / (a.inverse_mass + b.inverse_mass);
    a.change -= change * share;
    b.change += change * (1.0 - share);
    let inverse_mass = b.inverse_mass * share;
    // The static body has the lowest index, so it stays a root.
    let (root, child) = if roots[0] < roots[1] { (a, b) } else { (b, a) };
    *child = Node { parent: root.parent, change: child.change - root.change, ..*child };
    root.inverse_mass = inverse_mass;
}
