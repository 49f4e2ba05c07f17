//! Packs an input into bytes.
//!
//! Predictions are checked on the bytes, because for `==` 0.0 equals -0.0 and a NaN equals nothing.

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use venus_ecs::anyhow::{Context, Result, anyhow};

const MAX_INPUT_BYTES: usize = 32;

/// A serialized input. With no bytes, it stands for the input type's own default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<u8>", try_from = "Vec<u8>")]
pub struct PackedInput {
    length: u8,
    bytes: [u8; MAX_INPUT_BYTES],
}

impl PackedInput {
    pub fn pack<I: Default + Serialize>(input: &I) -> Result<Self> {
        let packed = encode(input)?;
        Ok(if packed == encode(&I::default())? { Self::default() } else { packed })
    }

    pub fn unpack<I: Default + DeserializeOwned>(&self) -> Result<I> {
        if self.length == 0 {
            return Ok(I::default());
        }
        postcard::from_bytes(&self.bytes).with_context(encoding_error::<I>)
    }
}

impl From<PackedInput> for Vec<u8> {
    fn from(input: PackedInput) -> Self {
        input.bytes[..input.length.into()].to_vec()
    }
}

impl TryFrom<Vec<u8>> for PackedInput {
    type Error = &'static str;

    fn try_from(given: Vec<u8>) -> Result<Self, Self::Error> {
        let mut bytes = [0; MAX_INPUT_BYTES];
        bytes.get_mut(..given.len()).ok_or("the input is too long")?.copy_from_slice(&given);
        Ok(Self { length: given.len() as u8, bytes })
    }
}

/// Checks that the input type survives a round trip, so that a bad type fails at the start.
pub fn check<I: Default + Serialize + DeserializeOwned>() -> Result<()> {
    encode(&I::default())?.unpack::<I>().map(drop)
}

fn encode<I: Serialize>(input: &I) -> Result<PackedInput> {
    let mut bytes = [0; MAX_INPUT_BYTES];
    match postcard::to_slice(input, &mut bytes) {
        Ok(used) => Ok(PackedInput { length: used.len() as u8, bytes }),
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
