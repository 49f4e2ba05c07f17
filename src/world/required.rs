//! Adds the components that an entity's other components require.

use super::EntityStorage;
use crate::component::{ComponentId, Required, all_required};
use crate::entity::EntityId;

impl EntityStorage {
    /// Adds the defaults of all that `requires` leads to, where the entity has no value.
    #[inline(never)]
    pub(super) fn add_required(&mut self, id: EntityId, requires: &'static [Required]) {
        let mut all = std::mem::take(&mut self.required_buffer);
        all_required(requires, &mut all);
        for (component, required) in all.drain(..) {
            let location = self.structure.locate(id);
            if let Some(location) = location.filter(|&at| !self.stores.has(component, at)) {
                let location = self.ensure_column(id, location, component, required.describe);
                (required.put_default)(self.stores.get_mut(component), location);
            }
        }
        self.required_buffer = all;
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
