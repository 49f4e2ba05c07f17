//! Saves 100,000 entities of three components as JSON, and loads them. Of the other libraries, only
//! hecs has a save format.

use hecs::serialize::row::{self, DeserializeContext, SerializeContext, try_serialize};
use serde::de::MapAccess;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};
use venus_ecs::Engine;

use crate::components::*;
use crate::harness::*;

type Plain = Vec<(Position, Velocity, Health)>;

fn plain() -> Plain {
    (0..100_000).map(creature).collect()
}

#[derive(Serialize, Deserialize)]
enum Key {
    Position,
    Velocity,
    Health,
}

struct Context;

impl SerializeContext for Context {
    fn serialize_entity<M: SerializeMap>(
        &mut self,
        entity: hecs::EntityRef,
        mut map: M,
    ) -> Result<M::Ok, M::Error> {
        try_serialize::<Position, _, _>(&entity, &Key::Position, &mut map)?;
        try_serialize::<Velocity, _, _>(&entity, &Key::Velocity, &mut map)?;
        try_serialize::<Health, _, _>(&entity, &Key::Health, &mut map)?;
        map.end()
    }
}

impl DeserializeContext for Context {
    fn deserialize_entity<'de, M: MapAccess<'de>>(
        &mut self,
        mut map: M,
        entity: &mut hecs::EntityBuilder,
    ) -> Result<(), M::Error> {
        while let Some(key) = map.next_key()? {
            match key {
                Key::Position => entity.add::<Position>(map.next_value()?),
                Key::Velocity => entity.add::<Velocity>(map.next_value()?),
                Key::Health => entity.add::<Health>(map.next_value()?),
            };
        }
        Ok(())
    }
}

fn save_hecs(world: &hecs::World) -> String {
    let mut bytes = Vec::new();
    row::serialize(world, &mut Context, &mut serde_json::Serializer::new(&mut bytes)).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn load_hecs(text: &str) -> hecs::World {
    row::deserialize(&mut Context, &mut serde_json::Deserializer::from_str(text)).unwrap()
}

fn load_venus(text: &str) -> Engine {
    let mut engine = Engine::new();
    engine.deserialize(text).unwrap();
    engine
}

fn worlds() -> (Engine, hecs::World) {
    let (mut engine, mut world) = (Engine::new(), hecs::World::new());
    engine.spawn_batch(plain());
    world.spawn_batch(plain());
    (engine, world)
}

/// Creates a case that saves. The previous save is dropped before the timed part.
fn saver(
    label: (&'static str, &'static str),
    save: impl Fn() -> String + 'static,
    digest: fn(&str) -> u64,
) -> Case {
    case_with_setup(
        label,
        String::new(),
        |text| *text = String::new(),
        move |text| *text = save(),
        move |text| digest(text),
    )
}

pub fn save() -> Vec<Case> {
    let venus = |variant, read_back| {
        let mut engine = worlds().0;
        engine.save_settings_mut().read_back = read_back;
        saver(
            (VENUS, variant),
            move || engine.serialize().unwrap(),
            |text| load_venus(text).digest(),
        )
    };
    let (world, all) = (worlds().1, plain());
    vec![
        venus("unchecked", false),
        venus("read back", true),
        saver((HECS, "rows"), move || save_hecs(&world), |text| load_hecs(text).digest()),
        saver(
            (VEC, "derived"),
            move || serde_json::to_string(&all).unwrap(),
            |text| serde_json::from_str::<Plain>(text).unwrap().digest(),
        ),
    ]
}

fn loader<W: Default + 'static>(
    label: (&'static str, &'static str),
    text: String,
    load: fn(&str) -> W,
    digest: fn(&mut W) -> u64,
) -> Case {
    case_with_setup(
        label,
        W::default(),
        |world| *world = W::default(),
        move |world| *world = load(&text),
        digest,
    )
}

pub fn load() -> Vec<Case> {
    let (engine, world) = worlds();
    let derived = serde_json::to_string(&plain()).unwrap();
    vec![
        loader((VENUS, "deserialize"), engine.serialize().unwrap(), load_venus, Digest::digest),
        loader((HECS, "rows"), save_hecs(&world), load_hecs, Digest::digest),
        loader(
            (VEC, "derived"),
            derived,
            |text| serde_json::from_str::<Plain>(text).unwrap(),
            Digest::digest,
        ),
    ]
}
