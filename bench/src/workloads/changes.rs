//! Change detection among 100,000 entities. Whole ticks are timed, because venus-ecs does its
//! comparing between subsystems.

use bevy_ecs::prelude as bevy;
use bevy_ecs::schedule::IntoScheduleConfigs;
use venus_ecs::prelude::*;
use venus_ecs::{Changed, Filtered, each_tick};

use crate::components::*;
use crate::harness::*;

const COUNT: usize = 100_000;
const STEP: Velocity = Velocity { x: 1.0, y: -0.5 };

fn movers() -> impl Iterator<Item = (Tracked, Velocity)> {
    (0..COUNT as u32).map(mover).map(|(position, velocity)| (Tracked(position), velocity))
}

/// Chooses another scattered 1% of the entities in each tick.
struct Chooser<Id> {
    ids: Vec<Id>,
    ticks: usize,
}

impl<Id> Chooser<Id> {
    fn new(mut ids: Vec<Id>) -> Self {
        fastrand::Rng::with_seed(3).shuffle(&mut ids);
        Self { ids, ticks: 0 }
    }

    fn choose(&mut self) -> &[Id] {
        self.ticks += 1;
        &self.ids[self.ticks % 100 * (COUNT / 100)..][..COUNT / 100]
    }
}

/// A checksum of all the values that were found, in all ticks.
#[derive(Clone, Copy, Default, Component)]
struct Found(u64);

#[derive(Default, bevy::Resource)]
struct BevyFound(u64);

/// A view is prepared once for many lookups, as Bevy's `Query` is.
pub fn write_through_view(entities: &mut Entities, ids: &[EntityId]) {
    let mut view = entities.view_mut::<&mut Tracked>();
    for &id in ids {
        view.get_mut(id).unwrap().0.advance(&STEP);
    }
}

fn write_singly(entities: &mut Entities, ids: &[EntityId]) {
    for &id in ids {
        entities.get_mut::<Tracked>(id).unwrap().0.advance(&STEP);
    }
}

/// Returns a game in which one subsystem changes 1% of the entities by id, and the next finds them.
pub fn game(write: fn(&mut Entities, &[EntityId])) -> Engine {
    let mut engine = Engine::new();
    let mut chooser = Chooser::new(engine.spawn_batch(movers()));
    let write = each_tick("write", move |entities, _| {
        write(entities, chooser.choose());
        Ok(())
    });
    engine.add_subsystem(write).unwrap();
    with_finder(engine)
}

fn with_finder(mut engine: Engine) -> Engine {
    let find = each_tick("find", |entities, tick| {
        let changed = entities.query::<Filtered<&Tracked, Changed<Tracked>>>();
        tick.resource_mut::<Found>()?.0 += changed.map(|value| value.0.digest()).sum::<u64>();
        Ok(())
    });
    engine.insert_resource(Found(0));
    engine.add_subsystem(find).unwrap();
    // The first run finds every value, as it does in Bevy.
    tick(&mut engine);
    engine
}

type BevyChanged<'w, 's> = bevy::Query<'w, 's, &'static Tracked, bevy::Changed<Tracked>>;

fn bevy_find_for_each(changed: BevyChanged, mut found: bevy::ResMut<BevyFound>) {
    found.0 += changed.iter().map(|value| value.0.digest()).sum::<u64>();
}

fn bevy_find_in_loop(changed: BevyChanged, mut found: bevy::ResMut<BevyFound>) {
    let mut sum = 0;
    for value in &changed {
        sum += value.0.digest();
    }
    found.0 += sum;
}

