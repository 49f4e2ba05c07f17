//! Draws a frame.

use std::any::TypeId;

use super::Engine;
use crate::error::{Error, short_name_of};
use crate::query::Entities;
use crate::subsystem::Frame;
use crate::world::{EntityStorage, World};

impl Engine {
    /// Draws one frame, by running the drawers whose canvas type is `C`. They receive `fraction`,
    /// which is usually [`FixedStep::fraction`](crate::FixedStep::fraction).
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Score(u32);
    /// # let mut engine = Engine::new();
    /// struct Hud;
    ///
    /// impl Drawer for Hud {
    ///     type Canvas = String;
    ///
    ///     fn end(&mut self, _: &Entities, frame: &Frame, canvas: &mut String) -> Result<()> {
    ///         *canvas = format!("score: {}", frame.resource::<Score>()?.0);
    ///         Ok(())
    ///     }
    /// }
    ///
    /// engine.insert_resource(Score(5));
    /// engine.add_drawer(Hud)?;
    /// let mut canvas = String::new();
    /// engine.draw(&mut canvas, 0.0)?;
    /// assert_eq!(canvas, "score: 5");
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if `fraction` is negative or not finite, if there are drawers but none for `C`, or if
    /// a drawer fails.
    #[doc(alias = "render")]
    pub fn draw<C: 'static>(&mut self, canvas: &mut C, fraction: f32) -> Result<(), Error> {
        Error::check_time("the fraction", fraction)?;
        let drawers = &mut self.drawers.entries;
        let has_drawer = drawers.iter().any(|drawer| drawer.state.canvas() == TypeId::of::<C>());
        if !has_drawer && !drawers.is_empty() {
            return Err(Error::UnknownCanvas { type_name: short_name_of::<C>() });
        }
        let World { storage, resources, catalog, ticks, .. } = &mut self.world;
        // Drawers get only a shared reference to the `Entities`, so they can't write.
        let EntityStorage { structure, stores, .. } = storage.untracked();
        let frame = Frame { resources, fraction, ticks: *ticks };
        let entities = Entities { structure, stores, catalog };
        self.draw_pass.run(drawers, entities, &frame, canvas)
    }
}
