//! The registry of saved types, and the save file.

mod document;
mod file;
mod ids;
mod load;
mod outline;
mod read_back;
mod registry;
mod save;
mod scene;

pub use file::{read_text, write_whole};
pub use load::load_world;
pub use save::save_world;
pub use scene::{Scene, spawn_scene};

/// The number under `"venus"`.
const FORMAT: u32 = 1;

/// How an engine saves and loads. A save keeps to the limits too, so what is written will load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveSettings {
    /// Whether a save reads each value back, and refuses one that comes back changed. On at first.
    pub read_back: bool,
    /// The largest file, in bytes; 1 GiB at first.
    pub max_bytes: usize,
    /// How deeply a value may nest, counting each `Some` and newtype; 128 at first.
    pub max_depth: usize,
    /// How many id slots a file may count but not list, as when lines were deleted by hand;
    /// 1,000,000 at first. Each takes 12 bytes.
    pub max_unlisted_ids: usize,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self { read_back: true, max_bytes: 1 << 30, max_depth: 128, max_unlisted_ids: 1_000_000 }
    }
}
