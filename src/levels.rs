//! Levels that remember: what leaving a level stores, and what entering one spawns.
//!
//! A present level keeps its definition as it was at entry. Leaving it compares its entities with
//! that, and stores the differences. Entering reads today's definition, which may have been patched,
//! and merges the differences into it. A `Transition` works all of this out before the world changes:
//!
//! 1. `members` finds the entities that go with each level that is left.
//! 2. `leave` writes their differences.
//! 3. `reserve` finds the ids among them that anything else refers to. Those stay out of use, and their
//!    entities get them again, so no reference ever has to be rewritten. Reserving every id would make
//!    each snapshot grow with the levels visited.
//! 4. `enter` reads the definition into a `builder`, and `matching` pairs its entities with the records.
//! 5. `restore` applies each record to its entity, and `apply` merges each value.
//!
//! Invariants:
//! - Planning changes nothing, and applying a plan can't fail.
//! - A remembered change is either applied, or reported as a `LevelConflict`.
//! - A reserved id's slot is neither in use nor on the free list.
//! - A plan depends only on what a save holds, and on the definitions.

mod apply;
mod builder;
mod compare;
mod conflict;
mod enter;
mod forget;
mod leave;
mod matching;
mod members;
mod positions;
mod reserve;
mod restore;
mod saved_types;
mod transition;

pub use builder::Entry;
pub use compare::has_same_definition;
pub use conflict::LevelConflict;
pub use members::Leaving;
pub use positions::{components, shift, world_position};
pub use transition::{Departure, Transition};
