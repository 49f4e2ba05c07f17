//! The `format_1*` files beside this one hold every saved type of this crate, with no field at its
//! default. They must load in every release: never edit them.
//!
//! They must also be written back as they are, or old recordings' checksums would drift. So a new
//! field is left out of a save while it has its default.
#![cfg(feature = "tiled")]

use venus_2d::prelude::*;
use venus_2d::{BodyKind, Properties, Property, Region};

fn game() -> Engine {
    let mut engine = Engine::new();
    engine.add_plugin(Controls::new().action("fire", [Key::Space])).unwrap();
    engine.add_plugin(Physics::new()).unwrap();
    engine.add_plugin(TileMaps::new()).unwrap();
    engine
}

#[test]
fn a_save_of_format_1_loads_whole() {
    let (mut engine, text) = (game(), include_str!("format_1.json"));
    engine.deserialize(text).unwrap();
    assert_eq!(engine.serialize().unwrap(), text);

    let hero = engine.entity(engine.find("hero").unwrap()).unwrap();
    assert_eq!(hero.get(), Some(&Transform::at(1.0, 2.0).with_rotation(0.5).with_scale(2.0)));
    assert_eq!(
        hero.get::<Body>().map(|body| (body.kind, body.mass)),
        Some((BodyKind::Kinematic, 3.0))
    );
    assert_eq!(hero.get::<Collider>().unwrap().shape, Shape::Circle(4.0));
    assert_eq!(hero.get::<Sprite>().unwrap().tint, Color([1, 2, 3, 4]));
    assert_eq!(hero.get(), Some(&Region::Line(vec![vec2(0.0, 0.0), vec2(1.0, 1.0)])));
    assert_eq!(hero.get::<Properties>().unwrap().0["object"], Property::Object(hero.id()));
    let map = engine.query::<&TileMap>().next().unwrap();
    assert_eq!(
        map.get(ivec2(-1, 2)),
        Tile { number: 3, flip_x: true, flip_y: true, flip_diagonal: true }
    );
    assert_eq!(engine.resource::<Contacts>().unwrap().of(hero.id()).count(), 1);
    assert!(Pad::of(&engine, 1).unwrap().pressed("fire").unwrap());
    assert_eq!(Bindings::of(&engine, 1).unwrap().last(), Some(("fire", &[Key::MouseLeft][..])));
}

#[test]
fn a_recording_of_format_1_plays_its_inputs() {
    let (mut engine, path) =
        (game(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format_1.replay"));
    let mut replay = venus_ecs::Replay::open(path).unwrap();
    while replay.step(&mut engine).unwrap() {}
    let pad = Pad::of(&engine, 0).unwrap();
    assert!(pad.pressed("fire").unwrap() && pad.pointer() == vec2(1.0, 2.0));
}
