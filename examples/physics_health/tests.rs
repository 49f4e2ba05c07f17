use venus_ecs::prelude::*;

use crate::components::{Body, Kind, Terrain, Tile};
use crate::flags::Flags;
use crate::score::Score;
use crate::{DT, new_game, screen, traffic};

fn deaths_in(engine: &mut Engine, ticks: u32) -> usize {
    let before = engine.len();
    for _ in 0..ticks {
        engine.step(DT).unwrap();
    }
    before - engine.len()
}

#[test]
fn a_loaded_game_goes_on_as_if_never_saved() {
    for seed in 0..4 {
        let mut straight = new_game().unwrap();
        traffic::spawn(&mut straight, 120, seed);
        assert!(deaths_in(&mut straight, 300) > 0);
        let mut resumed = new_game().unwrap();
        resumed.deserialize(&straight.serialize().unwrap()).unwrap();
        assert!(deaths_in(&mut straight, 300) > 0);
        deaths_in(&mut resumed, 300);
        assert_eq!(resumed.serialize().unwrap(), straight.serialize().unwrap());
    }
}

#[test]
fn in_the_level_cars_hit_cars_and_planes_hit_planes() {
    let mut engine = new_game().unwrap();
    engine.deserialize(include_str!("level.json")).unwrap();
    assert_eq!(deaths_in(&mut engine, 180), 3);
    let score = engine.resource::<Score>().unwrap();
    assert_eq!((score.collisions, score.cars_lost, score.planes_lost), (3, 1, 2));
    assert!(engine.find("truck").is_some());
}

#[test]
fn planes_are_painted_over_clouds_over_cars_over_grass() {
    let tile = |terrain| Entity::new().with(Tile { terrain, position: [0.0; 2], size: [1.0; 2] });
    let body = |kind| Entity::new().with(Body { kind, position: [0.0; 2], velocity: [0.0; 2] });
    let mut engine = new_game().unwrap();
    let top_down = [
        (engine.spawn_on(1, body(Kind::Plane)), 'A'),
        (engine.spawn_on(1, tile(Terrain::Cloud)), '░'),
        (engine.spawn_on(0, body(Kind::Car)), 'o'),
        (engine.spawn_on(0, tile(Terrain::Grass)), '.'),
    ];
    let mut screen = screen::Screen::default();
    for (id, character) in top_down {
        engine.draw(&mut screen, 0.0).unwrap();
        assert_eq!(screen.cells[0][0].1, character);
        engine.despawn(id);
    }
}

#[test]
fn a_bad_flag_is_named() {
    for (line, expected) in [
        ("--tick 3", "unknown flag \"--tick\""),
        ("--ticks", "--ticks needs a value"),
        ("--save --ticks 3", "--save needs a value"),
        ("--entities=-4", "--entities takes a whole number from 0 to 10000000, not \"-4\""),
    ] {
        let error = Flags::parse(line.split(' ').map(Into::into)).err().unwrap().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
}
