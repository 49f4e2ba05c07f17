//! Checks our contacts, ray casts and sweeps against parry2d's, on random shapes. Any difference
//! fails the run. Each `check_` function returns whether the shapes touched.

use parry2d::math::{Pose, Vector};
use parry2d::query::{Ray, ShapeCastOptions, cast_shapes, contact, distance};
use parry2d::shape::SharedShape;
use venus_2d::prelude::*;

/// The allowed error in pixels, for shapes of up to 40 pixels.
const TOLERANCE: f32 = 0.01;

fn vector(point: Vec2) -> Vector {
    Vector::new(point.x, point.y)
}

/// The same shape in both libraries.
struct TestShape {
    ours: (Transform, Collider),
    pose: Pose,
    theirs: SharedShape,
}

fn random_shape(rng: &mut fastrand::Rng, spread: f32) -> TestShape {
    let size = vec2(rng.f32(), rng.f32()) * 36.0 + 4.0;
    let (shape, theirs) = match rng.u8(..4) {
        0 => (Shape::Box(size), SharedShape::cuboid(size.x / 2.0, size.y / 2.0)),
        1 => (Shape::Circle(size.x / 2.0), SharedShape::ball(size.x / 2.0)),
        2 => {
            let end = (size - size.min_element()) / 2.0;
            (
                Shape::Capsule(size),
                SharedShape::capsule(vector(-end), vector(end), size.min_element() / 2.0),
            )
        }
        _ => {
            let count = rng.u8(3..9);
            let angles = (0..count).map(|step| {
                (f32::from(step) + rng.f32() / 2.0) / f32::from(count) * std::f32::consts::TAU
            });
            let points: Vec<_> = angles
                .map(|angle| Transform::default().with_rotation(angle).direction() * size / 2.0)
                .collect();
            let hull =
                SharedShape::convex_hull(&Vec::from_iter(points.iter().copied().map(vector)));
            (Shape::polygon(points).unwrap(), hull.unwrap())
        }
    };
    let transform =
        Transform::from(vec2(rng.f32(), rng.f32()) * spread).with_rotation(rng.f32() * 7.0);
    TestShape {
        ours: (transform, Collider::new(shape)),
        pose: Pose::new(vector(transform.position), transform.rotation),
        theirs,
    }
}

/// Returns parry2d's distance between the shapes, which is negative if they overlap.
fn signed_distance(a: &TestShape, b: &TestShape, b_pose: &Pose) -> f32 {
    let found = contact(&a.pose, &*a.theirs, b_pose, &*b.theirs, 1000.0).unwrap();
    // parry2d's `contact` can return nothing when two shapes touch exactly.
    found.map_or_else(
        || distance(&a.pose, &*a.theirs, b_pose, &*b.theirs).unwrap().distance,
        |found| found.dist,
    )
}

/// Returns the same, by trying many directions with parry2d's support points. That is slow, but its
/// iterative queries now and then stop short on a capsule.
fn searched_distance(a: &TestShape, b: &TestShape, b_pose: &Pose) -> f32 {
    let [first, second] = [a, b].map(|shape| shape.theirs.as_support_map().unwrap());
    let gaps = (0..50_000u16).map(|step| {
        let angle = f32::from(step) / 50_000.0 * std::f32::consts::TAU;
        let axis = vector(Transform::default().with_rotation(angle).direction());
        axis.dot(second.support_point(b_pose, -axis) - first.support_point(&a.pose, axis))
    });
    gaps.fold(f32::MIN, f32::max)
}

fn engine_with(a: &TestShape, b: &TestShape, body: Body) -> (Engine, EntityId) {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new()).unwrap();
    engine.spawn(a.ours.clone());
    let id = engine.spawn((b.ours.clone(), body));
    (engine, id)
}

fn check_contact(rng: &mut fastrand::Rng) -> Result<bool> {
    let (a, b) = (random_shape(rng, 40.0), random_shape(rng, 40.0));
    let (mut engine, _) = engine_with(&a, &b, Body::kinematic());
    engine.step(0.0)?;
    let distance = |pose: &Pose| signed_distance(&a, &b, pose);
    let Some(ours) = engine.resource::<Contacts>()?.iter().next() else {
        ensure!(distance(&b.pose) > -TOLERANCE, "we missed a contact");
        return Ok(false);
    };
    ensure!(
        (ours.depth + distance(&b.pose)).abs() < TOLERANCE
            || (ours.depth + searched_distance(&a, &b, &b.pose)).abs() < TOLERANCE,
        "depth {} against {}",
        ours.depth,
        -distance(&b.pose)
    );
    // Two normals can be equally good, so ours is judged by whether it separates the shapes.
    let separated = Pose::from_translation(vector(ours.normal * (ours.depth + 0.5))) * b.pose;
    ensure!(
        (distance(&separated) - 0.5).abs() < TOLERANCE,
        "the normal leaves a gap of {}",
        distance(&separated)
    );
    Ok(true)
}

