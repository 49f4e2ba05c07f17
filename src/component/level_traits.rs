//! The traits through which levels move a component, and remember only part of a large one.

use super::Component;

/// A component that holds an entity's position, relative to its parent if it has one.
///
/// The engine has no position type of its own. With this trait, it can put the player
/// [at an entry](crate::SceneOptions::arrive_at), and a level [at an offset](crate::Engine::place_level).
/// It takes effect only with `#[component(position)]` on the type.
///
/// ```
/// # use venus_ecs::{Positioned, prelude::*};
/// #[derive(Clone, Component)]
/// #[component(position)]
/// struct Body { at: [f32; 2], speed: f32 }
///
/// impl Positioned for Body {
///     fn position(&self) -> [f32; 2] { self.at }
///     fn set_position(&mut self, position: [f32; 2]) { self.at = position }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[component(position)]`, but doesn't say what its position is",
    note = "implement `venus_ecs::Positioned` for it"
)]
pub trait Positioned {
    /// Returns the position as x and y.
    fn position(&self) -> [f32; 2];

    /// Moves the entity, and leaves the component's other fields as they are.
    fn set_position(&mut self, position: [f32; 2]);
}

/// A large component that says itself how a level remembers changes to it.
///
/// Levels compare and merge values by their JSON, field by field, which suits nearly every type.
/// Implement this for one whose JSON packs many items into one, as a run-length encoded tile map
/// does. It takes effect only with `#[component(merge)]` on the type.
///
/// ```
/// # use venus_ecs::{Merge, prelude::*};
/// /// One bit for each lamp.
/// #[derive(Clone, Component)]
/// #[component(merge)]
/// struct Lamps(u64);
///
/// impl Merge for Lamps {
///     fn remove_shared(was: &mut Self, now: &mut Self) {
///         let changed = was.0 ^ now.0;
///         (was.0, now.0) = (was.0 & changed, now.0 & changed);
///     }
///
///     fn merge(&mut self, was: &Self, now: &Self) -> Vec<String> {
///         self.0 = self.0 & !was.0 | now.0;
///         Vec::new()
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[component(merge)]`, but doesn't say how it is merged",
    note = "implement `venus_ecs::Merge` for it"
)]
pub trait Merge: Sized {
    /// Removes from both values what [`merge`](Self::merge) won't need. `was` comes from the level's
    /// definition, and `now` is the value as the player left it. Both are then saved, and migrated.
    fn remove_shared(was: &mut Self, now: &mut Self);

    /// Makes the change from `was` to `now` in `self`, which comes from the level's present definition.
    /// Returns a sentence for each part of the change that no longer fits, and was left out.
    fn merge(&mut self, was: &Self, now: &Self) -> Vec<String>;
}

/// A type's `Merge` methods, for values whose type is erased.
#[derive(Clone, Copy)]
pub struct MergeFns {
    pub(crate) remove_shared: fn(&mut dyn Component, &mut dyn Component),
    pub(crate) merge: fn(&mut dyn Component, &dyn Component, &dyn Component) -> Vec<String>,
}

impl MergeFns {
    #[doc(hidden)]
    pub fn of<T: Component + Merge>() -> Self {
        const SAME: &str = "the values have one type";
        Self {
            remove_shared: |was, now| {
                T::remove_shared(was.downcast_mut().expect(SAME), now.downcast_mut().expect(SAME));
            },
            merge: |defined, was, now| {
                let [was, now] = [was, now].map(|value| value.downcast_ref().expect(SAME));
                T::merge(defined.downcast_mut().expect(SAME), was, now)
            },
        }
    }
}
