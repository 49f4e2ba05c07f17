//! What every small game needs, as plugins for [venus-2d](venus_2d). Each works without the others.
//!
//! | for | use |
//! |---|---|
//! | a title screen, save slots, pause and options | `Screens` |
//! | menus of your own | [`Ui`], [`Theme`], [`Panel`] |
//! | conversations | [`Dialogues`] |
//! | running and jumping, or walking from above | [`Controllers`] |
//! | following, shaking and fading | [`Cameras`], [`Fades`] |
//! | motion | [`Tweens`], [`Paths`], [`Particles`] |
//! | finding a way | [`Pathfinder`] |
//!
//! What affects play is saved and deterministic. Where a camera looks, fades, particles and menus are
//! only for show, and are in no save or checksum.
//!
//! The feature `app`, which is on by default, adds `Screens` and `KitFiles`, which need venus-app.
//! The feature `net` adds a lobby to the screens.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// A module imports only from the groups above its own.
mod data;
mod ease;
mod panel;
mod pathfinder;
mod setters;

mod camera;
mod fade;
mod particles;
mod path;
mod theme;
mod tween;

mod dialogue;
mod ui;

mod controllers;
#[cfg(feature = "app")]
mod files;
#[cfg(feature = "app")]
mod screens;

pub use camera::{CameraFollow, Cameras, Shake};
pub use controllers::{Controllers, Jumped, Ladder, Landed, Platformer, TopDown};
pub use dialogue::{Chose, Dialogue, DialogueEnded, Dialogues, StartDialogue};
pub use ease::Ease;
pub use fade::{Fade, Fades};
#[cfg(feature = "app")]
pub use files::KitFiles;
pub use panel::Panel;
pub use particles::{Burst, Emitter, Particles};
pub use path::{PathEnded, PathFollower, PathMode, Paths};
pub use pathfinder::{NoPath, Pathfinder};
#[cfg(feature = "app")]
pub use screens::{Screens, ShowTitle};
pub use theme::Theme;
pub use tween::{Tween, TweenEnded, TweenValue, Tweens};
pub use ui::Ui;

/// All that a game needs, including the prelude of venus-app, or without the feature `app` that of
/// venus-2d: `use venus_kit::prelude::*;`
pub mod prelude {
    #[cfg(not(feature = "app"))]
    #[doc(no_inline)]
    pub use venus_2d::{Font, Picture, Text, TextStyle, Texts, prelude::*};
    #[cfg(feature = "app")]
    #[doc(no_inline)]
    pub use venus_app::prelude::*;

    #[doc(no_inline)]
    pub use crate::{
        Burst, CameraFollow, Cameras, Chose, Controllers, Dialogue, DialogueEnded, Dialogues, Ease,
        Emitter, Fade, Fades, Jumped, Ladder, Landed, Panel, Particles, PathEnded, PathFollower,
        PathMode, Pathfinder, Paths, Platformer, Shake, StartDialogue, Theme, TopDown, Tween,
        TweenEnded, Tweens, Ui,
    };
    #[cfg(feature = "app")]
    #[doc(no_inline)]
    pub use crate::{KitFiles as _, Screens, ShowTitle};
}
