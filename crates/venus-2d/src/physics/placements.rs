//! Keeps each collider's hulls in world space, and computes them again only when it has changed.
//!
//! A placement is checked against the collider each time that it is used, so no result depends on
//! what is kept here.

use std::ops::Range;

use glam::{Affine2, Vec2};
use venus_ecs::EntityId;

use super::Collider;
use crate::geometry::{Hull, Moments, Shape, VertexBuffer};
use crate::transform::Transform;

pub struct Placement {
    shape: Shape,
    /// The bits of the world transform and of the offset.
    pose: [u32; 6],
    hulls: Range<usize>,
    /// The direction in which the shape's top faces.
    pub top: Vec2,
    /// Its centroid is relative to the entity's position.
    pub moments: Moments,
}

#[derive(Default)]
pub struct Placements {
    /// An index into `list` for each entity's slot, or one that is out of range.
    by_slot: Vec<u32>,
    list: Vec<Placement>,
    hulls: Vec<Hull>,
    /// How many vertices at the start of the buffer belong to `hulls`.
    vertex_count: usize,
    /// How many hulls were asked for since `begin`.
    used: usize,
}

impl Placements {
    /// Removes all other vertices from the buffer. If most hulls have fallen out of use, it starts
    /// afresh.
    pub fn begin(&mut self, vertices: &mut VertexBuffer) {
        if self.hulls.len() > 2 * self.used + 64 {
            self.by_slot.clear();
            self.list.clear();
            self.hulls.clear();
            self.vertex_count = 0;
        }
        self.used = 0;
        vertices.truncate(self.vertex_count);
    }

    #[inline(always)]
    pub fn place(
        &mut self,
        entity: EntityId,
        collider: &Collider,
        transform: &Transform,
        vertices: &mut VertexBuffer,
    ) -> (&Placement, &[Hull]) {
        let Transform { position, rotation, scale } = *transform;
        let offset = collider.offset;
        let pose = [position.x, position.y, rotation, scale, offset.x, offset.y].map(f32::to_bits);
        let mut index = self.by_slot.get(entity.slot()).map_or(usize::MAX, |&index| index as usize);
        let kept = self.list.get(index).filter(|kept| kept.shape.is_copy_of(&collider.shape));
        if kept.is_none_or(|kept| !is_same(kept.pose, pose)) {
            if kept.is_none() {
                index = self.add(entity, &collider.shape);
            }
            self.list[index].pose = pose;
            self.update(index, transform.affine(), offset, vertices);
        }
        let placement = &self.list[index];
        self.used += placement.hulls.len();
        (placement, &self.hulls[placement.hulls.clone()])
    }

    fn add(&mut self, entity: EntityId, shape: &Shape) -> usize {
        if self.by_slot.len() <= entity.slot() {
            self.by_slot.resize(entity.slot() + 1, u32::MAX);
        }
        self.by_slot[entity.slot()] = self.list.len() as u32;
        self.list.push(Placement {
            shape: shape.clone(),
            pose: [0; 6],
            hulls: 0..0,
            top: Vec2::ZERO,
            moments: Moments::default(),
        });
        self.list.len() - 1
    }

    fn update(
        &mut self,
        index: usize,
        mut to_world: Affine2,
        offset: Vec2,
        vertices: &mut VertexBuffer,
    ) {
        let (placement, start) = (&mut self.list[index], self.hulls.len());
        let from_entity = Affine2 { translation: to_world.transform_vector2(offset), ..to_world };
        placement.moments = placement.shape.moments().transformed(&from_entity);
        to_world.translation = to_world.transform_point2(offset);
        placement.top = top_normal(&to_world);
        placement.shape.add_hulls(&to_world, vertices, |hull, _| self.hulls.push(hull));
        if placement.hulls.is_empty() {
            placement.hulls = start..self.hulls.len();
            self.vertex_count = vertices.len();
            return;
        }
        for (old, new) in placement.hulls.clone().zip(start..) {
            self.hulls[old] = vertices.overwrite(&self.hulls[old], &self.hulls[new]);
        }
        self.hulls.truncate(start);
        vertices.truncate(self.vertex_count);
    }
}

/// `==` on arrays goes through memory, which stalls when they were just written.
#[inline(always)]
pub fn is_same<const N: usize>(a: [u32; N], b: [u32; N]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a == b)
}

/// Returns the direction in which the top of a shape faces after `transform`.
pub fn top_normal(transform: &Affine2) -> Vec2 {
    (-transform.matrix2.y_axis).normalize_or(Vec2::NEG_Y)
}
