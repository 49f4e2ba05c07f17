//! The components that all five libraries share, and helpers for the worlds that hold them.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

/// Bevy's derive would claim `#[component]` too, so its trait is implemented by hand.
macro_rules! for_peers {
    ([$($generics:tt)*] $Type:ty) => {
        impl<$($generics)*> bevy_ecs::component::Component for $Type {
            const STORAGE_TYPE: bevy_ecs::component::StorageType =
                bevy_ecs::component::StorageType::Table;
            type Mutability = bevy_ecs::component::Mutable;
        }

        impl<$($generics)*> shipyard::Component for $Type {
            type Tracking = shipyard::track::Untracked;
        }
    };
}
pub(crate) use for_peers;

macro_rules! components {
    ($($name:literal $Type:ident { $($field:ident: $Field:ty),* })*) => {$(
        #[derive(Clone, Copy, Serialize, Deserialize, Component)]
        #[component(save = $name)]
        pub struct $Type { $(pub $field: $Field),* }
        for_peers!([] $Type);
    )*};
}
pub(crate) use components;

components! {
    "position" Position { x: f32, y: f32 }
    "velocity" Velocity { x: f32, y: f32 }
    "health" Health { points: u32 }
    "sprite" Sprite { sheet: u32, frame: u32 }
    "layer" Layer { number: i32 }
}

/// A `Position` whose changes are detected. In Bevy, those of every component are.
#[derive(Clone, Copy, Serialize, Deserialize, Component)]
#[component(save = "tracked", tracked)]
pub struct Tracked(pub Position);
for_peers!([] Tracked);

/// A marker with any number of distinct types, for creating many archetype tables.
#[derive(Clone, Copy, Component)]
pub struct Kind<const N: usize>;
for_peers!([const N: usize] Kind<N>);

pub fn mover(number: u32) -> (Position, Velocity) {
    let [x, y] = [number % 1000, number / 1000].map(|part| part as f32 * 0.37);
    (Position { x, y }, Velocity { x: 1.0 + (number % 7) as f32, y: -0.5 })
}

pub fn creature(number: u32) -> (Position, Velocity, Health) {
    let (position, velocity) = mover(number);
    (position, velocity, Health { points: 1 + number % 10 })
}

pub fn actor(number: u32) -> (Position, Velocity, Health, Sprite) {
    let (position, velocity, health) = creature(number);
    (position, velocity, health, Sprite { sheet: 1, frame: number })
}

impl Position {
    #[inline(always)]
    pub fn advance(&mut self, velocity: &Velocity) {
        self.x += velocity.x;
        self.y += velocity.y;
    }

    /// Returns a hash, small enough to be summed over a world in any order.
    pub fn digest(&self) -> u64 {
        let bits = u64::from(self.x.to_bits()) << 32 | u64::from(self.y.to_bits());
        bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 24
    }
}

/// Lets the worlds of different libraries be compared.
pub trait Digest {
    /// Returns a checksum of the world's `Position` and `Health` components.
    fn digest(&mut self) -> u64;
}

pub fn checksum<'a>(
    positions: impl Iterator<Item = &'a Position>,
    healths: impl Iterator<Item = &'a Health>,
) -> u64 {
    positions.map(Position::digest).chain(healths.map(|health| health.points.into())).sum()
}

impl Digest for Engine {
    fn digest(&mut self) -> u64 {
        checksum(self.query::<&Position>(), self.query::<&Health>())
    }
}

impl Digest for hecs::World {
    fn digest(&mut self) -> u64 {
        checksum(self.query::<&Position>().iter(), self.query::<&Health>().iter())
    }
}

impl Digest for bevy_ecs::world::World {
    fn digest(&mut self) -> u64 {
        let (mut positions, mut healths) = (self.query::<&Position>(), self.query::<&Health>());
        checksum(positions.iter(self), healths.iter(self))
    }
}

impl Digest for shipyard::World {
    fn digest(&mut self) -> u64 {
        self.run(|positions: shipyard::View<Position>, healths: shipyard::View<Health>| {
            checksum(positions.as_slice().iter(), healths.as_slice().iter())
        })
    }
}

impl Digest for sparsey::World {
    fn digest(&mut self) -> u64 {
        checksum(self.query_all::<&Position>().iter(), self.query_all::<&Health>().iter())
    }
}

impl Digest for Vec<Position> {
    fn digest(&mut self) -> u64 {
        checksum(self.iter(), [].iter())
    }
}

impl Digest for Vec<(Position, Velocity, Health)> {
    fn digest(&mut self) -> u64 {
        checksum(self.iter().map(|creature| &creature.0), self.iter().map(|creature| &creature.2))
    }
}

/// A world, paired with any other state that a case needs.
impl<W: Digest, Rest> Digest for (W, Rest) {
    fn digest(&mut self) -> u64 {
        self.0.digest()
    }
}

/// Builds a sparsey world. Structural changes are fastest without groups, and iteration with one.
pub fn sparsey_world(group: impl FnOnce(&mut sparsey::world::WorldBuilder)) -> sparsey::World {
    let mut builder = sparsey::World::builder();
    builder.register::<Position>().register::<Velocity>().register::<Health>();
    group(builder.register::<Sprite>().register::<Layer>());
    builder.build()
}

/// A subsystem that calls a closure for the entities that have a `Position`.
pub struct StepWith<F>(pub F);

impl<F: FnMut(&mut Group, &mut Tick) + 'static> Subsystem for StepWith<F> {
    fn requirements(&self) -> Requirements {
        Requirements::group::<Position>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        self.0(group, tick);
        Ok(())
    }
}

pub fn engine_with(step: impl FnMut(&mut Group, &mut Tick) + 'static) -> Engine {
    let mut engine = Engine::new();
    engine.add_subsystem(StepWith(step)).unwrap();
    engine
}

pub fn tick(engine: &mut Engine) {
    engine.step(1.0).unwrap();
}

pub fn move_all(group: &mut Group, _: &mut Tick) {
    group.query_mut::<(&mut Position, &Velocity)>().for_each(|(p, v)| p.advance(v));
}
