//! Each player's input, as it is stored in the world.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{AXIS_1D_SIDES, AXIS_DIRECTIONS, ActionMap, Input, Phase};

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
#[component(save = "2d:players", hints(resource, internal))]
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
        Ok(self.state.now.is_down(self.action_map.bit(action, None)?))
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

    /// Returns how far the action is pressed, from 0 to 1. Only a stick or a trigger gives a value
    /// in between.
    ///
    /// # Errors
    ///
    /// Returns an error if the action wasn't declared.
    #[doc(alias("analog", "value"))]
    pub fn strength(&self, action: &str) -> Result<f32> {
        Ok(self.state.now.strength(self.action_map.bit(action, None)?))
    }

    /// Returns the direction of an axis. Keys give zero or a unit vector, even on a diagonal. A
    /// stick gives any length up to 1.
    ///
    /// # Errors
    ///
    /// Returns an error if the axis wasn't declared.
    pub fn axis(&self, name: &str) -> Result<Vec2> {
        let mut sum = Vec2::ZERO;
        for (side, direction) in AXIS_DIRECTIONS {
            sum += direction * self.state.now.strength(self.action_map.bit(name, Some(side))?);
        }
        Ok(if sum.length_squared() > 1.0 { sum.normalize() } else { sum })
    }

    /// Returns the value of a one-dimensional axis, from -1 to 1.
    ///
    /// # Errors
    ///
    /// Returns an error if the axis wasn't declared with
    /// [`Controls::axis_1d`](crate::Controls::axis_1d).
    pub fn axis_1d(&self, name: &str) -> Result<f32> {
        let [negative, positive] = AXIS_1D_SIDES.map(|side| self.action_map.bit(name, Some(side)));
        Ok(self.state.now.strength(positive?) - self.state.now.strength(negative?))
    }

    /// Returns the mouse position, in world space.
    #[doc(alias("cursor", "mouse_position"))]
    pub fn pointer(&self) -> Vec2 {
        self.state.now.pointer
    }
}
