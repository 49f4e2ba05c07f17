//! Draws the outlines of colliders, for debugging.

use std::f32::consts::TAU;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::Space;
use super::simulation::STATIC_BODY;
use crate::drawing::{Color, Depth, DrawList};
use crate::transform::Transform;

/// A drawer that outlines every collider and solid tile, on top of its layer. Static colliders are
/// pink, moving ones orange, one-way ones yellow and sensors blue.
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

    fn draw(&mut self, group: &Group, _: &Frame, list: &mut DrawList) -> Result<()> {
        let (view, depth) = (list.view(), Depth::new(group.layer(), f32::INFINITY));
        Space::new(group, group.layer()).for_each_near(
            view.area(),
            Vec2::ZERO,
            u32::MAX,
            |fixture, vertices| {
                let color = if fixture.sensor {
                    Color::rgb(80, 170, 255)
                } else if fixture.one_way_normal.is_some() {
                    Color::rgb(255, 230, 80)
                } else if fixture.body == STATIC_BODY {
                    Color::rgb(255, 60, 220)
                } else {
                    Color::rgb(255, 150, 60)
                };
                let mut line =
                    |from, to| list.line(depth, view.to_screen(from), view.to_screen(to), color);
                let shape = vertices.get(&fixture.hull);
                match shape.center() {
                    None => {
                        for (vertex, end) in shape.edges() {
                            line(vertex.point, end);
                        }
                    }
                    Some(center) => {
                        let rim = |step: u8| {
                            Transform::from(center)
                                .with_rotation(f32::from(step) * TAU / 16.0)
                                .apply(Vec2::X * shape.radius)
                        };
                        for step in 0..16 {
                            line(rim(step), rim(step + 1));
                        }
                    }
                }
            },
        );
        Ok(())
    }
}
