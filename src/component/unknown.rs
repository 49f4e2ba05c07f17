//! A value whose type this build lacks, kept as its JSON.

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use hashbrown::HashMap;

use super::{Component, ComponentId, Dense, Descriptor, History, Saving};

/// Descriptors last as long as the process, so files mustn't be able to make ever more.
pub const MAX_UNKNOWN_NAMES: usize = 1024;
pub const MAX_UNKNOWN_NAME_BYTES: usize = 256;

#[derive(Clone)]
pub struct Unknown {
    pub descriptor: &'static Descriptor,
    pub json: Arc<str>,
}

impl Unknown {
    /// `None` past the limits. A `version` of `None` is whichever the type's own build has.
    pub fn describe(name: &str, version: Option<u32>) -> Option<&'static Descriptor> {
        type Known = HashMap<(String, Option<u32>), &'static Descriptor>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (name.to_owned(), version);
        if let Some(descriptor) = known.get(&key) {
            return Some(descriptor);
        }
        if known.len() >= MAX_UNKNOWN_NAMES || name.len() > MAX_UNKNOWN_NAME_BYTES {
            return None;
        }
        let name = &*name.to_owned().leak();
        let saving = Saving::Kept(name, version);
        let descriptor = Descriptor {
            id: ComponentId::fresh(),
            ..Descriptor::of::<Self>(saving, &History::NONE)
        };
        Some(known.entry(key).or_insert(Box::leak(Box::new(descriptor))))
    }
}

impl Component for Unknown {
    type __Storage = Dense;

    fn __id() -> ComponentId {
        ComponentId::look_up::<Self>()
    }

    fn __describe() -> Descriptor {
        Descriptor::of::<Self>(Saving::Transient, &History::NONE)
    }

    fn __own_descriptor(&self) -> Option<&'static Descriptor> {
        Some(self.descriptor)
    }

    fn __debug(&self) -> Option<&dyn fmt::Debug> {
        Some(self)
    }
}

impl fmt::Debug for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{:?}: {}}}", self.descriptor.name(), self.json)
    }
}
