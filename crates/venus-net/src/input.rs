//! An input as ggrs sees it: bytes of one size.
//!
//! ggrs splits a spectator's packet into equal parts, and checks a guess with `==`, to which 0.0 and
//! -0.0 are the same and a NaN is never right.

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use venus_ecs::anyhow::{Context, Result, anyhow};

const MOST_BYTES: usize = 32;

/// Its default stands for the input's own.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Packed {
    is_set: bool,
    bytes: [u8; MOST_BYTES],
}

impl Packed {
    pub fn of<I: Default + Serialize>(input: &I) -> Result<Self> {
        let bytes = bytes_of(input)?;
        Ok(if bytes == bytes_of(&I::default())? {
            Self::default()
        } else {
            Self { is_set: true, bytes }
        })
    }

    pub fn unpack<I: Default + DeserializeOwned>(&self) -> Result<I> {
        match self.is_set {
            true => postcard::from_bytes(&self.bytes).with_context(|| unreadable::<I>()),
            false => Ok(I::default()),
        }
    }
}

/// Fails at the start for a type that would fail later.
pub fn check<I: Default + Serialize + DeserializeOwned>() -> Result<()> {
    Packed { is_set: true, bytes: bytes_of(&I::default())? }.unpack::<I>().map(drop)
}

fn bytes_of<I: Serialize>(input: &I) -> Result<[u8; MOST_BYTES]> {
    let mut bytes = [0; MOST_BYTES];
    match postcard::to_slice(input, &mut bytes) {
        Ok(_) => Ok(bytes),
        Err(postcard::Error::SerializeBufferFull) => Err(anyhow!(
            "an input of type {} takes more than {MOST_BYTES} bytes: send less, such as bits for buttons",
            type_name::<I>()
        )),
        Err(error) => Err(error).with_context(|| unreadable::<I>()),
    }
}

fn unreadable<I>() -> String {
    format!(
        "an input of type {} can't travel: all peers need the same type, with no flattened, tagged or untagged part",
        type_name::<I>()
    )
}
