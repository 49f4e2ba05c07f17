//! Runs each tick twice, and compares the world after each subsystem.

use std::mem;

use super::Engine;
use super::turn::{Stage, Turn};
use crate::error::Error;
use crate::serialize::{self, compare};

/// What one stage of one run came to.
struct Outcome {
    stage: Stage,
    save: String,
    /// How much the subsystem queued, and whose handlers and hooks then ran.
    queued: usize,
    heard: Vec<usize>,
    failed: bool,
}

/// # Checking determinism
impl Engine {
    /// Switches checking on or off. Each tick and each `emit` is then run, rewound and run again,
    /// and a difference is an [`Error::NotDeterministic`] that names the subsystem.
    ///
    /// It saves the world several times for each subsystem, so keep it for tests. Subscribers hear
    /// only the first run, and work queued with `after_tick` runs once, unchecked.
    pub fn set_checking(&mut self, on: bool) {
        self.work.checking = on;
    }

    /// Calls `run` with [`Queue::is_rerun`](crate::Queue::is_rerun) true, and no events going to
    /// subscribers: for ticks that the player has already seen, as after a rollback.
    pub fn rerun<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let before = mem::replace(&mut self.work.rerun, true);
        self.finally(run, |engine| engine.work.rerun = before)
    }

    pub(super) fn run_twice(&mut self, turn: Turn) {
        let (start, tick) = (self.snapshot(), self.ticks().wrapping_add(turn.dt.is_some().into()));
        let first = self.outcomes(turn);
        let end = self.snapshot();
        let kept = (mem::take(&mut self.errors), mem::take(&mut self.work.later));
        self.restore(&start);
        let second = self.rerun(|engine| engine.outcomes(turn));
        (self.errors, self.work.later) = kept;
        let verdict = first.and_then(|first| self.judge(tick, &first, &second?));
        if let Err(error) = verdict {
            // The game goes on as it would have without checking.
            self.restore(&end);
            self.errors.note(error);
        }
    }

    fn outcomes(&mut self, turn: Turn) -> Result<Vec<Outcome>, Error> {
        let (mut outcomes, mut queued) = (Vec::new(), 0);
        self.subsystems.members.iter_mut().for_each(|member| member.heard = false);
        self.run_turn(turn, &mut |engine, stage| {
            if let Stage::Calls(_) = stage {
                queued = engine.work.written_count();
            }
            let members = engine.subsystems.members.iter_mut().enumerate();
            let heard =
                members.filter_map(|(at, member)| mem::take(&mut member.heard).then_some(at));
            let heard = heard.collect();
            let save = serialize::save_unchecked(&engine.world, &engine.save_settings);
            let failed = engine.errors.halt_the_tick();
            outcomes.push(save.map(|save| Outcome { stage, save, queued, heard, failed }));
        });
        outcomes.into_iter().collect()
    }

    fn judge(&self, tick: u64, first: &[Outcome], second: &[Outcome]) -> Result<(), Error> {
        let agree = |(a, b): &(&Outcome, &Outcome)| {
            (a.stage, a.failed, &a.save) == (b.stage, b.failed, &b.save)
        };
        let agreed = first.iter().zip(second).take_while(agree).count();
        let (mut suspects, differences) = match (first.get(agreed), second.get(agreed)) {
            (None, None) => return Ok(()),
            (Some(a), Some(b)) if a.stage == b.stage => {
                (suspects(a, b), compare(&a.save, &b.save)?)
            }
            // A run condition held in only one run.
            (Some(a), Some(b)) => {
                (Vec::from_iter(a.stage.owner().min(b.stage.owner())), Vec::new())
            }
            (Some(next), None) | (None, Some(next)) => {
                (Vec::from_iter(next.stage.owner()), Vec::new())
            }
        };
        suspects.sort_unstable();
        suspects.dedup();
        let names = suspects.into_iter().map(|at| self.subsystems.members[at].name.clone());
        Err(Error::NotDeterministic { tick, subsystems: names.collect(), differences })
    }
}

impl Stage {
    fn owner(self) -> Option<usize> {
        match self {
            Self::Events => None,
            Self::Calls(position) | Self::Queue(position) => Some(position),
        }
    }
}

/// Events can't be compared, so where as many were queued, their sender and handlers share the blame.
fn suspects(first: &Outcome, second: &Outcome) -> Vec<usize> {
    let heard = first.heard.iter().chain(&second.heard).filter(|_| first.queued == second.queued);
    heard.copied().chain(first.stage.owner()).collect()
}
