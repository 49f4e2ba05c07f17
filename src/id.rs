//! `EntityId`, and how it is written and read.

use std::cell::RefCell;
use std::fmt;
use std::num::NonZeroU32;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Names an entity: a slot and a generation, written `4v2`.
///
/// Once the entity is gone, its id never names another. Ids kept *outside* the world are void
/// after a load or a restore, which brings back that world's ids. Ids inside components and
/// resources are saved with them, and follow their entities when a scene is spawned.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl EntityId {
    /// An id that is never live, for a field that has no entity yet. It is written `0v0`.
    pub const NONE: Self = Self::first(u32::MAX);

    /// A small number that no other live entity has, for a [`Manager`](crate::Manager) to index by.
    #[inline]
    pub fn slot(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) const fn first(index: u32) -> Self {
        Self { index, generation: NonZeroU32::MIN }
    }

    /// An id that is never live, written `7v0`. Number 0 is `NONE`.
    pub(crate) fn dangling(number: u32) -> Self {
        Self { generation: NonZeroU32::MIN.saturating_add(number), ..Self::NONE }
    }

    /// An id far beyond any world's, to stand in for another one.
    pub(crate) fn placeholder(number: usize) -> Self {
        Self { index: Self::NONE.index - 1 - number as u32, generation: NonZeroU32::MAX }
    }

    pub(crate) fn placeholder_number(self) -> Option<usize> {
        let number = (Self::NONE.index - 1).checked_sub(self.index)?;
        (self.generation == NonZeroU32::MAX).then_some(number as usize)
    }

    pub(crate) fn is_dangling(self) -> bool {
        self.index == Self::NONE.index
    }

    /// The next id of the same slot, unless its generations are used up.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { index: self.index, generation: self.generation.checked_add(1)? })
    }

    /// Takes only what `Display` writes, so that an id has one spelling.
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

    /// Its text, without the cost of `fmt`: a save writes one for each entity.
    pub(crate) fn spell(self, buffer: &mut [u8; 21]) -> &str {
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
        str::from_utf8(&buffer[start..]).expect("it is ASCII")
    }
}

impl Default for EntityId {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.spell(&mut [0; 21]))
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// As a newtype, it can be told from plain text when a save reads it back.
pub const SERDE_NAME: &str = "EntityId";

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(SERDE_NAME, self.spell(&mut [0; 21]))
    }
}

/// Turns a file's references into this world's ids.
pub trait Resolve {
    fn resolve(&self, reference: &str) -> Result<EntityId, String>;
}

thread_local! {
    // serde hands no context to a nested `Deserialize`, so a load leaves it here.
    static RESOLVER: RefCell<Option<Rc<dyn Resolve>>> = const { RefCell::new(None) };
}

/// Sends every id that `read` deserializes through `resolver`.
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

struct IdVisitor;

impl<'de> de::Visitor<'de> for IdVisitor {
    type Value = EntityId;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity's id or name, in quotes")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<EntityId, D::Error> {
        inner.deserialize_str(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<EntityId, E> {
        resolve(text).map_err(E::custom)
    }
}

/// Through the resolver that is set, if one is.
pub fn resolve(text: &str) -> Result<EntityId, String> {
    RESOLVER.with_borrow(|resolver| match resolver {
        Some(resolver) => resolver.resolve(text),
        None => EntityId::parse(text).ok_or_else(|| format!("{text:?} is not an id, such as 4v2")),
    })
}
