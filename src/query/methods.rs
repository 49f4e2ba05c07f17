//! The methods that `Engine`, `Entities`, `Group` and `Before` share, written once.

/// Defines the read-only methods. The type must have `scope`, which returns the structure, the
/// stores and the spans to iterate over. It must also have `structure` and `spans`, which return
/// two of those with the lifetime `$structure`.
macro_rules! read_methods {
    ($structure:lifetime) => {
        /// Returns true if the entity is alive.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # let mut engine = Engine::new();
        /// let id = engine.spawn(());
        /// engine.despawn(id);
        /// assert!(!engine.contains(id));
        /// ```
        #[doc(alias = "is_alive")]
        #[inline]
        pub fn contains(&self, id: $crate::EntityId) -> bool {
            self.scope().0.locate(id).is_some()
        }

        /// Returns true if the entity is alive and has a `T`.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
        /// # let mut engine = Engine::new();
        /// let player = engine.spawn(Player);
        /// assert!(engine.has::<Player>(player));
        /// assert!(!engine.has::<Health>(player));
        /// ```
        #[inline]
        pub fn has<T: $crate::Component>(&self, id: $crate::EntityId) -> bool {
            self.get::<T>(id).is_some()
        }

        /// Returns the entity's `T`, or `None` if the entity is dead or has none.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # let mut engine = Engine::new();
        /// let id = engine.spawn(Health(10));
        /// assert_eq!(engine.get::<Health>(id), Some(&Health(10)));
        /// ```
        #[doc(alias = "get_component")]
        #[inline]
        pub fn get<T: $crate::Component>(&self, id: $crate::EntityId) -> Option<&T> {
            let (structure, stores, _) = self.scope();
            stores.of::<T>()?.get(structure.locate(id)?)
        }

        /// Returns a reference to the entity's layer, name and components, or `None` if it is dead.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # let mut engine = Engine::new();
        /// let id = engine.spawn_on(2, ());
        /// assert_eq!(engine.entity(id).map(|entity| entity.layer()), Some(2));
        /// ```
        pub fn entity(&self, id: $crate::EntityId) -> Option<$crate::EntityRef<'_>> {
            let (structure, stores, _) = self.scope();
            $crate::EntityRef::new(id, structure, stores)
        }

        /// Returns the entity with this name. If several have it, it returns the one with the
        /// lowest id.
        ///
        /// Names are indexed, so the search takes constant time.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # let mut engine = Engine::new();
        /// let boss = engine.spawn(Entity::new().named("boss"));
        /// assert_eq!(engine.find("boss"), Some(boss));
        /// ```
        #[doc(alias = "lookup")]
        pub fn find(&self, name: &str) -> Option<$crate::EntityId> {
            self.structure().find(name)
        }

        /// Returns the entity's parent, if it has one.
        pub fn parent(&self, id: $crate::EntityId) -> Option<$crate::EntityId> {
            self.structure().hierarchy.parent(id)
        }

        /// Returns the entity's children, in the order of their ids.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Sword;
        /// # let mut engine = Engine::new();
        /// let player = engine.spawn(Player);
        /// let sword = engine.spawn(Sword);
        /// engine.set_parent(sword, player)?;
        /// assert_eq!(engine.children(player).collect::<Vec<_>>(), [sword]);
        /// # anyhow::Ok(())
        /// ```
        pub fn children(
            &self,
            id: $crate::EntityId,
        ) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            self.structure().hierarchy.children(id)
        }

        /// Iterates over the ids of the entities that a query here can visit, ordered by layer,
        /// then archetype table, then row.
        ///
        /// Except on the [`Engine`](crate::Engine), the iterator doesn't borrow `self`, so the loop
        /// can change any entity.
        #[doc(alias = "iter_entities")]
        pub fn ids(&self) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            self.structure().ids(self.spans())
        }

        /// Like [`ids`](Self::ids), but only for the entities on `layer`.
        pub fn ids_on(
            &self,
            layer: i32,
        ) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            let structure = self.structure();
            structure.ids(structure.tables.on_layer(self.spans(), layer))
        }

        /// Returns the layers of the entities in [`ids`](Self::ids), in ascending order.
        pub fn layers(&self) -> impl Iterator<Item = i32> + use<$structure> {
            self.structure().layers(self.spans())
        }

        /// Returns the number of entities in [`ids`](Self::ids).
        #[inline]
        pub fn len(&self) -> usize {
            self.structure().count(self.spans())
        }

        /// Returns true if [`len`](Self::len) is 0.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// Returns true if the entity is alive and matches `mask`.
        pub fn matches(&self, id: $crate::EntityId, mask: &$crate::Mask) -> bool {
            let (structure, stores, _) = self.scope();
            structure
                .locate(id)
                .is_some_and(|location| mask.matches(|component| stores.has(component, location)))
        }

        /// Iterates over the entities that match a read-only [`Query`](crate::Query).
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
        /// # let mut engine = Engine::new();
        /// let player = engine.spawn((Player, Health(10)));
        /// engine.spawn(Health(3));
        /// let players: Vec<_> = engine.query::<(EntityId, &Health, With<Player>)>().collect();
        /// assert!(matches!(players[..], [(id, Health(10), _)] if id == player));
        /// ```
        #[inline(always)]
        pub fn query<Q: $crate::ReadOnlyQuery>(&self) -> $crate::QueryIter<'_, Q> {
            let (structure, stores, spans) = self.scope();
            $crate::QueryIter::shared(structure, stores, spans)
        }

        /// Like [`query`](Self::query), but yields each archetype table's columns as slices.
        #[doc(alias = "chunks")]
        #[inline(always)]
        pub fn slices<Q>(&self) -> $crate::Slices<'_, Q>
        where
            Q: $crate::SliceQuery + $crate::ReadOnlyQuery,
        {
            $crate::Slices::new(self.query())
        }

        /// Runs a read-only query on one entity. Returns `None` if it is dead or doesn't match.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Velocity(f32);
        /// # let mut engine = Engine::new();
        /// let ball = engine.spawn((Position(1.0), Velocity(4.0)));
        /// let (position, velocity) = engine.query_one::<(&Position, &Velocity)>(ball).unwrap();
        /// assert_eq!(position.0 + velocity.0, 5.0);
        /// ```
        #[inline]
        pub fn query_one<Q: $crate::ReadOnlyQuery>(
            &self,
            id: $crate::EntityId,
        ) -> Option<Q::Item<'_>> {
            self.view::<Q>().into_one(id)
        }

        /// Prepares a read-only query for many lookups by id.
        #[inline(always)]
        pub fn view<Q: $crate::ReadOnlyQuery>(&self) -> $crate::View<'_, Q> {
            let (structure, stores, spans) = self.scope();
            $crate::View::shared(structure, stores, spans)
        }

        /// Returns the item of the only entity that matches a read-only query.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # let mut engine = Engine::new();
        /// engine.spawn(Health(10));
        /// assert_eq!(engine.single::<&Health>()?, &Health(10));
        /// engine.spawn(Health(3));
        /// assert!(engine.single::<&Health>().is_err());
        /// # anyhow::Ok(())
        /// ```
        ///
        /// # Errors
        ///
        /// Returns [`Error::NoMatch`](crate::Error::NoMatch) if no entity matches, and
        /// [`Error::SeveralMatches`](crate::Error::SeveralMatches) if more than one does.
        #[doc(alias = "get_single")]
        pub fn single<Q: $crate::ReadOnlyQuery>(&self) -> Result<Q::Item<'_>, $crate::Error> {
            self.query::<Q>().single()
        }

        /// Returns the entities whose [`Relation`](crate::Relation) `R` links them to `target`, in
        /// the order of their ids. Links are indexed, so this searches no other entities.
        #[doc(alias = "related")]
        pub fn sources<R: $crate::Relation>(
            &self,
            target: $crate::EntityId,
        ) -> Vec<$crate::EntityId> {
            let (structure, stores, _) = self.scope();
            let index = stores.link_index(R::__id(), structure);
            index.map_or_else(Vec::new, |index| index.sources(target).collect())
        }
    };
}
pub(crate) use read_methods;

