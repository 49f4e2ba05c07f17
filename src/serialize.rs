//! The registry of saved types, and the save file.

mod census;
mod codec;
mod compare;
mod config;
mod document;
mod file;
mod ids;
mod instances;
mod links;
mod load;
mod migrate;
mod outline;
mod prefab;
mod read_back;
mod references;
mod registry;
mod save;
mod scene;
mod settings;
mod single;
mod stand_ins;
mod values;

pub use codec::Codec;
pub use compare::compare;
pub use config::declare;
pub use file::{read_log, read_text, write_whole};
pub use instances::Instance;
pub use load::load_world;
pub use prefab::{build, define, define_from_text, outline as prefab_outline};
pub use registry::{all_codecs, register, register_as};
pub use save::{checksum, hash, save_scene, save_unchecked, save_world};
pub use scene::{Scene, SceneOptions, read_scene};
pub use settings::{SaveSettings, Transient};
pub use single::{
    bad_value, check_syntax, codec_of, from_json, live_references, read_value, split_path, to_json,
    write_value,
};

/// The number under `"venus"`.
const FORMAT: u32 = 1;
