//! A confirmed world with its roster, from which another side can go on.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::fingerprint::shared_part;
use crate::roster::Roster;

/// The sender's frame waits for the compression, and a higher level gains little on a save.
const COMPRESSION_LEVEL: u8 = 2;
/// No game runs this long, and sums of ticks below it can't overflow.
const MAX_TICK: u64 = 1 << 48;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// The random number that the game was given when it began.
    pub game: u32,
    pub tick: u64,
    pub roster: Roster,
    checksum: u64,
    /// The compressed save, unless the receiver started with the same world.
    save: Option<Vec<u8>>,
}

impl Checkpoint {
    /// `known` is the checksum of the world that the receiver has.
    pub fn encode(
        (game, tick, roster): (u32, u64, Roster),
        world: &Snapshot,
        known: u64,
    ) -> Result<Vec<u8>> {
        let world = shared_part(world.clone());
        let checksum = world.checksum()?;
        let text = (checksum != known).then(|| world.serialize()).transpose()?;
        let save = text.map(|text| compress_to_vec(text.as_bytes(), COMPRESSION_LEVEL));
        Ok(postcard::to_stdvec(&Self { game, tick, roster, checksum, save })?)
    }

    /// Gives the engine the checkpoint's world. After an error, the engine is unchanged.
    ///
    /// A load keeps the resources that the save doesn't name, so it begins at `initial`, the world
    /// that the session started with.
    pub fn load(bytes: &[u8], engine: &mut Engine, initial: &Snapshot) -> Result<Self> {
        let checkpoint: Self = postcard::from_bytes(bytes).context("it is damaged")?;
        ensure!(checkpoint.tick < MAX_TICK, "it is damaged");
        let before = engine.snapshot();
        engine.restore(initial);
        checkpoint.load_save(engine).inspect_err(|_| engine.restore(&before))?;
        Ok(checkpoint)
    }

    fn load_save(&self, engine: &mut Engine) -> Result<()> {
        if let Some(save) = &self.save {
            let limit = engine.save_settings().max_bytes;
            let text = match decompress_to_vec_with_limit(save, limit) {
                Ok(text) => text,
                Err(error) if error.status == TINFLStatus::HasMoreOutput => {
                    return Err(too_large(limit));
                }
                Err(_) => bail!("it is damaged"),
            };
            engine.deserialize(str::from_utf8(&text)?)?;
        }
        ensure!(
            shared_part(engine.snapshot()).checksum()? == self.checksum,
            "it has another checksum here: set every side up with the same saved resources"
        );
        Ok(())
    }
}

pub fn too_large(limit: usize) -> venus_ecs::anyhow::Error {
    anyhow!("it has more than {limit} bytes: raise `max_bytes` in the save settings")
}
