//! Drawing subsystems.

use anyhow::Result;

use crate::component::Component;
use crate::error::{Error, short_name_of};
use crate::query::{Entities, Group};
use crate::schedule::Requirements;
use crate::world::Resources;

/// A subsystem that only reads the world, once a frame, and paints a canvas of your choosing.
///
/// A frame is every drawer's `begin`; then layer by layer, across all drawers, one `draw` for each
/// group that matches; then the one `draw` of each drawer without requirements; then every `end`.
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
#[allow(unused_variables)]
pub trait Drawer: Sized + 'static {
    /// What it paints. [`Engine::draw`](crate::Engine::draw) runs the drawers of one canvas type.
    type Canvas: 'static;

    /// Unique among an engine's subsystems and drawers. By default, the type's name.
    fn name(&self) -> String {
        short_name_of::<Self>()
    }

    /// Which entities it draws. Asked once, when it is added.
    fn requirements(&self) -> Requirements {
        Requirements::none()
    }

    /// Runs under everything: the place for a background.
    fn begin(
        &mut self,
        entities: &Entities,
        frame: &Frame,
        canvas: &mut Self::Canvas,
    ) -> Result<()> {
        Ok(())
    }

    /// Runs for one group on one layer.
    fn draw(&mut self, group: &Group, frame: &Frame, canvas: &mut Self::Canvas) -> Result<()> {
        Ok(())
    }

    /// Runs over everything: the place for a HUD.
    fn end(&mut self, entities: &Entities, frame: &Frame, canvas: &mut Self::Canvas) -> Result<()> {
        Ok(())
    }

    /// As [`Subsystem::reload`](crate::Subsystem::reload).
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Ok(())
    }
}

/// What a drawer can read besides entities.
pub struct Frame<'w> {
    pub(crate) resources: &'w Resources,
    pub(crate) fraction: f32,
    pub(crate) ticks: u64,
}

impl Frame<'_> {
    /// How far the next tick has come, from 0 to 1, for interpolation.
    pub fn fraction(&self) -> f32 {
        self.fraction
    }

    /// How many ticks are complete.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// The resource `T`, or an error that names it.
    pub fn resource<T: Component>(&self) -> Result<&T, Error> {
        self.resources.resource()
    }
}
