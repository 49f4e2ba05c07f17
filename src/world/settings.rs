//! The settings that control saving and loading, and the `Transient` marker.

use std::collections::BTreeSet;

use venus_ecs_macros::Component;

/// A marker component that leaves a whole entity, such as a spark, out of saves.
///
/// The entity doesn't exist after a load. That changes iteration order and the ids that are
/// allocated later, so a loaded game with such entities doesn't continue byte for byte as the
/// original would have.
#[derive(Clone, Copy, Debug, Default, Component)]
#[component(transient)]
pub struct Transient;

pub const DEFAULT_MAX_DEPTH: usize = 128;

/// Controls how an engine saves and loads. Saves obey the limits too, so any file that is written
/// can be loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveSettings {
    /// Whether a save reads each value back, and fails if one comes back changed. On by default.
    pub read_back: bool,
    /// Whether a load keeps components and resources with unknown names, so that a save can write
    /// them back. Off by default, which makes an unknown name an error.
    pub keep_unknown: bool,
    /// Whether entities from a load or `spawn_prefab` remember their prefab, so that a save writes
    /// only their differences from it. This is meant for levels. Off by default, which writes each
    /// entity in full.
    pub keep_prefabs: bool,
    /// Save names that the game has deliberately stopped using. A load skips their values.
    pub dropped: BTreeSet<String>,
    /// The maximum size of a file, in bytes. The default is 1 GiB.
    pub max_bytes: usize,
    /// The maximum nesting depth of a value, counting each `Some` and newtype. The default is 128.
    pub max_depth: usize,
    /// The maximum number of id slots that a file may count but not list, as happens when lines are
    /// deleted by hand. Each takes 12 bytes. The default is 1,000,000.
    pub max_unlisted_ids: usize,
    /// The number of ticks between a recording's checksums, each of which costs as much as a save.
    /// The default is 1, and 0 turns checksums off.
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
