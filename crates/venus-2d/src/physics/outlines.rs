//! Draws colliders, to see why something snags.

use std::f32::consts::TAU;

use glam::Vec2;
use venus_ecs::prelude::*;

use super::Space;
use super::stage::GROUND;
use crate::drawing::{Color, Depth, DrawList};
use crate::transform::Transform;

/// A drawer that outlines every collider and solid tile over its layer: static ones pink, moving
/// ones orange, one-way ones yellow and sensors blue.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ColliderOutlines;

impl ColliderOutlines {
    /// It has no settings.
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
            |piece, corners| {
                let color = match piece {
                    _ if piece.sensor => Color::rgb(80, 170, 255),
                    _ if piece.top.is_some() => Color::rgb(255, 230, 80),
                    _ if piece.mover == GROUND => Color::rgb(255, 60, 220),
                    _ => Color::rgb(255, 150, 60),
                };
                let mut line =
                    |from, to| list.line(depth, view.to_screen(from), view.to_screen(to), color);
                let shape = corners.get(&piece.hull);
                match shape.center() {
                    None => shape.edges().for_each(|(corner, end)| line(corner.point, end)),
                    Some(center) => {
                        let rim = |step: u8| {
                            Transform::from(center)
                                .with_rotation(f32::from(step) * TAU / 16.0)
                                .apply(Vec2::X * shape.radius)
                        };
                        (0..16).for_each(|step| line(rim(step), rim(step + 1)));
                    }
                }
            },
        );
        Ok(())
    }
}
