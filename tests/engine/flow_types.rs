//! Tracked components, required components, relations and states, for the random tests.

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Title,
    Playing,
    Menu,
}

pub const MODES: [Mode; 3] = [Mode::Title, Mode::Playing, Mode::Menu];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:hearts", tracked)]
pub struct Hearts(pub i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:mark", tracked, sparse)]
pub struct Mark(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:knight", requires(Armor))]
pub struct Knight(pub i32);

/// This and `Strap` require each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:armor", requires(Hearts, Strap))]
pub struct Armor(pub i32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:strap", sparse, requires(Armor, Mark))]
pub struct Strap(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:aims", relation, tracked)]
pub struct Aims(pub EntityId);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:owned_by", relation(despawn_source))]
pub struct OwnedBy(pub EntityId);

/// A setting. It has a save name, so that only being a setting keeps it out of saves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Component)]
#[component(save = "flow:volume")]
pub struct Volume(pub i32);

/// The event that timers send, and that is addressed to entities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ring(pub i32);
