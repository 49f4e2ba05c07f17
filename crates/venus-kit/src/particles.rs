//! Particles, which are only for show.
//!
//! An [`Emitter`] is saved, but holds nothing that changes. The particles are outside the world, in
//! pools that the subsystem and the drawer share. So no snapshot copies them, and a tick that is run
//! again leaves them alone.

mod emitter;
mod pool;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use emitter::Emitter;
use pool::Pool;
use serde::{Deserialize, Serialize};
use venus_2d::prelude::*;
use venus_ecs::{LevelEntered, Levels, TickPhase};

/// A longer jump in time is a load or a seek, and not a rollback.
const MAX_SKIPPED_TICKS: u64 = 30;

/// The event that throws the [`burst`](Emitter::burst) of a named [effect](Particles::define) at once.
/// It spawns no entity, so it leaves no trace in the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Burst {
    /// The effect's name.
    pub effect: Arc<str>,
    /// Where it is thrown from. The rotation turns the effect's direction.
    pub place: Transform,
    /// The layer on which it is drawn, which is 0 by default.
    pub layer: i32,
}

crate::setters::setters!(Burst: with_layer(layer: i32));

impl Burst {
    /// Creates the event for an effect at a position or a [`Transform`], in world space.
    pub fn new(effect: &str, place: impl Into<Transform>) -> Self {
        Self { effect: effect.into(), place: place.into(), layer: 0 }
    }
}

/// The emitters that bursts use, by name. It is a setting, so no save holds it.
#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "kit:effects", hints(resource, internal))]
struct Effects(BTreeMap<Arc<str>, Emitter>);

/// The plugin for [`Emitter`] and [`Burst`]. It adds the subsystem `"particles"`, which runs in the last
/// phase, and a drawer.
///
/// ```
/// # use venus_kit::prelude::*;
/// # let mut engine = Engine::new();
/// engine.add_plugin(Particles::new())?;
/// Particles::define(&mut engine, r##"{"sparks": {"burst": 12, "colors": ["#ffee88", "#ff440000"]}}"##)?;
/// engine.emit(Burst::new("sparks", vec2(160.0, 90.0)))?;
/// assert_eq!(Particles::count(&engine), 12);
/// # venus_ecs::anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Particles;

impl Particles {
    /// Creates the plugin, which has no settings.
    pub fn new() -> Self {
        Self
    }

    /// Defines effects from JSON that has an [`Emitter`] for each name. Those of other names stay.
    ///
    /// # Errors
    ///
    /// Returns an error if the text is invalid. Nothing is then changed.
    pub fn define(engine: &mut Engine, json: &str) -> Result<()> {
        let mut all = engine.resource::<Effects>().cloned().unwrap_or_default();
        all.0.extend(crate::data::read::<Effects>("kit:effects", json)?.0);
        engine.insert_setting(all);
        Ok(())
    }

    /// Returns the number of particles that are alive.
    pub fn count(engine: &Engine) -> usize {
        let simulation = engine.subsystem::<Simulation>();
        simulation.map_or(0, |simulation| simulation.0.borrow().pools.values().map(Pool::len).sum())
    }
}

impl Plugin for Particles {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<Emitter>()?;
        engine.register_event::<Burst>("kit:burst")?;
        let shared = Rc::default();
        let options = Options::new().phase(TickPhase::Last);
        engine.add_subsystem_with(Simulation(Rc::clone(&shared)), options)?;
        Ok(engine.add_drawer(ParticleDrawer(shared))?)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Entity(EntityId),
    Effect(Arc<str>, i32),
}

#[derive(Default)]
struct Shared {
    pools: BTreeMap<Source, Pool>,
    /// The world's tick count once the last step's tick was over, and that step's length.
    last_step: (u64, f32),
    /// Whether the world has been replaced since then.
    is_stale: bool,
    missing_effects: Vec<Arc<str>>,
    seeds: u64,
}

