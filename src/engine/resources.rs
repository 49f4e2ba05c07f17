//! Access to resources from outside a tick.

use super::Engine;
use crate::component::Component;
use crate::error::Error;
use crate::world::ResourceQuery;

/// # Resources
impl Engine {
    /// Inserts the resource `T`, and returns the value that it replaces.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// assert_eq!(engine.insert_resource(Score(0)), None);
    /// assert_eq!(engine.insert_resource(Score(5)), Some(Score(0)));
    /// ```
    #[doc(alias = "singleton")]
    pub fn insert_resource<T: Component>(&mut self, value: T) -> Option<T> {
        self.world.resources.insert(value)
    }

    /// Inserts `T` as a setting, and returns the value that it replaces.
    ///
    /// A setting, such as the volume, is a resource that belongs to this machine and not to the game.
    /// Saves, checksums and recordings leave it out, and loads, restores and undo leave it alone. So
    /// nothing that is saved may depend on it. `T` stays a setting for the life of the engine.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Volume(f32);
    /// # let mut engine = Engine::new();
    /// engine.insert_setting(Volume(1.0));
    /// let save = engine.serialize()?;
    /// engine.resource_mut::<Volume>()?.0 = 0.2;
    /// engine.deserialize(&save)?;
    /// assert_eq!(engine.resource::<Volume>()?, &Volume(0.2));
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias("preferences", "config"))]
    pub fn insert_setting<T: Component>(&mut self, value: T) -> Option<T> {
        self.world.resources.insert_setting(value)
    }

    /// Removes the resource `T` and returns it. A save records the removal.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// engine.insert_resource(Score(5));
    /// assert_eq!(engine.remove_resource::<Score>(), Some(Score(5)));
    /// assert!(engine.resource::<Score>().is_err());
    /// ```
    pub fn remove_resource<T: Component>(&mut self) -> Option<T> {
        self.world.resources.remove()
    }

    /// Returns the resource `T`.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// engine.insert_resource(Score(5));
    /// assert_eq!(engine.resource::<Score>()?.0, 5);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if there is none.
    #[doc(alias("Res", "get_resource"))]
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.world.resources.resource()
    }

    /// Returns the resource `T` mutably.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// engine.insert_resource(Score(5));
    /// engine.resource_mut::<Score>()?.0 += 1;
    /// assert_eq!(engine.resource::<Score>()?.0, 6);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if there is none.
    #[doc(alias("ResMut", "get_resource_mut"))]
    pub fn resource_mut<T: Component>(&mut self) -> Result<&mut T, Error> {
        self.world.resources.resource_mut()
    }

    /// Borrows several resources at once.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Bonus(u32);
    /// # let mut engine = Engine::new();
    /// engine.insert_resource(Score(5));
    /// engine.insert_resource(Bonus(10));
    /// let (score, bonus) = engine.resources_mut::<(&mut Score, &Bonus)>()?;
    /// score.0 += bonus.0;
    /// assert_eq!(engine.resource::<Score>()?.0, 15);
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if a required resource is missing.
    ///
    /// # Panics
    ///
    /// Panics if `Q` names a type twice, at least once mutably.
    pub fn resources_mut<Q: ResourceQuery>(&mut self) -> Result<Q::Item<'_>, Error> {
        self.world.resources.query::<Q>()
    }
}
