//! Recognizes a `serde_json::Value` that is being deserialized.
//!
//! A `Value` would turn NaN and `Some(None)` into null, so it must get them as they are written.
//! typetag erases the visitor's type, which leaves only its description of what it expects.

use std::sync::LazyLock;

use serde::de::{Deserialize, Deserializer, Expected, Visitor};

use crate::json::JsonError;

#[cold]
pub fn is_json_value(visitor: &dyn Expected) -> bool {
    // The description comes from the linked serde_json, so its wording doesn't matter.
    static DESCRIPTION: LazyLock<Option<String>> = LazyLock::new(|| {
        serde_json::Value::deserialize(Describe).err().map(|description| description.to_string())
    });
    DESCRIPTION.as_deref() == Some(&visitor.to_string())
}

/// Fails with the visitor's description as its message.
struct Describe;

impl<'de> Deserializer<'de> for Describe {
    type Error = JsonError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, JsonError> {
        Err(JsonError::new(&visitor as &dyn Expected))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
