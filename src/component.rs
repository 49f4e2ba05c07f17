//! The `Component` trait, the descriptor of a component type, and the store that holds its values.
//!
//! The derive implements `Component` and describes the type with a `Descriptor`: its id, its save
//! name, its versions, and how to create its store. A `Store<T>` holds every value of one type, in
//! one column for each archetype table. Code that doesn't know `T` uses it as a `dyn AnyStore`.
//!
//! A type has one of three storage kinds:
//! - Dense: the type is part of a table's key, and its column has a value in every row.
//! - Sparse: the type is not part of the key. Its column holds options, and may end early.
//! - Managed: the values live in the user's `Manager`. To tables, the type counts as sparse.
//!
//! Invariants:
//! - A `ComponentId` differs from run to run, so it must never decide an order.
//! - Any code that returns `&mut` to a value, or replaces one, must set its dirty flag and tell
//!   the store's `Watchers`. Otherwise undo, change detection or a relation misses the write.

#[doc(hidden)]
mod annotations;
#[doc(hidden)]
mod descriptor;
mod heap_size;
mod level_traits;
mod pool;
#[doc(hidden)]
mod probe;
#[doc(hidden)]
mod required;
mod runtime;
mod storage_kind;
mod store;
#[doc(hidden)]
mod versions;

use std::any::Any;
use std::fmt;

pub use annotations::{Annotations, Hint, Member};
pub use descriptor::{ComponentId, Descriptor, IdCache, Saving, given_name_count};
pub use heap_size::{allocation, heap_size, shared_allocation, vec_bytes};
pub use level_traits::{Merge, MergeFns, Positioned};
pub use pool::Pools;
pub use probe::{
    Probe, TypeProbe, WithDebug, WithDefault, WithDigest, WithoutDebug, WithoutDefault,
    WithoutDigest,
};
pub use required::{Required, add_required_values, all_required};
pub use runtime::{DeclaredValue, RuntimeType, runtime_descriptor, unknown, unknown_json};
pub use storage_kind::{ColumnCell, Dense, Managed, Manager, Sparse, StorageKind};
pub use store::{
    ABSENT, AnyStore, CellOf, Column, Copies, DeclaredStore, DirtyBits, Journal, LinkIndex,
    Location, ManagerOf, OnTargetDespawn, Store, TableId, TableRows, Touch, Watchers, is_sparse,
    is_watched,
};
pub use versions::{Versions, migrate};

use crate::error::short_type_name;
use crate::id::EntityId;

