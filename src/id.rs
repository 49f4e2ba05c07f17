//! `EntityId`, and how it is serialized and parsed.

use std::cell::RefCell;
use std::fmt;
use std::num::NonZeroU32;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Identifies an entity by a slot index and a generation, written `4v2`.
///
/// After an entity is despawned, its id never refers to another entity, though an entity that was left
/// in a [level](crate::Engine::change_level) may come back under it. Ids kept *outside* the
/// world are invalid after a load or a restore, which brings back that world's own ids. Ids inside
/// components and resources are saved with them, and are remapped when a scene is spawned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "Entity", alias = "handle")]
pub struct EntityId {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl EntityId {
    /// An id that is never live, for a field that has no entity yet. It is written `0v0`.
    #[doc(alias = "PLACEHOLDER", alias = "DANGLING", alias = "null")]
    pub const NONE: Self = Self::first(u32::MAX);

    /// Returns a small index that no other live entity has. A [`Manager`](crate::Manager) can index
    /// its values by it.
    #[inline]
    #[doc(alias = "index")]
    pub fn slot(self) -> usize {
        self.index as usize
    }

    /// Returns the number that tells this entity from the others that have had its slot.
    #[inline]
    pub fn generation(self) -> u32 {
        self.generation.get()
    }

    /// Returns the first id of the slot at `index`.
    #[inline]
    pub(crate) const fn first(index: u32) -> Self {
        Self { index, generation: NonZeroU32::MIN }
    }

    /// Returns an id that is never live, written `7v0` for number 7. Number 0 is `NONE`.
    pub(crate) fn dangling(number: u32) -> Self {
        Self { generation: NonZeroU32::MIN.saturating_add(number), ..Self::NONE }
    }

    /// Returns an id far beyond those of any world, to temporarily replace a real one.
    pub(crate) fn placeholder(number: usize) -> Self {
        Self { index: Self::NONE.index - 1 - number as u32, generation: NonZeroU32::MAX }
    }

    /// Returns the number that was passed to `placeholder`, or `None` for an ordinary id.
    pub(crate) fn placeholder_number(self) -> Option<usize> {
        let number = (Self::NONE.index - 1).checked_sub(self.index)?;
        (self.generation == NonZeroU32::MAX).then_some(number as usize)
    }

    pub(crate) fn is_dangling(self) -> bool {
        self.index == Self::NONE.index
    }

    /// Returns the next id of the same slot, or `None` if its generations are used up.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { index: self.index, generation: self.generation.checked_add(1)? })
    }

    /// Parses an id. It accepts only what `Display` writes, so that each id has one spelling.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        fn number(digits: &[u8]) -> Option<u32> {
            if matches!(digits, [] | [b'0', _, ..]) {
                return None;
            }
            digits.iter().try_fold(0u32, |sum, &digit| {
                sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)
            })
        }
        let bytes = text.as_bytes();
        let split = bytes.iter().position(|&byte| byte == b'v')?;
        let index = number(&bytes[..split]).filter(|&index| index != Self::NONE.index)?;
        match NonZeroU32::new(number(&bytes[split + 1..])?) {
            Some(generation) => Some(Self { index, generation }),
            None => Some(Self::dangling(index)),
        }
    }

    /// Formats the id into `buffer`. This avoids the cost of `fmt`, since a save writes an id for
    /// every entity.
    pub(crate) fn format_into(self, buffer: &mut [u8; 21]) -> &str {
        str::from_utf8(self.format_bytes_into(buffer)).expect("a formatted id is ASCII")
    }

    #[inline]
    pub(crate) fn format_bytes_into(self, buffer: &mut [u8; 21]) -> &[u8] {
        let (index, generation) = match self.generation.get() {
            generation if self.is_dangling() => (generation - 1, 0),
            generation => (self.index, generation),
        };
        let mut start = buffer.len();
        let mut prepend = |byte| {
            start -= 1;
            buffer[start] = byte;
        };
        for (mut number, is_generation) in [(generation, true), (index, false)] {
            loop {
                prepend(b'0' + (number % 10) as u8);
                number /= 10;
                if number == 0 {
                    break;
                }
            }
            if is_generation {
                prepend(b'v');
            }
        }
        &buffer[start..]
    }
}

impl Default for EntityId {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.format_into(&mut [0; 21]))
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The newtype name under which an id is serialized. It lets a save's read-back check tell an id
/// from an ordinary string.
pub const SERDE_NAME: &str = "EntityId";

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SERDE_NAME, self.format_into(&mut [0; 21]))
    }
}

/// Maps the entity references in a file to this world's ids.
pub trait Resolve {
    fn resolve(&self, reference: &str) -> Result<EntityId, String>;
}

thread_local! {
    // serde passes no context to a nested `Deserialize`, so a load stores its resolver here.
    static RESOLVER: RefCell<Option<Rc<dyn Resolve>>> = const { RefCell::new(None) };
}

/// Calls `read`, and maps every id that it deserializes through `resolver`.
pub fn with_resolver<R>(resolver: Rc<dyn Resolve>, read: impl FnOnce() -> R) -> R {
    struct Reset(Option<Rc<dyn Resolve>>);
    impl Drop for Reset {
        fn drop(&mut self) {
            RESOLVER.set(self.0.take());
        }
    }
    let _reset = Reset(RESOLVER.replace(Some(resolver)));
    read()
}

impl<'de> Deserialize<'de> for EntityId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SERDE_NAME, IdVisitor)
    }
}

/// What errors say is expected in place of an id. A schema recognizes an id by it in a tagged enum.
pub const EXPECTING: &str = "an entity's id or name, in quotes";

struct IdVisitor;

impl<'de> de::Visitor<'de> for IdVisitor {
    type Value = EntityId;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(EXPECTING)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<EntityId, D::Error> {
        inner.deserialize_str(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<EntityId, E> {
        resolve(text).map_err(E::custom)
    }
}

/// Converts a reference to an id with the current resolver, or parses it if there is no resolver.
pub fn resolve(text: &str) -> Result<EntityId, String> {
    RESOLVER.with_borrow(|resolver| match resolver {
        Some(resolver) => resolver.resolve(text),
        None => EntityId::parse(text).ok_or_else(|| format!("{text:?} is not an id, such as 4v2")),
    })
}
