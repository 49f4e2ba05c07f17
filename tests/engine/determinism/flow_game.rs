//! A game that uses every feature of game flow, and rolls its dice with all that it sees.

use std::fmt::Debug;

use venus_ecs::{
    Added, Changed, Entered, Exited, Filtered, StateScoped, TickPhase, TimerId, TimerOptions,
    TrackedComponent, each_tick, on_event,
};

use super::{Dice, roll};
use crate::common::*;
use crate::flow_types::*;

/// The timers that the game may cancel later.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "flow:fuses")]
pub struct Fuses(pub Vec<TimerId>);

/// Tells the test that something has happened.
#[derive(Clone)]
pub struct Happened(pub &'static str);

pub fn game(seed: u64, volume: i32) -> Result<Engine> {
    let mut engine = Engine::new();
    engine.insert_resource(Dice(seed));
    engine.insert_resource(Fuses::default());
    engine.insert_setting(Volume(volume));
    engine.add_states("flow:mode", Mode::Playing)?;
    engine.register_event::<Ring>("ring")?;
    engine.define_prefab("squire", Prefab::new().with(Knight(7)))?;

    engine.add_plugin_with(Battle, Options::new().in_state(Mode::Playing))?;
    engine.add_subsystem(Flow)?;
    let early = Options::new().before_optional("fight");
    engine.add_subsystem_with(each_tick("early", watch), early)?;
    let rarely = Options::new().phase(TickPhase::Last).in_state(Mode::Menu);
    engine.add_subsystem_with(each_tick("rarely", watch), rarely)?;
    Ok(engine)
}

/// Makes all later rolls depend on `what`.
fn observe(tick: &mut Tick, what: impl Debug) -> Result<i32> {
    roll(tick, format!("{what:?}"))
}

fn watch(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    watch_type::<Hearts>(entities, tick)?;
    watch_type::<Mark>(entities, tick)?;
    watch_type::<Aims>(entities, tick)
}

fn watch_type<T: TrackedComponent>(entities: &Entities, tick: &mut Tick) -> Result<()> {
    let added: Vec<_> = entities.query::<Filtered<EntityId, Added<T>>>().collect();
    let changed: Vec<_> = entities.query::<Filtered<EntityId, Changed<T>>>().collect();
    let removed = entities.removed::<T>();
    if changed.len() > added.len() && !added.is_empty() && !removed.is_empty() {
        tick.emit(Happened("changes"));
    }
    observe(tick, (added, changed, removed)).map(drop)
}

struct Battle;

impl Plugin for Battle {
    fn build(self, engine: &mut Engine) -> Result<()> {
        engine.add_subsystem(each_tick("fight", fight))?;
        engine.add_subsystem(each_tick("heal", heal))?;
        engine.add_subsystem(on_event("reinforce", |&Ring(ring), entities, tick| {
            if observe(tick, ring)? % 2 == 0 && entities.len() < 25 {
                tick.spawn_prefab("squire")?;
                tick.emit(Happened("reinforcement"));
            }
            Ok(())
        }))?;
        Ok(())
    }
}

fn fight(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    watch(entities, tick)?;
    let ids: Vec<_> = entities.ids().collect();
    let has_room = ids.len() < 25;
    for &id in &ids {
        let sources = (entities.sources::<Aims>(id), entities.sources::<OwnedBy>(id));
        let number = observe(tick, &sources)?;
        let other = ids[(number / 64) as usize % ids.len()];
        match number % 32 {
            0 if tick.despawn_with(id, Ring(-1)) && !sources.1.is_empty() => {
                tick.emit(Happened("owner despawned"));
            }
            1 => tick.add(id, Aims(other)),
            2 if has_room => _ = tick.spawn((OwnedBy(id), Strap(number))),
            3 if has_room => _ = tick.duplicate(id),
            4 if has_room => {
                let child = tick.spawn((Aims(id), Hearts(number)));
                tick.set_parent(child, id);
                tick.emit_up(child, Ring(number));
            }
            5 => tick.remove::<Hearts>(id),
            6 => tick.remove::<Mark>(id),
            7 => tick.add(id, Knight(number)),
            8 => tick.set_layer(id, number / 64 % 3),
            9 => tick.emit_up(id, Ring(number)),
            10 => {
                let options = TimerOptions::new().repeat().owned_by(id);
                let fuse = tick.emit_after_with(0.35, Ring(number), options)?;
                tick.resource_mut::<Fuses>()?.0.push(fuse);
            }
            11 => {
                if let Some(fuse) = tick.resource_mut::<Fuses>()?.0.pop() {
                    let outcome = (tick.time_left(fuse), tick.cancel_timer(fuse));
                    observe(tick, outcome)?;
                    tick.emit(Happened(if outcome.1 { "timer cancelled" } else { "timer gone" }));
                }
            }
            12..16 => {
                if let Some(aims) = entities.get_mut::<Aims>(id) {
                    aims.0 = other;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// It borrows every `Hearts`, and changes only some.
fn heal(entities: &mut Entities, tick: &mut Tick) -> Result<()> {
    type Knights<'a> = Filtered<&'a mut Hearts, With<Knight>>;
    type Others<'a> = Filtered<&'a Hearts, Without<Knight>>;
    let lucky = observe(tick, ())? % 4;
    entities.queries::<(Knights, Others)>(|(mut knights, others)| {
        let lowest = others.iter().map(|hearts| hearts.0).min().unwrap_or(1);
        for hearts in knights.iter_mut().filter(|hearts| hearts.0 % 4 == lucky) {
            hearts.0 += lowest % 3;
        }
        Ok(())
    })
}

struct Flow;

impl Subsystem for Flow {
    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|_, &Entered::<Mode>(mode), _, tick| {
            let number = observe(tick, mode)?;
            tick.spawn((StateScoped(mode), Knight(number)));
            let options = TimerOptions::new().repeat().in_state(mode);
            tick.emit_after_with(0.25, Ring(number), options)?;
            Ok(())
        });
        init.on(|_, &Exited::<Mode>(mode), entities, tick| {
            tick.emit(Happened("state exited"));
            observe(tick, (mode, entities.len())).map(drop)
        });
        init.on_addressed(Requirements::group::<Hearts>(), |_, &Ring(ring), at, entities, tick| {
            entities.get_mut::<Hearts>(at.id()).context("it is required")?.0 += 1;
            if observe(tick, (ring, &at))? % 4 == 0 {
                at.stop();
            }
            tick.emit(Happened(if at.id() == at.origin() { "addressed" } else { "risen" }));
            Ok(())
        });
        init.named("greet").on_enter(Requirements::group::<Armor>(), |_, id, _, tick| {
            if observe(tick, id)? % 3 == 0 {
                tick.remove_handler("greet")?;
                tick.emit(Happened("hook removed"));
            }
            Ok(())
        });
        init.on_exit(Requirements::group::<Aims>(), |_, id, _, tick| observe(tick, id).map(drop));
        Ok(())
    }

    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        let number = observe(tick, ())?;
        if entities.len() < 12 {
            tick.spawn_on(number % 2, Knight(number));
        }
        let mode = *tick.resource::<venus_ecs::States<Mode>>()?.current();
        match (mode, number % 12) {
            (Mode::Playing, 0) => tick.push_state(Mode::Menu),
            (Mode::Menu, 0..3) => tick.pop_state::<Mode>(),
            (Mode::Menu, 3..6) => tick.reset_state(Mode::Title),
            (Mode::Title, 0..6) => tick.set_state(Mode::Playing),
            (_, 6) => tick.remove_handler("reinforce")?,
            (_, 7..9) => tick.restore_handler("reinforce")?,
            (_, 9..) => tick.restore_handler("greet")?,
            _ => {}
        }
        Ok(())
    }
}
