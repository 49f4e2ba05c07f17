//! The tick loop.

use super::Engine;
use crate::commands::{Origin, Tick};
use crate::error::Error;
use crate::replay::Checkpoint;
use crate::world::EntityStorage;

/// This is long enough that an archetype table which is emptied and refilled keeps its buffers.
const TICKS_BETWEEN_SWEEPS: u64 = 64;

/// # The loop
impl Engine {
    /// Runs one tick that covers `dt` seconds.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Position(f32);
    /// # #[derive(Clone, Debug, PartialEq, Component)] struct Velocity(f32);
    /// # let mut engine = Engine::new();
    /// engine.add_subsystem(each::<(&mut Position, &Velocity)>("move", |(position, velocity), tick| {
    ///     position.0 += velocity.0 * tick.dt();
    ///     Ok(())
    /// }))?;
    /// let ball = engine.spawn((Position(0.0), Velocity(4.0)));
    /// engine.step(0.5)?;
    /// assert_eq!(engine.get::<Position>(ball), Some(&Position(2.0)));
    /// # anyhow::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns the errors of subsystems, handlers, hooks and queued commands. After such an error,
    /// what was queued still takes effect and the tick counts, but later subsystems don't run. The
    /// engine remains usable. It also returns errors from earlier calls that have no `Result`, such
    /// as a hook that failed during [`spawn`](Self::spawn).
    ///
    /// No tick runs if `dt` is negative or not finite, if the world is poisoned, if a required
    /// plugin or type of states was never added, or if this is called from `after_tick` work.
    ///
    /// # Panics
    ///
    /// A panic in a subsystem, handler or hook propagates to the caller and poisons the world.
    /// Later ticks return [`Error::Poisoned`] until a load, a restore or an undo.
    #[doc(alias("update", "tick", "progress"))]
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        Error::check_time("dt", dt)?;
        if self.in_after_tick {
            return Err(Error::NestedStep);
        }
        if self.has_unchecked_setup {
            self.check_setup()?;
        }
        if self.history.is_some() || self.recorder.is_some() || self.state.checking {
            return self.step_observed(dt);
        }
        self.run(|engine| {
            engine.errors.absorb(&mut engine.deferred_errors);
            engine.run_tick(dt, Self::deliver_waiting_events, |_, _| {});
        })
    }

    /// The one tick loop. `deliver_input` delivers the events from outside, and `observe` is called
    /// at each checkpoint.
    #[inline(always)]
    pub(super) fn run_tick(
        &mut self,
        dt: f32,
        deliver_input: impl FnOnce(&mut Self),
        mut observe: impl FnMut(&mut Self, Checkpoint),
    ) {
        self.state.dt = dt;
        let first_new_timer = self.advance_timers(dt);
        if !self.state_types.is_empty() {
            self.enter_initial_states();
        }
        deliver_input(self);
        if let Some(first_new_timer) = first_new_timer {
            self.fire_timers(first_new_timer);
        }
        observe(self, Checkpoint::Input);
        for position in 0..self.subsystems.entries.len() {
            if !self.errors.halts_tick() && self.run_subsystem(position) {
                observe(self, Checkpoint::Ran(position));
                match self.subsystems.entries[position].timing {
                    Some(_) => self.flush_timed(position),
                    None => self.flush(),
                }
                observe(self, Checkpoint::Flushed(position));
            }
        }
        self.end_tick();
    }

    #[inline]
    fn deliver_waiting_events(&mut self) {
        self.commands.buffer.set_sender(Origin::OUTSIDE);
        self.bus.inputs.drain(Some(&mut self.commands.buffer));
        self.flush();
    }

    /// Returns false if the subsystem is disabled, or its run conditions don't hold.
    #[inline(always)]
    fn run_subsystem(&mut self, position: usize) -> bool {
        let subsystem = &mut self.subsystems.entries[position];
        if !subsystem.is_active(&self.world.resources) {
            return false;
        }
        let tracks_changes = self.world.storage.tracks_changes();
        if tracks_changes {
            self.world.storage.begin_reading_changes(&subsystem.name);
        }
        let (entities, mut tick) = Tick::new(&mut self.world, &mut self.commands, self.state);
        tick.queue.owner = position;
        tick.commands.buffer.set_sender(Origin::subsystem(position));
        let result = subsystem.run(entities, &mut tick);
        if tracks_changes {
            self.world.storage.end_reading_changes(result.is_err());
        }
        if let Err(error) = result {
            self.errors.push(error);
        }
        true
    }

    #[inline(always)]
    fn end_tick(&mut self) {
        if !self.world.storage.stores.relations.is_empty() {
            self.clear_orphaned_links();
        }
        self.state.dt = 0.0;
        self.world.ticks = self.world.ticks.wrapping_add(1);
        let storage = &mut *self.world.storage;
        storage.return_managed();
        if storage.tracks_changes() {
            storage.drop_seen_changes();
        }
        if self.world.ticks.is_multiple_of(TICKS_BETWEEN_SWEEPS) {
            self.sweep();
        }
    }

    #[cold]
    fn sweep(&mut self) {
        let EntityStorage { structure, stores, .. } = &mut *self.world.storage;
        structure.changes.retain_subsystems(|name| self.subsystems.position(name).is_some());
        structure.tables.sweep(stores);
    }

    /// Returns the number of completed ticks. A save includes this count.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # let mut engine = Engine::new();
    /// engine.step(0.1)?;
    /// engine.step(0.1)?;
    /// assert_eq!(engine.ticks(), 2);
    /// # anyhow::Ok(())
    /// ```
    pub fn ticks(&self) -> u64 {
        self.world.ticks
    }
}
