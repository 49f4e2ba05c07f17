//! Times a change of level, a tick and a snapshot, after 2 and after 200 levels have been visited.
//!
//! Each level has 2,000 entities, of which one in ten refers to the player, and the player refers to one
//! in the level where it is. On each visit, some entities are moved and a few are despawned or added.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;

use crate::harness::{format_time, frame_target, timed};

const ENTITIES: usize = 2000;

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "creature")]
struct Creature {
    health: u32,
    speed: f32,
    target: Option<EntityId>,
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "landmarks")]
struct Landmarks(EntityId);

const PREFABS: &str = r#"{"prefabs": {"slime": {"components": {
    "2d:transform": {}, "2d:body": {"drag": 5}, "2d:collider": {"shape": {"circle": 5.5}},
    "2d:sprite": {"parts": [{"sheet": "things", "clip": "slime"}]},
    "creature": {"health": 3, "speed": 38, "target": null}
}}}}"#;

fn level(number: usize, uses_prefab: bool) -> String {
    let entities = (0..ENTITIES).map(|index| {
        let target = if index % 10 == 0 { "\"player\"" } else { "null" };
        let (prefab, creature) = match uses_prefab {
            true if index % 10 == 0 => (r#""prefab": "slime", "#, format!(r#", "creature": {{"target": {target}}}"#)),
            true => (r#""prefab": "slime", "#, String::new()),
            false => ("", format!(r#", "creature": {{"health": 3, "speed": 38, "target": {target}}}"#)),
        };
        let (x, y) = (index % 50 * 16 + number, index / 50 * 16);
        format!(r#"{{"id": "e{index}", {prefab}"components": {{"2d:transform": {{"position": [{x}, {y}]}}{creature}}}}}"#)
    });
    format!("{{\"entities\": [\n{}\n]}}", entities.collect::<Vec<_>>().join(",\n"))
}

struct Game {
    engine: Engine,
    player: EntityId,
    /// One entity in this many is moved on each visit.
    stride: usize,
}

impl Game {
    fn new(levels: usize, uses_prefab: bool, stride: usize) -> Self {
        let mut engine = Engine::new();
        engine.define_prefabs(PREFABS).unwrap();
        let think = each::<&Creature>("think", |creature, _| {
            std::hint::black_box(creature.health);
            Ok(())
        });
        engine.add_subsystem(think).unwrap();
        let player = engine.spawn(Transform::default());
        let mut game = Self { engine, player, stride };
        for number in 0..levels {
            game.engine.define_level(&number.to_string(), &level(number, uses_prefab)).unwrap();
            game.visit(number);
        }
        game
    }

    /// Returns how long the change took.
    fn visit(&mut self, number: usize) -> Duration {
        let Self { engine, player, stride } = self;
        let options = SceneOptions::new().bind("player", *player).arrive_at("e0", *player);
        let time = timed(|| {
            assert_eq!(engine.change_level(&number.to_string(), &options).unwrap().conflicts, [])
        });
        assert_eq!(engine.query::<&Creature>().count(), ENTITIES);
        let ids: Vec<_> = engine.query::<(EntityId, &Creature)>().map(|(id, _)| id).collect();
        for &id in ids.iter().step_by(*stride) {
            engine.get_mut::<Transform>(id).unwrap().position += vec2(1.37, 0.61);
        }
        for &id in &ids[1..21] {
            let creature = engine.get::<Creature>(id).unwrap().clone();
            engine.despawn(id);
            engine.spawn((Transform::default(), creature));
        }
        engine.add(*player, Landmarks(ids[0])).unwrap();
        time
    }

    fn fastest(&mut self, mut work: impl FnMut(&mut Engine)) -> Duration {
        (0..200).map(|_| timed(|| work(&mut self.engine))).min().unwrap()
    }
}

pub fn report(quick: bool) {
    let (many, visits) = if quick { (4, 4) } else { (200, 200) };
    println!(
        "\n| a change between {many} visited levels of 2,000 entities | median | slowest | target for the slowest | save | saving | loading |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut costs = Vec::new();
    for (name, uses_prefab, stride) in [
        ("2 components, a tenth moved", false, 10),
        ("2 components, all moved", false, 1),
        ("a prefab of 5 components, a tenth moved", true, 10),
        ("a prefab of 5 components, all moved", true, 1),
    ] {
        let mut game = Game::new(many, uses_prefab, stride);
        let mut times: Vec<_> = (0..visits).map(|visit| game.visit(visit * 7 % many)).collect();
        times.sort_unstable();
        let (slowest, mut save) = (times[times.len() - 1], String::new());
        let saving = timed(|| save = game.engine.serialize().unwrap());
        let loading = timed(|| game.engine.deserialize(&save).unwrap());
        println!(
            "| {name} | {} | {} | {} | {:.1} MB | {} | {} |",
            format_time(times[times.len() / 2]),
            format_time(slowest),
            frame_target(slowest),
            save.len() as f64 / 1e6,
            format_time(saving),
            format_time(loading)
        );
        if costs.is_empty() {
            costs = [Game::new(2, uses_prefab, stride), game]
                .map(|mut game| {
                    let mut snapshot = game.engine.snapshot();
                    [
                        game.fastest(|engine| engine.step(0.01).unwrap()),
                        game.fastest(|engine| engine.snapshot_into(&mut snapshot)),
                    ]
                })
                .to_vec();
        }
    }
    println!(
        "\n| with 2,000 entities | 2 levels visited | {many} visited | ratio | target |\n|---|--:|--:|--:|--:|"
    );
    for (row, name) in ["a tick", "a snapshot"].into_iter().enumerate() {
        let (few, many) = (costs[0][row], costs[1][row]);
        let ratio = many.as_secs_f64() / few.as_secs_f64();
        let verdict = if ratio > 1.1 { ", **missed**" } else { "" };
        println!(
            "| {name} | {} | {} | {ratio:.2} | 1.1 at most{verdict} |",
            format_time(few),
            format_time(many)
        );
    }
}
