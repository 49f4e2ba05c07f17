//! A tick, a frame, and the work that follows a tick.

use std::any::TypeId;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use super::Engine;
use crate::access::Entities;
use crate::draw::Frame;
use crate::error::Error;
use crate::names::short_name_of;
use crate::tick::{Queue, Tick, as_on_the_queue};

/// Long enough that a table which is emptied and refilled keeps its buffers.
const TICKS_BETWEEN_SWEEPS: u64 = 64;

type Later = Box<dyn FnOnce(&mut Engine) -> anyhow::Result<()>>;

impl Queue<'_> {
    /// Queues work that needs the whole engine, such as loading a level or saving. It runs, in the
    /// order queued, at the end of the `step` or `emit` call.
    pub fn after_tick(&mut self, work: impl FnOnce(&mut Engine) -> anyhow::Result<()> + 'static) {
        self.work.later.push(Box::new(Box::new(work) as Later));
    }
}

as_on_the_queue! {
    after_tick(work: impl FnOnce(&mut Engine) -> anyhow::Result<()> + 'static);
}

/// # The loop
impl Engine {
    /// Runs one tick that covers `dt` seconds.
    ///
    /// After an error, what was queued still takes effect and the tick counts, but later
    /// subsystems don't run. The engine can go on.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        Error::check_time("dt", dt)?;
        if self.finishing {
            return Err(Error::NestedStep);
        }
        if self.journal.is_some() || self.recorder.is_some() || self.work.checking {
            return self.step_observed(dt);
        }
        self.run(|engine| {
            engine.errors.absorb(&mut engine.owed_errors);
            engine.bus.inlets.drain(Some(&mut engine.work));
            engine.flush(dt);
            for position in 0..engine.subsystems.members.len() {
                if !engine.errors.halt_the_tick() && engine.call_subsystem(position, dt) {
                    engine.flush_after(position, dt);
                }
            }
            engine.end_tick();
        })
    }

    #[inline]
    pub(super) fn end_tick(&mut self) {
        let world = &mut self.world;
        world.hand_back();
        world.ticks = world.ticks.wrapping_add(1);
        if world.ticks.is_multiple_of(TICKS_BETWEEN_SWEEPS) {
            world.layout.tables.sweep(&mut world.stores);
        }
    }

    /// How many ticks are complete. It is saved.
    pub fn ticks(&self) -> u64 {
        self.world.ticks
    }

    /// Runs one frame of the drawers that paint a `C`. They see `fraction`, which is usually
    /// [`FixedStep::fraction`](crate::FixedStep::fraction).
    pub fn draw<C: 'static>(&mut self, canvas: &mut C, fraction: f32) -> Result<(), Error> {
        Error::check_time("the fraction", fraction)?;
        let drawers = &mut self.drawers.members;
        let paints_it = drawers.iter().any(|drawer| drawer.state.canvas() == TypeId::of::<C>());
        if !paints_it && !drawers.is_empty() {
            return Err(Error::UnknownCanvas { type_name: short_name_of::<C>() });
        }
        let world = &mut self.world;
        let frame = Frame { resources: &world.resources, fraction, ticks: world.ticks };
        let entities = Entities { layout: &world.layout, stores: &mut world.stores };
        self.painter.paint(drawers, entities, &frame, canvas)
    }

    /// False if it is switched off.
    #[inline(always)]
    pub(super) fn call_subsystem(&mut self, position: usize, dt: f32) -> bool {
        let member = &mut self.subsystems.members[position];
        let is_active = member.is_active(&self.world.resources);
        if is_active {
            let (entities, mut tick) = Tick::open(&mut self.world, &mut self.work, dt);
            if let Err(error) = member.run(entities, &mut tick) {
                self.errors.push(error);
            }
        }
        is_active
    }

    #[inline(always)]
    pub(super) fn flush_after(&mut self, position: usize, dt: f32) {
        match self.subsystems.members[position].timing {
            Some(_) => self.flush_timed(position, dt),
            None => self.flush(dt),
        }
    }

    /// Calls `last` after `body`, even if that panics.
    pub(super) fn finally<R>(
        &mut self,
        body: impl FnOnce(&mut Self) -> R,
        last: impl FnOnce(&mut Self),
    ) -> R {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| body(self)));
        last(self);
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    /// Runs users' code and the work that it leaves for later, and returns the errors.
    #[inline]
    pub(super) fn run(&mut self, body: impl FnOnce(&mut Self)) -> Result<(), Error> {
        if self.world.poisoned {
            return Err(Error::Poisoned);
        }
        self.guarded(body);
        self.errors.take()
    }

    /// Leaves the errors in `self.errors`. A panic poisons the world.
    #[inline]
    pub(super) fn guarded<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        self.work.keeps_prefabs = self.save_settings.keep_prefabs;
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let outcome = body(self);
            if !self.finishing && !self.work.later.is_empty() {
                self.finish();
            }
            outcome
        }));
        outcome.unwrap_or_else(|payload| {
            self.world.poisoned = true;
            self.finishing = false;
            self.work.clear();
            self.errors = Default::default();
            panic::resume_unwind(payload)
        })
    }

    /// Work that leads to more work is a loop here, not a recursion.
    fn finish(&mut self) {
        // Set aside, or an `emit` inside the work would return them as its own.
        let mut errors = mem::take(&mut self.errors);
        self.finishing = true;
        let mut descendants = 0;
        while !self.work.later.is_empty() {
            for work in mem::take(&mut self.work.later) {
                let work = work.downcast::<Later>().expect("only `after_tick` queues work");
                if let Err(cause) = work(self) {
                    errors.push(Error::AfterTick { cause });
                }
            }
            descendants += self.work.later.len();
            if descendants > self.event_limit {
                self.work.later.clear();
                let event = "after_tick".to_owned();
                errors.push(Error::EventLimit { event, limit: self.event_limit });
            }
        }
        self.finishing = false;
        self.errors = errors;
    }
}
