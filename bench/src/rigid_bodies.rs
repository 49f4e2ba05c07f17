//! Times the rigid body solver beside rapier's, on the same scenes and with like settings.
//!
//! The scenes are in metres, which rapier's defaults assume. Both take four substeps, sweep fast
//! bodies against walls, and never sleep.

use std::time::Duration;

use rapier2d::prelude as rapier;
use venus_2d::Joint;
use venus_2d::prelude::*;

use crate::harness::{format_time, timed};

const GRAVITY: f32 = 10.0;
const FRICTION: f32 = 0.6;
const TARGET: f64 = 0.8;

/// A body with a density of 1. Each of its boxes has a centre and a size.
struct Part {
    position: Vec2,
    is_static: bool,
    boxes: Vec<(Vec2, Vec2)>,
    /// The radius of a ball that collides with nothing.
    ball: Option<f32>,
}

/// A revolute joint at a point in the world.
struct Hinge {
    parts: [usize; 2],
    at: Vec2,
    motor_speed: Option<f32>,
}

#[derive(Default)]
struct Scene {
    parts: Vec<Part>,
    hinges: Vec<Hinge>,
}

impl Scene {
    fn add_box(&mut self, position: Vec2, size: Vec2, is_static: bool) {
        self.parts.push(Part { position, is_static, boxes: vec![(Vec2::ZERO, size)], ball: None });
    }

    /// `left` is the bottom left corner.
    fn add_pyramid(&mut self, left: Vec2, width: u16) {
        for (row, column) in (0..width)
            .flat_map(|row| (row..width).map(move |column| (f32::from(row), f32::from(column))))
        {
            self.add_box(left + vec2(column - row / 2.0 + 0.5, -row - 0.5), Vec2::ONE, false);
        }
    }
}

fn large_pyramid() -> Scene {
    let mut scene = Scene::default();
    scene.add_box(vec2(0.0, 1.0), vec2(200.0, 2.0), true);
    scene.add_pyramid(vec2(-50.0, 0.0), 100);
    scene
}

fn small_pyramids() -> Scene {
    let mut scene = Scene::default();
    for shelf in (0..10u8).map(|row| -14.0 * f32::from(row)) {
        scene.add_box(vec2(0.0, shelf + 0.5), vec2(130.0, 1.0), true);
        for column in 0..10u8 {
            scene.add_pyramid(vec2(12.0 * f32::from(column) - 60.0, shelf), 10);
        }
    }
    scene
}

fn tumbler() -> Scene {
    let mut scene = Scene::default();
    let sides = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
        .map(|side| (side * 11.0, side.abs() * 2.0 + side.perp().abs() * 24.0));
    scene.parts.push(Part { position: Vec2::ZERO, is_static: true, boxes: Vec::new(), ball: None });
    scene.parts.push(Part {
        position: Vec2::ZERO,
        is_static: false,
        boxes: sides.into(),
        ball: None,
    });
    scene.hinges.push(Hinge { parts: [0, 1], at: Vec2::ZERO, motor_speed: Some(0.4) });
    for cell in (0..45).flat_map(|y| (0..45).map(move |x| ivec2(x, y))) {
        scene.add_box((cell.as_vec2() - 22.0) * 0.4, Vec2::splat(0.25), false);
    }
    scene
}

fn joint_grid() -> Scene {
    const SIDE: usize = 70;
    let mut scene = Scene::default();
    for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
        let (position, index) = (vec2(x as f32, y as f32), scene.parts.len());
        let is_static = y == 0 && x.abs_diff(SIDE / 2) <= 3;
        scene.parts.push(Part { position, is_static, boxes: Vec::new(), ball: Some(0.4) });
        for (has_neighbour, back, towards) in [(y > 0, 1, Vec2::NEG_Y), (x > 0, SIDE, Vec2::NEG_X)]
        {
            if has_neighbour && !(is_static && scene.parts[index - back].is_static) {
                scene.hinges.push(Hinge {
                    parts: [index - back, index],
                    at: position + towards / 2.0,
                    motor_speed: None,
                });
            }
        }
    }
    scene
}

fn ours(scene: &Scene) -> (Engine, Vec<EntityId>) {
    let mut engine = Engine::new();
    engine
        .add_plugin(
            Physics::new().gravity(vec2(0.0, GRAVITY)).tolerance(0.005).rigid_bodies().substeps(4),
        )
        .unwrap();
    let child = |engine: &mut Engine, parent| {
        let id = engine.spawn(Transform::default());
        engine.set_parent(id, parent).unwrap();
        id
    };
    let mut ids = Vec::new();
    for part in &scene.parts {
        let id = engine.spawn(Transform::from(part.position));
        if !part.is_static {
            engine.add(id, Body::dynamic().with_density(1.0).with_stays_awake(true)).unwrap();
        }
        let boxes = part
            .boxes
            .iter()
            .map(|&(center, size)| Collider::rect(size.x, size.y).with_offset(center));
        for collider in boxes.chain(part.ball.map(|radius| Collider::circle(radius).with_mask(0))) {
            let owner = if engine.has::<Collider>(id) { child(&mut engine, id) } else { id };
            engine.add(owner, collider.with_friction(FRICTION)).unwrap();
        }
        ids.push(id);
    }
    for &Hinge { parts: [other, own], at, motor_speed } in &scene.hinges {
        let joint = Joint::revolute(ids[other]).with_anchor(at - scene.parts[own].position);
        let owner =
            if engine.has::<Joint>(ids[own]) { child(&mut engine, ids[own]) } else { ids[own] };
        engine.add(owner, motor_speed.map_or(joint, |speed| joint.with_motor(speed, 1e8))).unwrap();
    }
    (engine, ids)
}

