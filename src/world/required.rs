//! Adds the components that an entity's other components require.

use super::{EntityStorage, Transient};
use crate::component::{Component, ComponentId, Required, Saving, all_required};
use crate::entity::EntityId;

impl EntityStorage {
    /// Adds the defaults of all that `requires` leads to, where the entity has no value.
    #[inline(never)]
    pub(super) fn add_required(&mut self, id: EntityId, requires: &'static [Required]) {
        let mut all = std::mem::take(&mut self.required_buffer);
        all_required(requires, &mut all);
        for (component, required) in all.drain(..) {
            self.add_default(id, component, required);
        }
        self.required_buffer = all;
    }

    fn add_default(&mut self, id: EntityId, component: ComponentId, required: &Required) {
        let location = self.structure.locate(id);
        if let Some(location) = location.filter(|&at| !self.stores.has(component, at)) {
            let location = self.ensure_column(id, location, component, required.describe);
            (required.put_default)(self.stores.get_mut(component), location);
        }
    }

    /// Gives entities from a file the transient components that they require, which no file holds.
    pub(crate) fn add_required_transients(&mut self) {
        let mut missing = Vec::new();
        for store in self.stores.by_id.iter().flatten() {
            let mut all = Vec::new();
            all_required(store.descriptor().requires, &mut all);
            for (component, required) in all {
                // An entity that is in a save was not `Transient`.
                if (required.describe)().saving == Saving::Transient
                    && component != Transient::__id()
                {
                    let rows = self.structure.rows_with_value(&**store);
                    missing.extend(rows.map(|at| (at.id, component, required)));
                }
            }
        }
        for (id, component, required) in missing {
            self.add_default(id, component, required);
        }
    }

    /// Returns `component` and all that it requires, as far as the entity lacks them.
    pub(crate) fn missing_with_required(
        &self,
        id: EntityId,
        component: ComponentId,
        requires: &'static [Required],
    ) -> Vec<ComponentId> {
        let mut all = Vec::new();
        all_required(requires, &mut all);
        let all = all.into_iter().map(|(required, _)| required).chain([component]);
        let location = self.structure.locate(id);
        all.filter(|&component| location.is_some_and(|at| !self.stores.has(component, at)))
            .collect()
    }
}
