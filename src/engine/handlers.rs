//! Removes a single handler or hook, in a way that is saved.

use super::Engine;
use crate::commands::Tick;
use crate::error::{Error, nearest};
use crate::world::RemovedHandlers;

impl Tick<'_> {
    /// Removes the handler or hook that [`Init::named`](crate::Init::named) gave this name, immediately.
    /// A handler can remove itself. The removal is part of the world, so a load or an undo can take
    /// it back.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # struct Jumped; struct ShowHint;
    /// struct Tutorial;
    ///
    /// impl Subsystem for Tutorial {
    ///     fn init(&mut self, init: &mut Init<Self>) -> Result<()> {
    ///         init.named("first jump").on(|_, Jumped, _, tick| {
    ///             tick.emit(ShowHint);
    ///             Ok(tick.remove_handler("first jump")?)
    ///         });
    ///         Ok(())
    ///     }
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no handler or hook has the name.
    #[doc(alias("unsubscribe", "disconnect", "remove_hook"))]
    pub fn remove_handler(&mut self, name: &str) -> Result<(), Error> {
        self.removed_handlers(name)?.0.insert(name.to_owned());
        Ok(())
    }

    /// Takes back [`remove_handler`](Self::remove_handler), as for a new game.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no handler or hook has the name.
    pub fn restore_handler(&mut self, name: &str) -> Result<(), Error> {
        self.removed_handlers(name)?.0.remove(name);
        Ok(())
    }

    fn removed_handlers(&mut self, name: &str) -> Result<&mut RemovedHandlers, Error> {
        let known = self.queue.catalog.handler_names.iter().map(String::as_str);
        if !known.clone().any(|known| known == name) {
            let (name, nearest) = (name.to_owned(), nearest(name, known));
            return Err(Error::UnknownName { kind: "named handler or hook", name, nearest });
        }
        Ok(self.resources.get_or_insert(|| RemovedHandlers(Default::default())))
    }
}

impl Engine {
    /// The same as [`Tick::remove_handler`].
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no handler or hook has the name.
    pub fn remove_handler(&mut self, name: &str) -> Result<(), Error> {
        self.delivery().0.tick.remove_handler(name)
    }

    /// The same as [`Tick::restore_handler`].
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownName`] if no handler or hook has the name.
    pub fn restore_handler(&mut self, name: &str) -> Result<(), Error> {
        self.delivery().0.tick.restore_handler(name)
    }
}