/// Data that is attached to an entity, or stored once for the whole world as a resource.
///
/// Derive it for any `Clone + Send + Sync + 'static` type. It can't be implemented by hand.
///
/// | attribute | what a save does |
/// |---|---|
/// | `#[component(save = "name")]` | writes it under that name; needs serde's derives |
/// | `#[component(transient)]` | leaves it out, on purpose |
/// | neither | fails, and names the type, unless [`register_as`](crate::register_as) named it |
///
/// | attribute | storage |
/// |---|---|
/// | none | dense columns, the fastest to iterate |
/// | `#[component(sparse)]` | for values that are often added and removed, which then moves no row |
/// | `#[component(manager = Type)]` | your own [`Manager`](crate::Manager) |
/// | `#[component(pooled)]` | with any of those: `fresh` reuses the buffers of removed values |
///
/// A `transient` component or a relation is sparse, unless it has a manager.
///
/// | attribute | behaviour |
/// |---|---|
/// | `#[component(tracked)]` | subsystems can find its changes, with [`Changed`](crate::Changed) and [`Added`](crate::Added) |
/// | `#[component(requires(A, B))]` | spawning or adding it also adds the default `A` and `B`, if they are missing |
/// | `#[component(relation)]` | its `EntityId` field links two entities: see [`Relation`] |
/// | `#[component(position)]` | levels move entities through it: see [`Positioned`] |
/// | `#[component(merge)]` | it says itself how levels remember changes to it: see [`Merge`] |
///
/// When a saved type changes, add `formerly = "old name"`, or `version = 2, migrate(1 = function)`
/// with a `fn(Old) -> anyhow::Result<New>` from each old version to the next.
///
/// A saved type's [`Schema`](crate::Schema) has its doc comments, and those of its fields and
/// variants. These attributes add to it:
///
/// | attribute | what the schema gets |
/// |---|---|
/// | `#[component(range = 0.0..=1.0)]` on a field | that range as a hint, which a load doesn't enforce |
/// | `#[component(name)]` or `#[component(name = literal)]` on a field | a hint of that name |
/// | `#[component(hints(resource))]` | a hint on the whole type, in any of the forms that a field's has |
/// | `#[component(nested(Type))]` | the doc comments and hints of a `Type` inside this one, which must derive `Component` too |
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use venus_ecs::prelude::*;
///
/// #[derive(Clone, Serialize, Deserialize, Component)]
/// #[component(save = "health")]
/// struct Health(i32);
///
/// let boxed: Box<dyn Component> = Box::new(Health(3));
/// assert_eq!(boxed.name(), "health");
/// assert_eq!(format!("{boxed:?}"), r#"{"health":3}"#);
/// ```
///
/// # Heap size
///
/// For its budget, the undo history estimates a value's heap memory by serializing it. Replace that
/// estimate with `#[component(heap_size = function)]` if the type has no save name, or if its clones
/// share memory. The function is a `fn(&Self, Option<&Self>) -> usize`. It receives a value and, if
/// there is one, the same entity's or resource's value on the other side of an undo step. It returns
/// the bytes of heap memory that the first doesn't share with the second.
///
/// ```
/// # use std::sync::Arc;
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// #[component(transient, heap_size = Canvas::heap_size)]
/// struct Canvas { pixels: Arc<[u8]>, zoom: f32 }
///
/// impl Canvas {
///     fn heap_size(&self, other: Option<&Self>) -> usize {
///         let is_shared = other.is_some_and(|other| Arc::ptr_eq(&self.pixels, &other.pixels));
///         if is_shared { 0 } else { self.pixels.len() }
///     }
/// }
///
/// let mut engine = Engine::new();
/// let id = engine.spawn(Canvas { pixels: vec![0; 100_000].into(), zoom: 1.0 });
/// engine.start_history(1 << 20);
/// engine.edit("zoom", |engine| engine.get_mut::<Canvas>(id).unwrap().zoom = 2.0);
/// assert!(engine.history_bytes() < 1000);
/// engine.edit("delete", |engine| engine.despawn(id));
/// assert!(engine.history_bytes() > 100_000);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(Clone, Component)]` to the type, or wrap it in a struct that has it"
)]
#[doc(alias = "Resource", alias = "singleton")]
pub trait Component: Any + Send + Sync + Erased {
    #[doc(hidden)]
    type __Storage: StorageKind<Self>
    where
        Self: Sized;

    #[doc(hidden)]
    fn __id() -> ComponentId
    where
        Self: Sized;

    #[doc(hidden)]
    fn __describe() -> Descriptor
    where
        Self: Sized;

    #[doc(hidden)]
    fn __annotations() -> Annotations
    where
        Self: Sized,
    {
        Annotations::default()
    }

    /// For a pooled type, returns a function that makes its first argument equal to its second, and
    /// keeps the first one's buffers.
    #[doc(hidden)]
    #[inline(always)]
    fn __reset() -> Option<fn(&mut Self, &Self)>
    where
        Self: Sized,
    {
        None
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __is_tracked() -> bool
    where
        Self: Sized,
    {
        false
    }

    /// For a tracked type that can be serialized, returns a hash of what a save would hold.
    #[doc(hidden)]
    fn __digest(&self) -> Option<u64> {
        None
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __requires() -> &'static [Required]
    where
        Self: Sized,
    {
        &[]
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __relation() -> Option<OnTargetDespawn>
    where
        Self: Sized,
    {
        None
    }

    /// For a relation, returns its target.
    #[doc(hidden)]
    fn __target(&self) -> Option<EntityId> {
        None
    }

    #[doc(hidden)]
    fn __set_target(&mut self, _target: EntityId) {}

    #[doc(hidden)]
    fn __position(&self) -> Option<[f32; 2]> {
        None
    }

    #[doc(hidden)]
    fn __set_position(&mut self, _position: [f32; 2]) {}

    #[doc(hidden)]
    fn __merge_fns(&self) -> Option<MergeFns> {
        None
    }

    /// Returns the value's descriptor, if its component type is only known at run time.
    #[doc(hidden)]
    fn __runtime_descriptor(&self) -> Option<&Descriptor> {
        None
    }

    /// Calls the type's `heap_size` function, if it has one.
    #[doc(hidden)]
    fn __heap_size(&self, _other: Option<&dyn Component>) -> Option<usize> {
        None
    }

    #[doc(hidden)]
    fn __debug(&self) -> Option<&dyn fmt::Debug>;

    #[doc(hidden)]
    fn __saved(&self) -> Option<&dyn Saved> {
        None
    }
}

/// A component type with `#[component(tracked)]`, which implements this trait. See
/// [`Changed`](crate::Changed).
#[diagnostic::on_unimplemented(
    message = "the changes of `{Self}` are not tracked",
    note = "add `#[component(tracked)]` to the type"
)]
pub trait TrackedComponent: Component {}

/// A component that links its entity, the source, to another entity, the target.
///
/// `#[component(relation)]` implements this for a struct with one `EntityId` field. Add, change and
/// remove a link like any other component. [`sources`](crate::Engine::sources) finds the links that
/// lead to an entity. A relation is sparse, so it splits no archetype table.
///
/// | attribute | when the target is despawned |
/// |---|---|
/// | `#[component(relation)]` | the source loses the component |
/// | `#[component(relation(despawn_source))]` | the source is despawned too |
///
/// ```
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// #[component(relation(despawn_source))]
/// struct OwnedBy(EntityId);
///
/// let mut engine = Engine::new();
/// let knight = engine.spawn(());
/// let sword = engine.spawn(OwnedBy(knight));
/// assert_eq!(engine.sources::<OwnedBy>(knight), [sword]);
///
/// engine.despawn(knight);
/// assert!(!engine.contains(sword));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    note = "add `#[component(relation)]` to the type"
)]
#[doc(alias = "Relationship")]
pub trait Relation: Component {}

