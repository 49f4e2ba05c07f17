//! Shows how costs grow with size. Each row is timed at a size and at ten times that size, so a
//! ratio near 10 is linear, and one near 100 is quadratic.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::counting::count;
use crate::harness::{format_time, timed};

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "follows")]
struct Follows(EntityId);

pub fn report(quick: bool) {
    let (samples, divisor) = if quick { (1, 10) } else { (5, 1) };
    let row = |label: &str, n: usize, cost: fn(usize) -> Duration| {
        let n = n / divisor;
        let [small, large] = [n, 10 * n].map(|n| (0..samples).map(|_| cost(n)).min().unwrap());
        let ratio = large.div_duration_f64(small);
        println!(
            "| {label} | {n} | {} | {} | {ratio:.1} |",
            format_time(small),
            format_time(large)
        );
    };
    println!("\n| growth | n | at n | at 10n | ratio |\n|---|--:|--:|--:|--:|");
    row("define n prefabs, one by one", 1000, define_prefabs);
    row("spawn n prefabs that name one of n named entities", 2000, spawn_pets);
    row("spawn a scene of n new layers below n others", 20_000, spawn_layers);
    row("load n unknown types beside 100n tables", 100, |n| {
        let level = unknown_types(n);
        let mut engine = keeping_unknown();
        timed(|| engine.deserialize(&level).unwrap())
    });
    let n = 100 / divisor;
    let [small, large] = [n, 10 * n].map(|n| {
        let level = unknown_types(n);
        count(|| keeping_unknown().deserialize(&level).unwrap()).0.peak as f64 / 1e6
    });
    println!(
        "| that load's peak memory | {n} | {small:.1} MB | {large:.1} MB | {:.1} |",
        large / small
    );
    row("undo one tile of a square map of n cells", 1 << 20, undo_tile);
    row("a tick of n standing characters", 1000, standing_characters);
    row("a tick of n colliders, each a child of the last", 1000, collider_chain);
}

fn physics_tick(populate: impl FnOnce(&mut Engine)) -> Duration {
    let mut engine = Engine::new();
    engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0))).unwrap();
    populate(&mut engine);
    (0..2).for_each(|_| engine.step(1.0 / 60.0).unwrap());
    timed(|| engine.step(1.0 / 60.0).unwrap())
}

fn standing_characters(n: usize) -> Duration {
    physics_tick(|engine| {
        for y in (0..n / 100).map(|row| row as f32 * 64.0) {
            engine.spawn((Transform::at(1500.0, y + 16.0), Collider::rect(3100.0, 16.0)));
            let places = (0..100u8).map(|column| Transform::at(f32::from(column) * 30.0, y));
            engine.spawn_batch(places.map(|place| (place, Collider::default(), Body::character())));
        }
    })
}

fn collider_chain(n: usize) -> Duration {
    physics_tick(|engine| {
        let links =
            engine.spawn_batch((0..n).map(|_| (Transform::at(20.0, 0.0), Collider::circle(4.0))));
        for pair in links.windows(2) {
            engine.set_parent(pair[1], pair[0]).unwrap();
        }
        engine.add(links[0], Body::kinematic()).unwrap();
    })
}

fn define_prefabs(n: usize) -> Duration {
    let (mut engine, prefab) = (Engine::new(), Prefab::new().with(Transform::default()));
    timed(|| {
        for index in 0..n {
            engine.define_prefab(&format!("prefab {index}"), prefab.clone()).unwrap();
        }
    })
}

fn spawn_pets(n: usize) -> Duration {
    let mut engine = Engine::new();
    engine.define_prefab("pet", Prefab::new().set_json("follows", r#""player 0""#)).unwrap();
    let players = engine.spawn_batch((0..n).map(|n| Entity::new().named(&format!("player {n}"))));
    let time = timed(|| {
        for _ in 0..n {
            engine.spawn_prefab("pet").unwrap();
        }
    });
    assert_eq!(engine.query::<&Follows>().filter(|pet| pet.0 == players[0]).count(), n);
    time
}

fn level(entities: impl Iterator<Item = String>) -> String {
    format!(r#"{{"entities": [{}]}}"#, entities.collect::<Vec<_>>().join(",\n"))
}

fn on_layer(layer: usize) -> String {
    format!(r#"{{"layer": {layer}}}"#)
}

fn spawn_layers(n: usize) -> Duration {
    let (mut engine, scene) = (Engine::new(), level((0..n).map(on_layer)));
    engine.deserialize(&level((n..2 * n).map(on_layer))).unwrap();
    let time = timed(|| _ = engine.spawn_scene(&scene).unwrap());
    assert_eq!(engine.layers().count(), 2 * n);
    time
}

fn keeping_unknown() -> Engine {
    let mut engine = Engine::new();
    engine.save_settings_mut().keep_unknown = true;
    engine
}

/// Returns a level whose unknown types are in its last tables.
fn unknown_types(n: usize) -> String {
    let typed = |index| format!(r#"{{"layer": {}, "components": {{"mod {index}": 0}}}}"#, 100 * n);
    level((0..100 * n).map(on_layer).chain((0..n).map(typed)))
}

fn undo_tile(n: usize) -> Duration {
    let (mut engine, mut map, side) = (Engine::new(), TileMap::default(), n.isqrt() as i32);
    for y in 0..side {
        for x in 0..side {
            map.set(ivec2(x, y), Tile::new(1 + ((x * 7 + y * 3) % 5) as u16));
        }
    }
    let id = engine.spawn(map);
    engine.start_history(16 << 20);
    engine
        .edit("dig", |engine| engine.get_mut::<TileMap>(id).unwrap().set(IVec2::ZERO, Tile::EMPTY));
    let time = timed(|| assert!(engine.undo()));
    assert_eq!(engine.get::<TileMap>(id).unwrap().get(IVec2::ZERO), Tile::new(1));
    time
}
