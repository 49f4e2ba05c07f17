//! Saves 100,000 entities with three components as JSON, and loads them. Of the peers, only hecs has
//! a save format.
//!
//! Creatures hold only numbers. Villagers hold enums, strings and lists.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;

use hecs::serialize::row::{self, DeserializeContext, SerializeContext, try_serialize};
use serde::de::{DeserializeOwned, MapAccess};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};
use venus_ecs::{Component, Engine};

use crate::components::*;
use crate::harness::*;

pub trait Saved: Component + Serialize + DeserializeOwned {}

impl<T: Component + Serialize + DeserializeOwned> Saved for T {}

/// A kind of entity: a position and two more components.
pub trait Population: 'static {
    type Second: Saved;
    type Third: Saved;
    /// The keys of the three components in hecs's format.
    const KEYS: [Key; 3];

    fn entity(number: u32) -> Row<Self>;

    /// Hashes all that the second and the third component hold.
    fn hash(second: &Self::Second, third: &Self::Third, hasher: &mut DefaultHasher);
}

type Row<P> = (Position, <P as Population>::Second, <P as Population>::Third);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Position,
    Velocity,
    Health,
    Profile,
    Bag,
}

pub struct Creatures;

impl Population for Creatures {
    type Second = Velocity;
    type Third = Health;
    const KEYS: [Key; 3] = [Key::Position, Key::Velocity, Key::Health];

    fn entity(number: u32) -> Row<Self> {
        creature(number)
    }

    fn hash(velocity: &Velocity, health: &Health, hasher: &mut DefaultHasher) {
        (velocity.x.to_bits(), velocity.y.to_bits(), health.points).hash(hasher);
    }
}

#[derive(Clone, Hash, Serialize, Deserialize)]
enum Mood {
    Idle,
    Patrol { from: [i32; 2], to: [i32; 2] },
    Chase(u32),
}

#[derive(Clone, Hash, Serialize, Deserialize, Component)]
#[component(save = "profile")]
pub struct Profile {
    name: String,
    mood: Mood,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
struct Item {
    name: String,
    count: u32,
}

#[derive(Clone, Hash, Serialize, Deserialize, Component)]
#[component(save = "bag")]
pub struct Bag {
    items: Vec<Item>,
}

pub struct Villagers;

impl Population for Villagers {
    type Second = Profile;
    type Third = Bag;
    const KEYS: [Key; 3] = [Key::Position, Key::Profile, Key::Bag];

    fn entity(number: u32) -> Row<Self> {
        let mood = match number % 3 {
            0 => Mood::Idle,
            1 => Mood::Patrol { from: [(number % 100) as i32, 0], to: [5, -7] },
            _ => Mood::Chase(number / 2),
        };
        let names = ["rope", "torch", "healing potion"].into_iter().take(number as usize % 4);
        let items = names.map(|name| Item { name: name.into(), count: 1 + number % 9 }).collect();
        (mover(number).0, Profile { name: format!("villager {number}"), mood }, Bag { items })
    }

