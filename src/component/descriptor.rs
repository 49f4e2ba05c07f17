//! What the engine knows of a component type at run time.

use std::any::{TypeId, type_name};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, PoisonError, RwLock};

use hashbrown::HashMap;

use super::{AnyStore, Component, Storage, Store};

/// A small index for a component type. It differs from run to run, so it must decide no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    pub fn look_up<T: 'static>() -> Self {
        static KNOWN: LazyLock<RwLock<HashMap<TypeId, u32>>> = LazyLock::new(RwLock::default);
        let key = TypeId::of::<T>();
        if let Some(&index) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Self(index);
        }
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        let next = known.len() as u32;
        Self(*known.entry(key).or_insert(next))
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Remembers one type's id, in a static that the derive declares.
pub struct IdCache(AtomicU32);

impl IdCache {
    const UNSET: u32 = u32::MAX;

    #[expect(clippy::new_without_default, reason = "only statics are built, and need a const fn")]
    pub const fn new() -> Self {
        Self(AtomicU32::new(Self::UNSET))
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> ComponentId {
        match self.0.load(Ordering::Relaxed) {
            Self::UNSET => self.fill::<T>(),
            index => ComponentId(index),
        }
    }

    #[cold]
    fn fill<T: 'static>(&self) -> ComponentId {
        let id = ComponentId::look_up::<T>();
        self.0.store(id.0, Ordering::Relaxed);
        id
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    Saved(&'static str),
    Transient,
    Unregistered,
}

#[derive(Clone, Copy)]
pub struct Descriptor {
    pub(crate) id: ComponentId,
    pub(crate) type_name: &'static str,
    pub(crate) saving: Saving,
    /// Whether it lies outside a table's key.
    pub(crate) loose: bool,
    pub(crate) new_store: fn() -> Box<dyn AnyStore>,
}

impl Descriptor {
    pub fn of<T: Component + Clone>(saving: Saving) -> Self {
        Self {
            id: T::__id(),
            type_name: type_name::<T>(),
            saving,
            loose: <T::__Storage as Storage<T>>::LOOSE,
            new_store: || Box::new(Store::<T>::new()),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        match self.saving {
            Saving::Saved(name) => name,
            _ => self.type_name,
        }
    }
}

/// One for each type with a save name. typetag can't list its own names.
pub struct Registration(pub fn() -> Descriptor);

inventory::collect!(Registration);
