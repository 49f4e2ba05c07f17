//! Runs each tick twice, and compares the world after each subsystem.

use std::mem;

use super::Engine;
use super::observed::TickInput;
use crate::error::Error;
use crate::replay::{Checkpoint, Outcome, find_divergence};
use crate::serialize;

/// # Checking determinism
impl Engine {
    /// Turns determinism checking on or off. While it is on, each tick and each `emit` is run,
    /// rewound and run again. A difference is an [`Error::NotDeterministic`] that names the
    /// subsystem.
    ///
    /// Checking saves the world several times for each subsystem, so use it only in tests.
    /// Subscribers receive only the first run's events, and work queued with `after_tick` runs
    /// once, unchecked.
    ///
    /// ```
    /// # use venus_ecs::prelude::*;
    /// # #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, Component)] #[component(save = "poison")] struct Poison(i32);
    /// # let mut engine = Engine::new();
    /// engine.spawn(Poison(0));
    /// let mut calls = 0; // The mistake: state outside the world.
    /// engine.add_subsystem(each::<&mut Poison>("poison", move |poison, _| {
    ///     calls += 1;
    ///     poison.0 = calls;
    ///     Ok(())
    /// }))?;
    /// engine.set_checking(true);
    /// assert!(matches!(engine.step(0.1), Err(venus_ecs::Error::NotDeterministic { .. })));
    /// # anyhow::Ok(())
    /// ```
    #[doc(alias("determinism", "sync_test"))]
    pub fn set_checking(&mut self, on: bool) {
        self.state.checking = on;
    }

    /// Calls `run` while [`Queue::is_rerun`](crate::Queue::is_rerun) is true and subscribers
    /// receive no events. Use it for ticks that the player has already seen, as after a rollback.
    #[doc(alias = "resimulate")]
    pub fn rerun<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let before = mem::replace(&mut self.state.rerun, true);
        let log = self.commands.buffer.log.take();
        self.finally(run, |engine| {
            engine.state.rerun = before;
            engine.commands.buffer.log = log;
        })
    }

    pub(super) fn run_twice(&mut self, input: TickInput) {
        let start = self.snapshot();
        let tick = self.ticks().wrapping_add(input.dt.is_some().into());
        let first = self.run_and_capture(input);
        let end = self.snapshot();
        let first_run = (mem::take(&mut self.errors), mem::take(&mut self.commands.after_tick));

        self.restore(&start);
        let second = self.rerun(|engine| engine.run_and_capture(input));
        (self.errors, self.commands.after_tick) = first_run;

        let error = match first.and_then(|first| find_divergence(&first, &second?)) {
            Ok(None) => return,
            Ok(Some((suspects, differences))) => {
                let entries = &self.subsystems.entries;
                let names = suspects.into_iter().map(|position| entries[position].name.clone());
                Error::NotDeterministic { tick, subsystems: names.collect(), differences }
            }
            Err(error) => error,
        };
        // The game continues as it would have without checking.
        self.restore(&end);
        self.errors.push_non_halting(error);
    }

    /// Runs the input, and saves the world at each checkpoint.
    fn run_and_capture(&mut self, input: TickInput) -> Result<Vec<Outcome>, Error> {
        let (mut outcomes, mut queued) = (Vec::new(), 0);
        self.take_handlers();
        self.run_input(input, &mut |engine, checkpoint| {
            if let Checkpoint::Ran(_) = checkpoint {
                queued = engine.commands.buffer.written_count();
            }
            let (handlers, failed) = (engine.take_handlers(), engine.errors.halts_tick());
            let save = serialize::save_unchecked(&engine.world);
            outcomes.push(save.map(|save| Outcome { checkpoint, save, queued, handlers, failed }));
        });
        outcomes.into_iter().collect()
    }

    /// Returns the subsystems whose handlers or hooks have run since the last call.
    fn take_handlers(&mut self) -> Vec<usize> {
        let entries = self.subsystems.entries.iter_mut().enumerate();
        entries
            .filter_map(|(position, entry)| mem::take(&mut entry.has_handled).then_some(position))
            .collect()
    }
}
