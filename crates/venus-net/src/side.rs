//! This machine's part in a game, and the protocol that keeps the sides' logs equal.
//!
//! Each member of the roster sends its frames to every other. A tick is confirmed once all members'
//! frames for it are here. Everybody else follows one member, which sends it the confirmed rows.
//!
//! - **Beginning** (`joining`). One side founds the game, and the others fetch its checkpoint.
//! - **Joining** (`joining`). A side fetches a checkpoint and follows. Once it has caught up, the member
//!   that it follows puts an `Admit` command into a frame, so all sides admit it at the same tick.
//! - **Dropping** (`dropping`). A member that suspects another stops confirming ticks, and says so. The
//!   others adopt the suspicion, and those that are ahead pass on their rows. Once all report the same
//!   tick and the same suspects, that tick is confirmed without them. This is the flush of virtual
//!   synchrony. No confirmed tick is ever taken back, except on a side that was dropped.
//!
//! `advancing` runs the ticks, and `sending` decides what each side is sent.

mod advancing;
mod dropping;
mod joining;
mod sending;

use std::collections::BTreeMap;

pub use advancing::Sample;
use venus_ecs::prelude::*;

use crate::desync::{Check, Checks};
use crate::event::{Event, Peer};
use crate::fingerprint::Fingerprint;
use crate::log::Log;
use crate::packet::{Payload, Request, Role};
use crate::peers::{Arrival, Peers};
use crate::remote::{Liveness, Remote};
use crate::roster::{Incarnation, Member, Roster};
use crate::seats::Seats;
use crate::settings::{Settings, SharedSettings};
use crate::timeline::{ApplyInput, Timeline};
use crate::transfer::Download;
use crate::transport::{Presence, Transport};

pub struct Side {
    pub shared: SharedSettings,
    pub peers: Peers,
    pub timeline: Timeline,
    /// The world that the session started with.
    initial: Snapshot,
    pub role: Role,
    game: u32,
    log: Log,
    checks: Checks,
    /// The side that this one fetches a checkpoint from, or follows.
    source: Option<usize>,
    /// A source that has joined again has another history.
    source_id: Option<Incarnation>,
    /// The player whose world the game has asked for.
    preferred_source: Option<u8>,
    download: Download,
    /// The players of the members that this side wants to drop.
    suspects: Seats,
    /// The tick of this side's next frame.
    next_frame: u64,
    /// The seconds since a tick was last confirmed, or a member suspected.
    stalled: f32,
    /// The seconds since a partner went on without this side.
    rejected: f32,
    /// The seconds for which the transport has been offline.
    offline: f32,
    /// The number of updates since one came so late that the others would have dropped this side.
    steady_updates: u32,
    /// The number of ticks that have been due, whether they ran or not.
    beats: u64,
    pub rollback_depth: u64,
    has_started: bool,
    has_finished: bool,
}

impl Side {
    pub fn new<T: Transport>(
        engine: &Engine,
        settings: Settings<T::Address>,
        transport: T,
        apply: ApplyInput,
    ) -> Result<Self> {
        let (shared, initial) = (settings.shared, engine.snapshot());
        Ok(Self {
            shared,
            peers: Peers::new(settings, transport, Fingerprint::of(engine, &initial, &shared)?)?,
            timeline: Timeline::new(engine, shared, apply),
            initial,
            role: Role::Waiting,
            game: 0,
            log: Log::new(shared, 0, Roster::default()),
            checks: Checks::new(&shared),
            source: None,
            source_id: None,
            preferred_source: None,
            download: Download::default(),
            suspects: Seats::NONE,
            next_frame: 0,
            stalled: 0.0,
            rejected: 0.0,
            offline: 0.0,
            steady_updates: 0,
            beats: 0,
            rollback_depth: 0,
            has_started: false,
            has_finished: false,
        })
    }

