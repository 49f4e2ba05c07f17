//! Packs an input into a fixed number of bytes for ggrs.
//!
//! The size is fixed because ggrs splits a spectator's packet into equal parts. Bytes are used
//! because ggrs checks a prediction with `==`, for which 0.0 equals -0.0 and a NaN equals nothing.

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use venus_ecs::anyhow::{Context, Result, anyhow};

const MAX_INPUT_BYTES: usize = 32;

/// A serialized input. The default value stands for the input type's own default.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct PackedInput {
    is_set: bool,
    bytes: [u8; MAX_INPUT_BYTES],
}

impl PackedInput {
    pub fn pack<I: Default + Serialize>(input: &I) -> Result<Self> {
        let bytes = encode(input)?;
        Ok(if bytes == encode(&I::default())? {
            Self::default()
        } else {
            Self { is_set: true, bytes }
        })
    }

    pub fn unpack<I: Default + DeserializeOwned>(&self) -> Result<I> {
        if !self.is_set {
            return Ok(I::default());
        }
        postcard::from_bytes(&self.bytes).with_context(encoding_error::<I>)
    }
}

/// Checks that the input type survives a round trip, so that a bad type fails at the start.
pub fn check<I: Default + Serialize + DeserializeOwned>() -> Result<()> {
    PackedInput { is_set: true, bytes: encode(&I::default())? }.unpack::<I>().map(drop)
}

fn encode<I: Serialize>(input: &I) -> Result<[u8; MAX_INPUT_BYTES]> {
    let mut bytes = [0; MAX_INPUT_BYTES];
    match postcard::to_slice(input, &mut bytes) {
        Ok(_) => Ok(bytes),
        Err(postcard::Error::SerializeBufferFull) => Err(anyhow!(
            "an input of type {} takes more than {MAX_INPUT_BYTES} bytes: send less, such as bits for buttons",
            type_name::<I>()
        )),
        Err(error) => Err(error).with_context(|| encoding_error::<I>()),
    }
}

fn encoding_error<I>() -> String {
    format!(
        "an input of type {} can't be sent: all peers need the same type, with no flattened, tagged or untagged part",
        type_name::<I>()
    )
}
