//! The registry of saved types, and saves, scenes and prefabs.
//!
//! The registry maps each save name to a `Codec`, which writes and reads that type's values as JSON.
//! `save` writes a world, `load` reads one or a scene, and `prefab` builds entities from templates.
//!
//! Invariants:
//! - A save that is written without an error loads again. It keeps to the loader's limits, and reads
//!   each value back unless that is turned off.
//! - A load reads and checks the whole file before it changes the world.
//! - Equal worlds give equal bytes, whatever the order of hashes, component ids or empty tables. A
//!   checksum is the hash of those bytes.

mod codec;
mod compare;
mod direct;
mod file;
mod handling;
mod load;
mod migrate;
mod placeholders;
mod prefab;
mod read_back;
mod registry;
mod remap;
mod remembered;
mod save;
mod value;

pub use codec::Codec;
pub use compare::compare;
pub use direct::Direct;
pub use file::{decode_log, read_text, write_atomically};
pub use load::{
    Arrival, FileEntity, LoadResult, PreparedScene, Scene, SceneOptions, TOO_MANY_SLOTS,
    load_recorded, load_world, read_level, read_scene, read_values, with_json,
};
pub use prefab::{
    Instance, blame_prefab, build, define, define_from_text, errors as prefab_errors,
    outline as prefab_json,
};
pub use registry::{
    Lookup, Registration, all_codecs, current_name, look_up, register, register_as,
};
pub use remap::{Remap, remap_ids};
pub use remembered::{ReadChange, StoredValues, read_records, write_change};
pub use save::{checksum, hash, rows, save_scene, save_unchecked, save_world};
pub use value::{
    bad_value, check_syntax, codec_of, container_depth, from_json, ignored_field_error,
    live_references, path_and_reason, read_container, read_unchecked, read_value, split_path,
    to_checked_json, to_json, write_value,
};

/// The number under `"venus"`.
const FORMAT: u32 = 1;