impl Shared {
    fn pool(&mut self, source: Source, emitter: &Emitter, layer: i32) -> &mut Pool {
        self.seeds += 1;
        let pool = self.pools.entry(source).or_insert_with(|| Pool::new(self.seeds));
        pool.configure(emitter, layer);
        pool
    }

    /// Drops the particles of a world that was replaced by one from another time.
    fn catch_up(&mut self, tick: &Tick) {
        if std::mem::take(&mut self.is_stale)
            && tick.ticks().abs_diff(self.last_step.0) > MAX_SKIPPED_TICKS
        {
            self.pools.clear();
        }
    }
}

struct Simulation(Rc<RefCell<Shared>>);

impl Subsystem for Simulation {
    fn name(&self) -> String {
        "particles".into()
    }

    fn requirements(&self) -> Requirements {
        Requirements::group::<Emitter>()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.on(|simulation, Burst { effect, place, layer }, _, tick| {
            let shared = &mut *simulation.0.borrow_mut();
            shared.catch_up(tick);
            match tick.resource::<Effects>().ok().and_then(|effects| effects.0.get(effect)) {
                _ if tick.is_rerun() => {}
                Some(emitter) => {
                    shared
                        .pool(Source::Effect(effect.clone(), *layer), emitter, *layer)
                        .burst(place);
                }
                None if shared.missing_effects.contains(effect) => {}
                None => shared.missing_effects.push(effect.clone()),
            }
            Ok(())
        });
        init.on(|simulation, _: &LevelEntered, entities, tick| {
            // The last level's snow must not go on falling in this one.
            if !tick.is_rerun() && tick.resource::<Levels>()?.present().count() == 1 {
                let stays = |source: &Source| matches!(*source, Source::Entity(id) if entities.has::<Emitter>(id));
                simulation.0.borrow_mut().pools.retain(|source, _| stays(source));
            }
            Ok(())
        });
        Ok(())
    }

    fn begin(&mut self, _: &mut Entities, tick: &mut Tick) -> Result<()> {
        let shared = &mut *self.0.borrow_mut();
        shared.catch_up(tick);
        shared.last_step = (tick.ticks() + 1, tick.dt());
        if !tick.is_rerun() {
            // An effect's pool stays, so that its next burst needs no memory.
            shared.pools.retain(|source, pool| {
                pool.advance(tick.dt()) || matches!(source, Source::Effect(..))
            });
        }
        Ok(())
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        let shared = &mut *self.0.borrow_mut();
        for (id, emitter) in group.query::<(EntityId, &Emitter)>().filter(|_| !tick.is_rerun()) {
            let pool = shared.pool(Source::Entity(id), emitter, group.layer());
            pool.emit(&Transform::in_world(group, id), tick.dt());
        }
        Ok(())
    }

    fn reload(&mut self, _: &Entities, _: &Resources) -> Result<()> {
        self.0.borrow_mut().is_stale = true;
        Ok(())
    }
}

struct ParticleDrawer(Rc<RefCell<Shared>>);

impl Drawer for ParticleDrawer {
    type Canvas = DrawList;

    fn end(&mut self, entities: &Entities, frame: &Frame, list: &mut DrawList) -> Result<()> {
        let shared = self.0.borrow();
        let effects = frame.resource::<Effects>().ok();
        for name in &shared.missing_effects {
            if effects.is_none_or(|effects| !effects.0.contains_key(name)) {
                list.warn(format!("there is no effect {name:?}: add it with `Particles::define`"));
            }
        }
        list.aim(entities);
        let (ticks, dt) = shared.last_step;
        // While the subsystem is paused, the particles stand still.
        let lag = if ticks == frame.ticks() { list.lag() * dt } else { 0.0 };
        for pool in shared.pools.values().filter(|_| !shared.is_stale) {
            pool.draw(list, frame.resource().ok(), lag);
        }
        Ok(())
    }
}
