//! The game's data. Each save name is a key in `level.json`.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

pub const GROUND: i32 = 0;
pub const SKY: i32 = 1;

/// A moving disc with a diameter of one unit.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "body")]
pub struct Body {
    pub kind: Kind,
    pub position: [f32; 2],
    pub velocity: [f32; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Car,
    Plane,
}

#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "health")]
pub struct Health(pub i32);

/// A rectangle of scenery.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "tile")]
pub struct Tile {
    pub terrain: Terrain,
    pub position: [f32; 2],
    pub size: [f32; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Terrain {
    Grass,
    Cloud,
}

/// The resource that holds the size of the world. Its edges wrap around, but nothing collides
/// across them.
#[derive(Clone, Serialize, Deserialize, Component)]
#[component(save = "arena")]
pub struct Arena(pub [f32; 2]);

impl Default for Arena {
    fn default() -> Self {
        Self([78.0, 40.0])
    }
}