fn theirs(scene: &Scene) -> (rapier::PhysicsWorld, Vec<rapier::RigidBodyHandle>) {
    let vector = |vector: Vec2| rapier::Vector::new(vector.x, vector.y);
    let mut world = rapier::PhysicsWorld::new();
    world.gravity = vector(vec2(0.0, GRAVITY));
    assert_eq!(world.integration_parameters.num_solver_iterations, 4);
    let mut handles = Vec::new();
    for part in &scene.parts {
        let body = if part.is_static {
            rapier::RigidBodyBuilder::fixed()
        } else {
            rapier::RigidBodyBuilder::dynamic()
        };
        let handle = world.insert_body(body.translation(vector(part.position)).can_sleep(false));
        let boxes = part.boxes.iter().map(|&(center, size)| {
            rapier::ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0).translation(vector(center))
        });
        let ball = part.ball.map(|radius| {
            rapier::ColliderBuilder::ball(radius)
                .collision_groups(rapier::InteractionGroups::none())
        });
        for collider in boxes.chain(ball) {
            world.insert_collider(collider.density(1.0).friction(FRICTION), Some(handle));
        }
        handles.push(handle);
    }
    for &Hinge { parts, at, motor_speed } in &scene.hinges {
        let [first, second] = parts.map(|part| vector(at - scene.parts[part].position));
        let mut joint = rapier::RevoluteJointBuilder::new()
            .local_anchor1(first)
            .local_anchor2(second)
            .contacts_enabled(false);
        if let Some(speed) = motor_speed {
            joint = joint.motor_velocity(speed, 1e6).motor_max_force(1e8);
        }
        world.insert_impulse_joint(handles[parts[0]], handles[parts[1]], joint);
    }
    (world, handles)
}

/// Returns how far the furthest box of a pyramid has moved.
fn sag(scene: &Scene, poses: &[Transform]) -> f32 {
    scene
        .parts
        .iter()
        .zip(poses)
        .map(|(part, pose)| part.position.distance(pose.position))
        .fold(0.0, f32::max)
}

/// Returns the widest gap in a joint.
fn joint_gap(scene: &Scene, poses: &[Transform]) -> f32 {
    let gap = |hinge: &Hinge| {
        let [a, b] =
            hinge.parts.map(|part| poses[part].apply(hinge.at - scene.parts[part].position));
        a.distance(b)
    };
    scene.hinges.iter().map(gap).fold(0.0, f32::max)
}

/// Returns how far the furthest corner of a box is inside the tumbler's wall.
fn wall_overlap(scene: &Scene, poses: &[Transform]) -> f32 {
    assert!(
        joint_gap(scene, poses) < 0.1 && poses[1].rotation != 0.0,
        "the tumbler doesn't turn on its axle"
    );
    let corners = poses[2..].iter().flat_map(|pose| {
        [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)]
            .map(|corner| pose.apply(corner / 8.0))
    });
    corners.map(|corner| poses[1].unapply(corner).abs().max_element() - 10.0).fold(0.0, f32::max)
}

type Drift = fn(&Scene, &[Transform]) -> f32;

pub fn report(quick: bool) {
    println!(
        "\n| a tick of rigid bodies | bodies | ours | rapier2d | ratio | target | our drift | its drift |\n|---|--:|--:|--:|--:|---|--:|--:|"
    );
    let scenes: [(_, _, Drift); 4] = [
        ("a pyramid 100 wide", large_pyramid(), sag),
        ("100 pyramids 10 wide", small_pyramids(), sag),
        ("a tumbler", tumbler(), wall_overlap),
        ("a grid of joints", joint_grid(), joint_gap),
    ];
    for (name, scene, drift) in scenes {
        let ((mut engine, ids), (mut world, handles)) = (ours(&scene), theirs(&scene));
        let mut times = [Duration::ZERO; 2];
        let (rounds, ticks) = if quick { (1, 5) } else { (30, 20) };
        // They take turns, so that noise affects both alike.
        for _ in 0..rounds {
            times[0] += timed(|| (0..ticks).for_each(|_| engine.step(1.0 / 60.0).unwrap()));
            times[1] += timed(|| (0..ticks).for_each(|_| world.step()));
        }
        let our_poses: Vec<_> = ids.iter().map(|&id| Transform::in_world(&engine, id)).collect();
        let their_poses = handles.iter().map(|&handle| {
            let body = &world.bodies[handle];
            Transform::at(body.translation().x, body.translation().y)
                .with_rotation(body.rotation().angle())
        });
        let [our_drift, their_drift] =
            [our_poses, their_poses.collect()].map(|poses| drift(&scene, &poses) * 1000.0);
        let ratio = times[1].as_secs_f64() / times[0].as_secs_f64();
        let verdict = if ratio < TARGET { ", **missed**" } else { "" };
        let [our_time, their_time] = times.map(|time| format_time(time / (rounds * ticks)));
        let count = scene.parts.len();
        println!(
            "| {name} | {count} | {our_time} | {their_time} | {ratio:.2} | {TARGET}{verdict} | {our_drift:.1} mm | {their_drift:.1} mm |"
        );
    }
}
