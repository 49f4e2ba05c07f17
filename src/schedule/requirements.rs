//! Which entities a subsystem steps over.

use crate::component::ComponentId;
use crate::query::{Mask, Query};
use crate::world::ComponentSet;

/// A list of groups, each naming the components that an entity must have and lack.
///
/// On each layer, a subsystem gets one call for each group that matches anything there.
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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Requirements {
    pub(super) groups: Vec<Mask>,
}

impl Requirements {
    /// No groups: one call a tick, with no entities.
    pub fn none() -> Self {
        Self::default()
    }

    /// One group: the entities that have all of `S`. With `()`, every entity.
    pub fn group<S: ComponentSet>() -> Self {
        Self::none().then::<S>()
    }

    /// Adds a group: the entities that have all of `S`.
    pub fn then<S: ComponentSet>(mut self) -> Self {
        self.groups.push(Mask::default());
        self.require::<S>(true)
    }

    /// Narrows the last group to the entities that have none of `S`.
    pub fn without<S: ComponentSet>(self) -> Self {
        self.and(&Mask::default()).require::<S>(false)
    }

    /// Narrows the last group by a mask. For a group of a mask alone, start it with `()`.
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

    /// Adds the groups of `more`, and says where they are.
    pub(crate) fn append(&mut self, mut more: Self) -> std::ops::Range<usize> {
        let start = self.groups.len();
        self.groups.append(&mut more.groups);
        start..self.groups.len()
    }

    pub(crate) fn of_query<Q: Query>() -> Self {
        let mut mask = Mask::default();
        Q::__require(&mut mask);
        Self { groups: vec![mask] }
    }

    fn require<S: ComponentSet>(mut self, wanted: bool) -> Self {
        let mut members = Vec::new();
        S::__describe_all(&mut members);
        let mask = self.groups.last_mut().expect("callers add a group first");
        members.iter().for_each(|member| mask.require(member, wanted));
        self
    }
}

impl From<&Mask> for Requirements {
    fn from(mask: &Mask) -> Self {
        Self::none().and(mask)
    }
}
