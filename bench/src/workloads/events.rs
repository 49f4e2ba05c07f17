//! One sender publishes 100,000 events, and two readers each add them up.

use bevy_ecs::message::{Message, MessageReader, MessageWriter, Messages};
use bevy_ecs::resource::Resource;
use bevy_ecs::schedule::{IntoScheduleConfigs, Schedule};
use bevy_ecs::system::ResMut;
use venus_ecs::prelude::*;

use crate::components::{engine_with, mover, tick};
use crate::harness::*;

pub const CROSSBEAM: &str = "crossbeam";

#[derive(Clone, Copy, Message)]
pub struct Hit {
    target: u32,
    damage: u32,
}

pub fn hits(count: u32) -> impl Iterator<Item = Hit> {
    (0..count).map(|target| Hit { target, damage: target & 7 })
}

#[derive(Default, Resource)]
pub struct Sum<const READER: usize>(u64);

impl<const READER: usize> Sum<READER> {
    #[inline(always)]
    fn add(&mut self, hit: &Hit) {
        self.0 += u64::from(if READER == 0 { hit.target } else { hit.damage });
    }
}

impl<const READER: usize> Subsystem for Sum<READER> {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|sum, hit: &Hit, _, _| {
            sum.add(hit);
            Ok(())
        });
        Ok(())
    }
}

struct BatchSum<const READER: usize>(Sum<READER>);

impl<const READER: usize> Subsystem for BatchSum<READER> {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_batch(|Self(sum), hits: &[Hit], _, _| {
            hits.iter().for_each(|hit| sum.add(hit));
            Ok(())
        });
        Ok(())
    }
}

struct Emitter(u32);

impl Subsystem for Emitter {
    fn step(&mut self, _: &mut Group, tick: &mut Tick) -> Result<()> {
        hits(self.0).for_each(|hit| tick.emit(hit));
        Ok(())
    }
}

pub fn add_emitter_and_readers(engine: &mut Engine, count: u32) {
    engine.add_subsystem(Emitter(count)).unwrap();
    engine.add_subsystem(Sum::<0>(0)).unwrap();
    engine.add_subsystem(Sum::<1>(0)).unwrap();
}

fn read<const READER: usize>(mut hits: MessageReader<Hit>, mut sum: ResMut<Sum<READER>>) {
    let sum = &mut *sum;
    hits.read().for_each(|hit| sum.add(hit));
}

pub fn cases() -> Vec<Case> {
    const COUNT: u32 = 100_000;
    let mut engine = Engine::new();
    add_emitter_and_readers(&mut engine, COUNT);

    let mut batching = engine_with(|_, tick| tick.emit_batch(hits(COUNT)));
    batching.spawn(mover(0));
    batching.add_subsystem(BatchSum(Sum::<0>(0))).unwrap();
    batching.add_subsystem(BatchSum(Sum::<1>(0))).unwrap();

    let bevy = |variant, write: fn(MessageWriter<Hit>)| {
        let mut world = bevy_ecs::world::World::new();
        world.init_resource::<Messages<Hit>>();
        world.init_resource::<Sum<0>>();
        world.init_resource::<Sum<1>>();
        let mut schedule = Schedule::default();
        schedule.add_systems((write, read::<0>, read::<1>).chain());
        let run = move |world: &mut bevy_ecs::world::World| {
            schedule.run(world);
            world.resource_mut::<Messages<Hit>>().update();
        };
        case((BEVY, variant), world, run, |world| {
            world.resource::<Sum<0>>().0 ^ world.resource::<Sum<1>>().0 << 32
        })
    };

    let channels = [(); 2].map(|()| crossbeam_channel::unbounded());
    let both = |(first, second): &mut (Sum<0>, Sum<1>)| first.0 ^ second.0 << 32;
    let mut plain = Vec::new();
    vec![
        case((VENUS, "handlers"), engine, tick, |engine| {
            engine.subsystem::<Sum<0>>().unwrap().0 ^ engine.subsystem::<Sum<1>>().unwrap().0 << 32
        }),
        case((VENUS, "batches"), batching, tick, |engine| {
            let first = engine.subsystem::<BatchSum<0>>().unwrap().0.0;
            first ^ engine.subsystem::<BatchSum<1>>().unwrap().0.0 << 32
        }),
        bevy("messages", |mut writer| hits(COUNT).for_each(|hit| _ = writer.write(hit))),
        bevy("messages as a batch", |mut writer| _ = writer.write_batch(hits(COUNT))),
        case(
            (CROSSBEAM, "a channel per reader"),
            Default::default(),
            move |sums: &mut (Sum<0>, Sum<1>)| {
                hits(COUNT).for_each(|hit| {
                    channels.iter().for_each(|(sender, _)| sender.send(hit).unwrap())
                });
                channels[0].1.try_iter().for_each(|hit| sums.0.add(&hit));
                channels[1].1.try_iter().for_each(|hit| sums.1.add(&hit));
            },
            both,
        ),
        case(
            (VEC, "push"),
            Default::default(),
            move |sums: &mut (Sum<0>, Sum<1>)| {
                hits(COUNT).for_each(|hit| plain.push(hit));
                plain.iter().for_each(|hit| sums.0.add(hit));
                plain.drain(..).for_each(|hit| sums.1.add(&hit));
            },
            both,
        ),
    ]
}