/// Defines the read-only and the mutating methods. The type must also have `scope_mut`.
macro_rules! write_methods {
    ($structure:lifetime) => {
        $crate::query::read_methods!($structure);

        /// Returns the entity's `T` mutably, or `None` if the entity is dead or has none.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # let mut engine = Engine::new();
        /// let id = engine.spawn(Health(10));
        /// engine.get_mut::<Health>(id).unwrap().0 -= 3;
        /// assert_eq!(engine.get::<Health>(id), Some(&Health(7)));
        /// ```
        #[inline]
        pub fn get_mut<T: $crate::Component>(&mut self, id: $crate::EntityId) -> Option<&mut T> {
            let (structure, stores, _) = self.scope_mut();
            stores.of_mut::<T>()?.get_mut(structure.locate(id)?)
        }

        /// Iterates over the entities that match a [`Query`](crate::Query), which may borrow
        /// mutably.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Velocity(f32);
        /// # let mut engine = Engine::new();
        /// let ball = engine.spawn((Position(1.0), Velocity(4.0)));
        /// for (position, velocity) in engine.query_mut::<(&mut Position, &Velocity)>() {
        ///     position.0 += velocity.0;
        /// }
        /// assert_eq!(engine.get::<Position>(ball), Some(&Position(5.0)));
        /// ```
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[inline(always)]
        pub fn query_mut<Q: $crate::Query>(&mut self) -> $crate::QueryIter<'_, Q> {
            let (structure, stores, spans) = self.scope_mut();
            $crate::QueryIter::exclusive(structure, stores, spans)
        }

        /// Like [`query_mut`](Self::query_mut), but yields each archetype table's columns as
        /// slices.
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[inline(always)]
        pub fn slices_mut<Q: $crate::SliceQuery>(&mut self) -> $crate::Slices<'_, Q> {
            $crate::Slices::new(self.query_mut())
        }

        /// Runs a query on one entity. Returns `None` if it is dead or doesn't match.
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[inline]
        pub fn query_one_mut<Q: $crate::Query>(
            &mut self,
            id: $crate::EntityId,
        ) -> Option<Q::Item<'_>> {
            self.view_mut::<Q>().into_one(id)
        }

        /// Runs a query on two entities at once. Returns `None` if they are the same entity, or if
        /// either is dead or doesn't match.
        ///
        /// ```
        /// # use venus_ecs::prelude::*;
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Health(i32);
        /// # let mut engine = Engine::new();
        /// let (a, b) = (engine.spawn(Health(10)), engine.spawn(Health(3)));
        /// let (first, second) = engine.query_pair_mut::<&mut Health>(a, b).unwrap();
        /// std::mem::swap(first, second);
        /// assert_eq!(engine.get::<Health>(a), Some(&Health(3)));
        /// ```
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[doc(alias = "get_many_mut")]
        #[inline]
        pub fn query_pair_mut<Q: $crate::Query>(
            &mut self,
            a: $crate::EntityId,
            b: $crate::EntityId,
        ) -> Option<(Q::Item<'_>, Q::Item<'_>)> {
            self.view_mut::<Q>().into_pair(a, b)
        }

        /// Calls `visit` once for each pair of matching entities. The entity that comes first in
        /// iteration order is the first argument.
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[doc(alias = "iter_combinations_mut")]
        pub fn for_each_pair_mut<Q: $crate::Query>(
            &mut self,
            visit: impl FnMut(Q::Item<'_>, Q::Item<'_>),
        ) {
            $crate::query::for_each_pair(self.query_mut::<Q>(), visit);
        }

        /// Prepares a query for many lookups by id.
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        #[inline(always)]
        pub fn view_mut<Q: $crate::Query>(&mut self) -> $crate::View<'_, Q> {
            let (structure, stores, spans) = self.scope_mut();
            $crate::View::exclusive(structure, stores, spans)
        }

        /// Like [`single`](Self::single), for a query that may borrow mutably.
        ///
        /// # Errors
        ///
        /// Fails unless exactly one entity matches.
        ///
        /// # Panics
        ///
        /// Panics if `Q` names a type twice, at least once mutably.
        pub fn single_mut<Q: $crate::Query>(&mut self) -> Result<Q::Item<'_>, $crate::Error> {
            self.query_mut::<Q>().single()
        }

        /// Calls `run` with a [`View`](crate::View) for each of several queries, so that one can be
        /// read while another is changed. On a [`Group`](crate::Group), the first view iterates over
        /// the group, and the others over all entities.
        ///
        /// If one query changes a type that another names, no entity may be able to match both:
        /// one must require a dense component that the other excludes.
        ///
        /// ```
        /// # use venus_ecs::{Filtered, prelude::*};
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
        /// # #[derive(Clone, Debug, PartialEq, Component)] struct Player;
        /// # let mut engine = Engine::new();
        /// type Enemies<'a> = Filtered<&'a mut Position, Without<Player>>;
        /// type Players<'a> = Filtered<&'a Position, With<Player>>;
        ///
        /// engine.spawn((Player, Position(8.0)));
        /// let bat = engine.spawn(Position(0.0));
        /// engine.queries::<(Enemies, Players)>(|(mut enemies, players)| {
        ///     for enemy in enemies.iter_mut() {
        ///         enemy.0 += (players.single()?.0 - enemy.0) / 2.0;
        ///     }
        ///     Ok(())
        /// })?;
        /// assert_eq!(engine.get::<Position>(bat), Some(&Position(4.0)));
        /// # anyhow::Ok(())
        /// ```
        ///
        /// # Errors
        ///
        /// Returns the error from `run`.
        ///
        /// # Panics
        ///
        /// Panics if two of the queries conflict. The message names the type and the fix.
        #[doc(alias("disjoint", "ParamSet"))]
        pub fn queries<S: $crate::QuerySet>(
            &mut self,
            run: impl FnOnce(S::Views<'_>) -> anyhow::Result<()>,
        ) -> anyhow::Result<()> {
            let (structure, stores, spans) = self.scope_mut();
            $crate::query::with_views::<S>(structure, stores, spans, run)
        }
    };
}
pub(crate) use write_methods;
