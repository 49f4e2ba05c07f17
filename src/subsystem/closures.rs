//! Subsystems that are made from closures.

use std::marker::PhantomData;

use anyhow::Result;

use super::{Init, Subsystem};
use crate::commands::Tick;
use crate::query::{Entities, Group, Query};
use crate::schedule::Requirements;

/// Returns a subsystem that calls `step` for each entity that matches the query `Q`.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Height(f32);
/// # #[derive(Clone, Component)] struct Anchored;
/// # let mut engine = Engine::new();
/// engine.add_subsystem(each::<(&mut Height, Without<Anchored>)>("sink", |(height, _), tick| {
///     height.0 -= tick.dt();
///     Ok(())
/// }))?;
/// # anyhow::Ok(())
/// ```
#[doc(alias("system", "for_each"))]
pub fn each<Q: Query + 'static>(
    name: &str,
    step: impl FnMut(Q::Item<'_>, &mut Tick) -> Result<()> + 'static,
) -> impl Subsystem {
    Each { name: name.to_owned(), step, query: PhantomData::<Q> }
}

struct Each<Q, F> {
    name: String,
    step: F,
    query: PhantomData<Q>,
}

impl<Q, F> Subsystem for Each<Q, F>
where
    Q: Query + 'static,
    F: FnMut(Q::Item<'_>, &mut Tick) -> Result<()> + 'static,
{
    fn name(&self) -> String {
        self.name.clone()
    }

    fn requirements(&self) -> Requirements {
        Requirements::of_query::<Q>()
    }

    fn step(&mut self, group: &mut Group, tick: &mut Tick) -> Result<()> {
        // `for_each` uses `fold`, which iterates one archetype table at a time. `try_for_each` does
        // not.
        let mut result = Ok(());
        group.query_mut::<Q>().for_each(|item| {
            if result.is_ok() {
                result = (self.step)(item, tick);
            }
        });
        result
    }
}

/// Returns a subsystem that calls `run` once in each tick, with all entities.
///
/// ```
/// # use venus_ecs::{each_tick, prelude::*};
/// # #[derive(Clone, Component)] struct Coin;
/// # struct Won;
/// # let mut engine = Engine::new();
/// engine.add_subsystem(each_tick("victory", |entities, tick| {
///     if entities.query::<&Coin>().next().is_none() {
///         tick.emit(Won);
///     }
///     Ok(())
/// }))?;
/// # anyhow::Ok(())
/// ```
#[doc(alias = "system")]
pub fn each_tick(
    name: &str,
    run: impl FnMut(&mut Entities, &mut Tick) -> Result<()> + 'static,
) -> impl Subsystem {
    EachTick { name: name.to_owned(), run }
}

struct EachTick<F> {
    name: String,
    run: F,
}

impl<F: FnMut(&mut Entities, &mut Tick) -> Result<()> + 'static> Subsystem for EachTick<F> {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn begin(&mut self, entities: &mut Entities, tick: &mut Tick) -> Result<()> {
        (self.run)(entities, tick)
    }
}

/// Returns a subsystem that only calls `handler` for each event of type `E`. The handler has the
/// same name, for [`remove_handler`](crate::Engine::remove_handler).
///
/// ```
/// # use venus_ecs::{on_event, prelude::*};
/// # #[derive(Clone, Component)] struct Score(u32);
/// # let mut engine = Engine::new();
/// struct Collected(u32);
///
/// engine.add_subsystem(on_event("scoring", |&Collected(points), _entities, tick| {
///     tick.resource_mut::<Score>()?.0 += points;
///     Ok(())
/// }))?;
/// # anyhow::Ok(())
/// ```
#[doc(alias("observer", "add_observer"))]
pub fn on_event<E: 'static>(
    name: &str,
    handler: impl FnMut(&E, &mut Entities, &mut Tick) -> Result<()> + 'static,
) -> impl Subsystem {
    OnEvent { name: name.to_owned(), handler, event: PhantomData }
}

struct OnEvent<E, F> {
    name: String,
    handler: F,
    event: PhantomData<E>,
}

impl<E: 'static, F> Subsystem for OnEvent<E, F>
where
    F: FnMut(&E, &mut Entities, &mut Tick) -> Result<()> + 'static,
{
    fn name(&self) -> String {
        self.name.clone()
    }

    fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
        init.named(&self.name)
            .on(|this, event, entities, tick| (this.handler)(event, entities, tick));
        Ok(())
    }
}
