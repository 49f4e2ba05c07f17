//! Draws the outlines of colliders, for debugging.

use std::f32::consts::PI;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::simulation::STATIC_BODY;
use super::{Body, Joint, Space};
use crate::drawing::{Color, Depth, DrawList};
use crate::geometry::Convex;
use crate::transform::Transform;

/// A drawer that outlines every collider and solid tile, on top of its layer. Static colliders are
/// pink, moving ones orange, sleeping ones grey, one-way ones yellow and sensors blue. A joint is a
/// green line between its anchors.
#[doc(alias = "DebugDraw")]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ColliderOutlines;

impl ColliderOutlines {
    /// Creates the drawer, which has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl Drawer for ColliderOutlines {
    type Canvas = DrawList;

    fn requirements(&self) -> Requirements {
        Requirements::group::<()>()
    }

    fn begin(&mut self, entities: &Entities, _: &Frame, list: &mut DrawList) -> Result<()> {
        list.aim(entities);
        Ok(())
    }

    fn draw(&mut self, group: &Group, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let (view, depth) = (list.view(), Depth::new(group.layer(), f32::INFINITY));
        let mut line =
            |from, to, color| list.line(depth, view.to_screen(from), view.to_screen(to), color);
        let space = Space::of(group, frame, group.layer());
        space.for_each_near(view.area(), Vec2::ZERO, u32::MAX, |fixture, vertices| {
            let color = if fixture.sensor {
                Color::rgb(80, 170, 255)
            } else if fixture.one_way_normal.is_some() {
                Color::rgb(255, 230, 80)
            } else if fixture.body == STATIC_BODY {
                Color::rgb(255, 60, 220)
            } else if group.get(space.body_of(fixture)).is_some_and(Body::is_asleep) {
                Color::rgb(170, 170, 170)
            } else {
                Color::rgb(255, 150, 60)
            };
            outline(vertices.get(&fixture.hull), |from, to| line(from, to, color));
        });
        for (id, joint) in group.query::<(EntityId, &Joint)>() {
            if joint.other.is_some_and(|other| !group.contains(other)) {
                continue;
            }
            let other =
                joint.other.map(|other| Transform::in_world(group, other)).unwrap_or_default();
            let (own, color) = (Transform::in_world(group, id), Color::rgb(90, 230, 120));
            let ends =
                [own.apply(joint.anchor), other.apply(joint.resolved(&own, &other).other_anchor)];
            line(ends[0], ends[1], color);
            for end in ends {
                for arm in [Vec2::X * 2.0, Vec2::Y * 2.0] {
                    line(end - arm, end + arm, color);
                }
            }
        }
        Ok(())
    }
}

fn outline(shape: Convex, mut line: impl FnMut(Vec2, Vec2)) {
    let is_circle = shape.center().is_some();
    for (vertex, end) in shape.edges() {
        let outward = if is_circle { Vec2::X } else { vertex.normal } * shape.radius;
        if !is_circle {
            line(vertex.point + outward, end + outward);
        }
        if shape.radius > 0.0 {
            let rim = |step: u8| {
                Transform::from(end).with_rotation(f32::from(step) * PI / 8.0).apply(outward)
            };
            for step in 0..if is_circle { 16 } else { 8 } {
                line(rim(step), rim(step + 1));
            }
        }
    }
}
