//! The world as a rule reads it.

use crate::component::Component;
use crate::entity::EntityId;
use crate::error::Error;
use crate::query::{read_methods, removed_method};
use crate::world::{Catalog, Random, Resources, Span, Stores, Structure};

/// The world as it was before a set of [`Rules`](crate::Rules) ran.
///
/// As with a [`Group`](crate::Group), queries and other methods that iterate cover one group on one
/// layer. Methods that take an id can read any entity.
#[derive(Clone, Copy)]
pub struct Before<'w> {
    pub(super) structure: &'w Structure,
    pub(super) stores: &'w Stores,
    pub(super) catalog: &'w Catalog,
    pub(super) resources: &'w Resources,
    pub(super) spans: &'w [Span],
    pub(super) layer: i32,
    pub(super) round: usize,
    pub(super) dt: f32,
    pub(super) ticks: u64,
}

impl<'w> Before<'w> {
    read_methods!('w);
    removed_method!();

    /// Returns a view of the same world whose queries cover every entity.
    pub fn entities(&self) -> Self {
        Self { spans: &self.structure.tables.order, ..*self }
    }

    /// Returns the group's layer, or 0 for a rule without requirements.
    pub fn layer(&self) -> i32 {
        self.layer
    }

    /// Returns the index of the group among the rule's own requirements.
    pub fn round(&self) -> usize {
        self.round
    }

    /// Returns the number of seconds that this tick covers.
    #[doc(alias("delta", "delta_time"))]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Returns the number of ticks that were completed before this one.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the resource `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no `T`.
    pub fn resource<T: Component>(&self) -> Result<&'w T, Error> {
        self.resources.resource()
    }

    /// Returns a random number generator for this entity and tick, [forked](Random::fork) from the
    /// [`Random`] resource. Every rule gets the same numbers, unless it forks the generator again.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no [`Random`] resource.
    #[doc(alias = "rng")]
    pub fn random(&self, id: EntityId) -> Result<Random, Error> {
        let key = u64::from(id.generation.get()) << 32 | u64::from(id.index);
        Ok(self.resource::<Random>()?.fork(self.ticks).fork(key))
    }

    pub(crate) fn catalog(&self) -> &'w Catalog {
        self.catalog
    }

    fn spans(&self) -> &'w [Span] {
        self.spans
    }

    fn structure(&self) -> &'w Structure {
        self.structure
    }

    #[inline(always)]
    pub(crate) fn scope(&self) -> (&Structure, &Stores, &[Span]) {
        (self.structure, self.stores, self.spans)
    }
}
