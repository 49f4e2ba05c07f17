//! Runs a million ticks of churn, events, saves and restores. Memory must stay flat, or the run fails.

use venus_ecs::prelude::*;

use crate::components::*;
use crate::counting::{allocated_bytes, count};
use crate::workloads::{churn, events};

const PERIODS: usize = 10;
/// The allowed growth, since buffer capacities vary after each load. A leak of one byte per tick
/// exceeds it even with `--quick`.
const SLACK_BYTES: isize = 32 << 10;

#[derive(Clone, Component)]
#[component(transient)]
struct Flash;

struct Died;

/// Gives new entities names, children, new layers and extra components, and handles each despawn.
struct Mutator;

impl Subsystem for Mutator {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on_exit(Requirements::group::<Health>(), |_, _, _, tick| {
            tick.emit(Died);
            Ok(())
        });
        init.on(|_, _: &Died, _, tick| {
            tick.resource_mut::<Random>()?.bits();
            Ok(())
        });
        Ok(())
    }

    fn end(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let young = entities.query::<(EntityId, &Health)>().filter(|(_, life)| life.points == 9);
        for (id, _) in young.take(3) {
            match tick.resource_mut::<Random>()?.int(0..5) {
                0 => tick.set_name(id, &format!("born at {}", tick.ticks())),
                1 => tick.set_layer(id, tick.ticks() as i32),
                2 => tick.add(id, Flash),
                3 => tick.add(id, Sprite { sheet: 0, frame: 0 }),
                _ => {
                    let child = tick.spawn(Position { x: 0.0, y: 0.0 });
                    tick.set_parent(child, id);
                }
            }
        }
        Ok(())
    }
}

pub fn report(quick: bool) {
    let ticks = if quick { 10_000 } else { 100_000 };
    let (_, readings) = count(|| {
        let mut engine = engine_with(churn::step);
        engine.insert_resource(Random::new(1));
        engine.spawn_batch((0..1000).map(creature));
        events::add_emitter_and_readers(&mut engine, 100);
        engine.add_subsystem(Mutator).unwrap();
        let (input, mut snapshot) = (engine.sender::<Died>(), Snapshot::default());
        std::array::from_fn::<_, PERIODS, _>(|period| {
            for number in 1..=ticks {
                input.send(Died).unwrap();
                tick(&mut engine);
                match number % 1000 {
                    // A load reallocates the world and could hide a leak, so the second half has none.
                    500 if period < PERIODS / 2 => {
                        engine.deserialize(&engine.serialize().unwrap()).unwrap()
                    }
                    500 => drop(engine.serialize().unwrap()),
                    at if at % 100 == 10 => engine.snapshot_into(&mut snapshot),
                    at if at % 100 == 15 => engine.restore(&snapshot),
                    _ => {}
                }
            }
            assert!(engine.query::<&Health>().count() == 1000 && engine.len() < 1100);
            assert!(
                engine.layers().count() > 1 || engine.len() > 1000,
                "the mutator changed nothing"
            );
            allocated_bytes()
        })
    });
    println!("\n| soak, after | KB allocated |\n|---|--:|");
    for (period, bytes) in (1..).zip(readings) {
        println!("| {} ticks | {} |", period * ticks, bytes / 1000);
    }
    let [early, late] = [&readings[..3], &readings[3..]].map(|part| *part.iter().max().unwrap());
    assert!(late <= early + SLACK_BYTES, "memory has grown from {early} to {late} bytes");
}
