//! Compares two runs of one tick, and finds the subsystems that may have made them differ.

use crate::error::{Difference, Error};
use crate::serialize::compare;

/// A point in a tick at which the two runs are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Checkpoint {
    /// The events from outside have been delivered.
    Input,
    /// The subsystem at this position has returned.
    Ran(usize),
    /// What that subsystem queued has taken effect.
    Flushed(usize),
}

impl Checkpoint {
    fn subsystem(self) -> Option<usize> {
        match self {
            Self::Input => None,
            Self::Ran(position) | Self::Flushed(position) => Some(position),
        }
    }
}

/// The state of one run at one checkpoint.
pub struct Outcome {
    pub checkpoint: Checkpoint,
    pub save: String,
    /// How many items the subsystem queued.
    pub queued: usize,
    /// The subsystems whose handlers or hooks have run since the last checkpoint.
    pub handlers: Vec<usize>,
    pub failed: bool,
}

/// The positions of the subsystems that may be the cause, and the differences between the worlds.
pub type Divergence = (Vec<usize>, Vec<Difference>);

/// Returns `None` if the runs agree at every checkpoint.
pub fn find_divergence(first: &[Outcome], second: &[Outcome]) -> Result<Option<Divergence>, Error> {
    let agree = |(a, b): &(&Outcome, &Outcome)| {
        (a.checkpoint, a.failed, &a.save) == (b.checkpoint, b.failed, &b.save)
    };
    let agreed = first.iter().zip(second).take_while(agree).count();
    let suspect = match (first.get(agreed), second.get(agreed)) {
        (None, None) => return Ok(None),
        (Some(a), Some(b)) if a.checkpoint == b.checkpoint => {
            return Ok(Some((suspects(a, b), compare(&a.save, &b.save)?)));
        }
        // In these cases a run condition held in only one of the runs.
        (Some(a), Some(b)) => a.checkpoint.subsystem().min(b.checkpoint.subsystem()),
        (Some(next), None) | (None, Some(next)) => next.checkpoint.subsystem(),
    };
    Ok(Some((Vec::from_iter(suspect), Vec::new())))
}

/// Returns the subsystems that may have caused a difference. Events can't be compared, so if both
/// runs queued the same number of items, the subsystems that handled them are included.
fn suspects(first: &Outcome, second: &Outcome) -> Vec<usize> {
    let mut suspects = Vec::from_iter(first.checkpoint.subsystem());
    if first.queued == second.queued {
        suspects.extend(first.handlers.iter().chain(&second.handlers));
    }
    suspects.sort_unstable();
    suspects.dedup();
    suspects
}
