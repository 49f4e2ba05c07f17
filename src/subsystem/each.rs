//! A subsystem made from a closure.

use std::marker::PhantomData;

use anyhow::Result;

use super::Subsystem;
use crate::commands::Tick;
use crate::query::{Group, Query};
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
