//! Component ids and descriptors: what the engine knows about a component type at run time.

use std::any::{TypeId, type_name};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use hashbrown::HashMap;
use serde::Serialize;

use super::heap_size::heap_size_of;
use super::probe::MakeDefault;
use super::{
    AnyStore, Component, OnTargetDespawn, Required, StorageKind, Store, Versions, is_sparse,
};

/// A small index for a component type. It differs from run to run, so it must never decide an
/// order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);

#[derive(Default)]
struct Ids {
    by_type: HashMap<TypeId, ComponentId>,
    /// What each id was given at run time, if anything.
    given: Vec<Option<Given>>,
}

/// What `register_as` supplies in place of the derive.
#[derive(Clone, Copy)]
struct Given {
    name: &'static str,
    heap_size: fn(&dyn Component) -> usize,
}

static IDS: LazyLock<RwLock<Ids>> = LazyLock::new(RwLock::default);

static GIVEN_NAME_COUNT: AtomicU32 = AtomicU32::new(0);

/// Returns how many types have been given a save name at run time.
#[inline]
pub fn given_name_count() -> u32 {
    GIVEN_NAME_COUNT.load(Ordering::Acquire)
}

fn ids() -> RwLockReadGuard<'static, Ids> {
    IDS.read().unwrap_or_else(PoisonError::into_inner)
}

fn ids_mut() -> RwLockWriteGuard<'static, Ids> {
    IDS.write().unwrap_or_else(PoisonError::into_inner)
}

impl ComponentId {
    /// Returns the id of `T`, and allocates it on first use.
    pub fn look_up<T: 'static>() -> Self {
        Self::of_type(TypeId::of::<T>())
    }

    fn of_type(type_id: TypeId) -> Self {
        let known = ids().by_type.get(&type_id).copied();
        known.unwrap_or_else(|| {
            let id = Self::allocate();
            *ids_mut().by_type.entry(type_id).or_insert(id)
        })
    }

    pub(crate) fn allocate() -> Self {
        let given = &mut ids_mut().given;
        given.push(None);
        Self(given.len() as u32 - 1)
    }

    /// Gives a save name to `T`, whose id this must be.
    pub(crate) fn set_save_name<T: Component + Serialize>(self, name: &'static str) {
        ids_mut().given[self.index()] = Some(Given { name, heap_size: heap_size_of::<T> });
        GIVEN_NAME_COUNT.fetch_add(1, Ordering::Release);
    }

    pub(super) fn given_heap_size(self) -> Option<fn(&dyn Component) -> usize> {
        Some(ids().given[self.index()]?.heap_size)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Caches one type's id, in a static that the derive declares.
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

/// How a save treats a component type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saving {
    Saved(&'static str),
    /// The type is unknown to this build. Its values are written back unchanged, with their
    /// version.
    Unknown(&'static str, Option<u32>),
    /// The type is declared in data, with these numeric fields.
    Declared(&'static str, &'static [&'static str]),
    Transient,
    Unregistered,
}

#[derive(Clone, Copy)]
pub struct Descriptor {
    pub(crate) id: ComponentId,
    pub(crate) type_name: &'static str,
    pub(crate) saving: Saving,
    pub(crate) versions: &'static Versions,
    /// Whether the type is left out of a table's key, as sparse and managed types are.
    pub(crate) sparse: bool,
    pub(crate) managed: bool,
    pub(crate) tracked: bool,
    pub(crate) relation: Option<OnTargetDespawn>,
    pub(crate) requires: &'static [Required],
    pub(crate) default: Option<MakeDefault>,
    pub(crate) new_store: fn(Self) -> Box<dyn AnyStore>,
}

impl Saving {
    fn name(self) -> Option<&'static str> {
        match self {
            Self::Saved(name) | Self::Unknown(name, _) | Self::Declared(name, _) => Some(name),
            Self::Transient | Self::Unregistered => None,
        }
    }
}

impl Descriptor {
    pub fn of<T: Component + Clone>(
        saving: Saving,
        versions: &'static Versions,
        default: Option<MakeDefault>,
    ) -> Self {
        let descriptor = Self {
            id: T::__id(),
            type_name: type_name::<T>(),
            saving,
            versions,
            sparse: is_sparse::<T>(),
            managed: T::__Storage::MANAGED,
            tracked: T::__is_tracked(),
            relation: T::__relation(),
            requires: T::__requires(),
            default,
            new_store: |descriptor| Box::new(Store::<T>::new(descriptor)),
        };
        descriptor.with_registered_name()
    }

    /// Returns the descriptor with any save name that was registered after it was created.
    #[inline]
    pub(crate) fn with_registered_name(mut self) -> Self {
        if self.saving == Saving::Unregistered
            && let Some(Given { name, .. }) = ids().given[self.id.index()]
        {
            self.saving = Saving::Saved(name);
        }
        self
    }

    pub(crate) fn name(&self) -> &'static str {
        self.saving.name().unwrap_or(self.type_name)
    }

    /// Returns a declared component's field names, or an empty slice for any other component.
    pub(crate) fn fields(&self) -> &'static [&'static str] {
        if let Saving::Declared(_, fields) = self.saving { fields } else { &[] }
    }

    /// Describes where the type comes from, for errors about two types with the same name.
    pub(crate) fn origin(&self) -> String {
        match self.saving {
            Saving::Unknown(_, Some(version)) => format!("unknown values of version {version}"),
            Saving::Unknown(_, None) => "unknown values without a version".to_owned(),
            Saving::Declared(_, fields) => format!("a declaration of {fields:?}"),
            _ => self.type_name.to_owned(),
        }
    }
}
