//! The mapping from keys to actions.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::Key;

pub const AXIS_DIRECTIONS: [(&str, Vec2); 4] =
    [("up", Vec2::NEG_Y), ("left", Vec2::NEG_X), ("down", Vec2::Y), ("right", Vec2::X)];

/// The declared actions in the order of their bits, with their default keys. This is configuration
/// and isn't saved, so an old save gains new actions.
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct ActionMap(pub Arc<[(Arc<str>, Vec<Key>)]>);

impl ActionMap {
    pub fn of(world: &impl ReadResources) -> Result<&Self> {
        world.resource().ok().context("there are no controls: add the `Controls` plugin")
    }

    /// Returns the bit of an action, or of one side of an axis.
    pub fn bit(&self, name: &str, side: Option<&str>) -> Result<usize> {
        let is_match = |action: &str| match side {
            Some(side) => action.rsplit_once('.') == Some((name, side)),
            None => action == name,
        };
        self.0.iter().position(|(action, _)| is_match(action)).with_context(|| {
            let kind = if side.is_some() { "axis" } else { "action" };
            let declared: Vec<_> = self.0.iter().map(|(name, _)| name).collect();
            format!("there is no {kind} {name:?}: declare it with `Controls::{kind}`, or pick from {declared:?}")
        })
    }
}

/// The resource that holds the keys that players have chosen in place of the defaults.
///
/// It is saved with the world. To keep it as a separate setting, serialize it with serde and insert
/// it again after a load.
#[doc(alias = "KeyMap")]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:bindings")]
pub struct Bindings(BTreeMap<u8, BTreeMap<String, Vec<Key>>>);

impl Bindings {
    /// Replaces the keys of one player's action. Only player 0 has default keys, so the others have
    /// none until you bind them.
    ///
    /// # Errors
    ///
    /// Returns an error if the action wasn't declared, or the [`Controls`](crate::Controls) plugin
    /// is missing.
    #[doc(alias("rebind", "remap"))]
    pub fn bind(
        engine: &mut Engine,
        player: u8,
        action: &str,
        keys: impl IntoIterator<Item = Key>,
    ) -> Result<()> {
        ActionMap::of(engine)?.bit(action, None)?;
        let overrides = engine.resource_mut::<Self>()?.0.entry(player).or_default();
        overrides.insert(action.to_owned(), keys.into_iter().collect());
        Ok(())
    }

    /// Iterates over all actions in the order of declaration, each with the player's current keys.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn of(
        world: &impl ReadResources,
        player: u8,
    ) -> Result<impl Iterator<Item = (&str, &[Key])>> {
        let (action_map, overrides) =
            (ActionMap::of(world)?, world.resource::<Self>()?.0.get(&player));
        Ok(action_map.0.iter().map(move |(action, default_keys)| {
            let keys = overrides
                .and_then(|overrides| overrides.get(&**action))
                .or((player == 0).then_some(default_keys));
            (&**action, keys.map_or(&[][..], Vec::as_slice))
        }))
    }
}
