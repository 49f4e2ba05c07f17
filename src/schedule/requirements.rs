//! Describes which entities a subsystem iterates over.

use crate::component::ComponentId;
use crate::query::{Mask, Query};
use crate::world::ComponentSet;

/// The entities that a subsystem iterates over, as a list of groups. Each group names the
/// components that an entity must have, and those that it must not have.
///
/// On each layer, a subsystem receives one call for each group that matches an entity there.
///
/// ```
/// # use venus_ecs::prelude::*;
/// # #[derive(Clone, Component)] struct Tile;
/// # #[derive(Clone, Component)] struct Body;
/// # #[derive(Clone, Component)] struct Sprite;
/// # #[derive(Clone, Component)] struct Hidden;
/// // Round 0: the tiles. Round 1: the bodies that have a sprite and aren't hidden.
/// let wanted = Requirements::group::<Tile>().then::<(Body, Sprite)>().without::<Hidden>();
/// ```
#[doc(alias("filter", "signature"))]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Requirements {
    pub(super) groups: Vec<Mask>,
}

impl Requirements {
    /// Returns requirements with no groups. The subsystem receives one call in each tick, with no
    /// entities.
    pub fn none() -> Self {
        Self::default()
    }

    /// Returns requirements with one group: the entities that have every component in `S`. The set
    /// `()` matches every entity.
    pub fn group<S: ComponentSet>() -> Self {
        Self::none().then::<S>()
    }

    /// Adds a group: the entities that have every component in `S`.
    pub fn then<S: ComponentSet>(mut self) -> Self {
        self.groups.push(Mask::default());
        self.require::<S>(true)
    }

    /// Narrows the last group to the entities that have no component in `S`.
    pub fn without<S: ComponentSet>(self) -> Self {
        self.and(&Mask::default()).require::<S>(false)
    }

    /// Narrows the last group by a mask. To add a group that consists only of a mask, start it with
    /// `()`.
    pub fn and(mut self, mask: &Mask) -> Self {
        match self.groups.last_mut() {
            Some(last) => last.extend(mask),
            None => self.groups.push(mask.clone()),
        }
        self
    }

    pub(crate) fn matches(&self, has: impl Fn(ComponentId) -> bool) -> bool {
        self.groups.iter().any(|group| group.matches(&has))
    }

    pub(crate) fn or_everything(self) -> Self {
        self.and(&Mask::default())
    }

    /// Adds the groups of `other`, and returns their indices.
    pub(crate) fn append(&mut self, mut other: Self) -> std::ops::Range<usize> {
        let start = self.groups.len();
        self.groups.append(&mut other.groups);
        start..self.groups.len()
    }

    pub(crate) fn of_query<Q: Query>() -> Self {
        let mut mask = Mask::default();
        Q::__require(&mut mask);
        Self { groups: vec![mask] }
    }

    fn require<S: ComponentSet>(mut self, wanted: bool) -> Self {
        let mut descriptors = Vec::new();
        S::__describe_all(&mut descriptors);
        let mask = self.groups.last_mut().expect("callers add a group first");
        for descriptor in &descriptors {
            mask.require(descriptor, wanted);
        }
        self
    }
}

impl From<&Mask> for Requirements {
    fn from(mask: &Mask) -> Self {
        Self::none().and(mask)
    }
}
