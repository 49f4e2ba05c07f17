//! Required components, which are added with their defaults beside the type that requires them.

use super::{AnyStore, Component, ComponentId, Descriptor, Location, Store};

/// One entry of `#[component(requires(..))]`.
pub struct Required {
    pub(crate) describe: fn() -> Descriptor,
    default: fn() -> Box<dyn Component>,
    /// Gives an entity the default value, in the type's own store.
    pub(crate) put_default: fn(&mut dyn AnyStore, Location),
}

impl Required {
    pub const fn of<T: Component + Default>() -> Self {
        Self {
            describe: T::__describe,
            default: || Box::new(T::default()),
            put_default: |store, location| {
                let store: &mut dyn std::any::Any = store;
                let store: &mut Store<T> = store.downcast_mut().expect("one id, one type");
                store.dirty.mark(location.id);
                store.put(location, T::default());
            },
        }
    }
}

/// Appends the entries of `requires`, and all that those require in turn, unless `all` has them.
pub fn all_required(
    requires: &'static [Required],
    all: &mut Vec<(ComponentId, &'static Required)>,
) {
    for required in requires {
        let descriptor = (required.describe)();
        if all.iter().all(|&(id, _)| id != descriptor.id) {
            all.push((descriptor.id, required));
            all_required(descriptor.requires, all);
        }
    }
}

/// Appends the defaults of all that `values` require and lack.
pub fn add_required_values(values: &mut Vec<Box<dyn Component>>) {
    let mut all = Vec::new();
    for value in values.iter() {
        all_required(value.__required(), &mut all);
    }
    for (id, required) in all {
        if values.iter().all(|value| value.__value_id() != id) {
            values.push((required.default)());
        }
    }
}