/// The components that typetag writes and reads by name.
#[cfg_attr(not(target_family = "wasm"), typetag::serde)]
#[cfg_attr(target_family = "wasm", typetag::serialize)]
pub trait Saved: Component {}

/// On wasm, typetag knows no type, so each is read as a generic one is. Its second copy of every
/// type's `Deserialize` would add much to a game's download.
#[cfg(target_family = "wasm")]
impl<'de> serde::Deserialize<'de> for Box<dyn Saved> {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("typetag reads no component on wasm"))
    }
}

/// The operations that work on a component without naming its type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` must be `Clone` to be a component",
    note = "snapshots clone every component: write `#[derive(Clone, Component)]`"
)]
pub trait Erased {
    #[doc(hidden)]
    fn __value_id(&self) -> ComponentId;
    #[doc(hidden)]
    fn __descriptor(&self) -> Descriptor;
    #[doc(hidden)]
    fn __required(&self) -> &'static [Required];
    #[doc(hidden)]
    fn __clone(&self) -> Box<dyn Component>;
    /// Calls `clone_from`. `source` must have the same type.
    #[doc(hidden)]
    fn __assign(&mut self, source: &dyn Component);
}

#[diagnostic::do_not_recommend]
impl<T: Component + Clone> Erased for T {
    fn __value_id(&self) -> ComponentId {
        self.__runtime_descriptor().map_or_else(T::__id, |descriptor| descriptor.id)
    }

    fn __descriptor(&self) -> Descriptor {
        self.__runtime_descriptor().copied().unwrap_or_else(T::__describe)
    }

    fn __required(&self) -> &'static [Required] {
        T::__requires()
    }

    fn __clone(&self) -> Box<dyn Component> {
        Box::new(self.clone())
    }

    fn __assign(&mut self, source: &dyn Component) {
        self.clone_from(source.downcast_ref().expect("values under one id have one type"));
    }
}

impl dyn Component {
    /// Returns the component's save name, or its full type name if it has none.
    pub fn name(&self) -> &str {
        self.__descriptor().name()
    }

    /// Returns `true` if the component is a `T`.
    pub fn is<T: Component>(&self) -> bool {
        (self as &dyn Any).is::<T>()
    }

    /// Returns a reference to the component if it is a `T`.
    #[inline]
    pub fn downcast_ref<T: Component>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// Returns a mutable reference to the component if it is a `T`.
    #[inline]
    pub fn downcast_mut<T: Component>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }

    /// Converts the box to a `Box<T>`.
    ///
    /// # Errors
    ///
    /// Returns the original box if the component is not a `T`.
    pub fn downcast<T: Component>(self: Box<Self>) -> Result<Box<T>, Box<Self>> {
        if !self.is::<T>() {
            return Err(self);
        }
        Ok((self as Box<dyn Any>).downcast().expect("checked above"))
    }
}

impl Clone for Box<dyn Component> {
    fn clone(&self) -> Self {
        (**self).__clone()
    }

    fn clone_from(&mut self, source: &Self) {
        if self.__value_id() == source.__value_id() {
            self.__assign(&**source);
        } else {
            *self = source.clone();
        }
    }
}

/// Uses the type's own `Debug` implementation if it has one. Otherwise it writes a saved
/// component's JSON, or any other component's name.
impl fmt::Debug for dyn Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(value) = self.__debug() {
            return value.fmt(f);
        }
        match self.__saved().map(serde_json::to_string) {
            Some(Ok(json)) => f.write_str(&json),
            _ => f.write_str(&short_type_name(self.name())),
        }
    }
}