    /// Runs a frame that is `seconds` long, and in which `due` ticks are due.
    pub fn update(
        &mut self,
        engine: &mut Engine,
        seconds: f32,
        due: u32,
        sample: Sample,
    ) -> Result<()> {
        let (arrivals, listened) = self.peers.receive(seconds);
        self.count_time(seconds, listened);
        for arrival in arrivals {
            self.take_in(arrival);
        }
        self.confirm();
        self.compare_checksums();
        if due == 0 {
            return Ok(());
        }
        self.drop_the_missing();
        let result = self.find_game(engine).and_then(|()| self.advance(engine, due, sample));
        self.report_end();
        self.log.trim(self.timeline.finalized());
        self.send_all(false).and(result)
    }

    fn count_time(&mut self, seconds: f32, listened: f32) {
        let is_steady = seconds < self.peers.local.patience.as_secs_f32();
        self.steady_updates = if is_steady { self.steady_updates.saturating_add(1) } else { 0 };
        self.rejected = if self.is_rejected() { self.rejected + listened } else { 0.0 };
        if self.peers.is_offline() {
            let timeout = self.peers.local.timeout.as_secs_f32();
            if self.offline <= timeout && self.offline + listened > timeout {
                self.peers.events.push(Event::CutOff);
            }
            self.offline += listened;
        } else {
            (self.offline, self.stalled) = (0.0, self.stalled + listened);
        }
    }

    fn take_in(&mut self, (index, game, payload): Arrival) {
        let (is_source, place) = (self.is_source(index), self.trusted_place(index));
        let takes_rows = is_source || place.is_some() && !self.suspects.is_empty();
        match (payload, place) {
            (Payload::Chunk(chunk), _) if is_source && self.role == Role::Waiting => {
                self.download.add(chunk);
            }
            _ if game != self.game || self.role == Role::Waiting => {}
            (Payload::Frames(first, frames), Some(place)) => {
                for (tick, frame) in (first..u64::MAX).zip(frames) {
                    self.log.add_frame(place, tick, frame);
                }
            }
            (Payload::Rows(first, rows), _) if takes_rows => {
                for (tick, row) in (first..u64::MAX).zip(rows) {
                    self.log.add_row(tick, row);
                }
            }
            _ => {}
        }
    }

    fn is_source(&self, index: usize) -> bool {
        self.source == Some(index) && self.source_id == self.peers.remotes[index].id
    }

    /// Returns this side's entry in the roster, with its place.
    fn own(&self) -> Option<(usize, Member)> {
        self.log.roster().find(self.peers.id)
    }

    /// Returns the place of another side, if it is a member that this one doesn't suspect.
    fn trusted_place(&self, index: usize) -> Option<usize> {
        let remote = &self.peers.remotes[index];
        let (place, member) = self.log.roster().find(remote.id?)?;
        (member.seats == remote.seats && !member.seats.overlaps(self.suspects)).then_some(place)
    }

    /// Returns the other members that this side doesn't suspect, each with its side's index.
    fn partners(&self) -> Vec<(Member, usize)> {
        let members = self.log.roster().members().filter(|it| !it.seats.overlaps(self.suspects));
        members.filter_map(|member| Some((member, self.peers.of_member(member)?))).collect()
    }

    /// Confirms all ticks that can be.
    fn confirm(&mut self) {
        while self.role != Role::Waiting && self.log.confirmed() < self.timeline.last() {
            let before = *self.log.roster();
            let can_decide = self.role == Role::Playing && self.disagreeing().is_empty();
            if !(self.log.confirm_received()
                || can_decide && self.log.confirm_without(self.suspects))
            {
                break;
            }
            self.stalled = 0.0;
            self.suspects = self.suspects & self.log.roster().playing();
            self.report_roster(before);
            self.note_dropped(before);
            self.enter_if_admitted();
        }
    }

