//! The input log: the confirmed rows, and the frames that have arrived for later ticks.

use std::collections::{BTreeMap, VecDeque};

use crate::roster::{Frame, Roster, Row, TickInputs};
use crate::seats::{MAX_PLAYERS, Seats};
use crate::settings::SharedSettings;

/// A side that is further behind than this can't catch up from the log.
pub const KEPT_ROWS: u64 = 4096;
/// What arrives for a tick that is further ahead than this is dropped, so memory is bounded.
pub const MAX_AHEAD: u64 = 512;

struct Entry {
    /// The roster before the row.
    roster: Roster,
    row: Row,
    inputs: TickInputs,
}

pub struct Log {
    shared: SharedSettings,
    /// The tick of the first entry.
    first: u64,
    entries: VecDeque<Entry>,
    /// The roster at the first tick that isn't confirmed.
    roster: Roster,
    /// Each member's frames for ticks that aren't confirmed.
    frames: [BTreeMap<u64, Frame>; MAX_PLAYERS],
    /// The rows that another side has confirmed, and that came before their turn.
    early_rows: BTreeMap<u64, Row>,
}

impl Log {
    pub fn new(shared: SharedSettings, first: u64, roster: Roster) -> Self {
        let (entries, frames, early_rows) = Default::default();
        Self { shared, first, entries, roster, frames, early_rows }
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// Returns the number of confirmed ticks, which is the first tick that isn't.
    pub fn confirmed(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    fn entry(&self, tick: u64) -> Option<&Entry> {
        self.entries.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)
    }

    pub fn roster_at(&self, tick: u64) -> Roster {
        self.entry(tick).map_or(self.roster, |entry| entry.roster)
    }

    pub fn row(&self, tick: u64) -> Option<&Row> {
        Some(&self.entry(tick)?.row)
    }

    /// Returns the frame of the member at `place`, whether it is confirmed or not.
    pub fn frame(&self, place: usize, tick: u64) -> Option<&Frame> {
        self.row(tick).map_or_else(|| self.frames[place].get(&tick), |row| row[place].as_ref())
    }

    fn is_wanted(&self, tick: u64) -> bool {
        (self.confirmed()..self.confirmed() + MAX_AHEAD).contains(&tick)
    }

    pub fn add_frame(&mut self, place: usize, tick: u64, frame: Frame) {
        if self.is_wanted(tick) {
            self.frames[place].entry(tick).or_insert(frame);
        }
    }

    pub fn add_row(&mut self, tick: u64, row: Row) {
        if self.is_wanted(tick) {
            self.early_rows.insert(tick, row);
        }
    }

    /// Confirms the next tick if its row has arrived, and returns whether it had.
    pub fn confirm_received(&mut self) -> bool {
        self.early_rows.remove(&self.confirmed()).map(|row| self.push(row)).is_some()
    }

    /// Returns the players whose frames the next tick waits for.
    pub fn awaited(&self) -> Seats {
        let (tick, places) = (self.confirmed(), self.roster.places.iter().zip(&self.frames));
        let members = places.filter_map(|(member, frames)| {
            member.filter(|member| tick >= member.first_input && !frames.contains_key(&tick))
        });
        members.map(|member| member.seats).collect()
    }

    /// Confirms the next tick without the members of `dropped`, if all the others' frames are here.
    /// Returns whether they were.
    pub fn confirm_without(&mut self, dropped: Seats) -> bool {
        let is_complete = (self.awaited() - dropped).is_empty();
        if is_complete {
            let tick = self.confirmed();
            self.push(std::array::from_fn(|place| {
                let member = self.roster.places[place].filter(|it| !it.seats.overlaps(dropped))?;
                let frame = self.frames[place].get(&tick).filter(|_| tick >= member.first_input);
                Some(frame.cloned().unwrap_or_default())
            }));
        }
        is_complete
    }

    fn push(&mut self, row: Row) {
        let (tick, roster) = (self.confirmed(), self.roster);
        let inputs = self.roster.advance(tick, &row, &self.shared);
        for (place, frames) in self.frames.iter_mut().enumerate() {
            frames.remove(&tick);
            if roster.places[place] != self.roster.places[place] {
                frames.clear();
            }
        }
        self.early_rows.remove(&tick);
        self.entries.push_back(Entry { roster, row, inputs });
    }

    /// Forgets the oldest rows, but none from `needed` on.
    pub fn trim(&mut self, needed: u64) {
        while self.entries.len() as u64 > KEPT_ROWS && self.first < needed {
            self.entries.pop_front();
            self.first += 1;
        }
    }

    /// Returns the inputs of a tick. Where a frame is missing, it predicts that the one before repeats.
    pub fn inputs(&self, tick: u64) -> TickInputs {
        if let Some(entry) = self.entry(tick) {
            return entry.inputs;
        }
        let row = std::array::from_fn(|place| {
            let newest = self.frames[place].range(..=tick).next_back().map(|(_, frame)| frame);
            let frame = newest.or_else(|| self.entries.back()?.row[place].as_ref());
            let inputs = frame.map(|frame| frame.inputs.clone()).unwrap_or_default();
            Some(Frame { inputs, command: None })
        });
        let mut roster = self.roster;
        if tick > self.confirmed() {
            roster.was_present = roster.present;
        }
        roster.advance(tick, &row, &self.shared)
    }
}
