//! Who plays at a tick. The roster follows from the confirmed inputs alone, so all sides agree on it.

use serde::{Deserialize, Serialize};

use crate::input::PackedInput;
use crate::seats::{MAX_PLAYERS, Seats};
use crate::settings::SharedSettings;

/// Identifies one stay of a side in the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Incarnation {
    /// This is random, so that a later session at the same address isn't mistaken for this one.
    pub session: u32,
    /// How often the session has had to join again.
    pub rejoins: u32,
}

/// A side whose inputs the game waits for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: Incarnation,
    pub seats: Seats,
    /// The first tick at which it is a member.
    pub since: u64,
    /// The first tick for which it sends a frame. Until then, its inputs are the default.
    pub first_input: u64,
}

/// What one member contributes to one tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    /// The input of each of its players, in the order of their numbers.
    pub inputs: Vec<PackedInput>,
    pub command: Option<Command>,
}

/// A change of the roster, which takes effect at the next tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Command {
    /// Makes a side a member, unless one of its seats has a member.
    Admit(Incarnation, Seats),
    /// Takes these players out of the game, unless they have a member.
    Remove(Seats),
}

/// The frames of one tick, each at its member's place in the roster. A member that has none is
/// dropped.
pub type Row = [Option<Frame>; MAX_PLAYERS];

/// What the game is given for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TickInputs {
    /// This has `None` for a player who isn't in the game.
    pub inputs: [Option<PackedInput>; MAX_PLAYERS],
    /// The players who were in the game at the previous tick.
    pub was_present: Seats,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Roster {
    /// Each member is at the number of its first player.
    pub places: [Option<Member>; MAX_PLAYERS],
    /// The players who are in the game. One who has no member is away, and gives the default input.
    pub present: Seats,
    pub was_present: Seats,
}

impl Roster {
    pub fn members(&self) -> impl Iterator<Item = Member> + use<> {
        self.places.into_iter().flatten()
    }

    /// Returns the players who have a member.
    pub fn playing(&self) -> Seats {
        self.members().map(|member| member.seats).collect()
    }

    /// Returns the member with this id, and its place.
    pub fn find(&self, id: Incarnation) -> Option<(usize, Member)> {
        let mut places = self.places.into_iter().enumerate();
        places.find_map(|(place, member)| Some((place, member.filter(|member| member.id == id)?)))
    }

    pub fn admit(&mut self, member: Member) {
        if let Some(first) = member.seats.first()
            && !member.seats.overlaps(self.playing())
        {
            self.places[usize::from(first)] = Some(member);
            self.present |= member.seats;
        }
    }

    /// Returns the inputs of `tick`, and becomes the roster of the next one.
    pub fn advance(&mut self, tick: u64, row: &Row, shared: &SharedSettings) -> TickInputs {
        let (mut inputs, mut commands) = ([PackedInput::default(); MAX_PLAYERS], Vec::new());
        for (place, frame) in self.places.iter_mut().zip(row) {
            let Some(member) = *place else { continue };
            if let Some(frame) = frame {
                for (number, input) in member.seats.iter().zip(&frame.inputs) {
                    inputs[usize::from(number)] = *input;
                }
                commands.extend(frame.command.filter(|_| shared.allows_joining));
            } else {
                *place = None;
                if !shared.allows_joining {
                    self.present = self.present - member.seats;
                }
            }
        }
        let result = TickInputs {
            inputs: std::array::from_fn(|at| self.present.contains(at as u8).then_some(inputs[at])),
            was_present: std::mem::replace(&mut self.was_present, self.present),
        };
        for command in commands {
            match command {
                Command::Admit(id, seats) => {
                    // The news has to reach the new member, and its first frame the others.
                    let first_input = tick + 1 + 2 * shared.max_latency();
                    self.admit(Member { id, seats, since: tick + 1, first_input });
                }
                Command::Remove(seats) => self.present = self.present - (seats - self.playing()),
            }
        }
        result
    }
}
