//! What users decide about saves.

use std::collections::BTreeSet;

use venus_ecs_macros::Component;

/// Leaves a whole entity, such as a spark, out of saves.
///
/// After a load it is dead. Its place in the order and its id are then missed, so a game with such
/// entities doesn't go on byte for byte as it would have.
#[derive(Clone, Copy, Debug, Default, Component)]
#[component(transient)]
pub struct Transient;

pub const DEFAULT_MAX_DEPTH: usize = 128;

/// How an engine saves and loads. A save keeps to the limits too, so what is written will load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveSettings {
    /// Whether a save reads each value back, and refuses one that comes back changed. On at first.
    pub read_back: bool,
    /// Whether a load keeps components and resources of unknown names, for a save to write back.
    /// Off at first: they are an error.
    pub keep_unknown: bool,
    /// Whether entities remember their prefab, through a load or `spawn_prefab`, and a save
    /// writes them as what differs from it: for levels. Off at first: each is written whole.
    pub keep_prefabs: bool,
    /// Save names that the game has given up on purpose. A load leaves their values out.
    pub dropped: BTreeSet<String>,
    /// The largest file, in bytes; 1 GiB at first.
    pub max_bytes: usize,
    /// How deeply a value may nest, counting each `Some` and newtype; 128 at first.
    pub max_depth: usize,
    /// How many id slots a file may count but not list, as when lines were deleted by hand;
    /// 1,000,000 at first. Each takes 12 bytes.
    pub max_unlisted_ids: usize,
    /// How often a recording stores a checksum, which costs a save; 1 at first, and 0 for never.
    pub ticks_per_checksum: u32,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self {
            read_back: true,
            keep_unknown: false,
            keep_prefabs: false,
            dropped: BTreeSet::new(),
            max_bytes: 1 << 30,
            max_depth: DEFAULT_MAX_DEPTH,
            max_unlisted_ids: 1_000_000,
            ticks_per_checksum: 1,
        }
    }
}
