//! Resources, from outside a tick.

use super::Engine;
use crate::component::Component;
use crate::error::Error;
use crate::world::ResourceQuery;

/// # Resources
impl Engine {
    /// Sets the resource `T`, and returns the value that it replaces.
    pub fn insert_resource<T: Component>(&mut self, value: T) -> Option<T> {
        self.world.resources.insert(value)
    }

    /// Takes the resource `T` out. A save records that it is gone.
    pub fn remove_resource<T: Component>(&mut self) -> Option<T> {
        self.world.resources.remove()
    }

    /// The resource `T`, or an error that names it.
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.world.resources.resource()
    }

    /// The resource `T`, or an error that names it.
    pub fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.world.resources.resource_mut()
    }

    /// Several resources at once, such as `(&mut Score, &Bonus)`.
    pub fn resources_mut<Q: ResourceQuery>(&mut self) -> Result<Q::Item<'_>, Error> {
        self.world.resources.several::<Q>()
    }
}
