//! Runs a [venus-ecs](venus_ecs) game, from the same source on the desktop and in a browser.
//!
//! [`App`] owns the loop and the devices: the window, the graphics card, sound, gamepads and storage.
//! It hands your set-up function a [`Game`], which holds the engine.
//!
//! ```no_run
//! use venus_app::prelude::*;
//!
//! fn main() -> Result<()> {
//!     App::new("my-game").run(|game| {
//!         game.engine.add_plugin(Controls::new())?;
//!         game.on_draw(|game| {
//!             TextStyle::default().draw(&mut game.list, Depth::HUD, vec2(8.0, 8.0), "Hello");
//!             Ok(())
//!         });
//!         Ok(())
//!     })
//! }
//! ```
//!
//! | feature | adds |
//! |---|---|
//! | `sound` | sound on Linux, where building it needs libasound2-dev |
//! | `gamepads` | gamepads on Linux, where building it needs libudev-dev |
//! | `ttf` | TTF and OTF fonts |
//! | `editor` | the flags `--edit` and `--attach`, on the desktop |
//! | `net` | `Online`, which plays a game in a relay's rooms |
//!
//! On other systems and in a browser, sound and gamepads are always on.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// A module imports only from the groups above its own.
#[cfg_attr(target_family = "wasm", path = "host/browser.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "host/desktop.rs")]
mod host;

#[cfg(feature = "net")]
#[cfg_attr(target_family = "wasm", path = "host/page.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "host/no_page.rs")]
mod page;

mod flags;
mod layout;

#[cfg_attr(any(not(feature = "editor"), target_family = "wasm"), path = "editor/absent.rs")]
mod editor;

mod assets;

mod input;
mod overlay;
mod render;
mod sound;
mod storage;

mod game;

mod runner;

mod window;

mod app;

pub use app::App;
pub use assets::AssetFiles;
pub use flags::Flags;
pub use game::Game;
#[cfg(feature = "net")]
pub use game::Online;
pub use layout::{Scaling, WindowSettings};
pub use runner::Request;
pub use storage::Slot;
pub use venus_2d;
pub use venus_ecs;
#[cfg(all(feature = "editor", not(target_family = "wasm")))]
pub use venus_editor;
#[cfg(feature = "net")]
pub use venus_net;

/// All that a game needs, including the preludes of venus-2d and venus-ecs:
/// `use venus_app::prelude::*;`
pub mod prelude {
    #[doc(no_inline)]
    pub use serde::{Deserialize, Serialize};
    #[doc(no_inline)]
    pub use venus_2d::prelude::*;
    #[doc(no_inline)]
    pub use venus_2d::{
        Crushed, Font, ImportOptions, Joint, JointBroke, Music, Picture, PlayMusic, PlaySound,
        SoundLoop, Sounds, Teleported, Text, TextStyle, Texts, Volumes, WorldMap,
    };
    #[doc(no_inline)]
    pub use venus_ecs::{
        Added, Changed, Entered, Exited, Filtered, LevelEntered, LevelLeft, Levels, NotRemembered,
        Persistent, StateScoped, States, TickPhase, TimerId, TimerOptions, each_tick, on_event,
    };

    #[cfg(feature = "net")]
    #[doc(no_inline)]
    pub use crate::Online;
    #[doc(no_inline)]
    pub use crate::{
        App, AssetFiles as _, Flags, Game, Request, Scaling, Slot, WindowSettings, assets,
    };
}

/// The items that the macros expand to. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use include_dir;

    pub use crate::assets::pack::package_assets;
}
