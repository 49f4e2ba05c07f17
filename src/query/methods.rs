//! The methods that `Engine`, `Entities`, `Group` and `Before` share, written once.

/// Needs `scope`, which gives the layout, the stores and the rows to walk; and `structure` and `spans`,
/// which give two of those for `$layout`.
macro_rules! read_methods {
    ($structure:lifetime) => {
        /// Whether the entity is alive.
        #[inline]
        pub fn contains(&self, id: $crate::EntityId) -> bool {
            self.scope().0.locate(id).is_some()
        }

        /// Whether the entity is alive and has a `T`.
        #[inline]
        pub fn has<T: $crate::Component>(&self, id: $crate::EntityId) -> bool {
            self.get::<T>(id).is_some()
        }

        /// The entity's `T`, if it is alive and has one.
        #[inline]
        pub fn get<T: $crate::Component>(&self, id: $crate::EntityId) -> Option<&T> {
            let (structure, stores, _) = self.scope();
            stores.of::<T>()?.get(structure.locate(id)?)
        }

        /// The entity's layer, name and components, if it is alive.
        pub fn entity(&self, id: $crate::EntityId) -> Option<$crate::EntityRef<'_>> {
            let (structure, stores, _) = self.scope();
            $crate::EntityRef::new(id, structure, stores)
        }

        /// The entity with this name; of several, the one with the lowest id. It looks at every
        /// named entity, so keep the id.
        pub fn find(&self, name: &str) -> Option<$crate::EntityId> {
            self.structure().find(name)
        }

        /// The entity's parent, if it has one.
        pub fn parent(&self, id: $crate::EntityId) -> Option<$crate::EntityId> {
            self.structure().hierarchy.parent(id)
        }

        /// The entity's children, in the order of their ids.
        pub fn children(
            &self,
            id: $crate::EntityId,
        ) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            self.structure().hierarchy.children(id)
        }

        /// The ids that a walk covers: by layer, then table, then row. Except on the
        /// [`Engine`](crate::Engine), the iterator borrows nothing, so the loop can change any entity.
        pub fn ids(&self) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            self.structure().ids(self.spans())
        }

        /// Those of [`ids`](Self::ids) that lie on `layer`.
        pub fn ids_on(
            &self,
            layer: i32,
        ) -> impl Iterator<Item = $crate::EntityId> + use<$structure> {
            let structure = self.structure();
            structure.ids(structure.tables.on_layer(self.spans(), layer))
        }

        /// The layers that those lie on, ascending.
        pub fn layers(&self) -> impl Iterator<Item = i32> + use<$structure> {
            self.structure().layers(self.spans())
        }

        /// How many entities a walk covers.
        #[inline]
        pub fn len(&self) -> usize {
            self.structure().count(self.spans())
        }

        /// Whether it covers none.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// Whether the entity is alive and matches `mask`.
        pub fn matches(&self, id: $crate::EntityId, mask: &$crate::Mask) -> bool {
            let (structure, stores, _) = self.scope();
            structure
                .locate(id)
                .is_some_and(|location| mask.matches(|held| stores.has(held, location)))
        }

        /// Walks the entities that match a [`Query`](crate::Query) without `&mut`.
        #[inline(always)]
        pub fn query<Q: $crate::ReadOnlyQuery>(&self) -> $crate::QueryIter<'_, Q> {
            let (structure, stores, spans) = self.scope();
            $crate::QueryIter::shared(structure, stores, spans)
        }

        /// Like [`query`](Self::query), with whole columns in place of single values.
        #[inline(always)]
        pub fn slices<Q>(&self) -> $crate::Slices<'_, Q>
        where
            Q: $crate::SliceQuery + $crate::ReadOnlyQuery,
        {
            $crate::Slices::new(self.query())
        }

        /// One entity's item, if it is alive and matches.
        #[inline]
        pub fn query_one<Q: $crate::ReadOnlyQuery>(
            &self,
            id: $crate::EntityId,
        ) -> Option<Q::Item<'_>> {
            self.view::<Q>().into_one(id)
        }

        /// Readies a query for many look-ups by id.
        #[inline(always)]
        pub fn view<Q: $crate::ReadOnlyQuery>(&self) -> $crate::View<'_, Q> {
            let (structure, stores, _) = self.scope();
            $crate::View::shared(structure, stores)
        }
    };
}
pub(crate) use read_methods;

/// Needs `scope_mut` besides.
macro_rules! write_methods {
    ($structure:lifetime) => {
        $crate::query::read_methods!($structure);

        /// The entity's `T`, if it is alive and has one.
        #[inline]
        pub fn get_mut<T: $crate::Component>(&mut self, id: $crate::EntityId) -> Option<&mut T> {
            let (structure, stores, _) = self.scope_mut();
            stores.of_mut::<T>()?.get_mut(structure.locate(id)?)
        }

        /// Walks the entities that match a [`Query`](crate::Query).
        #[inline(always)]
        pub fn query_mut<Q: $crate::Query>(&mut self) -> $crate::QueryIter<'_, Q> {
            let (structure, stores, spans) = self.scope_mut();
            $crate::QueryIter::exclusive(structure, stores, spans)
        }

        /// Like [`query_mut`](Self::query_mut), with whole columns in place of single values.
        #[inline(always)]
        pub fn slices_mut<Q: $crate::SliceQuery>(&mut self) -> $crate::Slices<'_, Q> {
            $crate::Slices::new(self.query_mut())
        }

        /// One entity's item, if it is alive and matches.
        #[inline]
        pub fn query_one_mut<Q: $crate::Query>(
            &mut self,
            id: $crate::EntityId,
        ) -> Option<Q::Item<'_>> {
            self.view_mut::<Q>().into_one(id)
        }

        /// Two entities' items at once, if they are two, alive, and both match.
        #[inline]
        pub fn query_pair_mut<Q: $crate::Query>(
            &mut self,
            a: $crate::EntityId,
            b: $crate::EntityId,
        ) -> Option<(Q::Item<'_>, Q::Item<'_>)> {
            self.view_mut::<Q>().into_pair(a, b)
        }

        /// Calls `visit` once for each two entities that match, the earlier one first.
        pub fn for_each_pair_mut<Q: $crate::Query>(
            &mut self,
            visit: impl FnMut(Q::Item<'_>, Q::Item<'_>),
        ) {
            $crate::query::for_each_pair(self.query_mut::<Q>(), visit);
        }

        /// Readies a query for many look-ups by id.
        #[inline(always)]
        pub fn view_mut<Q: $crate::Query>(&mut self) -> $crate::View<'_, Q> {
            let (structure, stores, _) = self.scope_mut();
            $crate::View::exclusive(structure, stores)
        }
    };
}
pub(crate) use write_methods;