    /// Reports the players who came and went. If nobody may join, a player has already reported those
    /// that it disconnected.
    fn report_roster(&mut self, before: Roster) {
        let after = *self.log.roster();
        let is_news = self.shared.allows_joining || self.role == Role::Following;
        for number in (0..self.shared.players as u8).filter(|_| is_news) {
            let state = |it: Roster| (it.present.contains(number), it.playing().contains(number));
            let event = match (state(before), state(after)) {
                ((false, _), (true, _)) => Event::Joined,
                ((_, false), (_, true)) => Event::Resumed,
                _ if self.peers.local.players.contains(&number) => continue,
                ((true, _), (false, _)) => Event::Disconnected,
                ((_, true), (_, false)) => Event::Lagging,
                _ => continue,
            };
            self.peers.events.push(event(Peer::Player(number)));
        }
        let is_lost = |remote: &Remote| {
            remote.seats.overlaps(before.present - after.present)
                && remote.presence == Presence::Unknown
                && !remote.status.is_leaving
        };
        if self.shared.allows_joining
            && self.peers.remotes.iter().any(is_lost)
            && !self.peers.hears_anybody()
        {
            self.peers.events.push(Event::CutOff);
        }
    }

    fn compare_checksums(&mut self) {
        for index in 0..self.peers.remotes.len() {
            let is_partner = match self.role {
                Role::Playing => self.trusted_place(index).is_some(),
                role => role == Role::Following && self.is_source(index),
            };
            let is_partner = is_partner && !self.is_left_by(&self.peers.remotes[index]);
            let remote = &mut self.peers.remotes[index];
            if !is_partner || !remote.is(Role::Playing, self.game) {
                continue;
            }
            let (peer, waiting) = (remote.peer, &mut remote.stay.checksums);
            waiting.extend(remote.status.checks.drain(..).map(|it| (it.tick, it.checksum)));
            while waiting.len() > self.checks.capacity() {
                waiting.pop_first();
            }
            let later = waiting.split_off(&(self.timeline.finalized() + 1));
            let comparable: BTreeMap<_, _> = std::mem::replace(waiting, later);
            let mut checks =
                comparable.into_iter().map(|(tick, checksum)| Check { tick, checksum });
            if let Some(Check { tick, .. }) = checks.find(|&check| self.checks.contradicts(check))
                && !std::mem::replace(&mut remote.stay.is_desynced, true)
            {
                let local = &self.peers.local;
                let name = local.players.first().map(|number| format!("player-{number}"));
                let name = name.as_deref().unwrap_or("spectator");
                let file = self.checks.write(tick, name, &local.desync_folder);
                let (tick, file) =
                    (self.timeline.engine_tick(tick), file.map_err(|error| format!("{error:#}")));
                self.peers.events.push(Event::Desync { peer, tick, file });
            }
        }
    }

    fn has_all_inputs(&self) -> bool {
        self.role != Role::Waiting && self.log.confirmed() >= self.timeline.last()
    }

    fn report_end(&mut self) {
        let last = self.timeline.last();
        if self.has_finished || !self.has_started || self.timeline.finalized() < last {
            return;
        }
        let needs_us = |(index, remote): (usize, &Remote)| {
            let is_served = remote.status.request != Request::Nothing
                && self.peers.liveness(remote) != Liveness::Silent;
            let lacks_inputs = remote.status.confirmed < last || remote.status.game != self.game;
            lacks_inputs && (is_served || self.trusted_place(index).is_some())
        };
        if self.role == Role::Following || !self.peers.remotes.iter().enumerate().any(needs_us) {
            self.has_finished = true;
            self.peers.events.push(Event::Finished);
        }
    }
}

/// Says goodbye, so that the others don't wait for a timeout.
impl Drop for Side {
    fn drop(&mut self) {
        // If nobody may join, a game that has finished has nobody to lose.
        let is_leaving = self.shared.allows_joining || !self.has_finished;
        // Nothing answers a goodbye, so it is repeated in case of loss.
        for _ in (0..3).filter(|_| !std::thread::panicking()) {
            // The timeout covers a failure.
            let _ = self.send_all(is_leaving);
        }
    }
}