    fn hash(profile: &Profile, bag: &Bag, hasher: &mut DefaultHasher) {
        (profile, bag).hash(hasher);
    }
}

fn plain<P: Population>() -> Vec<Row<P>> {
    (0..100_000).map(P::entity).collect()
}

fn digest<'a, P: Population>(
    rows: impl Iterator<Item = (&'a Position, &'a P::Second, &'a P::Third)>,
) -> u64 {
    let hashes = rows.map(|(position, second, third)| {
        let mut hasher = DefaultHasher::new();
        position.digest().hash(&mut hasher);
        P::hash(second, third, &mut hasher);
        hasher.finish()
    });
    hashes.fold(0, u64::wrapping_add)
}

fn digest_venus<P: Population>(engine: &mut Engine) -> u64 {
    digest::<P>(engine.query::<(&Position, &P::Second, &P::Third)>())
}

fn digest_hecs<P: Population>(world: &mut hecs::World) -> u64 {
    digest::<P>(world.query_mut::<(&Position, &P::Second, &P::Third)>().into_iter())
}

#[expect(clippy::ptr_arg, reason = "a case passes its state as it is")]
fn digest_plain<P: Population>(rows: &mut Vec<Row<P>>) -> u64 {
    digest::<P>(rows.iter().map(|(position, second, third)| (position, second, third)))
}

struct Context<P>(PhantomData<P>);

impl<P: Population> SerializeContext for Context<P> {
    fn serialize_entity<M: SerializeMap>(
        &mut self,
        entity: hecs::EntityRef,
        mut map: M,
    ) -> Result<M::Ok, M::Error> {
        try_serialize::<Position, _, _>(&entity, &P::KEYS[0], &mut map)?;
        try_serialize::<P::Second, _, _>(&entity, &P::KEYS[1], &mut map)?;
        try_serialize::<P::Third, _, _>(&entity, &P::KEYS[2], &mut map)?;
        map.end()
    }
}

impl<P: Population> DeserializeContext for Context<P> {
    fn deserialize_entity<'de, M: MapAccess<'de>>(
        &mut self,
        mut map: M,
        entity: &mut hecs::EntityBuilder,
    ) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<Key>()? {
            match key {
                Key::Position => entity.add::<Position>(map.next_value()?),
                Key::Velocity | Key::Profile => entity.add::<P::Second>(map.next_value()?),
                Key::Health | Key::Bag => entity.add::<P::Third>(map.next_value()?),
            };
        }
        Ok(())
    }
}

fn save_hecs<P: Population>(world: &hecs::World) -> String {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::new(&mut bytes);
    row::serialize(world, &mut Context::<P>(PhantomData), &mut serializer).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn load_hecs<P: Population>(text: &str) -> hecs::World {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    row::deserialize(&mut Context::<P>(PhantomData), &mut deserializer).unwrap()
}

fn load_venus(text: &str) -> Engine {
    let mut engine = Engine::new();
    engine.deserialize(text).unwrap();
    engine
}

fn load_plain<P: Population>(text: &str) -> Vec<Row<P>> {
    serde_json::from_str(text).unwrap()
}

fn worlds<P: Population>() -> (Engine, hecs::World) {
    let (mut engine, mut world) = (Engine::new(), hecs::World::new());
    engine.spawn_batch(plain::<P>());
    world.spawn_batch(plain::<P>());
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

pub fn save<P: Population>() -> Vec<Case> {
    let venus = |variant, read_back| {
        let mut engine = worlds::<P>().0;
        engine.save_settings_mut().read_back = read_back;
        saver(
            (VENUS, variant),
            move || engine.serialize().unwrap(),
            |text| digest_venus::<P>(&mut load_venus(text)),
        )
    };
    let (world, all) = (worlds::<P>().1, plain::<P>());
    vec![
        venus("unchecked", false),
        venus("read back", true),
        saver(
            (HECS, "rows"),
            move || save_hecs::<P>(&world),
            |text| digest_hecs::<P>(&mut load_hecs::<P>(text)),
        ),
        saver(
            (VEC, "derived"),
            move || serde_json::to_string(&all).unwrap(),
            |text| digest_plain::<P>(&mut load_plain::<P>(text)),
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

pub fn load<P: Population>() -> Vec<Case> {
    let (engine, world) = worlds::<P>();
    let (save, derived) =
        (engine.serialize().unwrap(), serde_json::to_string(&plain::<P>()).unwrap());
    // A comment sends a save through the general loader, as levels and scenes go.
    let edited = format!("// edited\n{save}");
    vec![
        loader((VENUS, "deserialize"), save, load_venus, digest_venus::<P>),
        loader((VENUS, "edited"), edited, load_venus, digest_venus::<P>),
        loader((HECS, "rows"), save_hecs::<P>(&world), load_hecs::<P>, digest_hecs::<P>),
        loader((VEC, "derived"), derived, load_plain::<P>, digest_plain::<P>),
    ]
}
