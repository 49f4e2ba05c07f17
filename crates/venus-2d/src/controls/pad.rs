//! Each player's input, as it is stored in the world.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{AXIS_DIRECTIONS, ActionMap, Phase};

use crate::builders::builders;

/// One player's input for one tick. It takes 16 bytes, so it is cheap to record or send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// One bit for each action that is down, in the order of declaration.
    pub actions: u64,
    /// The mouse position, in world space.
    pub pointer: Vec2,
}

builders!(Input {
    with_actions => actions: u64,
    with_pointer => pointer: Vec2,
});

impl Input {
    /// Creates an input with these actions down, for a bot or a test.
    ///
    /// # Errors
    ///
    /// Returns an error if an action wasn't declared, or the [`Controls`](crate::Controls) plugin
    /// is missing.
    pub fn holding<'a>(
        world: &impl ReadResources,
        actions: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let action_map = ActionMap::of(world)?;
        let mut bits = 0;
        for name in actions {
            bits |= 1 << action_map.bit(name, None)?;
        }
        Ok(Self { actions: bits, pointer: Vec2::ZERO })
    }

    /// Makes this the player's input from the next tick on. It is sent through a channel, so
    /// recordings and undo treat it as part of that tick.
    pub fn send(self, engine: &mut Engine, player: u8) {
        // Sending can't fail, because the engine holds the receiver.
        let _ = engine.sender().send(PlayerInput(player, self));
    }
}

#[derive(Serialize, Deserialize)]
pub struct PlayerInput(pub u8, pub Input);

/// One player's actions in the previous tick, and inputs for this tick and the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub before: u64,
    pub now: Input,
    pub next: Input,
}

impl State {
    pub fn phase(&self, bit: usize) -> Option<Phase> {
        match [self.before, self.now.actions].map(|bits| bits >> bit & 1 == 1) {
            [false, false] => None,
            [false, true] => Some(Phase::Pressed),
            [true, true] => Some(Phase::Held),
            [true, false] => Some(Phase::Released),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize, Component)]
#[component(save = "2d:players")]
pub struct Players(pub BTreeMap<u8, State>);

/// One player's input in the current tick, read by the names of actions. It doesn't borrow the
/// world.
#[doc(alias = "ActionState")]
#[derive(Clone, Debug)]
pub struct Pad {
    action_map: ActionMap,
    state: State,
}

impl Pad {
    /// Returns the player's input. If the player has sent none, no action is down.
    ///
    /// # Errors
    ///
    /// Returns an error if the [`Controls`](crate::Controls) plugin is missing.
    pub fn of(world: &impl ReadResources, player: u8) -> Result<Self> {
        let action_map = ActionMap::of(world)?.clone();
        Ok(Self {
            action_map,
            state: world.resource::<Players>()?.0.get(&player).copied().unwrap_or_default(),
        })
    }

    /// Returns whether the action is down.
    ///
    /// # Errors
    ///
    /// Returns an error if the action wasn't declared.
    #[doc(alias = "is_down")]
    pub fn held(&self, action: &str) -> Result<bool> {
        Ok(self.is_down(self.action_map.bit(action, None)?))
    }

    /// Returns whether the action went down in this tick.
    ///
    /// # Errors
    ///
    /// Returns an error if the action wasn't declared.
    #[doc(alias = "just_pressed")]
    pub fn pressed(&self, action: &str) -> Result<bool> {
        Ok(self.state.phase(self.action_map.bit(action, None)?) == Some(Phase::Pressed))
    }

    /// Returns whether the action was released in this tick.
    ///
    /// # Errors
    ///
    /// Returns an error if the action wasn't declared.
    #[doc(alias = "just_released")]
    pub fn released(&self, action: &str) -> Result<bool> {
        Ok(self.state.phase(self.action_map.bit(action, None)?) == Some(Phase::Released))
    }

    /// Returns the direction of an axis. It is either zero or a unit vector, even on a diagonal.
    ///
    /// # Errors
    ///
    /// Returns an error if the axis wasn't declared.
    pub fn axis(&self, name: &str) -> Result<Vec2> {
        let mut sum = Vec2::ZERO;
        for (side, direction) in AXIS_DIRECTIONS {
            if self.is_down(self.action_map.bit(name, Some(side))?) {
                sum += direction;
            }
        }
        Ok(sum.normalize_or_zero())
    }

    /// Returns the mouse position, in world space.
    #[doc(alias("cursor", "mouse_position"))]
    pub fn pointer(&self) -> Vec2 {
        self.state.now.pointer
    }

    fn is_down(&self, bit: usize) -> bool {
        self.state.now.actions >> bit & 1 == 1
    }
}
