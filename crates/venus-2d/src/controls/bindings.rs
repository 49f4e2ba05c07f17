//! Which keys mean which action.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::Key;

pub const SIDES: [(&str, Vec2); 4] =
    [("up", Vec2::NEG_Y), ("left", Vec2::NEG_X), ("down", Vec2::Y), ("right", Vec2::X)];

/// The actions by bit, with their first keys. It is set-up, so that an old save gets new actions.
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct Scheme(pub Arc<[(Arc<str>, Vec<Key>)]>);

impl Scheme {
    pub fn of(world: &impl ReadResources) -> Result<&Self> {
        world.resource().ok().context("there are no controls: add the `Controls` plugin")
    }

    /// Of an action, or of one side of an axis.
    pub fn bit(&self, name: &str, side: Option<&str>) -> Result<usize> {
        let is_it = |held: &str| match side {
            Some(side) => held.rsplit_once('.') == Some((name, side)),
            None => held == name,
        };
        self.0.iter().position(|(held, _)| is_it(held)).with_context(|| {
            let (kind, all) = (side.map_or("action", |_| "axis"), Vec::from_iter(self.0.iter().map(|(name, _)| name)));
            format!("there is no {kind} {name:?}: declare it with `Controls::{kind}`, or pick from {all:?}")
        })
    }
}

/// The resource of the keys that players have chosen. It is saved with the world; to keep it apart,
/// as a setting, write it with serde and put it back after a load.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:bindings")]
pub struct Bindings(BTreeMap<u8, BTreeMap<String, Vec<Key>>>);

impl Bindings {
    /// Gives a player's action other keys. Players after the first have none until then.
    pub fn bind(
        engine: &mut Engine,
        player: u8,
        action: &str,
        keys: impl IntoIterator<Item = Key>,
    ) -> Result<()> {
        Scheme::of(engine)?.bit(action, None)?;
        let own = engine.resource_mut::<Self>()?.0.entry(player).or_default();
        own.insert(action.to_owned(), keys.into_iter().collect());
        Ok(())
    }

    /// Every action in the order declared, with the player's present keys.
    pub fn of(
        world: &impl ReadResources,
        player: u8,
    ) -> Result<impl Iterator<Item = (&str, &[Key])>> {
        let (scheme, own) = (Scheme::of(world)?, world.resource::<Self>()?.0.get(&player));
        Ok(scheme.0.iter().map(move |(action, first)| {
            let keys = own.and_then(|own| own.get(&**action)).or((player == 0).then_some(first));
            (&**action, keys.map_or(&[][..], Vec::as_slice))
        }))
    }
}
