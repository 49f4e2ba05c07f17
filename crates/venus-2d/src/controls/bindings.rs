//! The mapping from keys to actions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::Key;

pub const AXIS_DIRECTIONS: [(&str, Vec2); 4] =
    [("up", Vec2::NEG_Y), ("left", Vec2::NEG_X), ("down", Vec2::Y), ("right", Vec2::X)];
pub const AXIS_1D_SIDES: [&str; 2] = ["negative", "positive"];

/// An action, with its default keys.
#[derive(Debug)]
pub struct DeclaredAction {
    pub name: Arc<str>,
    keys: Vec<Key>,
    gamepad_keys: Vec<Key>,
}

impl DeclaredAction {
    pub fn new(name: &str, keys: Vec<Key>) -> Self {
        let gamepad_keys = keys.iter().copied().filter(|key| key.is_gamepad()).collect();
        Self { name: name.into(), keys, gamepad_keys }
    }
}

/// Iterates over the keys that trigger an action. The axis `"move"` follows the left stick and the
/// D-pad unless it has other gamepad buttons, so that every game can be steered with a gamepad.
pub fn triggers<'a>(action: &str, keys: &'a [Key]) -> impl Iterator<Item = Key> + use<'a> {
    let implied: &[Key] = match action {
        _ if keys.iter().any(|key| key.is_gamepad()) => &[],
        "move.up" => &[Key::LeftStickUp, Key::DPadUp],
        "move.left" => &[Key::LeftStickLeft, Key::DPadLeft],
        "move.down" => &[Key::LeftStickDown, Key::DPadDown],
        "move.right" => &[Key::LeftStickRight, Key::DPadRight],
        _ => &[],
    };
    keys.iter().chain(implied).copied()
}

/// The declared actions in the order of their bits, with their default keys. This is configuration
/// and isn't saved, so an old save gains new actions.
#[derive(Clone, Debug, Component)]
#[component(transient)]
pub struct ActionMap(pub Arc<[DeclaredAction]>);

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
        self.0.iter().position(|action| is_match(&action.name)).with_context(|| {
            let (kind, method) = match side {
                Some(side) if AXIS_1D_SIDES.contains(&side) => ("one-dimensional axis", "axis_1d"),
                Some(_) => ("axis", "axis"),
                None => ("action", "action"),
            };
            let declared: Vec<_> = self.0.iter().map(|action| &action.name).collect();
            format!("there is no {kind} {name:?}: declare it with `Controls::{method}`, or pick from {declared:?}")
        })
    }
}

/// The resource that holds the keys that players have chosen in place of the defaults.
///
/// It is saved with the world, unless it is made a [setting](Engine::insert_setting), as venus-app
/// does.
#[doc(alias = "KeyMap")]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "2d:bindings", hints(resource, internal))]
pub struct Bindings(BTreeMap<u8, BTreeMap<String, Vec<Key>>>);

impl Bindings {
    /// Replaces the keys of one player's action. Only player 0 has default keys on the keyboard and
    /// the mouse, so the others have none there until you bind them.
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

    /// Gives all of one player's actions their default keys again.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn reset(engine: &mut Engine, player: u8) -> Result<()> {
        engine.resource_mut::<Self>()?.0.remove(&player);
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
        Ok(action_map.0.iter().map(move |action| {
            let chosen = overrides.and_then(|overrides| overrides.get(&*action.name));
            let default = if player == 0 { &action.keys } else { &action.gamepad_keys };
            (&*action.name, chosen.unwrap_or(default).as_slice())
        }))
    }

    /// Like [`of`](Self::of), but it also lists the left stick and the D-pad, which the axis `"move"`
    /// follows unless it has other gamepad buttons.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn effective(world: &impl ReadResources, player: u8) -> Result<Vec<(String, Vec<Key>)>> {
        let actions = Self::of(world, player)?;
        Ok(actions.map(|(name, keys)| (name.to_owned(), triggers(name, keys).collect())).collect())
    }

    /// Returns a sentence for each key that a player has chosen, and that triggers another action
    /// too. The defaults may share a key on purpose, so they are never reported.
    ///
    /// ```
    /// # use venus_2d::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.add_plugin(Controls::new().action("jump", [Key::Space]))?;
    /// Bindings::bind(&mut engine, 0, "jump", [Key::W])?;
    /// assert_eq!(Bindings::conflicts(&engine)?, [r#"W is bound to both "jump" and "move.up""#]);
    /// # venus_ecs::anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn conflicts(world: &impl ReadResources) -> Result<Vec<String>> {
        let overrides = &world.resource::<Self>()?.0;
        // The keyboard is shared, but each player has their own gamepad.
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for player in BTreeSet::from_iter(overrides.keys().copied().chain([0])) {
            for (declared, (action, keys)) in
                ActionMap::of(world)?.0.iter().zip(Self::of(world, player)?)
            {
                for key in BTreeSet::from_iter(triggers(action, keys)) {
                    let is_default = (player == 0 || key.is_gamepad())
                        && triggers(action, &declared.keys).any(|default| default == key);
                    let owner = key.is_gamepad().then_some(player);
                    users.entry((key, owner)).or_default().push((is_default, player, action));
                }
            }
        }
        let describe = |&(_, player, action): &(bool, u8, &str)| match player {
            0 => format!("{action:?}"),
            _ => format!("player {player}'s {action:?}"),
        };
        let mut conflicts = Vec::new();
        for ((key, _), mut users) in users {
            users.sort_unstable();
            if let [chosen @ (false, ..), others @ ..] = &users[..] {
                conflicts.extend(others.iter().map(|other| {
                    format!("{key:?} is bound to both {} and {}", describe(chosen), describe(other))
                }));
            }
        }
        Ok(conflicts)
    }
}