pub fn write_and_find() -> Vec<Case> {
    let bevy = |variant, find: fn(BevyChanged, bevy::ResMut<BevyFound>)| {
        let mut world = bevy::World::new();
        world.init_resource::<BevyFound>();
        let mut chooser = Chooser::new(world.spawn_batch(movers()).collect());
        let write = move |mut query: bevy::Query<&mut Tracked>| {
            for &id in chooser.choose() {
                query.get_mut(id).unwrap().0.advance(&STEP);
            }
        };
        let mut schedule = bevy::Schedule::default();
        schedule.add_systems((write, find).chain());
        schedule.run(&mut world);
        let run = move |world: &mut bevy::World| schedule.run(world);
        case((BEVY, variant), world, run, |world| world.resource::<BevyFound>().0)
    };
    let venus = |variant, write| {
        case((VENUS, variant), game(write), tick, |engine| engine.resource::<Found>().unwrap().0)
    };
    vec![
        venus("view", write_through_view),
        venus("single", write_singly),
        bevy("for_each", bevy_find_for_each),
        bevy("loop", bevy_find_in_loop),
    ]
}

/// Times only the tick that finds the changes, in which venus-ecs also compares the borrowed values.
/// The game loop makes the changes beforehand.
pub fn find() -> Vec<Case> {
    let mut engine = Engine::new();
    let mut chooser = Chooser::new(engine.spawn_batch(movers()));
    let write = move |engine: &mut Engine| {
        for &id in chooser.choose() {
            engine.get_mut::<Tracked>(id).unwrap().0.advance(&STEP);
        }
    };
    let found = |engine: &mut Engine| engine.resource::<Found>().unwrap().0;
    let bevy = |variant, find: fn(BevyChanged, bevy::ResMut<BevyFound>)| {
        let mut world = bevy::World::new();
        world.init_resource::<BevyFound>();
        let mut chooser = Chooser::new(world.spawn_batch(movers()).collect());
        let write = move |world: &mut bevy::World| {
            for &id in chooser.choose() {
                world.get_mut::<Tracked>(id).unwrap().0.advance(&STEP);
            }
        };
        let mut schedule = bevy::Schedule::default();
        schedule.add_systems(find).run(&mut world);
        let run = move |world: &mut bevy::World| schedule.run(world);
        case_with_setup((BEVY, variant), world, write, run, |world| world.resource::<BevyFound>().0)
    };
    vec![
        case_with_setup((VENUS, "for_each"), with_finder(engine), write, tick, found),
        bevy("for_each", bevy_find_for_each),
        bevy("loop", bevy_find_in_loop),
    ]
}

type BevyMovers<'w, 's> = bevy::Query<'w, 's, (&'static mut Tracked, &'static Velocity)>;

/// Changes every value. Unlike in `moving`, Bevy notes the changes too.
pub fn sweep() -> Vec<Case> {
    let mut engine = Engine::new();
    engine.spawn_batch(movers());
    let advance = each_tick("move", |entities, _| {
        entities.query_mut::<(&mut Tracked, &Velocity)>().for_each(|(p, v)| p.0.advance(v));
        Ok(())
    });
    engine.add_subsystem(advance).unwrap();
    tick(&mut engine);

    let bevy = |variant, advance: fn(BevyMovers)| {
        let mut world = bevy::World::new();
        world.spawn_batch(movers());
        let mut schedule = bevy::Schedule::default();
        schedule.add_systems(advance);
        schedule.run(&mut world);
        let run = move |world: &mut bevy::World| schedule.run(world);
        case((BEVY, variant), world, run, |world| {
            world.query::<&Tracked>().iter(world).map(|value| value.0.digest()).sum()
        })
    };
    vec![
        case((VENUS, "for_each"), engine, tick, |engine| {
            engine.query::<&Tracked>().map(|value| value.0.digest()).sum()
        }),
        bevy("for_each", |mut movers| movers.iter_mut().for_each(|(mut p, v)| p.0.advance(v))),
        bevy("slices", |mut movers| {
            for (mut positions, velocities) in movers.contiguous_iter_mut().unwrap() {
                positions.iter_mut().zip(velocities).for_each(|(p, v)| p.0.advance(v));
            }
        }),
    ]
}
