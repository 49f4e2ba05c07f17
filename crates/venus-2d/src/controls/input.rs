//! One player's input for one tick, which is all that enters the simulation.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};
use venus_ecs::prelude::*;

use super::ActionMap;
use crate::builders::builders;

/// The strength from which an action is down.
pub const PRESS_THRESHOLD: f32 = 0.5;

/// A gamepad has this many analogue axes. With more, an input might not fit a network packet.
const MAX_STRENGTHS: usize = 6;

/// One player's input for one tick. It takes at most 32 bytes, so it is cheap to record or send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// One bit for each action that is down, in the order of declaration.
    pub actions: u64,
    /// The mouse position, in world space.
    pub pointer: Vec2,
    #[serde(default)]
    strengths: Strengths,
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
        Ok(Self::default().with_actions(bits))
    }

    /// Sets how far an action is pressed, from 0 to 1, as a stick or a trigger would. It is down
    /// from 0.5 on.
    ///
    /// # Errors
    ///
    /// Fails as [`holding`](Self::holding) does.
    pub fn with_strength(
        mut self,
        world: &impl ReadResources,
        action: &str,
        strength: f32,
    ) -> Result<Self> {
        self.set(ActionMap::of(world)?.bit(action, None)?, strength >= PRESS_THRESHOLD, strength);
        Ok(self)
    }

    /// Makes this the player's input from the next tick on. It is sent through a channel, so
    /// recordings and undo treat it as part of that tick.
    pub fn send(self, engine: &mut Engine, player: u8) {
        // Sending can't fail, because the engine holds the receiver.
        let _ = engine.sender().send(PlayerInput(player, self));
    }

    pub(super) fn set(&mut self, bit: usize, is_down: bool, strength: f32) {
        self.actions = self.actions & !(1 << bit) | u64::from(is_down) << bit;
        self.strengths.set(bit as u8, (strength * 255.0).round() as u8);
    }

    pub(super) fn is_down(&self, bit: usize) -> bool {
        self.actions >> bit & 1 == 1
    }

    pub(super) fn strength(&self, bit: usize) -> f32 {
        match self.strengths.iter().find(|&(other, _)| usize::from(other) == bit) {
            Some((_, strength)) => f32::from(strength) / 255.0,
            None => self.is_down(bit).into(),
        }
    }
}

/// Text leaves out empty strengths, so that a game without a gamepad keeps its checksums. A binary
/// format can't leave out a field.
impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_short = serializer.is_human_readable() && self.strengths == Strengths::default();
        let mut fields = serializer.serialize_struct("Input", if is_short { 2 } else { 3 })?;
        fields.serialize_field("actions", &self.actions)?;
        fields.serialize_field("pointer", &self.pointer)?;
        if is_short {
            fields.skip_field("strengths")?;
        } else {
            fields.serialize_field("strengths", &self.strengths)?;
        }
        fields.end()
    }
}

/// The actions that are partly pressed, each as its bit and a strength from 1 to 254. They are
/// sorted, and followed by zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "BTreeMap<u8, u8>", try_from = "BTreeMap<u8, u8>")]
struct Strengths([(u8, u8); MAX_STRENGTHS]);

impl Strengths {
    fn iter(self) -> impl Iterator<Item = (u8, u8)> {
        self.0.into_iter().filter(|&(_, strength)| strength > 0)
    }

    /// If there are too many, the last actions lose their strengths, and are only up or down.
    fn set(&mut self, bit: u8, strength: u8) {
        let old = std::mem::take(self);
        let before = old.iter().filter(|&(other, _)| other < bit);
        let after = old.iter().filter(|&(other, _)| other > bit);
        let own = (1..u8::MAX).contains(&strength).then_some((bit, strength));
        for (slot, entry) in self.0.iter_mut().zip(before.chain(own).chain(after)) {
            *slot = entry;
        }
    }
}

impl From<Strengths> for BTreeMap<u8, u8> {
    fn from(strengths: Strengths) -> Self {
        strengths.iter().collect()
    }
}

impl TryFrom<BTreeMap<u8, u8>> for Strengths {
    type Error = String;

    fn try_from(map: BTreeMap<u8, u8>) -> Result<Self, String> {
        let mut strengths = Self::default();
        for (&bit, &strength) in &map {
            strengths.set(bit, strength);
        }
        if strengths.iter().count() < map.len() {
            return Err(format!("an input has at most {MAX_STRENGTHS} strengths, from 1 to 254"));
        }
        Ok(strengths)
    }
}

#[derive(Serialize, Deserialize)]
pub struct PlayerInput(pub u8, pub Input);
