//! Drawers, the subsystems that render the world.

use anyhow::Result;

use crate::component::Component;
use crate::error::{Error, short_name_of};
use crate::query::{Entities, Group};
use crate::schedule::Requirements;
use crate::world::Resources;

/// A subsystem that renders. It runs once in each frame, can only read the world, and draws to a
/// canvas of any type.
///
/// A frame has four phases:
///
/// 1. Every drawer's `begin` runs.
/// 2. For each layer in ascending order, every drawer's `draw` runs once for each group that
///    matches an entity there.
/// 3. `draw` runs once for each drawer that has no requirements.
/// 4. Every drawer's `end` runs.
///
/// ```
/// # use venus_ecs::prelude::*;
/// #[derive(Clone, Component)]
/// struct Glyph(char);
///
/// struct Glyphs;
///
/// impl Drawer for Glyphs {
///     type Canvas = String;
///
///     fn requirements(&self) -> Requirements {
///         Requirements::group::<Glyph>()
///     }
///
///     fn draw(&mut self, group: &Group, _: &Frame, canvas: &mut String) -> Result<()> {
///         canvas.extend(group.query::<&Glyph>().map(|glyph| glyph.0));
///         Ok(())
///     }
/// }
///
/// let mut engine = Engine::new();
/// engine.add_drawer(Glyphs)?;
/// engine.spawn_on(1, Glyph('b'));
/// engine.spawn_on(0, Glyph('a'));
/// let mut canvas = String::new();
/// engine.draw(&mut canvas, 0.0)?;
/// assert_eq!(canvas, "ab");
/// # anyhow::Ok(())
/// ```
#[doc(alias("Renderer", "render_system"))]
#[allow(unused_variables)]
pub trait Drawer: Sized + 'static {
    /// The type that the drawer draws to. [`Engine::draw`](crate::Engine::draw) runs the drawers of
    /// one canvas type.
    type Canvas: 'static;

    /// Returns the drawer's name, which must be unique among an engine's subsystems and drawers. By
    /// default, it is the type's name without its path.
    fn name(&self) -> String {
        short_name_of::<Self>()
    }

    /// Returns which entities the drawer draws. This is called once, when it is added.
    fn requirements(&self) -> Requirements {
        Requirements::none()
    }

    /// Runs before any layer is drawn. Use it for a background.
    fn begin(
        &mut self,
        entities: &Entities,
        frame: &Frame,
        canvas: &mut Self::Canvas,
    ) -> Result<()> {
        Ok(())
    }

    /// Draws one group on one layer.
    fn draw(&mut self, group: &Group, frame: &Frame, canvas: &mut Self::Canvas) -> Result<()> {
        Ok(())
    }

    /// Runs after every layer is drawn. Use it for a HUD.
    fn end(&mut self, entities: &Entities, frame: &Frame, canvas: &mut Self::Canvas) -> Result<()> {
        Ok(())
    }

    /// Rebuilds the drawer's caches. See [`Subsystem::reload`](crate::Subsystem::reload).
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Ok(())
    }
}

/// A drawer's access to the time and the resources.
pub struct Frame<'w> {
    pub(crate) resources: &'w Resources,
    pub(crate) fraction: f32,
    pub(crate) ticks: u64,
}

impl Frame<'_> {
    /// Returns how much of the time until the next tick has passed, from 0 to 1. Use it to
    /// interpolate.
    #[doc(alias("alpha", "overstep_fraction"))]
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// Returns the number of completed ticks.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the resource `T`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::MissingResource`] if the world has no `T`.
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.resources.resource()
    }
}
