//! Runs one frame: layer by layer, across all drawers.

use std::any::{Any, TypeId};

use anyhow::Result;

use super::drawer::{Drawer, Frame};
use crate::error::Error;
use crate::query::{Entities, Group};
use crate::schedule::{Scheduled, timed};
use crate::world::Resources;

pub enum DrawCall<'a, 'w> {
    Begin(&'a Entities<'w>),
    Draw(&'a Group<'w>),
    End(&'a Entities<'w>),
}

/// A drawer, with its type erased.
pub trait AnyDrawer: Any {
    fn canvas(&self) -> TypeId;
    fn run(&mut self, call: DrawCall, frame: &Frame, canvas: &mut dyn Any) -> Result<()>;
    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()>;
}

impl<D: Drawer> AnyDrawer for D {
    fn canvas(&self) -> TypeId {
        TypeId::of::<D::Canvas>()
    }

    fn run(&mut self, call: DrawCall, frame: &Frame, canvas: &mut dyn Any) -> Result<()> {
        let canvas = canvas.downcast_mut().expect("drawers are picked by canvas");
        match call {
            DrawCall::Begin(entities) => self.begin(entities, frame, canvas),
            DrawCall::Draw(group) => self.draw(group, frame, canvas),
            DrawCall::End(entities) => self.end(entities, frame, canvas),
        }
    }

    fn reload(&mut self, entities: &Entities, resources: &Resources) -> Result<()> {
        Drawer::reload(self, entities, resources)
    }
}

impl Scheduled<dyn AnyDrawer> {
    fn paint_outside_layers(
        &mut self,
        call: DrawCall,
        frame: &Frame,
        canvas: &mut dyn Any,
    ) -> Result<(), Error> {
        let run = || self.state.run(call, frame, canvas);
        let result = timed(&mut self.timing, |timing| &mut timing.steps, run);
        result.map_err(|cause| self.error(None, None, cause))
    }
}

/// Paints one frame. Its buffers are kept so that a frame allocates nothing.
#[derive(Default)]
pub struct DrawPass {
    /// Each active drawer's position in the schedule, and the number of calls that it has received.
    active: Vec<(usize, usize)>,
    /// Each call's layer, index in `active`, and index in its drawer's plan.
    calls: Vec<(i64, usize, usize)>,
}

impl DrawPass {
    pub fn run(
        &mut self,
        drawers: &mut [Scheduled<dyn AnyDrawer>],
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
            drawer.paint_outside_layers(DrawCall::Begin(&entities), frame, canvas)?;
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
                let run = || drawer.state.run(DrawCall::Draw(&group), frame, canvas);
                let result = timed(&mut drawer.timing, |timing| &mut timing.steps, run);
                result.map_err(|cause| drawer.error(call.layer, None, cause))?;
                *calls += 1;
            }
        }
        for &(position, _) in &self.active {
            drawers[position].paint_outside_layers(DrawCall::End(&entities), frame, canvas)?;
        }
        Ok(())
    }
}
