//! Times the broad phase: finding all overlapping pairs among 10,000 boxes, 1% of them huge.
//! Updating the index is timed, but moving the boxes isn't.

use parry2d::bounding_volume::{Aabb, BoundingVolume};
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use venus_2d::BroadPhase;
use venus_2d::prelude::{Rect, Vec2, vec2};

use crate::harness::*;

pub const PARRY: &str = "parry2d";
const WORLD: f32 = 4000.0;

#[derive(Default)]
struct Scene {
    velocities: Vec<Vec2>,
    rects: Vec<Rect>,
    aabbs: Vec<Aabb>,
    /// A checksum of the pairs from all runs, which doesn't depend on their order.
    digest: u64,
}

impl Scene {
    fn new() -> Self {
        let (mut rng, mut scene) = (fastrand::Rng::with_seed(1), Self::default());
        for number in 0..10_000 {
            let mut random = || vec2(rng.f32(), rng.f32());
            let size = (random() * 3.0 + 1.0) * if number % 100 == 0 { 150.0 } else { 6.0 };
            scene.rects.push(Rect::around(random() * WORLD, size));
            scene.velocities.push(random() * 4.0 - 2.0);
        }
        scene.advance();
        scene
    }

    fn advance(&mut self) {
        for (rect, &velocity) in self.rects.iter_mut().zip(&self.velocities) {
            *rect = Rect { min: rect.min + velocity, max: rect.max + velocity };
        }
        let vector = |point: Vec2| Vector::new(point.x, point.y);
        self.aabbs =
            self.rects.iter().map(|rect| Aabb::new(vector(rect.min), vector(rect.max))).collect();
    }
}

fn record_pair(digest: &mut u64, a: u32, b: u32) {
    *digest += u64::from(a + 1) * u64::from(b + 1);
}

fn broad_phase<I: 'static>(
    label: (&'static str, &'static str),
    index: I,
    mut find: impl FnMut(&mut I, &mut Scene) + 'static,
) -> Case {
    case_with_setup(
        label,
        (Scene::new(), index),
        |(scene, _)| scene.advance(),
        move |(scene, index)| find(index, scene),
        |(scene, _)| scene.digest,
    )
}

pub fn cases() -> Vec<Case> {
    let parry = |variant, update: fn(&mut Bvh, &mut BvhWorkspace, &[Aabb])| {
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &Scene::new().aabbs);
        broad_phase(
            (PARRY, variant),
            (tree, BvhWorkspace::default()),
            move |(tree, workspace), scene| {
                update(tree, workspace, &scene.aabbs);
                tree.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| {
                    // The tree's leaves may be larger than the boxes.
                    if scene.aabbs[a as usize].intersects(&scene.aabbs[b as usize]) {
                        record_pair(&mut scene.digest, a, b);
                    }
                });
            },
        )
    };
    fn refit(tree: &mut Bvh, workspace: &mut BvhWorkspace, aabbs: &[Aabb], margin: f32) {
        for (&aabb, index) in aabbs.iter().zip(0..) {
            tree.insert_or_update_partially(aabb, index, margin);
        }
        tree.refit(workspace);
    }
    vec![
        broad_phase((VENUS, "bands"), BroadPhase::default(), |index, scene| {
            index.build(&scene.rects);
            index.for_each_pair(|a, b| record_pair(&mut scene.digest, a as u32, b as u32));
        }),
        parry("rebuilt, binned", |tree, _, aabbs| {
            *tree = Bvh::from_leaves(BvhBuildStrategy::Binned, aabbs)
        }),
        parry("rebuilt, PLOC", |tree, _, aabbs| {
            *tree = Bvh::from_leaves(BvhBuildStrategy::Ploc, aabbs)
        }),
        parry("refitted", |tree, workspace, aabbs| refit(tree, workspace, aabbs, 0.0)),
        parry("refitted, with margins", |tree, workspace, aabbs| {
            refit(tree, workspace, aabbs, 4.0)
        }),
        parry("refitted and optimized", |tree, workspace, aabbs| {
            tree.optimize_incremental(workspace);
            refit(tree, workspace, aabbs, 0.0);
        }),
    ]
}