fn check_ray(rng: &mut fastrand::Rng) -> Result<bool> {
    let (shape, mut engine) = (random_shape(rng, 40.0), Engine::new());
    engine.spawn(shape.ours.clone());
    let (from, to) = (vec2(-40.0, rng.f32() * 40.0), vec2(rng.f32(), rng.f32()) * 80.0);
    let ours = Space::new(&engine, 0).ray(from, to, u32::MAX);
    let theirs = shape.theirs.cast_ray_and_get_normal(
        &shape.pose,
        &Ray::new(vector(from), vector(to - from)),
        1.0,
        true,
    );
    ensure!(ours.is_some() == theirs.is_some(), "{ours:?} against {theirs:?}");
    if let Some((ours, theirs)) = ours.zip(theirs) {
        let error = (ours.fraction - theirs.time_of_impact).abs() * from.distance(to);
        ensure!(
            error < TOLERANCE && vector(ours.normal).dot(theirs.normal) > 0.999,
            "{ours:?} against {theirs:?}"
        );
    }
    Ok(ours.is_some())
}

/// Sweeps a body at a wall whose friction stops it. The body must stop at the point of impact, and
/// only if parry2d's shape cast hits the wall too.
fn check_sweep(rng: &mut fastrand::Rng) -> Result<bool> {
    let (mut wall, mut mover) = (random_shape(rng, 40.0), random_shape(rng, 40.0));
    wall.ours.1.friction = 1e6;
    mover.ours.0.position.x -= 100.0;
    mover.pose.translation.x -= 100.0;
    let motion = vec2(300.0, rng.f32() * 100.0 - 50.0);
    let (mut engine, id) = engine_with(&wall, &mover, Body::dynamic().with_velocity(motion));
    engine.step(1.0)?;
    let moved = Transform::in_world(&engine, id).position - mover.ours.0.position;
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let theirs = cast_shapes(
        &wall.pose,
        Vector::ZERO,
        &*wall.theirs,
        &mover.pose,
        vector(motion),
        &*mover.theirs,
        options,
    )
    .unwrap();
    let distance = |by: Vec2| {
        signed_distance(&wall, &mover, &(Pose::from_translation(vector(by)) * mover.pose))
    };
    let contact = engine.resource::<Contacts>()?.iter().next();
    if let Some(contact) = contact {
        ensure!(
            theirs.is_some() && distance(moved) > -0.03,
            "it stopped {} from the wall",
            distance(moved)
        );
        // The sweep backs up out of the 0.02 pixels that it lets shapes overlap. That is a long way
        // if it only grazes the wall.
        let allowed = 2.0 + 0.02 / contact.normal.dot(motion.normalize()).abs();
        ensure!(
            theirs.is_some_and(|hit| (moved - motion * hit.time_of_impact).length() < allowed),
            "it stopped at {moved}, against {theirs:?}"
        );
    } else {
        // The body may graze the wall, within the engine's allowed penetration.
        let deepest = theirs.map_or(0.0, |_| {
            (0..=600).map(|step| distance(motion * step as f32 / 600.0)).fold(0.0, f32::min)
        });
        ensure!(deepest > -0.03, "it went through the wall, {deepest} deep");
    }
    Ok(contact.is_some())
}

pub fn report(quick: bool) {
    let cases = if quick { 5_000 } else { 50_000 };
    println!("\n| against parry2d | cases | of which touched | differences |\n|---|--:|--:|--:|");
    let checks = [
        ("contacts", check_contact as fn(&mut _) -> _),
        ("rays", check_ray),
        ("sweeps", check_sweep),
    ];
    let mut total_wrong = 0;
    for (name, check) in checks {
        let outcomes = (0..cases).map(|seed| {
            check(&mut fastrand::Rng::with_seed(seed))
                .inspect_err(|error| eprintln!("{name}, seed {seed}: {error}"))
        });
        let (touched, wrong) = outcomes.fold((0, 0), |(touched, wrong), outcome| {
            (touched + u32::from(matches!(outcome, Ok(true))), wrong + u32::from(outcome.is_err()))
        });
        println!("| {name} | {cases} | {touched} | {wrong} |");
        total_wrong += wrong;
    }
    assert_eq!(total_wrong, 0, "we differ from parry2d");
}
