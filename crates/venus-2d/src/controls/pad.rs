//! Each player's input, as the world has it.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use super::{Phase, SIDES, Scheme};

use crate::builders::builders;

/// All that one player does in one tick: 16 bytes, to be recorded or sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// A bit for each action that is down, in the order declared.
    pub actions: u64,
    /// The mouse, in the world.
    pub pointer: Vec2,
}

builders!(Input {
    with_actions => actions: u64,
    with_pointer => pointer: Vec2,
});

impl Input {
    /// With these actions down: for a bot, or a test.
    pub fn holding<'a>(
        world: &impl ReadResources,
        actions: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let scheme = Scheme::of(world)?;
        let actions = actions
            .into_iter()
            .try_fold(0, |bits, name| scheme.bit(name, None).map(|bit| bits | 1 << bit))?;
        Ok(Self { actions, pointer: Vec2::ZERO })
    }

    /// Makes it the player's input from the next tick on. It goes through a channel, so it is part
    /// of that tick to a recording and to undo.
    pub fn send(self, engine: &mut Engine, player: u8) {
        // The engine holds the other end.
        let _ = engine.sender().send(PlayerInput(player, self));
    }
}

#[derive(Serialize, Deserialize)]
pub struct PlayerInput(pub u8, pub Input);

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

/// What one player is doing in this tick. It borrows nothing. A name that wasn't declared is an error.
#[derive(Clone, Debug)]
pub struct Pad {
    scheme: Scheme,
    state: State,
}

impl Pad {
    /// A player who has sent no input does nothing.
    pub fn of(world: &impl ReadResources, player: u8) -> Result<Self> {
        let scheme = Scheme::of(world)?.clone();
        Ok(Self {
            scheme,
            state: world.resource::<Players>()?.0.get(&player).copied().unwrap_or_default(),
        })
    }

    /// Whether the action is down.
    pub fn held(&self, action: &str) -> Result<bool> {
        Ok(self.is_down(self.scheme.bit(action, None)?))
    }

    /// Whether it is down, and wasn't in the tick before.
    pub fn pressed(&self, action: &str) -> Result<bool> {
        Ok(self.state.phase(self.scheme.bit(action, None)?) == Some(Phase::Pressed))
    }

    /// Whether it is up, and wasn't in the tick before.
    pub fn released(&self, action: &str) -> Result<bool> {
        Ok(self.state.phase(self.scheme.bit(action, None)?) == Some(Phase::Released))
    }

    /// Where the axis points: of length 1, diagonals too, or 0.
    pub fn axis(&self, name: &str) -> Result<Vec2> {
        let mut sum = Vec2::ZERO;
        for (side, direction) in SIDES {
            if self.is_down(self.scheme.bit(name, Some(side))?) {
                sum += direction;
            }
        }
        Ok(sum.normalize_or_zero())
    }

    /// The mouse, in the world.
    pub fn pointer(&self) -> Vec2 {
        self.state.now.pointer
    }

    fn is_down(&self, bit: usize) -> bool {
        self.state.now.actions >> bit & 1 == 1
    }
}
