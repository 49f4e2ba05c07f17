//! The registry of saved types, and the save file.

mod census;
mod codec;
mod document;
mod file;
mod ids;
mod load;
mod migrate;
mod outline;
mod read_back;
mod references;
mod registry;
mod save;
mod scene;
mod settings;
mod values;

pub use file::{read_text, write_whole};
pub use load::load_world;
pub use registry::{register, register_as};
pub use save::{checksum, save_scene, save_world};
pub use scene::{Scene, SceneOptions, spawn_scene};
pub use settings::{SaveSettings, Transient};

/// The number under `"venus"`.
const FORMAT: u32 = 1;
