//! Drawing subsystems, and one frame of them.

use std::any::{Any, TypeId};

use anyhow::Result;

use crate::access::{Entities, Group};
use crate::component::Component;
use crate::error::Error;
use crate::member::{Member, Requirements, timed};
use crate::names::short_name_of;
use crate::storage::Resources;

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

    /// Runs after a load or a restore, to rebuild its caches.
    fn reload(&mut self, entities: &Entities, resources: &Resources) {}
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

pub enum Stage<'a, 'w> {
    Begin(&'a Entities<'w>),
    Draw(&'a Group<'w>),
    End(&'a Entities<'w>),
}

/// A drawer, with its type erased.
pub trait Draws: Any {
    fn canvas(&self) -> TypeId;
    fn paint(&mut self, stage: Stage, frame: &Frame, canvas: &mut dyn Any) -> Result<()>;
    fn reload(&mut self, entities: &Entities, resources: &Resources);
}

impl<D: Drawer> Draws for D {
    fn canvas(&self) -> TypeId {
        TypeId::of::<D::Canvas>()
    }

    fn paint(&mut self, stage: Stage, frame: &Frame, canvas: &mut dyn Any) -> Result<()> {
        let canvas = canvas.downcast_mut().expect("drawers are picked by canvas");
        match stage {
            Stage::Begin(entities) => self.begin(entities, frame, canvas),
            Stage::Draw(group) => self.draw(group, frame, canvas),
            Stage::End(entities) => self.end(entities, frame, canvas),
        }
    }

    fn reload(&mut self, entities: &Entities, resources: &Resources) {
        Drawer::reload(self, entities, resources);
    }
}

impl Member<dyn Draws> {
    fn paint_outside_layers(
        &mut self,
        stage: Stage,
        frame: &Frame,
        canvas: &mut dyn Any,
    ) -> Result<(), Error> {
        let paint = || self.state.paint(stage, frame, canvas);
        let painted = timed(&mut self.timing, |timing| &mut timing.steps, paint);
        painted.map_err(|cause| self.failure(None, None, cause))
    }
}

/// Paints one frame. Its buffers are kept so that a frame allocates nothing.
#[derive(Default)]
pub struct Painter {
    /// Each active drawer's position, and the calls that it has had.
    active: Vec<(usize, usize)>,
    /// Each call's layer, index in `active`, and index in its drawer's plan.
    calls: Vec<(i64, usize, usize)>,
}

impl Painter {
    pub fn paint(
        &mut self,
        drawers: &mut [Member<dyn Draws>],
        mut entities: Entities,
        frame: &Frame,
        canvas: &mut dyn Any,
    ) -> Result<(), Error> {
        self.active.clear();
        self.calls.clear();
        for (position, drawer) in drawers.iter_mut().enumerate() {
            if drawer.state.canvas() != (*canvas).type_id() || !drawer.is_active(frame.resources) {
                continue;
            }
            if let Some(timing) = &mut drawer.timing {
                timing.runs += 1;
            }
            drawer.paint_outside_layers(Stage::Begin(&entities), frame, canvas)?;
            drawer.plan.prepare(&entities);
            self.calls.extend(drawer.plan.calls().iter().enumerate().map(|(index, call)| {
                (call.layer.map_or(i64::MAX, i64::from), self.active.len(), index)
            }));
            self.active.push((position, 0));
        }
        self.calls.sort_unstable();
        for &(_, active, index) in &self.calls {
            let (position, calls) = &mut self.active[active];
            let drawer = &mut drawers[*position];
            let call = &drawer.plan.calls()[index];
            if let Some(group) = drawer.plan.group(call, *calls, &mut entities) {
                let paint = || drawer.state.paint(Stage::Draw(&group), frame, canvas);
                let drawn = timed(&mut drawer.timing, |timing| &mut timing.steps, paint);
                drawn.map_err(|cause| drawer.failure(call.layer, None, cause))?;
                *calls += 1;
            }
        }
        for &(position, _) in &self.active {
            drawers[position].paint_outside_layers(Stage::End(&entities), frame, canvas)?;
        }
        Ok(())
    }
}
