//! What must be the same for all sides.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::event::Mismatch;
use crate::settings::SharedSettings;

/// venus-2d saves the keys that a player has chosen with the world, unless the game makes them a setting.
const BINDINGS: &str = "2d:bindings";
/// With more, a fingerprint wouldn't fit a packet.
const MAX_TYPES: usize = 1200;

/// Returns a world without what belongs to this machine.
pub fn shared_part(mut world: Snapshot) -> Snapshot {
    world.omit_resource(BINDINGS);
    world
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The version of each type, by a hash of its name, and sorted by that. A type that only one build
    /// links is no difference.
    versions: Vec<([u8; 4], u8)>,
    declarations: u32,
    settings: u32,
    /// The checksum of the world that the session started with.
    pub world: u64,
}

impl Fingerprint {
    pub fn of(engine: &Engine, world: &Snapshot, shared: &SharedSettings) -> Result<Self> {
        let (mut versions, mut declarations) = (Vec::new(), Vec::new());
        for info in engine.types() {
            if info.is_declared {
                declarations.push((info.name, info.default));
            } else {
                versions.push((hash(&info.name)?.to_le_bytes(), info.version as u8));
            }
        }
        versions.sort_unstable();
        versions.truncate(MAX_TYPES);
        let checksum = shared_part(world.clone()).checksum();
        Ok(Self {
            versions,
            declarations: hash(&declarations)?,
            settings: hash(shared)?,
            world: checksum.context("peers compare saves, so the world must be saveable")?,
        })
    }

    /// Where players may join, the worlds may differ, because one side sends its own to the others.
    pub fn mismatch(&self, other: &Self, shared: &SharedSettings) -> Option<Mismatch> {
        let has_other_version = |(name, version): &([u8; 4], u8)| {
            let found = self.versions.binary_search_by_key(name, |&(name, _)| name);
            found.is_ok_and(|index| self.versions[index].1 != *version)
        };
        if self.declarations != other.declarations || other.versions.iter().any(has_other_version) {
            Some(Mismatch::Components)
        } else if self.settings != other.settings {
            Some(Mismatch::Settings)
        } else {
            (self.world != other.world && !shared.allows_joining).then_some(Mismatch::State)
        }
    }
}

fn hash(value: &impl Serialize) -> Result<u32> {
    Ok(xxh3_64(&postcard::to_stdvec(value)?) as u32)
}

#[cfg(test)]
mod tests {
    use venus_ecs::Engine;

    use crate::event::Mismatch;
    use crate::fingerprint::Fingerprint;
    use crate::settings::Settings;

    /// Builds that differ in their types can't be linked into one test, so this makes up their lists.
    #[test]
    fn only_the_types_that_both_builds_have_are_compared() {
        let (engine, shared) = (Engine::new(), Settings::player(0, [1]).shared);
        let own = Fingerprint::of(&engine, &engine.snapshot(), &shared).unwrap();
        let (mut smaller, mut newer) = (own.clone(), own.clone());
        smaller.versions.remove(0);
        newer.versions[1].1 += 1;
        assert_eq!(own.mismatch(&smaller, &shared).or(smaller.mismatch(&own, &shared)), None);
        assert_eq!(smaller.mismatch(&newer, &shared), Some(Mismatch::Components));
    }
}
