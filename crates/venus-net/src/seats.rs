//! Sets of players.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use serde::{Deserialize, Serialize};

pub const MAX_PLAYERS: usize = 4;

/// A set of player numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "u8")]
pub struct Seats(u8);

impl Seats {
    pub const NONE: Self = Self(0);

    /// Leaves out a number that no player can have.
    pub fn of(numbers: impl IntoIterator<Item = u8>) -> Self {
        let bits = numbers.into_iter().filter_map(|number| 1_u8.checked_shl(number.into()));
        bits.fold(0, u8::bitor).into()
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..MAX_PLAYERS as u8).filter(move |&number| self.contains(number))
    }

    pub fn first(self) -> Option<u8> {
        self.iter().next()
    }

    pub fn contains(self, number: u8) -> bool {
        self.overlaps(Self::of([number]))
    }

    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

impl From<u8> for Seats {
    fn from(bits: u8) -> Self {
        Self(bits & ((1 << MAX_PLAYERS) - 1))
    }
}

impl FromIterator<Self> for Seats {
    fn from_iter<T: IntoIterator<Item = Self>>(sets: T) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

impl BitOr for Seats {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Seats {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Seats {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Seats {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
