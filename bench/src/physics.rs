//! Times whole ticks of 10,000 dynamic bodies, half boxes and half circles, in a room of tiles.

use venus_2d::prelude::*;

use crate::harness::{format_time, frame_target, timed};

pub fn room(physics: Physics, bodies: i32, gravity: f32, restitution: f32) -> Engine {
    let (mut engine, mut rng) = (Engine::new(), fastrand::Rng::with_seed(1));
    engine.add_plugin(physics.gravity(vec2(0.0, gravity))).unwrap();
    let (mut walls, rows) = (TileMap::new(Vec2::splat(16.0), []), bodies / 400);
    walls.solid = true;
    for cell in (-1..=400)
        .flat_map(|x| [ivec2(x, -1), ivec2(x, rows)])
        .chain((0..rows).flat_map(|y| [ivec2(-1, y), ivec2(400, y)]))
    {
        walls.set(cell, Tile::new(1));
    }
    engine.spawn(walls);
    engine.spawn_batch((0..bodies).map(|number| {
        let transform = Transform::from(ivec2(number % 400, number / 400).as_vec2() * 16.0 + 8.0);
        let shape = if rng.bool() { Collider::circle(4.0) } else { Collider::rect(8.0, 8.0) };
        let velocity = (vec2(rng.f32(), rng.f32()) - 0.5) * 200.0;
        (
            transform,
            shape.with_bounce(restitution).with_friction(0.3 * (1.0 - restitution)),
            Body::dynamic().with_velocity(velocity),
        )
    }));
    engine
}

pub fn report(quick: bool) {
    println!(
        "\n| a tick of 10k bodies | contacts | median | slowest | target for the slowest |\n|---|--:|--:|--:|--:|"
    );
    for (name, gravity, restitution) in
        [("bouncing about", 0.0, 1.0), ("falling into a heap", 900.0, 0.0)]
    {
        let mut engine = room(Physics::new(), 10_000, gravity, restitution);
        let ticks = if quick { 30 } else { 300 };
        let mut times: Vec<_> =
            (0..ticks).map(|_| timed(|| engine.step(1.0 / 60.0).unwrap())).collect();
        times.sort();
        let inside = Rect::new(0.0, 0.0, 6400.0, 400.0);
        assert!(
            engine
                .query::<&Transform>()
                .all(|transform| inside.touches(&Rect::around(transform.position, Vec2::ZERO))),
            "a body left the room"
        );
        let (contacts, median, slowest) = (
            engine.resource::<Contacts>().unwrap().iter().count(),
            times[ticks / 2],
            times[ticks - 1],
        );
        println!(
            "| {name} | {contacts} | {} | {} | {} |",
            format_time(median),
            format_time(slowest),
            frame_target(slowest)
        );
    }
    let engine = room(Physics::new(), 10_000, 0.0, 0.0);
    let best =
        |get: &dyn Fn() -> Space| format_time((0..9).map(|_| timed(|| drop(get()))).min().unwrap());
    let (copied, shared) =
        (best(&|| Space::new(&engine, 0)), best(&|| Space::of(&engine, &engine, 0)));
    println!(
        "\nA `Space` of those takes {copied} with `new`, and {shared} with `of` if nothing has moved."
    );
}
