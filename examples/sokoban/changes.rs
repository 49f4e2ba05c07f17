//! The changes that the rules can make. None of them needs code to undo it.

use serde::{Deserialize, Serialize};
use venus_ecs::prelude::*;

use crate::board::{Cell, Tally, Trophy};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Move(pub i32, pub i32);

#[change("move")]
impl EntityChange for Move {
    fn apply(&self, entity: &mut ChangeTarget) -> Result<()> {
        let cell = entity.get_mut::<Cell>()?;
        *cell = self.from(*cell);
        Ok(())
    }

    fn combine(&self, next: &Self) -> Option<Self> {
        Some(Self(self.0 + next.0, self.1 + next.1))
    }
}

impl Move {
    pub fn from(self, cell: Cell) -> Cell {
        Cell(cell.0 + self.0, cell.1 + self.1)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Count(pub Tally);

#[change("count")]
impl WorldChange for Count {
    fn apply(&self, tick: &mut Tick) -> Result<()> {
        let tally = tick.resource_mut::<Tally>()?;
        *tally = sum(*tally, self.0);
        Ok(())
    }

    fn combine(&self, next: &Self) -> Option<Self> {
        Some(Self(sum(self.0, next.0)))
    }
}

fn sum(a: Tally, b: Tally) -> Tally {
    Tally { moves: a.moves + b.moves, pushes: a.pushes + b.pushes }
}

#[derive(Serialize, Deserialize)]
pub enum Verdict {
    Award,
    Revoke(EntityId),
}

#[change("verdict")]
impl WorldChange for Verdict {
    fn apply(&self, tick: &mut Tick) -> Result<()> {
        match *self {
            Self::Award => {
                tick.spawn(Trophy);
            }
            Self::Revoke(trophy) => {
                tick.despawn(trophy);
            }
        }
        Ok(())
    }
}
