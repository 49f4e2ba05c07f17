//! Collisions, sprites, text, controls and tile maps for [venus-ecs](venus_ecs).
//!
//! [`Physics`], [`Sprites`], [`Controls`], [`Sounds`], [`Texts`] and [`TileMaps`] are plugins, and each works
//! without the others. Lengths are in pixels, y points down, and angles are in radians, clockwise. Create a
//! component with a constructor and `with_` methods, and change it later through its fields.
//!
//! ```
//! use venus_2d::prelude::*;
//!
//! let mut engine = Engine::new();
//! engine.add_plugin(Physics::new().gravity(vec2(0.0, 900.0)))?;
//! engine.spawn((Transform::at(0.0, 100.0), Collider::rect(200.0, 20.0)));
//! let ball = engine.spawn((Transform::at(0.0, 0.0), Collider::circle(8.0), Body::dynamic()));
//! for _ in 0..60 {
//!     engine.step(1.0 / 60.0)?;
//! }
//! assert!(engine.get::<Body>(ball).is_some_and(Body::is_grounded));
//! # venus_ecs::anyhow::Ok(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod assets;
mod builders;
mod controls;
mod drawing;
mod geometry;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
mod import;
#[cfg(feature = "ldtk")]
mod ldtk;
mod numbers;
mod physics;
mod properties;
mod sound;
mod sprites;
mod text;
#[cfg(feature = "tiled")]
mod tiled;
mod tiles;
mod transform;
#[cfg(feature = "window")]
pub mod window;

pub use assets::Assets;
pub use controls::{Action, Bindings, Controls, Devices, Input, Key, Pad, Phase};
#[cfg(feature = "png")]
pub use drawing::Painter;
#[cfg(any(feature = "png", feature = "window"))]
pub use drawing::images::Images;
pub use drawing::{
    Camera, Color, Depth, DrawList, Framing, Lens, Parallax, Picture, Pixels, Quad, Teleported,
    Viewport,
};
pub use geometry::{BroadPhase, Polygon, Rect, Shape};
pub use glam;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
pub use import::{ImportOptions, Region, WorldLevel, WorldMap};
pub use physics::{
    Body, BodyKind, Collider, ColliderOutlines, Contact, ContactBegan, ContactEnded, Contacts,
    Crushed, Gravity, Joint, JointBroke, JointKind, Motor, Physics, RayHit, Space, Spring,
};
pub use properties::{Class, Properties, Property};
pub use sound::{Music, PlayMusic, PlaySound, SoundLoop, Sounds, Volumes};
pub use sprites::{
    Clip, ClipEnded, Direction, Part, Sheet, SheetFrame, Sheets, Slice, Sprite, Sprites,
};
pub use text::{Font, Fonts, Text, TextStyle, Texts};
#[cfg(feature = "tiled")]
pub use tiled::TiledMap;
pub use tiles::{Orientation, RenderOrder, Stagger, Tile, TileInfo, TileMap, TileMaps, Tileset};
pub use transform::Transform;

/// The types that most games need, including venus-ecs's prelude: `use venus_2d::prelude::*;`
pub mod prelude {
    #[doc(no_inline)]
    pub use glam::{IVec2, Vec2, ivec2, vec2};
    #[doc(no_inline)]
    pub use venus_ecs::prelude::*;

    #[cfg(feature = "png")]
    #[doc(no_inline)]
    pub use crate::Painter;
    #[cfg(feature = "tiled")]
    #[doc(no_inline)]
    pub use crate::TiledMap;
    #[doc(no_inline)]
    pub use crate::{
        Action, Assets, Bindings, Body, Camera, Clip, ClipEnded, Collider, ColliderOutlines, Color,
        Contact, ContactBegan, ContactEnded, Contacts, Controls, Depth, Devices, DrawList, Gravity,
        Input, Key, Lens, Pad, Parallax, Part, Phase, Physics, Rect, Shape, Sheet, Sheets, Space,
        Sprite, Sprites, Tile, TileInfo, TileMap, TileMaps, Tileset, Transform,
    };
}
