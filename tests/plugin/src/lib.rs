//! A plugin in a crate of its own.
#![forbid(unsafe_code)]

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "poison")]
pub struct Poison(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "antidote")]
pub struct Antidote(pub u32);

/// Each tick, takes this much off every `Poison`.
pub struct Cure(pub u32);

impl Plugin for Cure {
    fn build(self, engine: &mut Engine) -> Result<()> {
        venus_ecs::register::<Poison>()?;
        engine.insert_resource(Antidote(self.0));
        engine.add_subsystem(each::<&mut Poison>("cure", |poison, tick| {
            poison.0 = poison.0.saturating_sub(tick.resource::<Antidote>()?.0);
            Ok(())
        }))?;
        Ok(())
    }
}
